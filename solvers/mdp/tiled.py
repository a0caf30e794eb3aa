"""Tiled value iteration: the textbook's backup, spent only where it changes something.

    V(s) ← max over a of  r(s, a) + γ Σ P(s′ | s, a) V(s′)

A queue holds the 8×8 tiles whose inputs have moved. A visit sweeps one tile in place, best states first,
until its changes have shrunk, then wakes the tiles that read a state that moved. Values start too low, so
only the tiles that good news has reached do any work.

When the queue is empty, no backup would move a value by more than the precision.
"""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask, ints
from solvers.jit import inline, kernel
from solvers.mdp.bellman import backup
from solvers.mdp.lanes import LANES, best_lane
from solvers.mdp.method import ROUNDING, UNDISCOUNTED, OutOfWork, Step, low_value
from solvers.mdp.tiling import AREA, SLOTS, Packed, Tiling, lay_out
from solvers.model import Model
from solvers.parallel import together

_BACKUPS_PER_STEP = 1_500_000  # About 5 ms.
_SHRINK = 0.5  # A visit ends once the tile's change is this fraction of what it was,
_SWEEPS_PER_VISIT = 32  # or after this many sweeps.
_SWEEPS_PER_TURN_HELD = 12

_SPLIT_FROM, _SOURCES_TO_SPLIT = 20_000, 20
_PATIENCE = 8  # Sweeps' worth of work before old values that are falling are given up.


class _Work(NamedTuple):
    awake: Mask  # [tile] whether it is in the queue
    announced: Floats  # [export] the value that its reader was last woken for
    sweeps: Ints  # [tile] how many sweeps have changed it
    next_sort: Ints  # [tile] after how many to sort its states again
    held: Ints  # [tile] the turns that it has waited for its first change; −1 to go at once
    totals: Floats  # the sum of `sweeps`, and how many tiles have any


class _Queue(NamedTuple):
    ring: Ints  # tiles in the order of their visits
    ends: Ints  # the place of the first, and how many there are
    keys: Floats  # scratch for sorting a tile
    states: Ints  # likewise


