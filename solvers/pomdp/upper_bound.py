"""The sawtooth upper bound.

The optimal value is convex in the belief, so it lies below the plane through the corners' values, and below
every tent between that plane and one belief whose value is known to be lower:

    V(b) ≤ corners · b − max over points p of  saving(p) × min over s of b(s) / p(s)
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Words, ints, row_max
from solvers.jit import inline, kernel
from solvers.pomdp.lookahead import Belief, Pool, belief_at, has_room, make_pool, store
from solvers.pomdp.lower_bound import Policy
from solvers.pomdp.model import Pomdp

_MAX_POINTS = 100_000
_MAX_ENTRIES = 20_000_000


class UpperBound(NamedTuple):
    informed: Floats  # [state, action] the fast informed bound, used wherever it is lower
    corner: Floats  # [state] the value when the state is certain
    points: Pool
    saving: Floats  # [point] how far its value lies below the corners' plane
    support: Words  # [point] its states, hashed to bits: a point with a state that the belief lacks is no help
    used: Ints  # [point] the last update at which it set the bound
    counts: Ints  # points, updates, and a running count of the work done
    dense: Floats  # [state] scratch, all zeros between calls

    def tidy(self) -> None:
        """Drop the points that save nothing, or have long been unused."""
        count, pool = int(self.counts[0]), self.points
        if not count:
            return
        size, end = np.diff(pool.first[: count + 1]), pool.first[count]
        kept = (self.saving[:count] > 0) & (self.used[:count] >= self.counts[1] // 2 - 1000)
        entries, left = np.repeat(kept, size), np.count_nonzero(kept)
        pool.first[1 : left + 1], self.counts[0] = np.cumsum(size[kept]), left
        for by_entry in (pool.state, pool.chance):
            by_entry[: pool.first[left]] = by_entry[:end][entries]
        for by_point in (self.saving, self.support, self.used):
            by_point[:left] = by_point[:count][kept]


def upper_bound(pomdp: Pomdp, informed: Policy) -> UpperBound:
    return UpperBound(
        informed=informed.alpha,
        corner=row_max(informed.alpha),
        points=make_pool(_MAX_POINTS, min(_MAX_ENTRIES, _MAX_POINTS * len(pomdp.live))),
        saving=np.empty(_MAX_POINTS),
        support=np.empty(_MAX_POINTS, np.uint64),
        used=np.empty(_MAX_POINTS, np.int32),
        counts=ints([0, 0, 0]),
        dense=np.zeros(pomdp.model.states),
    )


@inline
def _plane(bound: UpperBound, belief: Belief) -> tuple[float, np.uint64]:
    plane, support = 0.0, np.uint64(0)
    for at in range(len(belief.state)):
        plane += belief.chance[at] * bound.corner[belief.state[at]]
        support |= np.uint64(1) << np.uint64(belief.state[at] % 61)
    return plane, support


@kernel
def sawtooth(bound: UpperBound, belief: Belief, ceiling: float) -> tuple[float, int]:
    """The bound, or `ceiling` if that is lower; and the point that set it, or −1."""
    plane, support = _plane(bound, belief)
    for at in range(len(belief.state)):
        bound.dense[belief.state[at]] = belief.chance[at]
    best = max(plane - ceiling, 0.0)
    setter = -1
    pool = bound.points
    tried = 0
    for point in range(bound.counts[0] - 1, -1, -1):
        saving = bound.saving[point]
        if saving > best and not bound.support[point] & ~support:
            ratio, tried = 1.0, tried + 1
            for entry in range(np.uint64(pool.first[point]), np.uint64(pool.first[point + 1])):
                held = bound.dense[np.uint64(pool.state[entry])]
                if held < ratio * pool.chance[entry]:
                    ratio = held / pool.chance[entry]
                    if ratio * saving <= best:
                        break
            if ratio * saving > best:
                best, setter = ratio * saving, point
    for state in belief.state:
        bound.dense[state] = 0.0
    bound.counts[2] += 1 + (bound.counts[0] + 20 * tried + 10 * len(belief.state)) // 300
    if setter < 0:
        return min(plane, ceiling), -1
    bound.used[setter] = bound.counts[1]
    return plane - best, setter


@inline
def _lower_corner(bound: UpperBound, state: int, value: float) -> None:
    """The plane falls with it, so the points save less."""
    fall, bound.corner[state], pool = bound.corner[state] - value, value, bound.points
    for point in range(bound.counts[0]):
        if bound.support[point] >> np.uint64(state % 61) & np.uint64(1):
            for entry in range(pool.first[point], pool.first[point + 1]):
                bound.saving[point] -= fall * pool.chance[entry] * (pool.state[entry] == state)


@kernel
def lower_to(pomdp: Pomdp, bound: UpperBound, belief: Belief, value: float) -> None:
    """Record that the belief is worth at most `value`."""
    bound.counts[1] += 1
    before, setter = sawtooth(bound, belief, np.inf)
    if value >= before - 1e-12 * abs(value):
        return
    if len(belief.state) == 1:
        _lower_corner(bound, belief.state[0], value)
        return
    point, (plane, support) = int(bound.counts[0]), _plane(bound, belief)
    if setter >= 0:
        # Only the setter is checked: it is what the new point most likely makes useless.
        old, ratio = belief_at(bound.points, setter), 1.0
        for at in range(len(old.state)):
            bound.dense[old.state[at]] = old.chance[at]
        for at in range(len(belief.state)):
            ratio = min(ratio, bound.dense[belief.state[at]] / belief.chance[at])
        for state in old.state:
            bound.dense[state] = 0.0
        if ratio * (plane - value) >= bound.saving[setter]:
            bound.saving[setter] = 0.0
    if has_room(pomdp, bound.points, point):
        store(bound.points, point, belief)
        bound.saving[point], bound.support[point] = plane - value, support
        bound.used[point], bound.counts[0] = bound.counts[1], point + 1
