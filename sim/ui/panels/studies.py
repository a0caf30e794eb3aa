"""The pages of Analyze: the settings that each offers, and the report that it asks for."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sim.agents.agent import Agent, Settings
from sim.analysis.summary import MAX_THRESHOLD_CELLS
from sim.analysis.tuning import OBJECTIVES, Knob
from sim.commands.options import read_arms
from sim.errors import InputError
from sim.formats.diagram_reader import read_diagram
from sim.library import examples
from sim.problem import Grid, Problem
from sim.reports import playing, racing, sensing, small_decisions, solving, tuning
from sim.reports.report import Progress, Report
from sim.ui.controls import ANY_NUMBER, Column, Track
from sim.ui.panels.dialogs import FileDialog
from sim.ui.state.session import Session
from sim.ui.widgets import Ui
from solvers.analysis.gaussian_process import ACQUISITIONS
from solvers.pomdp.solve import SOLVERS

Work = Callable[[Progress], Report]

_KNOBS = (
    "slip=0:0.8",
    "step-reward=-1:-0.01",
    "discount=0.5:1",
    "sensor-error=0:0.5",
    "exploration=0.02:3",
    "simulations=10:5000",
    "depth=2:60",
)


class Form:
    """Draws a page's settings, and remembers them by label."""

    def __init__(self, ui: Ui, session: Session, column: Column, page: str) -> None:
        self.ui, self.session, self.column = ui, session, column
        self.values: dict[str, Any] = session.view.study_options.setdefault(page, {})

    def number(self, label: str, tip: str, default: float, track: Track) -> float:
        value: float = self.values.setdefault(label, default)
        self.ui.slider(self.column, label, tip, value, track, lambda new, _: self.values.__setitem__(label, new))
        return value

    def count(self, label: str, tip: str, default: int, low: int, high: int) -> int:
        return int(self.number(label, tip, default, Track(low, high, 1, 3)))

    def choice(self, label: str, tip: str, titles: Mapping[str, str]) -> str:
        value = self.values[label] = self.values[label] if self.values.get(label) in titles else next(iter(titles))
        self.ui.label(self.column.take(20, 2), label)
        self.ui.dropdown(self.column.take(), label, tip, titles, value, partial(self.values.__setitem__, label))
        return str(value)

    def switch(self, label: str, tip: str, default: bool) -> bool:
        self.values.setdefault(label, default)
        self.ui.checkbox(self.column.take(22, 2), label, tip, _Attributes(self.values), label)
        return bool(self.values[label])

    def text(self, label: str, tip: str, default: str) -> str:
        self.ui.label(self.column.take(20, 2), label)
        self.ui.field(
            self.column.take(),
            label,
            tip,
            self.values.setdefault(label, default),
            partial(self.values.__setitem__, label),
        )
        return str(self.values[label])

    def agents(self) -> dict[str, type[Agent]]:
        """Those that can play this problem, with the one on the board first."""
        session = self.session
        fitting = {name: kind for name, kind in session.agents.items() if kind.sees or session.problem.has_sensors}
        return {session.chosen[session.hidden]: session.agent} | fitting

    def agent(self) -> type[Agent]:
        return self.session.agents[
            self.choice("Agent", "Who plays.", {name: kind.title for name, kind in self.agents().items()})
        ]

    @property
    def problem(self) -> Problem:
        return self.session.problem

    @property
    def settings(self) -> Settings:
        return self.session.settings


class _Attributes:
    def __init__(self, values: dict[str, Any]) -> None:
        self.__dict__ = values


def _outcomes(form: Form) -> Work:
    problem = form.problem
    small = isinstance(problem, Grid) and problem.level.cells.size <= MAX_THRESHOLD_CELLS
    wanted = small and form.switch(
        "Thresholds", "Also find the step rewards at which the policy changes.", problem.model.states <= 400
    )
    return lambda progress: playing.outcomes_report(problem, thresholds=wanted, progress=progress)


def _risk(form: Form) -> Work:
    problem, reach = form.problem, 5 / form.problem.model.reward_scale()
    aversion = form.number(
        "Timidity A", "Below 0 the robot is bold, and above 0 timid.", 0.0, Track(-reach, reach, 0, 2, ANY_NUMBER)
    )
    return lambda progress: solving.solve_report(problem, risk=aversion, progress=progress)


def _information(form: Form) -> Work:
    problem, episode = form.problem, form.session.player.episode
    current = episode if episode and episode.problem is problem and form.session.hidden else None
    belief = current.belief if current and current.belief is not None else problem.model.start
    action = current.moves[-1].aim if current and current.moves else 0
    sensed = isinstance(problem, Grid) and problem.level.sensor.kind != "none"
    curve = sensed and form.switch("Vary the sensor", "Also bound the best return at several sensor errors.", True)
    seconds = form.number("Seconds each", "More time gives tighter bounds.", 1.0, Track(0.1, 20, 0.1, 2))
    return lambda progress: sensing.information_report(
        problem, belief, action, curve=curve, seconds=seconds, progress=progress
    )


