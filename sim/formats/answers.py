"""Reading a grid of values or arrows as a student would paste it, or save it from a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError, quoted
from sim.formats.text import MINUSES, number, read_text, reading
from sim.level import Level
from sim.problem import Grid, Problem
from sim.sensors import find_name
from solvers.arrays import Floats, Ints, Mask, floats, ints

ANSWER_ENDINGS = (".csv", ".tsv", ".txt", ".md", ".tex")
_ARROWS = (
    "^ ↑ ⬆ ▲ u n up north",
    "> → ➡ ▶ ► -> r e right east",
    "v ↓ ⬇ ▼ d s down south",
    "< ← ⬅ ◀ ◄ <- l w left west",
)
_ACTION_OF = {word: action for action, words in enumerate(_ARROWS) for word in words.split()}
_INFINITIES = {"inf": np.inf, "infinity": np.inf, "∞": np.inf}

Row = tuple[int, list[str]]  # Its line, and its cells.


class Answer(NamedTuple):
    text: NDArray[np.str_]  # [row, column] as written
    values: Floats | None  # NaN where no number stands
    decimals: Ints  # of each number, as written
    arrows: Ints | None  # one bit for each action given; 0 where none stands


def read_answer(path: Path, level: Level) -> Answer:
    with reading(path):
        return parse_answer(read_text(path), level)


def read_policy(path: Path, problem: Problem) -> Ints:
    """A grid of arrows, or for other models one action per state."""
    if not isinstance(problem, Grid):
        with reading(path, 1):
            words = re.split(r"[\s,;]+", read_text(path).strip())
            if len(words) != len(problem.arrange(problem.model.start)):
                raise InputError(f"a policy needs one action for each state, not {len(words)}")
            return ints(
                [find_name("action", word, problem.actions) for word in words]
                + [0] * (problem.model.states - len(words))
            )
    arrows = read_answer(path, problem.level).arrows
    if (
        arrows is None
        or arrows.shape != problem.level.shape
        or (np.bitwise_count(arrows.ravel()[~problem.final]) != 1).any()
    ):
        raise InputError("a policy needs exactly one arrow in every open cell of the map", str(path), 1)
    return first_arrows(arrows)


def first_arrows(arrows: Ints) -> Ints:
    """[state] The lowest action among each cell's bits."""
    return ints(np.log2(np.maximum(arrows & -arrows, 1))).ravel()


def parse_answer(text: str, level: Level) -> Answer:
    """The result has the map's shape, or else the transposed one."""
    lines = [
        (line, content)
        for line, content in enumerate(text.translate(MINUSES).split("\n"), 1)
        if re.search(r"[^\s|+:=_,;─━┼-]", content)
    ]
    if not lines:
        raise InputError("the file is empty", line=1)
    standable, wall = level.where("standable"), level.where("wall")
    failures = []
    for split in _splitters("\n".join(content for _, content in lines)):
        rows = [(line, [cell.strip().strip("$*`\"'[]").strip() for cell in split(content)]) for line, content in lines]
        for layout in (
            (standable, wall),
            (standable.T, wall.T),
            (standable[::-1], wall[::-1]),
            (standable[:, ::-1], wall[:, ::-1]),
        ):
            try:
                return _interpret(_fit(rows, *layout), layout[0])
            except _Misfit as misfit:
                failures.append(misfit)
    raise max(failures, key=lambda misfit: misfit.progress).error


class _Misfit(Exception):
    """One way of reading the table does not work. Of all that were tried, the one that got furthest is reported."""

    def __init__(self, progress: float, cause: str, line: int) -> None:
        self.progress, self.error = progress, InputError(cause, line=line)


def _splitters(text: str) -> Iterator[Callable[[str], list[str]]]:
    def by(delimiter: str) -> Callable[[str], list[str]]:
        return lambda line: next(
            csv.reader([line.removesuffix("\\\\")[:100_000]], delimiter=delimiter, skipinitialspace=True), []
        )

    yield from (by(delimiter) for delimiter in "\t;|&," if delimiter in text)
    yield lambda line: line.replace("[", " ").replace("]", " ").split()
    yield lambda line: list("".join(line.replace("\ufe0f", "").split()))


