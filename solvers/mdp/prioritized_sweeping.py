"""Prioritized sweeping: always back up the state whose value is most wrong.

    priority(s) = | max over a of Q(s, a) − V(s) |

After a backup only the state and its predecessors need new priorities. When the highest is below the
precision, so is every other. Under a discount, values start at what they would be with no exit, so that work
spreads from the rewards.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.jit import inline, kernel, widened
from solvers.links import Predecessors, predecessors_of
from solvers.mdp.bellman import backup
from solvers.mdp.method import MAX_SWEEPS, ROUNDING, UNDISCOUNTED, OutOfWork, Step, low_value
from solvers.model import Model

_BACKUPS_PER_STEP = 100_000


class _Tournament(NamedTuple):
    """Node i holds the better of nodes 2i and 2i + 1, and state s is node states + s.

    Unlike in a heap, neighbours stay side by side in memory, and most updates stop after a few levels.
    """

    priority: Floats  # [node]
    state: Ints  # [node]


def prioritized_sweeping(model: Model, values: Floats, precision: float) -> Iterator[Step]:
    """Working out a priority costs as much as a backup, and is counted as one."""
    live = ints(np.flatnonzero(~model.final()))
    np.nan_to_num(values, copy=False, nan=low_value(model, live) if model.discount < UNDISCOUNTED else 0.0)
    queue = _Tournament(np.full(2 * model.states, -np.inf), ints(np.arange(-model.states, model.states)))
    predecessors, target = predecessors_of(model), np.empty(model.states)
    _rank_all(model, queue, values, target)
    for _ in range(MAX_SWEEPS):
        budget = min(model.states, _BACKUPS_PER_STEP)
        change, backups = _work(model, predecessors, queue, values, target, precision, budget)
        yield Step(values, change, backups)
        if queue.priority[1] <= precision:
            return
    raise OutOfWork(f"the values were still changing after {MAX_SWEEPS:,} rounds")


@inline
def _rank(model: Model, queue: _Tournament, values: Floats, target: Floats, state: int) -> None:
    """`target`, [state], is what a backup would make each value."""
    value = target[state] = backup(model, values, state)
    node = len(values) + state
    queue.priority[node] = abs(value - values[state]) - ROUNDING * abs(value)
    while node > 1:
        node >>= 1
        left = np.uint64(2 * node)
        better = left + np.uint64(queue.priority[left + np.uint64(1)] > queue.priority[left])
        if (
            queue.priority[np.uint64(node)] == queue.priority[better]
            and queue.state[np.uint64(node)] == queue.state[better]
        ):
            break
        queue.priority[np.uint64(node)] = queue.priority[better]
        queue.state[np.uint64(node)] = queue.state[better]


@kernel
def _rank_all(model: Model, queue: _Tournament, values: Floats, target: Floats) -> None:
    for state in range(len(values)):
        _rank(model, queue, values, target, state)


@kernel
def _work(
    model: Model,
    predecessors: Predecessors,
    queue: _Tournament,
    values: Floats,
    target: Floats,
    precision: float,
    budget: int,
) -> tuple[float, int]:
    change, done = 0.0, 0
    while done < budget and queue.priority[1] > precision:
        worst = widened(queue.state[1])
        change, values[worst] = max(change, queue.priority[1]), target[worst]
        for at in range(predecessors.first[worst], predecessors.first[worst + 1]):
            _rank(model, queue, values, target, widened(predecessors.state[at]))
            done += 1
        _rank(model, queue, values, target, worst)
        done += 1
    return change, done
