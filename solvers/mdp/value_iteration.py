"""Value iteration as the textbook gives it, from all zeros.

    Vₖ₊₁(s) = max over a of  r(s, a) + γ Σ P(s′ | s, a) Vₖ(s′)

Synchronous sweeps read only the last table, so Vₖ is the best return with k steps to go. Gauss-Seidel sweeps
write in place, in reading order. Below discount 1 each sweep of either shrinks the error by γ or better.
"""

from collections.abc import Iterator

import numpy as np

from solvers.arrays import Floats
from solvers.jit import kernel
from solvers.mdp.bellman import backup
from solvers.mdp.method import MAX_SWEEPS, ROUNDING, OutOfWork, Step
from solvers.model import Model
from solvers.parallel import over_ranges


def sweep(model: Model, values: Floats, in_place: bool = False) -> tuple[float, float]:
    """One sweep. Returns the largest change, and the largest part of a change that is not rounding."""
    if in_place:
        return _sweep(model, values, values, 0, model.states)
    old = values.copy()
    changes, real = zip(*over_ranges(lambda *part: _sweep(model, old, values, *part), model.states), strict=True)
    return max(changes), max(real)


def synchronous(model: Model, values: Floats, precision: float, in_place: bool = False) -> Iterator[Step]:
    np.nan_to_num(values, copy=False)
    backups = model.states - np.count_nonzero(model.final())
    for _ in range(MAX_SWEEPS):
        change, real = sweep(model, values, in_place)
        yield Step(values, change, int(backups))
        if real <= precision:
            return
    raise OutOfWork(f"the values were still changing after {MAX_SWEEPS:,} sweeps")


def gauss_seidel(model: Model, values: Floats, precision: float) -> Iterator[Step]:
    return synchronous(model, values, precision, in_place=True)


@kernel
def _sweep(model: Model, old: Floats, new: Floats, begin: int, end: int) -> tuple[float, float]:
    change = real = 0.0
    for state in range(begin, end):
        value = backup(model, old, state)
        moved = abs(value - old[state])
        change, real = max(change, moved), max(real, moved - ROUNDING * abs(value))
        new[state] = value
    return change, real
