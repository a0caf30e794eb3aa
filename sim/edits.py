"""Changes to a level. Each returns a new level, or refuses if a robot could not play the result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from sim.errors import InputError
from sim.level import BUILT_IN, MAX_TILES, Cell, Level, Slip, Tile, check_size


def _spare_symbols() -> Iterator[str]:
    yield from "abcdefghijklmnopqrstuvwxyzABCDEFHIJKLMNOQRTUVWXYZ123456789"
    yield from (letter for letter in map(chr, range(0xC0, 0x9FFF)) if letter.isalpha())


def with_tile(level: Level, tile: Tile, wish: str = "") -> tuple[Level, int]:
    """A level that knows this tile, and the tile's place. A new tile gets one of the `wish` characters if it can."""
    for place, known in enumerate(level.tiles.values()):
        if known == tile:
            return level, place
    if len(level.tiles) >= MAX_TILES:
        raise InputError(f"the limit is {MAX_TILES:,} kinds of tile")
    symbol = next(symbol for symbol in chain(wish, _spare_symbols()) if symbol not in level.tiles)
    return replace(level, tiles={**level.tiles, symbol: tile}), len(level.tiles)


def own_tile(level: Level, symbol: str) -> Tile:
    """A built-in tile as this level has it, unless the level has given it another job."""
    own, usual = level.tiles[symbol], BUILT_IN[symbol]
    same = all(getattr(own, job) == getattr(usual, job) for job in ("wall", "terminal", "start", "restart", "teleport"))
    return own if same else usual


def paint(level: Level, cells: Iterable[Cell] | tuple[slice, slice], tile: Tile, wish: str = "") -> Level:
    """The same level object if nothing changes."""
    where = cells if isinstance(cells, tuple) else tuple(np.array(list(cells), int).reshape(-1, 2).T)
    painted, place = with_tile(level, tile, wish)
    if (level.cells[where] == place).all():
        return level
    grid = level.cells.copy()
    grid[where] = place
    return replace(painted, cells=grid).checked()


def relocate(level: Level, start: Cell | None = None, goal: Cell | None = None) -> Level:
    """Move the start, the goal, or both. The goal is the exit that pays the most, if any is not a pit."""
    exits = [
        symbol for symbol, tile in level.used.items() if tile.terminal and symbol != "P" and not level.is_failure(tile)
    ]
    symbol = "G" if "G" in exits else max(exits, key=lambda each: level.reward_of(level.tiles[each]), default=None)
    goal_tile = level.tiles[symbol] if symbol else own_tile(level, "G")
    level, floor = with_tile(level, own_tile(level, "."))
    cells = level.cells.copy()
    if start:
        cells[level.where("start")] = floor
    if goal and symbol:
        cells[level.cells == level.symbols.index(symbol)] = floor
    for what, cell, tile in (("the goal", goal, goal_tile), ("the start", start, own_tile(level, "S"))):
        if cell:
            level.require_inside(cell, what)
            there = replace(level, cells=cells).tile_at(cell)
            if there.wall or (tile.start and not there.standable):
                obstacle = "a wall" if there.wall else "an exit or a restart tile"
                raise InputError(f"{what} {cell[0]},{cell[1]} is on {obstacle}; the row comes first")
            if there.start and np.count_nonzero(level.where("start")) == 1 and not start:
                raise InputError(f"{what} {cell[0]},{cell[1]} is on the only start cell; move that too, with --start")
            level, cells[cell] = with_tile(
                level, replace(there, start=True) if tile.start and there != own_tile(level, ".") else tile
            )
    return replace(level, cells=cells).checked()


def resize(level: Level, rows: int, columns: int) -> Level:
    """The top left corner stays; new cells are floor."""
    check_size(rows, columns)
    level, floor = with_tile(level, own_tile(level, "."))
    cells, kept = np.full((rows, columns), floor, np.uint16), level.cells[:rows, :columns]
    cells[: kept.shape[0], : kept.shape[1]] = kept
    return replace(level, cells=cells).checked()


def blank(rows: int, columns: int) -> Level:
    """Open floor, from a start at the bottom left to a goal at the top right."""
    check_size(rows, columns)
    level = Level(np.zeros((rows, columns), np.uint16), step_reward=-0.04, slip=Slip.sideways(0.2))
    return relocate(level, (rows - 1, 0), (0, columns - 1) if rows * columns > 1 else None)


def line(begin: Cell, end: Cell) -> list[Cell]:
    """Cells from one to the other, each touching the last by a side or a corner."""
    steps = max(abs(end[0] - begin[0]), abs(end[1] - begin[1]))
    return [(row, column) for row, column in np.rint(np.linspace(begin, end, steps + 1)).astype(int).tolist()]
