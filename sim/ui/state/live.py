"""Keeping the solution up to date with the problem as it is edited."""

import gc
import time
from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from sim.analysis.summary import endings, step_reward_thresholds
from sim.edits import blank
from sim.episode import Episode
from sim.problem import Grid, Problem
from sim.ui.state.jobs import Job, Lane, Lanes
from solvers.analysis.outcomes import flow, presence
from solvers.arrays import Floats, Ints, ints
from solvers.mdp.bellman import q_values
from solvers.mdp.method import Solution, Step
from solvers.mdp.solve import solve
from solvers.playout import random_action
from solvers.pomdp.particle_filter import ParticleFilter
from solvers.sampling import stream_of

FLASH_SECONDS = 0.9
MAX_OUTLOOK_STATES = 300_000
_MAX_THRESHOLD_STATES = 400
_GRACE = 0.05  # A solve that is nearly done may finish, so that arrows keep turning during a long drag.


@dataclass(frozen=True, eq=False)
class Solved:
    problem: Problem
    solution: Solution
    at: float
    turned: Ints  # the states whose action differs from the last solution's
    earlier: Floats | None  # that solution's values

    @cached_property
    def moved(self) -> Floats:
        """How far the last edit changed each value."""
        with np.errstate(invalid="ignore"):
            moved = np.abs(self.solution.values - (self.solution.values if self.earlier is None else self.earlier))
        return np.where(self.problem.final | ~(moved > self.tie), 0.0, moved)

    @property
    def tie(self) -> float:
        """Actions whose values are this close cannot be told apart."""
        return min(2 * self.solution.error_bound, 1e-5) + 1e-12 * self.problem.model.reward_scale()


class Outlook(NamedTuple):
    endings: dict[str, float]
    moves: float


def same_states(one: Problem, other: Problem) -> bool:
    if isinstance(one, Grid) and isinstance(other, Grid):
        return one.level.shape == other.level.shape
    return not isinstance(one, Grid) and not isinstance(other, Grid) and one.model.rule is other.model.rule


class Live:
    def __init__(self, lanes: Lanes) -> None:
        self.lane: Lane[Problem] = lanes.new()
        self._outlook: Lane[Outlook] = lanes.new()
        self._visits: Lane[Floats] = lanes.new()
        self._thresholds: Lane[list[float]] = lanes.new()
        self.solved: Solved | None = None  # perhaps of an earlier edit
        self.rough: tuple[Problem, Floats] | None = None  # values on their way, during a long solve
        self.resolve_ms: deque[float] = deque(maxlen=100_000)
        self._edits: deque[tuple[Problem, float]] = deque()
        self.warm = False

    def forget(self) -> None:
        self.lane.cancel()
        self.solved = self.rough = None

    def follow(self, problem: Problem, edited: bool) -> None:
        if not self.lane.job or self.lane.job.key is not problem:
            if edited:
                self._edits.append((problem, time.perf_counter()))
            for side in (self._outlook, self._visits):
                if side.busy:
                    side.cancel()
            self.lane.start(lambda job: self._solve(problem, job), problem, grace=_GRACE * edited)

    def current(self, problem: Problem) -> Solved | None:
        solved = self.solved
        return solved if solved and solved.problem is problem else None

    def ready(self, problem: Problem) -> bool:
        """Whether the drawing thread can play this problem without building or compiling anything."""
        return self.lane.job is not None and self.lane.job.result is problem

    def outlook(self, solved: Solved) -> Outlook | None:
        def work(_: Job[Outlook]) -> Outlook:
            found = flow(solved.problem.model.following(solved.solution.policy))
            return Outlook(endings(solved.problem, found), found.moves)

        if solved.problem.model.states > MAX_OUTLOOK_STATES or not self.ready(solved.problem):
            return None
        return self._outlook.want(solved.at, work, _pause(solved.problem))

    def visits(self, solved: Solved) -> Floats | None:
        problem, policy = solved.problem, solved.solution.policy
        return self._visits.want(
            solved.at, lambda _: presence(problem.model.following(policy), problem.step_limit), _pause(problem)
        )

    def thresholds(self, problem: Problem) -> list[float]:
        """Those known so far."""
        if not isinstance(problem, Grid) or problem.level.cells.size > _MAX_THRESHOLD_STATES or not self.warm:
            return []

        def work(job: Job[list[float]]) -> list[float]:
            found = []
            for threshold in islice(step_reward_thresholds(problem), 300):
                job.check()
                found.append(threshold)
            return found

        key = (problem.level.cells.tobytes(), problem.level.shape, replace(problem.level, step_reward=0.0).settings())
        return self._thresholds.want(key, work, 0.2) or []

    def _solve(self, problem: Problem, job: Job[Problem]) -> Problem:
        shown = time.perf_counter()

        def watch(step: Step) -> None:
            nonlocal shown
            if step.phase != "working" and time.perf_counter() - shown > 0.04:
                self.rough, shown = (problem, step.values.copy()), time.perf_counter()
            job.check()

        last, rough = self.solved, self.rough  # Read once, since the drawing thread may clear them.
        last = last if last and same_states(last.problem, problem) else None
        rough = rough if rough and same_states(rough[0], problem) else None
        known = rough or ((last.problem, last.solution.values) if last else None)
        initial = np.where(known[0].final, np.nan, known[1]) if known else None
        solution = solve(problem.model, initial=initial, watch=watch)
        job.check()
        now = time.perf_counter()
        while any(edit is problem for edit, _ in tuple(self._edits)):
            self.resolve_ms.append(1e3 * (now - self._edits.popleft()[1]))
        turned = (solution.policy != last.solution.policy) & ~problem.final & ~last.problem.final if last else []
        earlier = last.solution.values if last else None
        self.solved = Solved(problem, solution, now, ints(np.flatnonzero(turned)), earlier)
        self.rough = None
        job.rest(_pause(problem) / 10)  # In a stroke the next edit is a frame away, and should not wait for this.
        self._prepare(problem)
        return problem

    def _prepare(self, problem: Problem) -> None:
        _ = problem.moves, problem.starts, problem.has_sensors and problem.readings
        if not self.warm:  # Every kernel that the drawing thread calls is compiled here first.
            sample = Grid(blank(2, 3))
            Episode(sample, stream_of()).step(random_action(4, stream_of()))
            ParticleFilter(sample.model, sample.model.start, 2, stream_of()).update(0, np.ones(6))
            _ = q_values(sample.model, np.zeros(6)), sample.step_limit
            gc.freeze()  # numba leaves a great many lasting objects, and collecting over them would drop a frame.
            self.warm = True


def _pause(problem: Problem) -> float:
    """On a large map, side work waits until the painting has stopped."""
    return 0.3 if problem.model.states > 2000 else 0.0