def relax(model: Model, values: Floats, precision: float, sweeps: int, patient: bool = False) -> Iterator[Step]:
    """Gives up after as many backups as `sweeps` full sweeps would take.

    `patient` keeps the given values even if they are falling, for a caller who knows that they are close.
    """
    final, best = model.final(), model.best_rewards()
    packed, tiling = lay_out(model, final)
    low, unknown = low_value(model, tiling.order), np.isnan(values)
    np.copyto(values, low, where=unknown)
    np.copyto(values, best, where=final)
    before = None if patient or unknown.all() else values.copy()
    del best, unknown

    size, done = max(len(tiling.order), 200), 0

    def run(budget: int, floor: float = -np.inf, parts: Sequence[Ints] = ()) -> Generator[Step, None, bool]:
        """Each part is a set of tiles, relaxed by a thread of its own. By default all tiles are one part."""
        nonlocal done
        crews = [_wake(tiling, values, tiles) for tiles in parts or [ints(np.arange(len(tiling.slots)))]]
        stop = min(done + budget * size, sweeps * size)
        while (crews := [crew for crew in crews if crew[1].ends[1]]) and done < stop:
            share = min(_BACKUPS_PER_STEP, stop - done)
            jobs = [
                partial(_relax, model, packed, tiling, work, queue, values, floor, precision / 2, share)
                for work, queue in crews
            ]
            changes, backups = zip(*together(jobs), strict=True)
            done += sum(backups)
            yield Step(values, max(changes), sum(backups))
        return not crews

    # At discount 1 even a low value drifts, a step's reward at a time, unless it is pinned until news comes.
    floor = low if model.discount >= UNDISCOUNTED and not patient else -np.inf
    settled = False
    if before is not None:
        # Bad news travels slowly, since stale values prop each other up. So values that fall start again from
        # below, and if that does not settle it either, all do.
        settled = yield from run(_PATIENCE)
        if not settled:
            values[(values < before - precision) & (values > low)] = low
            settled = yield from run(4 * _PATIENCE, floor)
        if not settled:
            values[tiling.order] = low
    elif not patient and size > _SPLIT_FROM and (halves := _halves(tiling, values, low)):
        yield from run(sweeps // 2, floor, halves)
    settled = settled or (yield from run(sweeps, floor))
    if floor > -np.inf and (values == floor).any():
        settled = yield from run(sweeps)
    if not settled:
        raise OutOfWork(f"the values were still changing after the work of {sweeps:,} sweeps")


def _halves(tiling: Tiling, values: Floats, low: float) -> list[Ints]:
    """The map's two halves, less the tiles that the other half reads, so that two threads never meet.

    There are none unless both have many sources of good news, so that most values are settled close to home.
    """
    news = (values > low) & (values != 0)  # Walls are worth 0, and no news to anyone.
    if min(map(np.count_nonzero, np.array_split(news, 2))) < _SOURCES_TO_SPLIT:
        return []
    lower = np.arange(len(tiling.slots)) >= len(tiling.slots) // 2
    split = tiling.first_export[len(tiling.slots) // 2]
    crossing = np.append(
        np.flatnonzero(lower[tiling.reader[:split]]), split + np.flatnonzero(~lower[tiling.reader[split:]])
    )
    free = np.ones(len(lower), bool)
    free[np.searchsorted(tiling.first_export, crossing, side="right") - 1] = False
    return [ints(np.flatnonzero(free & side)) for side in (~lower, lower)]


def _wake(tiling: Tiling, values: Floats, tiles: Ints) -> tuple[_Work, _Queue]:
    """Other tiles are marked as awake too, but are not in the queue, so nothing can ever put them there."""
    count = len(tiling.slots)
    sweeps, next_sort = np.zeros((2, count), np.int32)
    return (
        _Work(np.ones(count, bool), values.take(tiling.export), sweeps, next_sort, sweeps - 1, np.zeros(2)),
        _Queue(tiles.copy(), ints([0, len(tiles)]), np.empty(AREA), np.empty(AREA, np.int32)),
    )


@inline
def _ahead(packed: Packed, values: Floats, state: int, slot: int) -> float:
    value: float = values[np.uint64(state + packed.offset[np.uint64(slot)])]
    return value


@inline
def _sweep(model: Model, packed: Packed, states: Ints, slots: int, values: Floats, floor: float) -> float:
    change = 0.0
    for place in range(len(states)):
        state = int(np.uint32(states[place]))
        rule = int(model.rule[np.uint64(state)])
        base, at = int(model.reward_row[np.uint64(state)]) * LANES, rule * SLOTS
        if slots <= 4 or packed.used[rule] <= SLOTS:
            near = (
                _ahead(packed, values, state, at),
                _ahead(packed, values, state, at + 1),
                _ahead(packed, values, state, at + 2),
                _ahead(packed, values, state, at + 3),
            )
            if slots <= 4:
                value = best_lane(packed.base, base, packed.weight, at * LANES, near)
            else:
                far = (_ahead(packed, values, state, at + 4), _ahead(packed, values, state, at + 5))
                value = best_lane(packed.base, base, packed.weight, at * LANES, near + far)
        else:
            value = backup(model, values, state)
        value = value if value > 0.999 * floor else floor
        moved = abs(value - values[np.uint64(state)])
        change = moved if moved > change else change
        values[np.uint64(state)] = value
    return change


@inline
def _sort_by_value(states: Ints, values: Floats, queue: _Queue) -> None:
    """Best first. Counting each state's rank has no branches to mispredict, and vectorises."""
    for at in range(AREA):
        queue.keys[at] = -np.inf
    for at in range(len(states)):
        queue.states[at] = states[at]
        queue.keys[at] = values[np.uint64(states[at])]
        states[at] = -1
    for at in range(len(states)):
        key, rank = queue.keys[at], 0
        for other in range(AREA):
            rank += queue.keys[np.uint64(other)] > key
        while states[rank] >= 0:  # Equal values share a rank.
            rank += 1
        states[rank] = queue.states[at]


@inline
def _enqueue(tile: int, work: _Work, queue: _Queue) -> None:
    if not work.awake[tile]:
        work.awake[tile] = True
        place = queue.ends[0] + queue.ends[1]
        queue.ring[place if place < len(queue.ring) else place - len(queue.ring)] = tile
        queue.ends[1] += 1


@inline
def _next_tile(work: _Work, queue: _Queue) -> int:
    """A tile that has never changed waits a few turns, the more the slower that others have settled.

    A front that ran ahead would spread values that must all be corrected later, and the work per state
    would grow with the size of the map.
    """
    turns = work.totals[0] / (work.totals[1] + 1) / _SWEEPS_PER_TURN_HELD - 0.5
    while True:
        tile: int = queue.ring[queue.ends[0]]
        queue.ends[0] = queue.ends[0] + 1 if queue.ends[0] + 1 < len(queue.ring) else 0
        queue.ends[1] -= 1
        work.awake[tile] = False
        if work.sweeps[tile] or not 0 <= work.held[tile] < turns:
            work.held[tile] = 0
            return tile
        work.held[tile] += 1
        _enqueue(tile, work, queue)


@kernel
def _relax(
    model: Model,
    packed: Packed,
    tiling: Tiling,
    work: _Work,
    queue: _Queue,
    values: Floats,
    floor: float,
    precision: float,
    budget: int,
) -> tuple[float, int]:
    largest, done = 0.0, 0
    while queue.ends[1] and done < budget:
        tile = _next_tile(work, queue)
        states = tiling.order[tiling.first[tile] : tiling.first[tile + 1]]
        if not len(states):
            continue

        peak = change = noise = 0.0
        for _ in range(_SWEEPS_PER_VISIT):
            if work.sweeps[tile] > work.next_sort[tile]:
                _sort_by_value(states, values, queue)
                work.next_sort[tile] = 3 * work.sweeps[tile]
            if tiling.slots[tile] <= 4:  # Written twice so that the usual case compiles to a loop of its own.
                change = _sweep(model, packed, states, 4, values, floor)
            else:
                change = _sweep(model, packed, states, SLOTS, values, floor)
            done += len(states)
            noise = precision + ROUNDING * abs(values[states[0]])
            if change <= noise:
                break
            work.totals[0] += 1
            work.totals[1] += work.sweeps[tile] == 0
            work.sweeps[tile] += 1
            peak = change if change > peak else peak
            if change < _SHRINK * peak:
                break
        largest = peak if peak > largest else largest

        if change > noise:
            _enqueue(tile, work, queue)
        for export in range(np.uint64(tiling.first_export[tile]), np.uint64(tiling.first_export[tile + 1])):
            value = values[np.uint64(tiling.export[export])]
            if abs(value - work.announced[export]) > noise:
                work.announced[export] = value
                _enqueue(tiling.reader[export], work, queue)
    return largest, done
