"""One move ahead from a sparse belief: the inner loop of every point-based method and of the guided search.

A value function is a set of *alpha vectors*, and a belief is worth its largest dot product with any of them.

    Q(b, a) = r(b, a) + γ Σ over readings o of  max over α of  Σ α(s′) O(o | s′) P(s′ | b, a)
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.jit import inline, kernel
from solvers.pomdp.model import Pomdp, kind_of
from solvers.sampling import reward_of, row_of


class Belief(NamedTuple):
    """Only the states that have a chance."""

    state: Ints
    chance: Floats


class Pool(NamedTuple):
    """Beliefs laid end to end."""

    first: Ints  # [belief], and one more
    state: Ints
    chance: Floats


class Ahead(NamedTuple):
    """The belief after a move, and then what each reading makes of it."""

    size: Ints  # how many states were reached; and a running count of the work done, in thousands of products
    state: Ints  # the states reached
    chance: Floats  # [state] the chance of reaching it
    mass: Floats  # [reading] the chance of going on and getting it
    worth: Floats  # [reading] that chance times the value of the belief that follows
    choice: Ints  # [reading] the vector that gives the value
    slot: Ints  # [kind] its row in `sums`, or −1
    kind: Ints  # [slot]
    kind_mass: Floats  # [slot]
    sums: Floats  # [slot, vector] the dot products over the states of one kind; the last row is scratch


def sparse(belief: Floats, negligible: float = 0.0) -> Belief:
    """Drops the chances below `negligible` times the largest."""
    state = ints(np.flatnonzero(belief > negligible * belief.max()))
    return Belief(state, belief[state] / belief[state].sum())


def make_pool(beliefs: int, entries: int) -> Pool:
    return Pool(np.zeros(beliefs + 1, np.int32), np.empty(entries, np.int32), np.empty(entries))


def pool_of(belief: Belief, beliefs: int, entries: int) -> Pool:
    """With this belief as its first."""
    pool, size = make_pool(beliefs, entries), len(belief.state)
    pool.first[1], pool.state[:size], pool.chance[:size] = size, *belief
    return pool


def make_ahead(pomdp: Pomdp, vectors: int) -> Ahead:
    states, (kinds, readings) = pomdp.model.states, pomdp.senses.table.shape
    slots = min(kinds, states)
    return Ahead(
        size=ints([0, 0]),
        state=np.empty(states, np.int32),
        chance=np.zeros(states),
        mass=np.empty(readings),
        worth=np.empty(readings),
        choice=np.empty(readings, np.int32),
        slot=np.full(kinds, -1, np.int32),
        kind=np.empty(slots, np.int32),
        kind_mass=np.empty(slots),
        sums=np.empty((slots + 1, vectors)),
    )


@inline
def belief_at(pool: Pool, index: int) -> Belief:
    begin, end = pool.first[index], pool.first[index + 1]
    return Belief(pool.state[begin:end], pool.chance[begin:end])


@inline
def store(pool: Pool, index: int, belief: Belief) -> None:
    """As the pool's last belief."""
    for at in range(len(belief.state)):
        pool.state[pool.first[index] + at] = belief.state[at]
        pool.chance[pool.first[index] + at] = belief.chance[at]
    pool.first[index + 1] = pool.first[index] + len(belief.state)


@inline
def has_room(pomdp: Pomdp, pool: Pool, index: int) -> bool:
    room: bool = index + 1 < len(pool.first) and pool.first[index] + len(pomdp.live) <= len(pool.state)
    return room


@inline
def _add(total: Floats, weight: float, terms: Floats, count: int, fresh: bool) -> None:
    if fresh:
        for at in range(np.uint64(count)):
            total[at] = weight * terms[at]
    else:
        for at in range(np.uint64(count)):
            total[at] += weight * terms[at]


@inline
def _highest(numbers: Floats, count: int) -> int:
    """Blocks without a new best are passed over by a loop that vectorises."""
    best, top = 0, numbers[0]
    for begin in range(0, count, 32):
        end, higher = min(begin + 32, count), 0
        for at in range(np.uint64(begin), np.uint64(end)):
            higher += numbers[at] > top
        if higher:
            for place in range(begin, end):
                if numbers[np.uint64(place)] > top:
                    best, top = place, numbers[np.uint64(place)]
    return best


