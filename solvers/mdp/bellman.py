"""The Bellman sums that the other modules are built from.

Q(s, a) = r(s, a) + γ Σ P(s′ | s, a) V(s′), and the *advantage* of an action is Q(s, a) − V(s).
"""

import numpy as np

from solvers.arrays import Floats
from solvers.jit import inline, kernel
from solvers.model import Model
from solvers.parallel import over_ranges

_UNIT_ROUNDOFF = 2.0**-53


@inline
def q_value(model: Model, values: Floats, state: int, action: int) -> float:
    row = np.uint64(model.rule[state] * model.reward.shape[1] + action)
    ahead = 0.0
    for entry in range(np.uint64(model.first[row]), np.uint64(model.first[row + np.uint64(1)])):
        ahead += model.chance[entry] * values[np.uint64(state + model.offset[entry])]
    q: float = model.reward[np.uint64(model.reward_row[state]), action] + model.discount * ahead
    return q


@inline
def backup(model: Model, values: Floats, state: int) -> float:
    best = -np.inf
    for action in range(model.reward.shape[1]):
        q = q_value(model, values, state, action)
        best = q if q > best else best
    return best


@inline
def advantage(model: Model, values: Floats, state: int, action: int) -> tuple[float, float, float]:
    """The advantage, a bound on its rounding error, and the expected rise in value over the move.

    Summing differences between neighbours keeps the digits that large values would cancel.
    """
    row = np.uint64(model.rule[state] * model.reward.shape[1] + action)
    begin = np.uint64(model.first[row])
    end = np.uint64(model.first[row + np.uint64(1)])
    here, reward = values[state], model.reward[np.uint64(model.reward_row[state]), action]
    rise = size = 0.0
    for entry in range(begin, end):
        term = model.chance[entry] * (values[np.uint64(state + model.offset[entry])] - here)
        rise += term
        size += abs(term)
    decay = here if begin == end else (1 - model.discount) * here
    gain = reward + model.discount * rise - decay
    size = abs(gain) if begin == end else size + abs(reward) + abs(decay)
    return gain, 0.0 if reward == -np.inf else (end - begin + 5.0) * _UNIT_ROUNDOFF * size, rise


def advantages(model: Model, values: Floats) -> tuple[Floats, float]:
    """[state, action], and a bound on their rounding error. The values must be finite."""
    table = np.empty((model.states, model.actions))
    return table, max(over_ranges(lambda begin, end: _tabulate(model, values, table, begin, end), model.states))


def q_values(model: Model, values: Floats) -> Floats:
    """[state, action]. Infinite values are allowed; an action that can lead to both +inf and −inf gets NaN."""
    table = np.empty((model.states, model.actions))
    ahead = values if model.discount else np.zeros_like(values)
    over_ranges(lambda begin, end: _tabulate_q(model, ahead, table, begin, end), model.states)
    return table


@kernel
def _tabulate(model: Model, values: Floats, table: Floats, begin: int, end: int) -> float:
    worst = 0.0
    for state in range(begin, end):
        for action in range(table.shape[1]):
            table[state, action], rounding, _ = advantage(model, values, state, action)
            worst = rounding if rounding > worst else worst
    return worst


@kernel
def _tabulate_q(model: Model, values: Floats, table: Floats, begin: int, end: int) -> None:
    for state in range(begin, end):
        for action in range(table.shape[1]):
            table[state, action] = q_value(model, values, state, action)
