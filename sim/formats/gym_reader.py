"""Reading a Gymnasium environment that publishes its transition table as `P`."""

import warnings
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.formats.level_map import cells_of
from sim.level import BUILT_IN, Level, Slip, Tile
from sim.problem import Grid, Problem, Table
from solvers.arrays import floats, ints
from solvers.model import Outcomes, from_outcomes


def from_gym(environment: Any) -> Problem:
    """From an ID or an environment. FrozenLake and CliffWalking become grids."""
    if isinstance(environment, str):
        try:
            import gymnasium
        except ImportError:
            raise InputError("this needs Gymnasium: install slipgrid with its `gym` extra") from None
        try:
            with warnings.catch_warnings(action="ignore"):
                environment = gymnasium.make(environment)
        except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
            raise InputError(f"Gymnasium cannot make it: {error}") from None
    core, spec = environment.unwrapped, environment.spec
    name, limit = (spec.id, spec.max_episode_steps) if spec else (type(core).__name__, None)
    if not hasattr(core, "P"):
        raise InputError(f"{name} has no transition table (`P`), so it cannot be solved")
    table = _table(core, name, limit)
    for grid, order in _lookalikes(core, name, limit):
        if _agree(grid, table, order):
            return grid
    return table


def _table(core: Any, name: str, limit: int | None) -> Table:
    """A last, extra state takes the transitions that end the episode."""
    states, actions = len(core.P), len(core.P[0])
    listed = [
        (state * actions + action, states if ended else target, chance, reward)
        for state in range(states)
        for action in range(actions)
        for chance, target, reward, ended in core.P[state][action]
    ]
    row, target, chance, payoff = floats(listed).T
    start = np.append(getattr(core, "initial_state_distrib", np.ones(states)), 0)
    model = from_outcomes(
        Outcomes(ints(row), ints(target), chance, payoff), np.zeros((states + 1, actions)), start / start.sum(), 1.0
    )
    return Table(
        name, model, (*map(str, range(states)), "end"), tuple(map(str, range(actions))), max_steps=limit, shown=states
    )


def _lookalikes(core: Any, name: str, limit: int | None) -> list[tuple[Grid, list[int]]]:
    """Grids that the environment might be, each with Gymnasium's numbers for up, right, down and left."""
    kind = type(core).__name__
    chances = [outcome[0] for outcome in max((row[0] for row in core.P.values()), key=len)]
    slip = Slip.sideways(2 * chances[0] if len(chances) == 3 else 0)
    if kind == "FrozenLakeEnv":
        rows = [row.tobytes().decode().replace("F", ".") for row in core.desc]
        step = 0.0
        order = [3, 2, 1, 0]
        tiles = {**BUILT_IN, "H": Tile(reward=0.0, label="hole", terminal=True)}
    elif kind == "CliffWalkingEnv":
        height, width = core.shape
        rows = [*["." * width] * (height - 1), "S" + "C" * (width - 2) + "G"]
        step = -1.0
        order = [0, 1, 2, 3]
        tiles = {
            **BUILT_IN,
            "G": Tile(reward=-1.0, terminal=True),
            "C": Tile(reward=-100.0, label="cliff", restart=True),
        }
    else:
        return []
    cells = cells_of(rows, list(tiles))
    level = Level(cells, tiles, name, discount=1.0, step_reward=step, rewards_on="enter", slip=slip, max_steps=limit)
    return [(Grid(level), order)] if cells.max() < len(tiles) else []


def _agree(grid: Grid, table: Table, order: list[int]) -> bool:
    """Whether the grid has the table's chances and rewards, so that an unusual variant is never misread."""
    live = np.flatnonzero(~grid.final)
    ours = ints((4 * live[:, None] + np.arange(4)).ravel())
    theirs = ints((4 * live[:, None] + order).ravel())
    gap = grid.model.matrix(ours)[:, live] - table.model.matrix(theirs)[:, live]
    return abs(gap).max() < 1e-12 and np.allclose(
        grid.model.rewards().ravel()[ours], table.model.rewards().ravel()[theirs]
    )
