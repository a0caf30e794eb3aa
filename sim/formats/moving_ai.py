"""Reading the Moving AI benchmarks: `.map` files, and the `.scen` files that give starts and goals."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from sim.errors import InputError, quoted
from sim.formats.imported import level_of_walls
from sim.formats.level_map import cells_of
from sim.formats.text import reading, whole
from sim.level import MAX_CELLS, Cell, Level, check_size

_OPEN = ".GS"
_BLOCKED = "@OTW"  # Water cannot be entered from the ground.


class Scenario(NamedTuple):
    map_name: str
    shape: tuple[int, int]
    start: Cell
    goal: Cell
    line: int

    def scaled_to(self, shape: tuple[int, int]) -> tuple[Cell, Cell]:
        """The start and the goal on a map of this size."""
        start, goal = (
            (row * shape[0] // self.shape[0], column * shape[1] // self.shape[1])
            for row, column in (self.start, self.goal)
        )
        return start, goal


def _lines(text: str) -> list[tuple[int, list[str]]]:
    return [(line, content.split()) for line, content in enumerate(text.split("\n"), 1) if content.strip()]


def parse_map(text: str, name: str) -> Level:
    lines = _lines(text)
    size: dict[str, int] = {}
    for place, (line, words) in enumerate(lines[:4]):
        key = words[0].lower()
        if key == "map" and len(words) == 1 and len(size) == 2:
            rows = [(line, "".join(words)) for line, words in lines[place + 1 :]]
            break
        with reading(None, line):
            if key in ("height", "width") and key not in size:
                size[key] = whole(" ".join(words[1:]), f"the {key}", 1, MAX_CELLS)
                check_size(size.get("height", 1), size.get("width", 1))
            elif key != "type":
                raise InputError(f"expected `type`, `height`, `width` and then `map`, not {quoted(words[0])}")
    else:
        raise InputError("a Moving AI map opens with `type`, `height`, `width` and `map` lines", line=1)
    for line, row in rows:
        if len(row) != size["width"]:
            raise InputError(f"this row has {len(row)} cells, but the width is {size['width']}", line=line)
        if odd := row.strip(_OPEN + _BLOCKED):
            raise InputError(f"unknown terrain {odd[0]!r}; the letters are {_OPEN + _BLOCKED}", line=line)
    if len(rows) != size["height"]:
        raise InputError(f"the map has {len(rows)} rows, but the height is {size['height']}", line=lines[-1][0])
    with reading(None, 1):
        return level_of_walls(cells_of([row for _, row in rows], _OPEN + _BLOCKED) >= len(_OPEN), name)


def parse_scenario(text: str, number: int) -> Scenario:
    """Problems count from 1."""
    lines = _lines(text)
    if not lines or lines[0][1][0].lower() != "version":
        raise InputError("a scenario file opens with `version 1`", line=1)
    if number >= len(lines):
        raise InputError(f"there is no problem {number}; the file has {len(lines) - 1}", line=lines[-1][0])
    line, words = lines[number]
    with reading(None, line):
        if len(words) < 9:
            raise InputError(
                "a problem has nine fields: bucket, map, width, height, start x and y, goal x and y, length"
            )
        width, height = (whole(word, "the map's size", 1) for word in words[-7:-5])
        x, y, goal_x, goal_y = (
            whole(word, "a coordinate", 0, size - 1)
            for word, size in zip(words[-5:-1], (width, height) * 2, strict=True)
        )
    return Scenario(PureWindowsPath(" ".join(words[1:-7])).name, (height, width), (y, x), (goal_y, goal_x), line)
