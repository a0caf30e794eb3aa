"""A level: a map of tiles and the numbers that govern it. Levels are values; an edit makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError

Cell = tuple[int, int]

ACTIONS = ("up", "right", "down", "left")
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
SENSOR_KINDS = ("walls", "count", "none", "range")
MAX_CELLS = 4096 * 4096
MAX_TILES = 4000


class Slip(NamedTuple):
    """The chances of going some other way than aimed."""

    left: float = 0.0
    right: float = 0.0
    back: float = 0.0
    stay: float = 0.0

    @classmethod
    def sideways(cls, chance: float) -> Slip:
        return cls(chance / 2, chance / 2)


class Sensor(NamedTuple):
    kind: str = "walls"
    error: float = 0.1
    noise: float = 0.5

    @property
    def blur(self) -> float:
        """The one number that says how poor it is."""
        return self.noise if self.kind == "range" else self.error

    def blurred(self, blur: float) -> Sensor:
        return self._replace(noise=max(blur, 1e-3)) if self.kind == "range" else self._replace(error=blur)


@dataclass(frozen=True)
class Tile:
    reward: float | None = None
    label: str = ""
    terminal: bool = False
    wall: bool = False
    start: bool = False
    failure: bool | None = None
    slip: Slip | None = None
    wind: tuple[int, int] | None = None  # direction, cells
    teleport: Cell | None = None
    restart: bool = False
    signal: tuple[tuple[str, float], ...] = ()

    @property
    def standable(self) -> bool:
        """Whether a robot can be here and still have a move to make."""
        return not (self.wall or self.terminal or self.restart)


BUILT_IN = {
    ".": Tile(),
    "#": Tile(wall=True),
    "S": Tile(start=True),
    "G": Tile(reward=1.0, terminal=True),
    "P": Tile(reward=-1.0, terminal=True),
}


@dataclass(frozen=True, eq=False)
class Level:
    cells: NDArray[np.uint16]  # [row, column] the tile's place in `tiles`
    tiles: Mapping[str, Tile] = field(default_factory=lambda: dict(BUILT_IN))
    name: str = "Untitled"
    about: str = ""
    discount: float = 0.99
    step_reward: float = 0.0
    rewards_on: str = "leave"
    slip: Slip = field(default_factory=Slip)
    bump_reward: float = 0.0
    max_steps: int | None = None
    sensor: Sensor = field(default_factory=Sensor)
    imported: bool = False  # whether it came as a bare map, which needs a goal
    source: str = ""  # the text that it was read from, so that saving can keep the comments

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self.tiles)

    @cached_property
    def used(self) -> dict[str, Tile]:
        """The tiles that are on the map."""
        present = np.zeros(len(self.tiles), bool)
        present[self.cells] = True
        return {symbol: tile for (symbol, tile), on in zip(self.tiles.items(), present, strict=True) if on}

    @cached_property
    def landmarks(self) -> list[tuple[Cell, Tile]]:
        """The starts, goals and teleports, for kinds of which there are only a few."""
        found = []
        for symbol, tile in self.used.items():
            if tile.start or tile.teleport or (tile.terminal and not self.is_failure(tile)):
                states = np.flatnonzero(self.cells == self.symbols.index(symbol))
                found += [(self.cell_of(state), tile) for state in states[: 20 * (len(states) <= 20)]]
        return found

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def symbol_at(self, cell: Cell) -> str:
        return self.symbols[int(self.cells[cell])]

    def tile_at(self, cell: Cell) -> Tile:
        return self.tiles[self.symbol_at(cell)]

    def cell_of(self, state: int) -> Cell:
        return divmod(int(state), self.shape[1])

    def state_of(self, cell: Cell) -> int:
        return cell[0] * self.shape[1] + cell[1]

    def where(self, quality: str) -> NDArray[np.bool_]:
        """[row, column] True where the tile has this property."""
        return np.take([bool(getattr(tile, quality)) for tile in self.tiles.values()], self.cells)

    def reward_of(self, tile: Tile) -> float:
        return self.step_reward if tile.reward is None else tile.reward

    def is_failure(self, tile: Tile) -> bool:
        if not tile.terminal or tile.failure is not None:
            return tile.terminal and bool(tile.failure)
        pays = self.reward_of(tile)
        return pays <= 0 and any(other.terminal and self.reward_of(other) > pays for other in self.used.values())

    def rows(self) -> list[str]:
        letters = np.array(self.symbols, dtype="U1")[self.cells]
        rows: list[str] = np.ascontiguousarray(letters).view(f"U{self.shape[1]}").ravel().tolist()
        return rows

    def settings(self) -> dict[str, Any]:
        """All that a level file holds, but for the map."""
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in ("cells", "imported", "source")}

    def same_as(self, other: Level) -> bool:
        return self.settings() == other.settings() and self.rows() == other.rows()

    def require_inside(self, cell: Cell, what: str) -> None:
        if cell not in self:
            raise InputError(
                f"{what} {cell[0]},{cell[1]} is off the map, which has {self.shape[0]} rows and "
                f"{self.shape[1]} columns. The row comes first, and both count from 0."
            )

    def check_teleport(self, symbol: str) -> None:
        target = self.tiles[symbol].teleport
        if target is not None:
            self.require_inside(target, f"the target of teleport {symbol!r},")
            if not self.tile_at(target).standable:
                raise InputError(
                    f"teleport {symbol!r} leads to {target[0]},{target[1]}, which is a wall, an exit or a "
                    "restart tile; it must lead to an open cell"
                )

    def checked(self) -> Level:
        """This level, if a robot can play it."""
        if not any(tile.standable for tile in self.used.values()):
            raise InputError("the map has no open cell for the robot to stand on")
        for symbol in self.used:
            self.check_teleport(symbol)
        return self


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the map has {rows:,} × {columns:,} cells; the limit is {MAX_CELLS:,} (4096 × 4096)")