@kernel
def best_vector(belief: Belief, alpha: Floats, count: int, ahead: Ahead) -> tuple[int, float]:
    """Among the first `count` columns of `alpha`, [state, vector]. Returns the vector and the belief's value."""
    total = ahead.sums[-1]
    for at in range(len(belief.state)):
        _add(total, belief.chance[at], alpha[belief.state[at]], count, at == 0)
    best = _highest(total, count)
    return best, total[best]


@kernel
def move(pomdp: Pomdp, belief: Belief, action: int, ahead: Ahead) -> float:
    """Fills in the states reached. Returns the expected reward, with that of any exit reached."""
    model, reward, size = pomdp.model, 0.0, 0
    for at in range(ahead.size[0]):
        ahead.chance[np.uint64(ahead.state[at])] = 0.0
    for at in range(len(belief.state)):
        state = belief.state[at]
        reward += belief.chance[at] * reward_of(model, state, action)
        row = np.uint64(row_of(model, state, action))
        for entry in range(np.uint64(model.first[row]), np.uint64(model.first[row + np.uint64(1)])):
            target = np.uint64(state + model.offset[entry])
            chance = belief.chance[at] * model.chance[entry]
            if not np.isnan(pomdp.ending[target]):
                reward += model.discount * chance * pomdp.ending[target]
            elif chance > 0:
                if ahead.chance[target] == 0:
                    ahead.state[np.uint64(size)] = target
                    size += 1
                ahead.chance[target] += chance
    ahead.size[0] = size
    return reward


@kernel
def look(pomdp: Pomdp, action: int, alpha: Floats, count: int, ahead: Ahead) -> float:
    """After `move`, fills in each reading's mass, worth and choice. Returns the total worth.

    States of one kind are summed first, so a state is visited once and not once per reading.
    """
    slots = rows = 0
    for at in range(ahead.size[0]):
        state = ahead.state[at]
        kind = kind_of(pomdp.senses, action, state)
        fresh = ahead.slot[kind] < 0
        if fresh:
            ahead.slot[kind], ahead.kind[slots], ahead.kind_mass[slots] = slots, kind, 0.0
            slots += 1
        ahead.kind_mass[ahead.slot[kind]] += ahead.chance[state]
        _add(ahead.sums[ahead.slot[kind]], ahead.chance[state], alpha[state], count, fresh)

    total, worth = ahead.sums[-1], 0.0
    for reading in range(len(ahead.mass)):
        mass = 0.0
        for slot in range(slots):
            chance = pomdp.senses.table[ahead.kind[slot], reading]
            if chance > 0:
                _add(total, chance, ahead.sums[slot], count, mass == 0)
                mass, rows = mass + chance * ahead.kind_mass[slot], rows + 1
        best = _highest(total, count) if mass > 0 else -1
        ahead.mass[reading], ahead.choice[reading] = mass, best
        ahead.worth[reading] = total[best] if mass > 0 else 0.0
        worth += ahead.worth[reading]
    for slot in range(slots):
        ahead.slot[ahead.kind[slot]] = -1
    ahead.size[1] += 1 + (ahead.size[0] * (count + 80) + (rows + 2 * len(ahead.mass)) * (count + 30)) // 1000
    return worth


@inline
def value_after(ahead: Ahead, reading: int) -> float:
    """After `look`, the value of the belief that follows a reading; 0 if that is impossible."""
    return float(ahead.worth[reading] / ahead.mass[reading]) if ahead.mass[reading] > 0 else 0.0


@kernel
def sense(pomdp: Pomdp, action: int, reading: int, ahead: Ahead, negligible: float, pool: Pool, index: int) -> bool:
    """After `move`, stores the belief that follows a reading as the pool's last. False if it is impossible."""
    begin = end = pool.first[index]
    largest = total = 0.0
    for at in range(ahead.size[0]):
        state = ahead.state[at]
        chance = ahead.chance[state] * pomdp.senses.table[kind_of(pomdp.senses, action, state), reading]
        pool.chance[begin + at], largest = chance, max(largest, chance)
    for at in range(ahead.size[0]):
        chance = pool.chance[begin + at]
        if chance > negligible * largest:
            pool.state[end], pool.chance[end] = ahead.state[at], chance
            end, total = end + 1, total + chance
    for at in range(begin, end):
        pool.chance[at] /= total
    pool.first[index + 1] = end
    return total > 0
