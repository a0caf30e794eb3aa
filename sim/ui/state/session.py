"""Everything that the window is showing, and the passing of time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sim.agents.agent import Agent, Settings
from sim.agents.table import AGENTS
from sim.errors import InputError
from sim.loading import lacks_goal
from sim.problem import Grid, Problem
from sim.ui.state.brushes import Palette
from sim.ui.state.camera import Camera
from sim.ui.state.document import Document
from sim.ui.state.jobs import Lane, Lanes
from sim.ui.state.live import Live, Solved, same_states
from sim.ui.state.player import Player
from sim.ui.state.timeline import Timeline
from solvers.arrays import Ints

LAYERS = ("Values", "Q-values", "Time spent", "Last change")
STAGES = ("Before", "After moving", "Likelihood", "After sensing")
HOMEWORK, ANSWER = "Homework", "Table"  # A page of Analyze, and its setting that names the file.
_NOTICE_SECONDS = 7.0


@dataclass
class View:
    """The user's choices of what to see."""

    theme: str = "dark"
    large_text: bool = False
    layer: str = LAYERS[0]
    stage: str = STAGES[-1]
    arrows: bool = True
    numbers: bool = True
    trail: bool = True
    true_robot: bool = True
    paths: bool = True
    readings: bool = True
    particles: bool = False
    particle_count: int = 200
    horizon: int = 1  # of the alpha vectors drawn for a model of two states
    selected: int | None = None
    study: str | None = None  # the page of Analyze, while that is open
    study_options: dict[str, Any] = field(default_factory=dict)


class Session:
    def __init__(self, document: Document, settings: Settings) -> None:
        self.lanes = Lanes()
        self.view = View()
        self.palette = Palette()
        self.camera = Camera()
        self.live = Live(self.lanes)
        self.timeline = Timeline(self.lanes)
        self.player = Player(self.lanes, settings)
        self.settings, self.agents = settings, dict(AGENTS)
        self.chosen = {False: "optimal", True: "pomcp"}  # the agent, by whether the position is hidden
        self.dialog: Callable[..., None] | None = None
        self.notice, self.alarming, self._notice_left = "", False, 0.0
        self.hidden = self.closing = False
        self._side_lanes: dict[str, Lane[Any]] = {}
        self.open(document)

    @property
    def problem(self) -> Problem:
        return self.document.problem

    @property
    def agent(self) -> type[Agent]:
        return self.agents[self.chosen[self.hidden]]

    @property
    def solved(self) -> Solved | None:
        """The newest solution that fits the board, which during a drag may be an edit or two old."""
        solved = self.live.solved
        return solved if solved and same_states(solved.problem, self.problem) else None

    @property
    def policy(self) -> Ints | None:
        """The arrows on the board."""
        if self.timeline.position is not None and self.timeline.frame:
            return self.timeline.frame.policy
        return self.solved.solution.policy if self.solved else None

    @property
    def robot_shown(self) -> bool:
        return not self.hidden or self.view.true_robot

    def lane(self, name: str) -> Lane[Any]:
        """For a panel's own side work."""
        if name not in self._side_lanes:
            self._side_lanes[name] = self.lanes.new()
        return self._side_lanes[name]

    def open(self, document: Document) -> None:
        self.document, self._last = document, document.problem
        self.hidden = document.problem.has_sensors and (self.hidden or not isinstance(document.problem, Grid))
        self.live.forget()
        self.timeline.method = "vi"
        self._start_over()
        self.palette.amounts.clear()
        self.palette.pick("Goal" if lacks_goal(self.problem) else "Inspect")
        self.live.follow(self.problem, edited=False)

    def hide(self, hidden: bool) -> None:
        if hidden and not self.problem.has_sensors:
            raise InputError("this model has no observations, so the robot always sees its state")
        self.hidden = hidden
        self.timeline.leave()

    def say(self, text: str, alarming: bool = False) -> None:
        self.notice, self.alarming, self._notice_left = text, alarming, _NOTICE_SECONDS

    def notice_edits(self) -> None:
        """Call this after anything that may have changed the problem."""
        problem = self.problem
        if problem is not self._last:
            if not same_states(problem, self._last):
                self._start_over()
            self._last, self.hidden = problem, self.hidden and problem.has_sensors
            self.live.follow(problem, edited=True)

    def update(self, seconds: float) -> None:
        self.notice_edits()
        problem, player = self.problem, self.player
        ready = self.live.ready(problem)
        self.timeline.update(problem, ready and not self.hidden, seconds)
        if ready and not lacks_goal(problem):
            particles = self.view.particle_count * (self.view.particles and self.hidden)
            player.update(
                problem, self.agent, self.policy, particles, 0.0 if self.view.study or self.dialog else seconds
            )
        else:
            player.mind.rest()
        if player.notice and self.hidden:
            self.say(player.notice, alarming=True)
        player.notice = ""
        self._notice_left -= seconds
        self.notice = self.notice if self._notice_left > 0 else ""

    @property
    def moving(self) -> bool:
        """Whether the picture changes with no input."""
        playing = self.player.active and not (self.view.study or self.dialog or lacks_goal(self.problem))
        return playing or self.timeline.running or self.lanes.busy

    def _start_over(self) -> None:
        self.camera.fit()
        self.timeline.leave()
        self.player.restart()
        self.view.selected = None
        self.palette.teleport_from = None
        self.player.last_by_hand = None
