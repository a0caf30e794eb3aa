"""Point-based value iteration (Pineau, Gordon and Thrun).

Back up a fixed set of beliefs until their values settle, then double the set: from each belief simulate one
move with every action, and keep the successor that lies furthest from the set. The bound's error shrinks
with the widest gap between the set and a belief that the robot can reach.
"""

from collections.abc import Iterator

import numpy as np

from solvers.arrays import Floats, Words
from solvers.jit import kernel, widened
from solvers.pomdp.lookahead import (
    Ahead,
    Pool,
    belief_at,
    best_vector,
    has_room,
    make_ahead,
    make_pool,
    move,
    pool_of,
    sense,
    sparse,
    store,
)
from solvers.pomdp.lower_bound import LowerBound, back_up
from solvers.pomdp.model import Pomdp
from solvers.pomdp.trials import NEGLIGIBLE, Luck, luck_of, reading_at
from solvers.sampling import is_final, next_state, uniform

_MAX_BELIEFS = 4096
_SWEEPS_PER_ROUND = 20
_BATCH = 16


def pbvi(pomdp: Pomdp, lower: LowerBound, precision: float, stream: Words) -> Iterator[int]:
    """Raises `lower` in place. Yields the work done so far, until the set cannot grow and its values settle."""
    ahead = make_ahead(pomdp, len(lower.action))
    luck = luck_of(pomdp, stream)
    live = len(pomdp.live)
    beliefs = pool_of(sparse(pomdp.model.start), _MAX_BELIEFS, min(_MAX_BELIEFS * live, 10_000_000 + 2 * live))
    child, dense = make_pool(1, live), np.zeros(pomdp.model.states)
    count, barren, work = 1, 0, 0
    while True:
        for _ in range(_SWEEPS_PER_ROUND):
            gain = 0.0
            for end in range(count, 0, -_BATCH):
                ahead.size[1] = 0
                gain = max(gain, _sweep(pomdp, lower, beliefs, max(end - _BATCH, 0), end, ahead))
                work += int(ahead.size[1])
                yield work
            lower.prune(memory=2 * count)
            if gain <= precision:
                break
        if gain <= precision and barren >= 20:
            return
        before = count
        for begin in range(0, before, _BATCH):
            count = _expand(pomdp, luck, beliefs, begin, min(begin + _BATCH, before), count, child, dense, ahead)
            yield work
        barren = barren + 1 if count == before else 0


@kernel
def _sweep(pomdp: Pomdp, lower: LowerBound, beliefs: Pool, begin: int, end: int, ahead: Ahead) -> float:
    gain = 0.0
    for index in range(end - 1, begin - 1, -1):
        belief = belief_at(beliefs, index)
        before = best_vector(belief, lower.alpha, widened(lower.counts[0]), ahead)[1]
        gain = max(gain, back_up(pomdp, lower, belief, ahead) - before)
    return gain


@kernel
def _expand(
    pomdp: Pomdp, luck: Luck, beliefs: Pool, begin: int, end: int, count: int, child: Pool, dense: Floats, ahead: Ahead
) -> int:
    for index in range(begin, end):
        if not has_room(pomdp, beliefs, count):
            break
        belief, furthest, found = belief_at(beliefs, index), 1e-3, False
        for action in range(pomdp.model.reward.shape[1]):
            at, left = 0, uniform(luck.stream) - belief.chance[0]
            while left > 0 and at + 1 < len(belief.state):
                at, left = at + 1, left - belief.chance[at + 1]
            state = next_state(pomdp.model, luck.moves, belief.state[at], action, luck.stream)
            if is_final(pomdp.model, state):
                continue
            move(pomdp, belief, action, ahead)
            sense(pomdp, action, reading_at(pomdp, luck, action, state), ahead, NEGLIGIBLE, child, widened(0))
            successor = belief_at(child, 0)
            for at in range(len(successor.state)):
                dense[successor.state[at]] = successor.chance[at]
            nearest = 2.0
            for other in range(count):
                shared = 0.0
                for entry in range(beliefs.first[other], beliefs.first[other + 1]):
                    shared += min(beliefs.chance[entry], dense[beliefs.state[entry]])
                nearest = min(nearest, 2 - 2 * shared)
            for state in successor.state:
                dense[state] = 0.0
            if nearest > furthest:
                furthest, found = nearest, True
                store(beliefs, count, successor)
        count += found
    return count
