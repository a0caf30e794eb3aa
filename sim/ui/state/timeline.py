"""A method's run as frames that can be stepped through and scrubbed.

Runs repeat exactly, so frames that do not fit in memory are made again when they are wanted.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from sim.problem import Problem
from sim.ui.state.jobs import Job, Lane, Lanes
from solvers.arrays import Floats, Ints
from solvers.learning.learn import LEARNERS, lessons
from solvers.mdp.finite_horizon import stages
from solvers.mdp.method import Method, OutOfWork, Step
from solvers.mdp.methods import METHODS
from solvers.mdp.partial import policy_for, textbook_steps
from solvers.mdp.solve import TOLERANCE, by_long_run
from solvers.mdp.value_iteration import synchronous

END = 10**9
_MOST_SWEEPS = 5000
_MOST_BYTES = 150_000_000
_RUNS_UNASKED = 5000  # Up to this many states, the run is made at once for its chart.


class Frame(NamedTuple):
    values: Floats
    policy: Ints | None
    caption: str
    point: tuple[float, ...]  # for the chart: the largest change; or episodes, true value and mean return
    before: Floats | None = None  # the last frame's values, if each of these was summed from them
    moved: Floats | None = None  # how far each value changed


Frames = Iterator[Frame | None]  # None only hands control back for a moment.


def _from_steps(
    problem: Problem, steps: Iterator[Step], caption: str = "sweep {}", summed: bool = False, arrows: bool = True
) -> Frames:
    last = np.zeros(problem.model.states)
    count = 0
    enough = 1e-6 * problem.model.reward_scale()
    yield Frame(last, None, "all zeros", (np.nan,))
    with suppress(OutOfWork):
        for step in steps:
            if step.phase == "working":
                yield None
                continue
            values, count = step.values.copy(), count + (step.phase != "improve")
            policy = None if step.policy is None else step.policy.copy()
            if policy is None and arrows:
                policy = policy_for(problem.model, values)
            with np.errstate(invalid="ignore"):
                moved = np.nan_to_num(np.abs(values - last), posinf=0)
            text = caption.format(count) if step.phase == "sweep" else f"round {count}: {step.phase}"
            yield Frame(values, policy, text, (step.change or np.nan,), last if summed else None, moved)
            last = values
            if count >= _MOST_SWEEPS or (step.phase == "sweep" and step.change <= enough):
                return


def _exact(method: Method, problem: Problem) -> Frames:
    return _from_steps(problem, textbook_steps(problem.model, method, TOLERANCE), summed=method is synchronous)


def _random(problem: Problem) -> Frames:
    return _from_steps(problem, textbook_steps(problem.model.at_random(), synchronous, TOLERANCE), arrows=False)


def _long_run(problem: Problem) -> Frames:
    return _from_steps(problem, by_long_run(problem.model))


def _horizon(problem: Problem) -> Frames:
    return _from_steps(problem, stages(problem.model), "{} steps to go", summed=True)


def _learning(method: str, problem: Problem) -> Frames:
    last = np.zeros(problem.model.states)
    yield Frame(last, None, "no experience yet", (np.nan,) * 3)
    # Many short lessons, so that a large map can be cancelled between them.
    episodes = int(np.clip(4e7 / problem.step_limit / np.sqrt(1 + problem.model.states / 100), 200, 20_000))
    for lesson in lessons(problem.model, method, episodes=episodes, limit=problem.step_limit, points=80):
        point = (lesson.episodes, lesson.start_value, lesson.mean_return)
        yield Frame(
            lesson.values, lesson.policy, f"{lesson.episodes:,} episodes", point, None, np.abs(lesson.values - last)
        )
        last = lesson.values


class Watchable(NamedTuple):
    title: str
    frames: Callable[[Problem], Frames]
    meaning: str = "value"
    learns: bool = False


WATCHABLE = {
    **{name: Watchable(listed.title, partial(_exact, listed.method)) for name, listed in METHODS.items()},
    "random": Watchable("Random policy", _random),
    "horizon": Watchable("Finite horizon", _horizon),
    "long-run": Watchable("Long-run reward", _long_run, "reward per step"),
    **{
        name: Watchable(listed.title, partial(_learning, name), "learned value", True)
        for name, listed in LEARNERS.items()
    },
}


class _Run:
    """Only the lane's thread changes it."""

    def __init__(self, problem: Problem, method: str) -> None:
        self.problem, self.method, self.complete = problem, method, False
        self.points: list[tuple[float, ...]] = []
        self.frames: dict[int, Frame] = {}
        self.newest: tuple[int, Frame] | None = None
        self._cursor: Frames = iter(())
        self._next = END + 1

    def reach(self, index: int, job: Job[None]) -> None:
        if index < self._next:
            self._cursor, self._next = WATCHABLE[self.method].frames(self.problem), 0
        room = max(4, _MOST_BYTES // (20 * self.problem.model.states))
        for frame in self._cursor:
            if frame:
                self.frames[self._next] = frame
                if self._next == len(self.points):
                    self.points.append(frame.point)
                self.newest, self._next = (self._next, frame), self._next + 1
                if len(self.frames) > room:
                    del self.frames[next(iter(self.frames))]
            if self._next > index:
                return
            job.check()
        self.complete = True


class Timeline:
    def __init__(self, lanes: Lanes) -> None:
        self.lane: Lane[None] = lanes.new()
        self.method = "vi"
        self.position: int | None = None  # None while the board shows the certified solution
        self.running = False
        self.frame: Frame | None = None
        self._run: _Run | None = None
        self._clock = 0.0

    @property
    def watched(self) -> Watchable:
        return WATCHABLE[self.method]

    @property
    def points(self) -> list[tuple[float, ...]]:
        return self._run.points if self._run else []

    @property
    def last(self) -> int | None:
        """The last frame's index, once that is known."""
        return len(self._run.points) - 1 if self._run and self._run.complete else None

    def choose(self, method: str) -> None:
        self.method = method
        self.reset()
        self.running = True

    def reset(self) -> None:
        self.seek(0)

    def seek(self, position: int) -> None:
        self.position, self.running = max(0, position), False

    def step(self, by: int) -> None:
        """From the certified solution, a sweep forward begins again and a sweep back goes to the run's end."""
        if self.position is not None:
            self.seek(self.position + by)
        elif by > 0:
            self.seek(1)
        else:
            self.seek(END if self.last is None else self.last - 1)

    def solve(self) -> None:
        at_end = self.position is None or self.position == self.last
        self.position, self.running = 0 if at_end else self.position, True

    def leave(self) -> None:
        self.position, self.running, self.frame = None, False, None

    def update(self, problem: Problem, ready: bool, seconds: float) -> None:
        if self._run and (self._run.problem, self._run.method) != (problem, self.method):
            self.lane.cancel()
            self._run = None
        small = ready and problem.model.states <= _RUNS_UNASKED
        if not ready or (self.position is None and not small):
            return
        run = self._run = self._run or _Run(problem, self.method)
        if small and not run.complete:
            self.lane.want((run, END), partial(run.reach, END), 0.0 if self.position is not None else 0.15)
        if self.position is None:
            return
        if self.running and self.position in run.frames:
            # It gathers speed, so that the first sweeps can be followed and the last ones are not waited for.
            self._clock += seconds * (5 + 1.2 * self.position)
            self.position, self._clock = self.position + int(self._clock), self._clock % 1
        if self.last is not None and self.position >= self.last:
            self.position, self.running = self.last, False
        if frame := run.frames.get(self.position):
            self.frame = frame
            return
        if not small or run.complete:
            self.lane.want((run, self.position), partial(run.reach, self.position))
        if run.newest and self.position >= len(run.points):
            self.frame = run.newest[1]