def _fit(rows: list[Row], standable: Mask, wall: Mask) -> list[Row]:
    """Drop titles, headings and margins, and put back the walls that a row leaves out."""
    height, width = standable.shape
    filled = [
        (line, cells) for line, cells in rows if any(_number(cell) is not None or _arrows(cell) for cell in cells)
    ]
    if len(filled) < height and filled:  # Rows of nothing but walls and exits.
        inner = [row for row in rows if filled[0][0] <= row[0] <= filled[-1][0] or len(row[1]) == len(filled[0][1])]
        filled = inner[-height:]
    while len(filled) > height and _is_heading(filled[0][1], width):
        filled = filled[1:]
    while len(filled) > height and _is_heading(filled[-1][1], width):
        filled = filled[:-1]
    if len(filled) != height:
        line = filled[min(height, len(filled) - 1)][0] if filled else rows[0][0]
        raise _Misfit(
            len(filled) > 0, f"the table has {len(filled)} rows of numbers or arrows, but the map has {height}", line
        )

    table = _without_margins([cells for _, cells in filled], width)
    fitted = []
    for index, ((line, _), cells) in enumerate(zip(filled, table, strict=True)):
        cells = _widened(cells, standable[index], wall[index])
        if len(cells) != width:
            raise _Misfit(2 + index / height, f"this row has {len(cells)} cells, but the map has {width} columns", line)
        fitted.append((line, cells))
    return fitted


def _without_margins(table: list[list[str]], width: int) -> list[list[str]]:
    """While it is too wide, drop an empty last column, or headings in the first, or any empty column."""
    while (longest := max(map(len, table))) > width:
        empty = [place for place in range(longest) if not any("".join(cells[place : place + 1]) for cells in table)]
        headed = _is_heading(["".join(cells[:1]) for cells in table], len(table))
        if not (empty or headed) or longest > width + 50:
            break
        spare = longest - 1 if longest - 1 in empty else 0 if headed else empty[0]
        table = [cells[:spare] + cells[spare + 1 :] for cells in table]
    return table


def _widened(cells: list[str], standable: Mask, wall: Mask) -> list[str]:
    """A short row may lack its last cells, or its walls, or its walls and its exits."""
    missing = len(standable) - len(cells)
    if missing <= 0:
        return cells
    padded = cells + [""] * missing
    entries = np.array([_is_entry(cell) for cell in padded])
    if entries[standable].all() and not entries[wall].any():
        return padded
    for kept in (~wall, standable):
        if kept.sum() == len(cells):
            given = iter(cells)
            return [next(given) if has else "" for has in kept]
    return cells


def _is_entry(cell: str) -> bool:
    return _number(cell) is not None or bool(_arrows(cell))


def _is_heading(cells: list[str], size: int) -> bool:
    """Words, a lone number, or the numbers of the rows or columns."""
    numbers = [value for cell in cells if (value := _number(cell)) is not None]
    counted = any(numbers[-size:] == list(range(first, first + size))[::way] for first in (0, 1) for way in (1, -1))
    entries = sum(map(_is_entry, cells))
    return (
        counted
        or 2 * entries < min(len(cells), size)
        or (entries <= 2 and entries < sum(map(bool, cells)) - entries + (size > 2))
    )


def _number(cell: str) -> float | None:
    if cell.lower().lstrip("+-") in _INFINITIES:
        return -np.inf if cell[0] == "-" else np.inf
    try:
        return number(cell.replace(",", "."))
    except InputError:
        return None


def _arrows(cell: str) -> int:
    """Several may stand together, where they tie."""
    words = [cell.lower()] if cell.lower() in _ACTION_OF else re.split(r"[/, ]", cell.lower())
    if len(words) == 1 and words[0] not in _ACTION_OF and not re.search(r"[a-uw-z]", words[0]):
        words = list(words[0].replace("\ufe0f", ""))
    return sum({1 << _ACTION_OF[word] for word in words}) if all(word in _ACTION_OF for word in words) else 0


def _decimals(cell: str) -> int:
    match = re.fullmatch(r"[-+]?\d*[.,]?(\d*)(?:[eE]([-+]?\d{1,3}))?\s*(%?)", cell)
    return (len(match[1]) - int(match[2] or 0) + 2 * bool(match[3])) if match else 12


def _interpret(rows: list[Row], standable: Mask) -> Answer:
    text = np.array([[cell[:60] for cell in cells] for _, cells in rows])
    values = floats([[np.nan if (value := _number(cell)) is None else value for cell in cells] for _, cells in rows])
    arrows = ints([[_arrows(cell) for cell in cells] for _, cells in rows])
    numeric = np.count_nonzero(~np.isnan(values[standable])) > np.count_nonzero(arrows[standable])
    missing = standable & (np.isnan(values) if numeric else arrows == 0)
    if missing.any():
        row, column = divmod(int(missing.argmax()), missing.shape[1])
        cause = (
            f"cell {row},{column} needs {'a number' if numeric else 'an arrow'}, not {quoted(str(text[row, column]))}"
        )
        raise _Misfit(4 - float(missing.mean()), cause, rows[row][0])
    decimals = ints([[_decimals(cell) for cell in cells] for _, cells in rows])
    return Answer(text, values if numeric else None, decimals, None if numeric else arrows)
