"""The pages of Analyze: the settings that each offers, and the report that it asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from sim.agents.baselines import MostLikely
from sim.analysis.summary import MAX_THRESHOLD_CELLS, grid_of
from sim.analysis.tuning import OBJECTIVES, Knob
from sim.commands.options import read_arms
from sim.errors import InputError
from sim.formats.answers import ANSWER_ENDINGS, read_answer
from sim.formats.diagram_reader import read_diagram
from sim.library import examples
from sim.problem import Grid
from sim.reports import information, marking, playing, racing, sensing, small_decisions, solving, tuning
from sim.reports.report import Progress, Report
from sim.ui.controls import ANY_NUMBER, Track
from sim.ui.panels.form import Form
from sim.ui.state.document import stamp
from sim.ui.state.session import ANSWER, HOMEWORK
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
    ways = {"bounds": "Proven bounds", "play": "Playing episodes"}
    if not information.has_bounds(problem):
        form.ui.paragraph(form.column, "This map is too large for proven bounds, so sensors are compared by play.")
    elif (
        not isinstance(problem, Grid)
        or form.choice("Judge by", "Bounds hold for the best robot; play, for one agent.", ways) == "bounds"
    ):
        curve = sensed and form.switch("Vary the sensor", "Also bound the best return at several sensor errors.", True)
        seconds = form.number("Seconds each", "More time gives tighter bounds.", 1.0, Track(0.1, 20, 0.1, 2))
        return lambda progress: information.information_report(
            problem, belief, action, curve=curve, seconds=seconds, progress=progress
        )
    agents = {"most-likely": MostLikely} | {name: kind for name, kind in form.session.agents.items() if not kind.sees}
    agent, settings = form.agent(agents), form.settings
    episodes = form.count("Episodes", "With each sensor, from the belief on the board.", information.EPISODES, 2, 2000)
    return lambda progress: information.played_report(
        problem, belief, settings, agent, episodes=episodes, progress=progress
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
    shipped = {str(path): name for name, path in examples().items()}
    own = form.values.get("Diagram")
    titles = shipped if own is None or own in shipped else shipped | {own: Path(own).name}
    path = form.choice("Diagram", "An influence diagram in YAML.", titles)
    form.file("Diagram", "Open a diagram", "One of your own.", (".yaml", ".yml"))
    return lambda progress: small_decisions.decide_report(*read_diagram(Path(path)))


def _homework(form: Form) -> Work:
    problem = form.problem
    path = form.file(ANSWER, "Open a table", "Or drop its file on the window.", ANSWER_ENDINGS)
    if path:
        form.ui.paragraph(form.column, path.name)
        form.values["written"] = stamp(path)  # A table that is saved again is marked again.
    early = form.switch("After a sweep", "The table is from value iteration that was stopped early.", False)
    sweeps = form.count("Sweeps", "From all zeros.", 2, 0, 1000) if early else None

    def work(_: Progress) -> Report:
        grid = grid_of(problem, "marking a table")
        if path is None:
            return Report(problem.name, ["Open a table of values or arrows for this level, as text or CSV."])
        return marking.check_report(grid, read_answer(path, grid.level), sweeps, pictured=True)

    return work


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
    HOMEWORK: Study("Is this table of values or arrows right, and if not, why?", _homework, quick=True),
}
