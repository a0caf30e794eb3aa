"""What happens under a policy, exactly: where the robot spends its time, how it ends, and what it earns.

The expected visits x solve  x = start + Pᵀx  over the states from which an exit can still be reached.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers.arrays import Floats, Mask, floats, ints
from solvers.graph import UNREACHED, Graph
from solvers.mdp.linear_system import factorise
from solvers.model import Model

_NEGLIGIBLE = 1e-12
_MAX_ATOMS = 100_000
_MAX_MOVES = 200_000


class Flow(NamedTuple):
    visits: Floats  # [state] expected; for an exit, the chance of ending there
    never: float  # the chance of never ending
    moves: float  # expected


class Returns(NamedTuple):
    """A distribution."""

    value: Floats  # rising
    chance: Floats
    resolution: float  # returns closer than this were merged at their mean along the way

    def worst(self, share: float) -> tuple[float, float]:
        """The return that this share of episodes do not exceed, and their mean return."""
        taken = np.diff(np.minimum(np.cumsum(self.chance), share), prepend=0)
        held = taken > 1e-12 * share
        return float(self.value[held][-1]), float(np.sum(taken[held] * self.value[held]) / taken[held].sum())


def can_end(chain: Model) -> Mask:
    graph = Graph(chain)
    reaches: Mask = graph.distances(ints(np.flatnonzero(graph.exits())), graph.available()) < UNREACHED
    return reaches


def flow(chain: Model) -> Flow:
    """`chain` is a model with one action."""
    from scipy.sparse.csgraph import dijkstra

    matrix, ends = chain.matrix(), can_end(chain)
    reached = np.isfinite(dijkstra(matrix, indices=np.flatnonzero(chain.start), unweighted=True, min_only=True))
    kept, visits = np.flatnonzero(reached & ends), np.zeros(chain.states)
    if len(kept):
        visits[kept] = np.maximum(factorise(matrix[kept][:, kept], transposed=True)(chain.start[kept]), 0)
    if not (reached & ~ends).any():
        return Flow(visits, 0.0, float(visits[~chain.final()].sum()))
    return Flow(visits, float((chain.start + matrix.T @ visits)[~ends].sum()), np.inf)


def presence(chain: Model, horizon: float) -> Floats:
    """[state] Expected visits in about the first `horizon` moves. Finite even if episodes never end."""
    return np.maximum(factorise((1 - 1 / horizon) * chain.matrix(), transposed=True)(chain.start), 0)


def chance_of(chain: Model, targets: Mask) -> Floats:
    """[state] The chance of ending on a target, to full relative precision however small."""
    kept, chances = np.flatnonzero(can_end(chain)), np.zeros(chain.states)
    if len(kept):
        chances[kept] = np.maximum(factorise(chain.matrix()[kept][:, kept])(targets[kept].astype(float)), 0)
    return chances


def returns(chain: Model, values: Floats, watch: Callable[[float], None] | None = None) -> Returns:
    """Follows every pair of state and return so far. `values` close the pairs that are not followed to an exit."""
    state = ints(np.flatnonzero(chain.start))
    earned, chance, weight = np.zeros(len(state)), chain.start[state], 1.0
    resolution, closed = 1e-10 * chain.reward_scale(), []
    stops = chain.final() | (~can_end(chain) & (chain.discount == 1))
    lengths = chain.row_lengths()[chain.rule, 0]
    for move in range(_MAX_MOVES + 1):
        done = stops[state] | (chance < _NEGLIGIBLE / len(state)) | (weight < _NEGLIGIBLE) | (move == _MAX_MOVES)
        closed.append((earned[done] + weight * values[state[done]], chance[done]))
        if done.all():
            break
        state, earned, chance = state[~done], earned[~done], chance[~done]
        outcomes = chain.outcomes(state)
        earned = np.repeat(earned, lengths[state]) + weight * outcomes.payoff
        chance = np.repeat(chance, lengths[state]) * outcomes.chance
        state, weight = outcomes.target, weight * chain.discount
        while True:
            first, earned, chance = _merged(state + 1j * np.rint(earned / resolution), earned, chance)
            state = state[first]
            if len(state) <= max(_MAX_ATOMS, 4 * chain.states):
                break
            resolution *= 4
        if watch:
            watch(1 - float(chance.sum()))
    value, chance = map(np.concatenate, zip(*closed, strict=True))
    _, value, chance = _merged(np.rint(value / resolution), value, chance)
    return Returns(value, chance, resolution)


def _merged(keys: NDArray[Any], value: Floats, chance: Floats) -> tuple[NDArray[np.intp], Floats, Floats]:
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    chance = np.maximum(chance, 1e-300)
    total = np.bincount(group, chance)
    return first, floats(np.bincount(group, chance * value) / total), floats(total)
