"""Analyses of a level in the level's own terms."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sim.errors import InputError
from sim.level import Level
from sim.problem import Grid, Problem
from solvers.analysis.outcomes import Flow
from solvers.analysis.thresholds import thresholds

NEVER = "never"
MAX_THRESHOLD_CELLS = 10_000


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
