"""A huge table described by statements with wildcards, in which the last statement to touch a cell wins."""

from array import array
from math import prod

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from solvers.arrays import Floats, floats

ANY = -1
MAX_CELLS = 20_000_000

Places = NDArray[np.int64]  # [axis, cell]


class Cells:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._places, self._values, self._lines = array("q"), array("d"), array("i")

    def write(self, place: tuple[int, ...], value: float, line: int) -> None:
        if len(self._values) > MAX_CELLS:
            raise InputError(f"the file sets over {MAX_CELLS:,} numbers, which is the limit")
        self._places.extend(place)
        self._values.append(value)
        self._lines.append(line)

    def _written(self) -> Places:
        return np.frombuffer(self._places, np.int64).reshape(-1, len(self.shape)).T

    def _patterns(self) -> list[tuple[NDArray[np.bool_], NDArray[np.int64]]]:
        """The statements, grouped by which axes they fix."""
        fixed = self._written() != ANY
        code = (1 << np.arange(len(self.shape))) @ fixed
        groups = [np.flatnonzero(code == each) for each in np.unique(code)]
        return [(fixed[:, group[0]], group) for group in groups]

    def _keys(self, places: Places, fixed: NDArray[np.bool_] | bool = True) -> NDArray[np.int64]:
        strides = np.array([prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))])
        keys: NDArray[np.int64] = (strides * fixed) @ places
        return keys

    def depends_on(self, axis: int) -> bool:
        return bool((self._written()[axis] != ANY).any())

    def look_up(self, places: Places) -> Floats:
        latest = np.full(places.shape[1], -1)
        for fixed, group in self._patterns():
            keys, last = np.unique(self._keys(self._written()[:, group], fixed)[::-1], return_index=True)
            wanted = self._keys(places, fixed)
            found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            latest = np.maximum(latest, np.where(keys[found] == wanted, group[::-1][last][found], -1))
        return floats(np.append(self._values, 0.0)[latest])

    def nonzero(self) -> tuple[Places, Floats]:
        """In row-major order."""
        parts, total = [np.zeros(0, np.int64)], 0
        for fixed, group in self._patterns():
            keys = np.unique(self._keys(self._written()[:, group[np.frombuffer(self._values)[group] != 0]], fixed))
            spans = [1 if held else size for held, size in zip(fixed, self.shape, strict=True)]
            total += len(keys) * prod(spans)
            if total > MAX_CELLS:
                raise InputError(f"the file gives over {MAX_CELLS:,} probabilities, which is the limit")
            if len(keys):
                parts.append((keys[:, None] + self._keys(np.indices(spans).reshape(len(spans), -1))).ravel())
        places = np.stack(np.unravel_index(np.unique(np.concatenate(parts)), self.shape))
        values = self.look_up(places)
        return places[:, values != 0], values[values != 0]

    def last_line(self, *place: int) -> int | None:
        """Of the last statement that touches the cells which begin with these indices."""
        written = self._written()[: len(place)]
        touching = np.flatnonzero(((written == ANY) | (written == np.array(place)[:, None])).all(axis=0))
        return self._lines[int(touching[-1])] if len(touching) else None
