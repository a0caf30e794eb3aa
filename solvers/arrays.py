"""Names for the kinds of array in use. Kernels are compiled for exactly these."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Mask = NDArray[np.bool_]
Words = NDArray[np.uint64]


def ints(values: object) -> Ints:
    return np.ascontiguousarray(values, dtype=np.int32)


def floats(values: object) -> Floats:
    return np.ascontiguousarray(values, dtype=np.float64)


def starts_of(counts: object) -> Ints:
    """Where each run begins when runs of these lengths lie end to end, and then where the last one ends."""
    return ints(np.concatenate(([0], np.cumsum(ints(counts)))))


def ranges(begin: Ints, count: Ints) -> Ints:
    """The ranges begin[i] … begin[i] + count[i] − 1, end to end."""
    first = starts_of(count)
    return ints(np.repeat(begin - first[:-1], count) + np.arange(first[-1], dtype=np.int32))


def row_any(mask: Mask) -> Mask:
    """`mask.any(axis=1)`, which numpy does ten times more slowly when the rows are short."""
    return np.array(reduce(np.logical_or, mask.T))


def row_max(table: Floats) -> Floats:
    """`table.max(axis=1)`, likewise."""
    return np.array(reduce(np.maximum, table.T))
