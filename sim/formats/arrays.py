"""A model from numpy or scipy arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import InputError
from sim.problem import Table
from sim.sensors import Sensing
from solvers.arrays import Floats, floats, ints
from solvers.model import Outcomes, from_outcomes
from solvers.pomdp.model import senses_of


def _check_rows(chances: Floats, totals: Floats, what: str) -> None:
    if not ((chances >= 0).all() and (np.abs(totals - 1) <= 1e-6).all()):
        raise InputError(f"{what} must be chances: none below 0, and adding up to 1 along the last axis")


def _chances(given: ArrayLike, shape: tuple[int, ...], axes: int, what: str) -> Floats:
    table = floats(given)
    if table.ndim != axes or table.shape[: len(shape)] != shape:
        raise InputError(f"{what} must have {axes} axes, beginning with {shape}, not {table.shape}")
    _check_rows(table, table.sum(axis=-1), what)
    return floats(table / table.sum(axis=-1, keepdims=True))


def table_of(
    transitions: Any, rewards: ArrayLike, discount: float, start: ArrayLike | None, observations: ArrayLike | None
) -> Table:
    from scipy.sparse import coo_array

    matrices = [coo_array(matrix) for matrix in transitions]
    actions, states = len(matrices), matrices[0].shape[0] if matrices else 0
    if not states or any(matrix.shape != (states, states) for matrix in matrices):
        raise InputError("transitions must be [action, state, next state]")
    action = np.repeat(np.arange(actions), [matrix.nnz for matrix in matrices])
    state, target, chance = (
        np.concatenate([getattr(matrix, part) for matrix in matrices]) for part in ("row", "col", "data")
    )
    row = state * actions + action
    totals = floats(np.bincount(row, chance, states * actions))
    _check_rows(chance, totals, "transitions")

    paid = floats(rewards)
    places = {
        (states,): (state,),
        (states, actions): (state, action),
        (actions, states, states): (action, state, target),
    }
    if paid.shape not in places or not np.isfinite(paid).all():
        raise InputError(f"rewards must be finite, and of shape {' or '.join(map(str, places))}, not {paid.shape}")
    if not 0 <= discount <= 1:
        raise InputError(f"the discount must be from 0 to 1, not {discount}")
    begins = np.full(states, 1 / states) if start is None else _chances(start, (states,), 1, "start")
    outcomes = Outcomes(ints(row), ints(target), chance / totals[row], paid[places[paid.shape]])
    sensing = None
    if observations is not None:
        table = _chances(observations, (actions, states), 3, "observations")
        sensing = Sensing(senses_of(table), tuple(map(str, range(table.shape[2]))))
    model = from_outcomes(outcomes, np.zeros((states, actions)), begins, discount)
    return Table("Model", model, tuple(map(str, range(states))), tuple(map(str, range(actions))), sensing)
