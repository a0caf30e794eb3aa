"""Reading a level's `map`, and refusing one that YAML has silently altered."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from yaml import Node, ScalarNode, SequenceNode

from sim.errors import InputError
from sim.formats.nodes import at, fail, line_of, text_of
from sim.level import MAX_CELLS, check_size

_UNKNOWN = np.iinfo(np.uint16).max
_USE_A_BLOCK = "write `map: |` and indent every row below it"


def read_map(key: Node, node: Node, source: str, symbols: Sequence[str]) -> NDArray[np.uint16]:
    lines = source.split("\n")
    rows = [(line, _cells(text, line)) for line, text in _rows(key, node, lines, symbols) if text.strip()]
    _check_comments(key, node, lines, symbols, len(rows[0][1]) if rows else None)
    if not rows:
        raise fail(key, f"the map has no rows; {_USE_A_BLOCK}")
    width = len(rows[0][1])
    for line, row in rows:
        if len(row) != width:
            raise InputError(f"this row has {len(row)} cells, but the first row has {width}", line=line)
    with at(key):
        check_size(len(rows), width)
    cells = cells_of([row for _, row in rows], symbols)
    if (cells == _UNKNOWN).any():
        row_index, column = divmod(int((cells == _UNKNOWN).argmax()), width)
        line, text = rows[row_index]
        advice = (
            f"did you mean {text[column].upper()!r}?" if text[column].upper() in symbols else "add it under `tiles`"
        )
        raise InputError(f"unknown tile {text[column]!r} at cell {row_index},{column}; {advice}", line=line)
    return cells


def cells_of(rows: Sequence[str], symbols: Sequence[str]) -> NDArray[np.uint16]:
    """Each character's place in `symbols`, or a number past the end if it has none."""
    codes = np.array(rows).view(np.uint32).reshape(len(rows), -1)
    places = np.full(max(map(ord, symbols)) + 2, _UNKNOWN, np.uint16)
    places[[ord(symbol) for symbol in symbols]] = np.arange(len(symbols))
    return places.take(codes, mode="clip")


def _rows(key: Node, node: Node, lines: list[str], symbols: Sequence[str]) -> list[tuple[int, str]]:
    if isinstance(node, SequenceNode):
        rows = [(line_of(row), text_of(row, "a row of the map")) for row in node.value]
        if sum(len(text) for _, text in rows) > 2 * MAX_CELLS:
            raise fail(key, f"the map is over the limit of {MAX_CELLS:,} cells")
        for row in node.value:
            _check_plain(row, lines, symbols)
        return rows
    text = text_of(node, "the map")
    assert isinstance(node, ScalarNode)
    if node.style == "|":
        return list(enumerate(text.split("\n"), line_of(node) + 1))
    _check_plain(node, lines, symbols)
    return [(line_of(node), row) for row in text.split("\n")]


def _check_plain(node: ScalarNode, lines: list[str], symbols: Sequence[str]) -> None:
    if node.style == ">" or node.start_mark.line != node.end_mark.line:
        raise fail(node, f"YAML joins these rows into one line; {_USE_A_BLOCK}")
    rest = lines[node.end_mark.line][node.end_mark.column :].strip() if node.end_mark.line < len(lines) else ""
    if not node.style and rest.startswith("#") and _only_tiles(rest, symbols):
        raise fail(
            node, f"YAML reads `#` as the start of a comment and cuts this row short; quote it, or {_USE_A_BLOCK}"
        )


def _check_comments(key: Node, node: Node, lines: list[str], symbols: Sequence[str], width: int | None) -> None:
    """A row that starts with a wall and is indented too little is a comment to YAML."""
    block = isinstance(node, ScalarNode) and node.style == "|"
    index = node.end_mark.line if block else key.start_mark.line + 1
    while index < len(lines):
        text = lines[index].strip()
        if text.startswith("#") and _only_tiles(text, symbols) and width in (None, len("".join(text.split()))):
            cause = "this looks like a row of the map, but YAML reads it as a comment; write it like the other rows"
            raise InputError(cause, line=index + 1)
        if text and not text.startswith("#") and index > node.end_mark.line - block:
            return
        index += 1


def _only_tiles(text: str, symbols: Sequence[str]) -> bool:
    return set(text) <= {" ", "\t", *symbols}


def _cells(text: str, line: int) -> str:
    parts = text.split()
    row = "".join(parts)
    if 1 < len(parts) < len(row):
        cause = "this row has spaces between some cells only; floor is `.`, and a `|` block can hold no comments"
        raise InputError(cause, line=line)
    return row