def _failures(form: Form) -> Work:
    problem, settings, agent = form.problem, form.settings, form.agent()
    episodes = form.count("Episodes", "In all, training included.", 4000, 100, 100_000)
    return lambda progress: playing.stress_report(problem, agent, settings, episodes=episodes, progress=progress)


def _tuning(form: Form) -> Work:
    problem, settings, agent = form.problem, form.settings, form.agent()
    knob = form.choice(
        "Vary",
        "The setting to search, and its range.",
        {text: text.replace("=", ", ").replace(":", " to ") for text in _KNOBS},
    )
    options: dict[str, Any] = {
        "objective": form.choice("Objective", "What to score.", {name: name for name in OBJECTIVES}),
        "minimise": form.switch("Minimise", "Seek the lowest score.", False),
        "acquisition": form.choice(
            "Next trial by",
            "How to trade promise against doubt.",
            dict(zip(ACQUISITIONS, ("Expected improvement", "GP-UCB", "Thompson sampling"), strict=True)),
        ),
        "trials": form.count("Trials", "How many settings to try.", 12, 2, 100),
        "episodes": form.count("Episodes", "For each trial.", 100, 2, 10_000),
    }
    return lambda progress: tuning.tune_report(
        problem, agent, settings, [Knob.parse(knob)], jobs=1, progress=progress, **options
    )


def _compare(form: Form) -> Work:
    problem, settings = form.problem, form.settings
    episodes = form.count("Episodes", "Every agent meets the same luck.", 50, 2, 10_000)
    agents = {
        name: kind
        for name, kind in form.agents().items()
        if form.switch(kind.title, "Include this agent.", name in ("optimal", "pomcp", "qmdp") or not kind.portable)
    }

    def work(progress: Progress) -> Report:
        if not agents:
            raise InputError("tick at least one agent")
        return playing.simulate_report(problem, agents, settings, episodes=episodes, jobs=1, progress=progress)

    return work


def _race(form: Form) -> Work:
    problem = form.problem
    seconds = form.number("Seconds each", "A method that takes longer is stopped.", 3.0, Track(0.1, 30, 0.1, 2))
    return lambda progress: racing.race_report(problem, seconds=seconds, progress=progress)


def _bounds(form: Form) -> Work:
    problem = form.problem
    solver = form.choice(
        "Solver", "An offline method for sensors only.", {name: each.title for name, each in SOLVERS.items()}
    )
    seconds = form.number("Seconds", "It stops sooner if the gap closes.", 3.0, Track(0.1, 120, 0.1, 3))
    return lambda progress: sensing.bounds_report(problem, solver, seconds=seconds, progress=progress)


def _bandits(form: Form) -> Work:
    arms = form.text("Arms", "Each arm's chance of paying.", "0.2 0.55 0.5 0.8")
    rounds = form.count("Pulls", "In each run.", 2000, 10, 100_000)
    epsilon = form.number("Epsilon", "How often ε-greedy explores.", 0.1, Track(0, 1))
    return lambda progress: small_decisions.bandit_report(
        read_arms(arms), rounds=rounds, epsilon=epsilon, progress=progress
    )


def _decisions(form: Form) -> Work:
    paths = {str(path): name for name, path in examples().items()}
    paths |= {own: Path(own).name for own in [form.values.get("Diagram")] if own and own not in paths}
    path = form.choice("Diagram", "An influence diagram in YAML.", paths)
    dialog = FileDialog(
        "Open", Path.cwd(), "", (".yaml", ".yml"), lambda chosen: form.values.__setitem__("Diagram", str(chosen))
    )
    form.ui.button(
        form.column.take(), "Open a diagram", "One of your own.", partial(setattr, form.session, "dialog", dialog)
    )
    return lambda progress: small_decisions.decide_report(*read_diagram(Path(path)))


class Study(NamedTuple):
    question: str
    form: Callable[[Form], Work]
    quick: bool = False  # whether it runs unasked whenever a setting changes


STUDIES = {
    "Outcomes": Study("How will it end, and how bad are the worst episodes?", _outcomes, quick=True),
    "Risk": Study("What would a timid robot do, or a bold one?", _risk, quick=True),
    "Information": Study("What are the position, a reading and a better sensor worth?", _information),
    "Failures": Study("How rare is failure, and how does it most likely happen?", _failures),
    "Tuning": Study("Which setting plays best?", _tuning),
    "Agents": Study("Which agent earns the most here?", _compare),
    "Race": Study("Which exact method is quickest here?", _race),
    "Bounds": Study("How well can any robot do with sensors only?", _bounds),
    "Bandits": Study("How should one explore? The tree search asks this at every node.", _bandits, quick=True),
    "Decisions": Study("What is best when there are only a few decisions to make?", _decisions, quick=True),
}
