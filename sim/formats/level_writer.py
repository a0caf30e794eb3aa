"""Writing a level as YAML. Only what has changed is rewritten, so the author's comments and layout stay."""

import json
import re
from contextlib import suppress
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from sim.errors import InputError
from sim.formats.level_reader import LEVEL_KEYS, TILE_KEYS, parse_level
from sim.formats.nodes import compose, pairs_of
from sim.formats.text import number_text
from sim.level import ACTIONS, BUILT_IN, Level, Sensor, Slip, Tile

Splice = tuple[int, int, str]  # Replace the text from here to there with this.


def level_text(level: Level, stem: str = "Untitled") -> str:
    """`stem` is the name that the file would give a level that has none written."""
    if not level.source:
        return _fresh(level)
    with suppress(InputError):
        text = _spliced(level, stem)
        if parse_level(text, stem).same_as(level):
            return text
    # Aliases, or a level written on one line: the layout cannot be kept, but the comments can.
    return "".join(f"{comment}\n" for comment in _comments(level.source, compose(level.source))) + _fresh(level)


def _quote(text: str) -> str:
    plain = re.fullmatch(r"[^\W\d][\w .?'×()/-]*", text) and not text.endswith(" ")
    if plain and text.lower() not in ("null", "true", "false", "yes", "no", "on", "off"):
        return text
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in escaped)


def _flow(pairs: dict[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {value}" for key, value in pairs.items()) + "}"


def _value(key: str, value: Any) -> str:
    if isinstance(value, Slip):
        if value == Slip.sideways(sum(value)):
            return number_text(sum(value))
        return _flow({way: number_text(chance) for way, chance in value._asdict().items() if chance})
    if isinstance(value, Sensor):
        shown = {"error": value.kind in ("walls", "count"), "noise": value.kind == "range"}
        fields = [field for field in shown if shown[field] or getattr(value, field) != getattr(Sensor(), field)]
        return _flow({"kind": value.kind} | {field: number_text(getattr(value, field)) for field in fields})
    if key == "wind":
        return _flow({ACTIONS[value[0]]: str(value[1])})
    if key == "teleport":
        return f"[{value[0]}, {value[1]}]"
    if key == "signal":
        return _flow({_quote(name): number_text(chance) for name, chance in value})
    if isinstance(value, bool):
        return str(value).lower()
    return _quote(value) if isinstance(value, str) else number_text(value)


def _tile(symbol: str, tile: Tile) -> str:
    base = BUILT_IN.get(symbol, Tile())
    changed = [key for key in TILE_KEYS if getattr(tile, key) != getattr(base, key)]
    return _flow({key: _value(key, getattr(tile, key)) for key in changed})


def _tile_lines(level: Level, known: dict[str, Tile], indent: int = 2) -> str:
    new = {symbol: tile for symbol, tile in level.tiles.items() if known.get(symbol) != tile}
    return "".join(f"{' ' * indent}{_quote(symbol)}: {_tile(symbol, tile)}\n" for symbol, tile in new.items())


def _map(level: Level, indent: int = 2, between: str = "") -> str:
    return "".join(f"{' ' * indent}{between.join(row) if between else row}\n" for row in level.rows())


def _fresh(level: Level) -> str:
    defaults = Level(level.cells, name="")
    keys = [key for key in LEVEL_KEYS if key == "discount" or getattr(level, key) != getattr(defaults, key)]
    text = "".join(f"{key}: {_value(key, getattr(level, key))}\n" for key in keys)
    tiles = _tile_lines(level, BUILT_IN)
    return text + (tiles and "tiles:\n" + tiles) + "map: |\n" + _map(level)


def _spliced(level: Level, stem: str) -> str:
    source, root = level.source, compose(level.source)
    old = parse_level(source, stem, root)
    written = {word: (key, node) for word, key, node in pairs_of(root, "a level", fold=True)}
    splices: list[Splice] = []
    added = ""
    for word in LEVEL_KEYS:
        if getattr(level, word) != getattr(old, word):
            text = _value(word, getattr(level, word))
            if word in written:
                splices.append(_replacing(source, *written[word], f" {text}"))
            else:
                added += f"{word}: {text}\n"

    if level.tiles != old.tiles:
        key, node = written.get("tiles", (None, None))
        if key is None or node is None:
            added += "tiles:\n" + _tile_lines(level, BUILT_IN)
        elif isinstance(node, MappingNode) and not node.flow_style:
            listed = {symbol: (key, value) for symbol, key, value in pairs_of(node, "tiles")}
            for symbol in listed:
                if symbol in level.tiles and level.tiles[symbol] != old.tiles[symbol]:
                    splices.append(_replacing(source, *listed[symbol], " " + _tile(symbol, level.tiles[symbol])))
            known = BUILT_IN | {symbol: level.tiles[symbol] for symbol in listed.keys() & level.tiles.keys()}
            end = source.index("\n", _end(node) - 1) + 1
            splices.append((end, end, _tile_lines(level, known, node.start_mark.column)))
        else:
            splices.append(_replacing(source, key, node, "\n" + _tile_lines(level, BUILT_IN).rstrip("\n")))

    key, node = written["map"]
    top = key.start_mark.index
    while top and source[(above := source.rfind("\n", 0, top - 1) + 1)] == "#":
        top = above  # A comment just above the map stays with it.
    splices.append((top, top, added))
    if level.rows() != old.rows():
        splices.append(_map_splice(level, key, node))
    for begin, end, text in sorted(splices, key=lambda splice: splice[:2])[::-1]:
        source = source[:begin] + text + source[end:]
    return source


def _map_splice(level: Level, key: Node, node: Node) -> Splice:
    source = level.source
    if not (isinstance(node, ScalarNode) and node.style == "|"):
        begin, end, comments = _replacing(source, key, node, "")
        line_end = source.index("\n", end)
        below = comments.lstrip("\n") + "\n" if comments else ""
        return begin, line_end + 1, f" |{source[end:line_end]}\n{_map(level)}{below}"
    begin = source.index("\n", node.start_mark.index) + 1
    block = source[begin : node.end_mark.index].rstrip("\n")
    first = block.lstrip("\n").split("\n", 1)[0]
    indent, between = len(first) - len(first.lstrip()), " " if " " in first.strip() else ""
    return begin, begin + len(block) + 1, _map(level, indent, between)


def _replacing(source: str, key: Node, node: Node, text: str) -> Splice:
    """From the key's colon to the end of its value. Comments in between move to lines of their own below."""
    begin, end = source.index(":", key.end_mark.index) + 1, _end(node)
    end = max(begin, begin + len(source[begin:end].rstrip()))
    return begin, end, text + "".join(f"\n{comment}" for comment in _comments(source, node, begin, end))


def _end(node: Node) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False) or not node.value:
        return int(node.end_mark.index)
    return _end(node.value[-1] if isinstance(node, SequenceNode) else node.value[-1][1])


def _comments(source: str, root: Node, begin: int = 0, end: int | None = None) -> list[str]:
    """Every `#` that lies outside a value."""
    spans = [(len(source) if end is None else end,) * 2]
    waiting = [root]
    seen = set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, ScalarNode):
            spans.append((node.start_mark.index, node.end_mark.index))
        elif id(node) not in seen:
            seen.add(id(node))
            waiting += node.value if isinstance(node, SequenceNode) else [part for pair in node.value for part in pair]
    comments = []
    for start, stop in sorted(spans):
        comments += re.findall(r"#.*", source[begin:start])
        begin = max(begin, stop)
    return comments
