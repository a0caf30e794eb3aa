"""The exact Bayes filter.

    b′(s′) ∝ O(reading | s′) Σ P(s′ | s, a) b(s)     over the states s′ that do not end the episode

An exit would have ended the episode, so going on is evidence too.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats
from solvers.jit import kernel
from solvers.model import Model
from solvers.sampling import is_final, row_of


class Update(NamedTuple):
    """Every stage of one update, each [state]."""

    before: Floats
    moved: Floats  # some of it may lie on exits
    likelihood: Floats  # of going on and getting the reading
    after: Floats  # all zeros if the reading is impossible
    probability: float  # of going on and getting the reading


def predict(model: Model, belief: Floats, action: int) -> Floats:
    moved = np.zeros(model.states)
    _push(model, belief, action, moved)
    return moved


def update(model: Model, belief: Floats, action: int, likelihood: Floats) -> Update:
    moved = np.zeros(model.states)
    likelihood = likelihood.copy()
    after = np.empty(model.states)
    _push(model, belief, action, moved)
    return Update(belief, moved, likelihood, after, _weigh(model, moved, likelihood, after))


def entropy(belief: Floats) -> float:
    """In bits."""
    held = belief[belief > 0]
    return max(0.0, float(-np.sum(held * np.log2(held))))


@kernel
def _push(model: Model, belief: Floats, action: int, moved: Floats) -> None:
    for state in range(len(belief)):
        if belief[state] > 0:
            row = row_of(model, state, action)
            for entry in range(model.first[row], model.first[row + 1]):
                moved[state + model.offset[entry]] += belief[state] * model.chance[entry]


@kernel
def _weigh(model: Model, moved: Floats, likelihood: Floats, after: Floats) -> float:
    total = 0.0
    for state in range(len(moved)):
        likelihood[state] *= not is_final(model, state)
        after[state] = moved[state] * likelihood[state]
        total += after[state]
    for state in range(len(moved)):
        # Chances this small would soon be subnormal numbers, on which a processor is a hundred times slower.
        after[state] = after[state] / total if after[state] > 1e-290 * total else 0.0
    return total
