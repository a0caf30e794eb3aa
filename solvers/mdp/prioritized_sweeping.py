"""Prioritized sweeping: always back up the state whose value is most wrong.

    priority(s) = | max over a of Q(s, a) − V(s) |

After a backup only the state and its predecessors need new priorities. When the highest is below the
precision, so is every other.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.jit import inline, kernel
from solvers.links import Predecessors, predecessors_of
from solvers.mdp.bellman import backup, q_values
from solvers.mdp.method import MAX_SWEEPS, ROUNDING, OutOfWork, Step
from solvers.model import Model

_BACKUPS_PER_STEP = 100_000


class _Heap(NamedTuple):
    """Every state, with the highest priority at the root."""

    state: Ints  # [place]
    place: Ints  # [state]
    priority: Floats  # [state]
    target: Floats  # [state] what a backup would make its value


def prioritized_sweeping(model: Model, values: Floats, precision: float) -> Iterator[Step]:
    """Working out a priority costs as much as a backup, and is counted as one."""
    np.nan_to_num(values, copy=False)
    target = q_values(model, values).max(axis=1)
    priority = np.abs(target - values)
    order = ints(np.argsort(-priority, kind="stable"))
    heap = _Heap(order, ints(np.argsort(order)), priority, target)
    predecessors = predecessors_of(model)
    for _ in range(MAX_SWEEPS):
        change, backups = _work(model, predecessors, heap, values, precision, min(model.states, _BACKUPS_PER_STEP))
        yield Step(values, change, backups)
        if priority[heap.state[0]] <= precision:
            return
    raise OutOfWork(f"the values were still changing after {MAX_SWEEPS:,} rounds")


@inline
def _reposition(heap: _Heap, state: int) -> None:
    place, priority = int(heap.place[state]), heap.priority[state]
    while True:
        other = (place - 1) // 2
        if not (place and heap.priority[heap.state[other]] < priority):
            other = 2 * place + 1
            if other + 1 < len(heap.state):
                other += heap.priority[heap.state[other + 1]] > heap.priority[heap.state[other]]
            if other >= len(heap.state) or heap.priority[heap.state[other]] <= priority:
                break
        heap.state[place], heap.place[heap.state[other]] = heap.state[other], place
        heap.state[other], place = state, other
    heap.place[state] = place


@kernel
def _work(
    model: Model, predecessors: Predecessors, heap: _Heap, values: Floats, precision: float, budget: int
) -> tuple[float, int]:
    change, done = 0.0, 0
    while done < budget and heap.priority[heap.state[0]] > precision:
        worst = heap.state[0]
        change, values[worst] = max(change, heap.priority[worst]), heap.target[worst]
        end = predecessors.first[worst + 1]
        for at in range(predecessors.first[worst], end + 1):
            state = worst if at == end else predecessors.state[at]
            target = heap.target[state] = backup(model, values, state)
            heap.priority[state] = abs(target - values[state]) - ROUNDING * abs(target)
            _reposition(heap, state)
            done += 1
    return change, done
