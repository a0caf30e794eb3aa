"""What a robot senses: the level's sensor and signals as a model, and readings as text."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.errors import InputError, quoted, unknown
from sim.formats.text import number
from sim.level import ACTIONS, STEPS, Level
from solvers.arrays import Floats, Ints, floats, ints
from solvers.pomdp.coarse_ranges import Box, coarsen
from solvers.pomdp.model import Ranges, Senses

_NO_RANGES = Ranges(np.zeros((0, 0)), 1.0)


class Reading(NamedTuple):
    symbol: int  # the discrete part: a column of the senses' table
    measured: tuple[float, ...] = ()  # the real part


@dataclass(frozen=True, eq=False)
class Sensing:
    senses: Senses
    names: tuple[str, ...]  # [symbol]
    ranges: Ranges = _NO_RANGES

    @property
    def beams(self) -> int:
        return int(self.ranges.distance.shape[1])

    def likelihood(self, action: int, reading: Reading, held: Floats | None = None) -> tuple[Floats, float]:
        """[state], and a factor that it must be multiplied by. With ranges, the product is a density.

        The factor keeps a surprising reading from underflowing for the states that `held` gives a chance.
        """
        likelihood = self.senses.likelihood(action, reading.symbol)
        if not self.beams:
            return likelihood, 1.0
        log = self.ranges.log_likelihood(floats(reading.measured))
        top = float(log.max(where=likelihood > 0 if held is None else held * likelihood > 0, initial=-1e300))
        return likelihood * np.exp(np.minimum(log - top, 600)), float(np.exp(top))

    def text(self, reading: Reading) -> str:
        name = self.names[reading.symbol]
        return name.replace("range", ",".join(f"{value:.2f}" for value in reading.measured), 1) if self.beams else name

    def parse(self, text: str) -> Reading:
        measured: tuple[float, ...] = ()
        if self.beams:
            numbers, plus, signal = text.rpartition("+")
            if not plus or f"range+{signal.lower()}" not in self.names:
                numbers, plus, signal = text, "", ""
            if numbers.count(",") != self.beams - 1:
                raise InputError(f"a range reading is four numbers, such as 0.1,2.3,0.9,0, not {quoted(text)}")
            measured = tuple(number(part, "a range") for part in numbers.split(","))
            text = f"range{plus}{signal}"
        return Reading(find_name("reading", text, self.names), measured)

    @cached_property
    def _coarse(self) -> tuple[Senses, list[Box]]:
        return coarsen(self.senses, self.ranges)

    @property
    def finite(self) -> Senses:
        """With ranges coarsened, so that readings can be listed."""
        return self._coarse[0] if self.beams else self.senses

    def finite_name(self, symbol: int) -> str:
        if not self.beams:
            return self.names[symbol]
        boxes = self._coarse[1]
        return self.names[symbol // len(boxes)].replace("range", str(boxes[symbol % len(boxes)]), 1)


def find_name(what: str, word: str, names: tuple[str, ...]) -> int:
    """By name, in any letter case where that is not ambiguous."""
    if word in names:
        return names.index(word)
    close = [index for index, name in enumerate(names) if name.lower() == word.lower()]
    if len(close) != 1:
        raise InputError(unknown(what, word, names))
    return close[0]


def wall_patterns(level: Level) -> Ints:
    """[state] Four bits, the highest for up."""
    blocked = np.pad(level.where("wall"), 1, constant_values=True)
    (rows, columns) = level.shape
    pattern = np.zeros(level.shape, np.int32)
    for down, across in STEPS:
        pattern = 2 * pattern + blocked[1 + down : 1 + down + rows, 1 + across : 1 + across + columns]
    return pattern.ravel()


def free_cells(level: Level) -> Floats:
    """[state, direction]"""
    beams = []
    for turns in range(len(ACTIONS)):
        wall = np.rot90(level.where("wall"), turns)
        rows = np.arange(len(wall))[:, None]
        last_wall = np.maximum.accumulate(np.where(wall, rows, -1), axis=0)
        beams.append(np.rot90(np.maximum(rows - last_wall - 1, 0), -turns).ravel())
    return floats(np.column_stack(beams))


def sensing_of(level: Level) -> Sensing:
    kind, error, noise = level.sensor
    bits = np.array([pattern.bit_count() for pattern in range(16)])
    if kind == "walls":
        wrong = bits[np.arange(16)[:, None] ^ np.arange(16)]
        table, look = error**wrong * (1 - error) ** (4 - wrong), wall_patterns(level)
        names = [f"{pattern:04b}" for pattern in range(16)]
    elif kind == "count":
        table = np.where(np.eye(5), 1 - error, error / 4)
        look = bits[wall_patterns(level)]
        names = list("01234")
    else:
        table = np.ones((1, 1))
        look = np.zeros(level.cells.size, np.int32)
        names = [kind]

    # Every tile counts, on the map or not, so that painting does not renumber the readings.
    signals = sorted({name for tile in level.tiles.values() for name, _ in tile.signal})
    voices = list(dict.fromkeys([(), *(tile.signal for tile in level.tiles.values())]))
    heard = floats([[0, *(dict(voice).get(name, 0) for name in signals)] for voice in voices])
    heard[:, 0] = np.where(heard.sum(axis=1) < 1 - 1e-12, 1 - heard.sum(axis=1), 0)
    voice = ints([voices.index(tile.signal) for tile in level.tiles.values()]).take(level.cells).ravel()
    return Sensing(
        Senses(ints((voice * len(table) + look)[None]), floats(np.kron(heard, table))),
        tuple(name + signal for signal in ["", *(f"+{signal}" for signal in signals)] for name in names),
        Ranges(free_cells(level), noise) if kind == "range" else _NO_RANGES,
    )
