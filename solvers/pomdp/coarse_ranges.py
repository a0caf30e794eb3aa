"""A range sensor for methods that need a finite list of readings.

The space of readings is cut into boxes, and the robot hears only which box its reading fell in. Each cut is the
one that adds the most mutual information between box and position. This loses information and adds none, so what
a plan earns with the boxes, it can earn with the real sensor.
"""

from math import erfc, inf, sqrt
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, floats, ints
from solvers.pomdp.model import Ranges, Senses

_MOST_BOXES = 96
_CUTS = 32  # They lie between whole numbers, from 0.5 up.
_SAMPLE = 1000  # states, to choose the cuts by
_LEAST_GAIN = 2e-3  # nats
_DEVIATIONS = 7  # No reading is further than this from the truth, to within 1e-12.


class Box(NamedTuple):
    """On each beam, the readings that round to `low` or more and to less than `high`. The outermost have no end."""

    low: tuple[int, ...]
    high: tuple[int, ...]

    def __str__(self) -> str:
        return ", ".join(map(_span_text, self.low, self.high, strict=True))

    def cut(self, beam: int, at: int) -> tuple[Box, Box]:
        return (
            self._replace(high=(*self.high[:beam], at, *self.high[beam + 1 :])),
            self._replace(low=(*self.low[:beam], at, *self.low[beam + 1 :])),
        )


def _span_text(low: int, high: int) -> str:
    if high > _CUTS:
        return f"≥{low}" if low else "any"
    return str(low) if high == low + 1 else f"{low}–{high - 1}"


def coarsen(senses: Senses, ranges: Ranges) -> tuple[Senses, list[Box]]:
    """The new readings are each of the old ones with each box."""
    farthest = int(min(ranges.distance.max(), _CUTS + _DEVIATIONS * ranges.noise))
    below = floats([_chances_below(distance, ranges.noise) for distance in range(farthest + 1)])
    distances = ints(np.minimum(ranges.distance, farthest))
    live = np.flatnonzero(distances.any(axis=1))  # Walls have no free cells around them.
    sample = np.random.default_rng(0).choice(live, _SAMPLE) if len(live) > _SAMPLE else live
    boxes = _choose_boxes(below[distances[sample].T])

    # A distance far past a beam's last cut sounds like any other that is.
    last_cuts = np.max([box.low for box in boxes], axis=0)
    distances = ints(np.minimum(distances, np.ceil(last_cuts + _DEVIATIONS * ranges.noise)))
    shape = (len(senses.table), *[farthest + 1] * len(last_cuts))
    keys, kind = np.unique(np.ravel_multi_index((senses.kind[0], *distances.T), shape), return_inverse=True)
    base, *beams = np.unravel_index(keys, shape)
    heard = np.ones((len(keys), len(boxes)))
    for distance, low, high in zip(beams, *np.transpose(boxes, (1, 2, 0)), strict=True):
        heard *= (below[:, high] - below[:, low])[distance]
    heard[heard < 1e-12] = 0
    table = (senses.table[base][:, :, None] * heard[:, None, :]).reshape(len(keys), -1)
    return Senses(ints(kind[None]), floats(table)), boxes


def _chances_below(distance: int, noise: float) -> list[float]:
    """[edge] of a reading below each edge that a box can have."""
    edges = [-inf, *(cut + 0.5 for cut in range(_CUTS)), inf]
    return [0.5 * erfc((distance - edge) / (noise * sqrt(2))) for edge in edges]


def _choose_boxes(below: Floats) -> list[Box]:
    """`below` is [beam, state, edge]."""
    whole = Box((0,) * len(below), (_CUTS + 1,) * len(below))
    best_cuts = {whole: _best_cut(whole, below)}
    while len(best_cuts) < _MOST_BOXES:
        box = max(best_cuts, key=best_cuts.__getitem__)
        if best_cuts[box][0] < _LEAST_GAIN:
            break
        _, beam, at = best_cuts.pop(box)
        best_cuts |= {half: _best_cut(half, below) for half in box.cut(beam, at)}
    return sorted(best_cuts)


def _best_cut(box: Box, below: Floats) -> tuple[float, int, int]:
    """The gain in information, the beam, and where to cut it."""
    inside = floats([chances[:, high] - chances[:, low] for chances, low, high in zip(below, *box, strict=True)])
    mass, best = inside.prod(axis=0), (0.0, 0, 0)
    held = np.flatnonzero(mass > 1e-6)
    for beam, (low, high) in enumerate(zip(*box, strict=True)):
        if high > low + 1 and len(held):
            lower = (below[beam, held, low + 1 : high] - below[beam, held, low, None]) / inside[beam, held, None]
            total = mass[held].sum()
            gains = total * _entropy(mass[held] @ lower / total) - mass[held] @ _entropy(lower)
            best = max(best, (float(gains.max()) / len(mass), beam, low + 1 + int(gains.argmax())))
    return best


def _entropy(chance: Floats) -> Floats:
    """Of a coin with this chance."""
    chance = np.clip(chance, 1e-15, 1 - 1e-15)
    return floats(-chance * np.log(chance) - (1 - chance) * np.log(1 - chance))
