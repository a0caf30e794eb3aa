"""Analyses of a level in the level's own terms."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.errors import InputError
from sim.level import Level
from sim.loading import with_sensor_error
from sim.problem import Grid, Problem
from solvers.analysis.outcomes import Flow
from solvers.analysis.thresholds import thresholds
from solvers.pomdp.qmdp import qmdp
from solvers.pomdp.solve import solve_hidden

NEVER = "never"
MAX_THRESHOLD_CELLS = 10_000


class CurvePoint(NamedTuple):
    error: float
    lower: float
    upper: float


def endings(problem: Problem, flow: Flow) -> dict[str, float]:
    """The chance of each kind of exit, and of none."""
    if isinstance(problem, Grid):
        level = problem.level
        by_tile = np.bincount(level.cells.ravel(), flow.visits, len(level.tiles))
        chances = {
            symbol: float(by_tile[level.symbols.index(symbol)]) for symbol, tile in level.used.items() if tile.terminal
        }
    else:
        chances = {
            problem.ending_name(state): float(flow.visits[state]) for state in np.flatnonzero(problem.final).tolist()
        }
    return {name: min(chance, 1.0) for name, chance in chances.items()} | {NEVER: min(flow.never, 1.0)}


def grid_of(problem: Problem, what: str) -> Grid:
    if not isinstance(problem, Grid):
        raise InputError(f"{what} needs a grid level", problem.name)
    return problem


def step_reward_range(level: Level) -> tuple[float, float]:
    sizes = [abs(tile.reward) for tile in level.used.values() if tile.reward is not None]
    return -2 * (max([*sizes, abs(level.bump_reward)]) or 1.0), 0.0


def step_reward_thresholds(grid: Grid, between: tuple[float, float] | None = None) -> Iterator[float]:
    if np.count_nonzero(~grid.final) > MAX_THRESHOLD_CELLS:
        raise InputError(
            f"thresholds are found for at most {MAX_THRESHOLD_CELLS:,} open cells: each cell adds several", grid.name
        )
    at_zero, at_one = (Grid(replace(grid.level, step_reward=reward)).model for reward in (0.0, 1.0))
    return thresholds(at_zero, at_one, *(between or step_reward_range(grid.level)))


def sensor_curve(
    grid: Grid, seconds: float = 1.0, watch: Callable[[float], None] | None = None
) -> Iterator[list[CurvePoint]]:
    """Bounds on the best return at several sensor errors: all the points so far, after each one."""
    kind = grid.level.sensor.kind
    if kind == "none":
        raise InputError("this level's robot has no sensor whose error could vary", grid.name)
    errors = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0) if kind == "range" else (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
    points: list[CurvePoint] = []

    def tell(*_: float) -> None:
        if watch:
            watch(len(points) / len(errors))

    for error in errors:
        problem = replace(grid, level=with_sensor_error(grid.level, error))
        bounds = solve_hidden(problem.pomdp, seconds=seconds, watch=tell)
        upper = honest_upper(problem, bounds.upper)
        # A worse sensor is a better one with noise added, so it can do no better.
        points = [point._replace(lower=max(point.lower, bounds.lower)) for point in points]
        points.append(CurvePoint(error, bounds.lower, min([upper, *(point.upper for point in points)])))
        yield points


def honest_upper(problem: Problem, upper: float) -> float:
    """Solvers hear ranges coarsely. Their lower bounds hold for the real sensor, but only QMDP's upper bound does."""
    return max(upper, qmdp(problem.model).value(problem.model.start)) if problem.sensing.beams else upper
