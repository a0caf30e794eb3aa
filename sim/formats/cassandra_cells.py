"""A huge table described by statements with wildcards, in which the last statement to touch a cell wins."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.errors import InputError
from solvers.arrays import Floats, Mask, ints

ANY = -1
MAX_CELLS = 20_000_000

Places = NDArray[np.integer[Any]]  # [axis, cell]


class Cells:
    """Statements may be written in any order: their *origins* say which came last in the file."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._places: Places = np.zeros((len(shape), 0), np.int32)
        self._values, self._origins = np.zeros(0), ints([])

    def check_room(self, more: int) -> None:
        if len(self._values) + more > MAX_CELLS:
            raise InputError(f"the file sets over {MAX_CELLS:,} numbers, which is the limit")

    def write(self, indices: Sequence[ArrayLike], values: ArrayLike, origins: ArrayLike) -> None:
        """The arguments are broadcast together. Axes beyond the given indices are wildcards."""
        *axes, values, origins = np.broadcast_arrays(
            *indices, *[ANY] * (len(self.shape) - len(indices)), values, origins
        )
        self.check_room(values.size)
        self._places = np.hstack((self._places, ints(axes).reshape(len(axes), -1)))
        self._values, self._origins = np.append(self._values, values), np.append(self._origins, ints(origins))

    def _patterns(self) -> list[tuple[Mask, Places]]:
        """The statements, grouped by which axes they fix; in each group, in the file's order."""
        order, fixed = np.argsort(self._origins, kind="stable"), self._places != ANY
        code = np.packbits(fixed, axis=0)[0, order]
        groups = [order[code == each] for each in np.flatnonzero(np.bincount(code))]
        return [(fixed[:, group[0]], group) for group in groups]

    def _keys(self, places: Places, fixed: Mask | bool = True) -> NDArray[np.int64]:
        strides = np.array([prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))])
        keys: NDArray[np.int64] = (strides * fixed) @ places
        return keys

    def depends_on(self, axis: int) -> bool:
        return bool((self._places[axis] != ANY).any())

    def look_up(self, places: Places) -> Floats:
        values, latest = np.zeros(places.shape[1]), np.full(places.shape[1], -1)
        for fixed, group in self._patterns():
            keys = self._keys(self._places[:, group], fixed)
            order, wanted = np.argsort(keys, kind="stable"), self._keys(places, fixed)
            found = order[np.searchsorted(keys[order], wanted, side="right") - 1]
            origin = self._origins[group[found]]
            wins = (keys[found] == wanted) & (origin > latest)
            values[wins], latest[wins] = self._values[group[found[wins]]], origin[wins]
        return values

    def nonzero(self) -> tuple[Places, Floats]:
        """In row-major order."""
        parts, total = [np.zeros(0, np.int64)], 0
        for fixed, group in self._patterns():
            keys = _distinct(self._keys(self._places[:, group[self._values[group] != 0]], fixed))
            spans = [1 if held else size for held, size in zip(fixed, self.shape, strict=True)]
            total += len(keys) * prod(spans)
            if total > MAX_CELLS:
                raise InputError(f"the file gives over {MAX_CELLS:,} probabilities, which is the limit")
            if len(keys):
                parts.append((keys[:, None] + self._keys(np.indices(spans).reshape(len(spans), -1))).ravel())
        places = np.stack(np.unravel_index(_distinct(np.concatenate(parts)), self.shape))
        values = self.look_up(places)
        return places[:, values != 0], values[values != 0]

    def last_origin(self, *place: int) -> int | None:
        """Of the last statement that touches the cells which begin with these indices."""
        written = self._places[: len(place)]
        touching = ((written == ANY) | (written == np.array(place)[:, None])).all(axis=0)
        return int(self._origins[touching].max()) if touching.any() else None


def _distinct(keys: Places) -> Places:
    """`np.unique`, whose hash table is far slower than a sort for millions of keys."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]
