"""Reading a level from YAML."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from yaml import MappingNode, Node, ScalarNode

from sim.errors import quoted
from sim.formats.level_map import read_map
from sim.formats.nodes import (
    at,
    compose,
    fail,
    fields_of,
    list_of,
    number_of,
    pairs_of,
    text_of,
    truth_of,
    whole_of,
    word_of,
)
from sim.level import ACTIONS, BUILT_IN, MAX_TILES, SENSOR_KINDS, Cell, Level, Sensor, Slip, Tile

MAX_SIGNALS = 16


def _chance(node: Node, what: str) -> float:
    return number_of(node, what, 0, 1)


def _words(node: Node, what: str) -> str:
    return " ".join(text_of(node, what).split())


def _slip(node: Node, what: str) -> Slip:
    if isinstance(node, ScalarNode):
        return Slip.sideways(_chance(node, what))
    slip = Slip(**{key: _chance(value, key) for key, value in fields_of(node, what, Slip._fields).items()})
    if sum(slip) > 1 + 1e-12:
        raise fail(node, f"the chances of slipping add up to {sum(slip):.10g}, which is more than 1")
    return slip


def _sensor(node: Node, what: str) -> Sensor:
    if isinstance(node, ScalarNode):
        return Sensor(word_of(node, "sensor kind", SENSOR_KINDS))
    readers: Readers = {
        "kind": lambda node, _: word_of(node, "sensor kind", SENSOR_KINDS),
        "error": _chance,
        "noise": lambda node, what: number_of(node, what, 1e-3, 1e6),
    }
    return Sensor(**_read(node, what, readers))


def _wind(node: Node, what: str) -> tuple[int, int] | None:
    fields = fields_of(node, what, ACTIONS)
    if len(fields) != 1:
        raise fail(node, "wind must have exactly one direction, such as {up: 2}")
    ((direction, value),) = fields.items()
    cells = whole_of(value, "the strength of wind", 0, 4096)
    return (ACTIONS.index(direction), cells) if cells else None


def _cell(node: Node, what: str) -> Cell:
    parts = list_of(node, what)
    if len(parts) != 2:
        raise fail(node, f"{what} must be [row, column]")
    return whole_of(parts[0], "the row"), whole_of(parts[1], "the column")


def _signal(node: Node, what: str) -> tuple[tuple[str, float], ...]:
    signals = []
    for name, key, value in pairs_of(node, what, fold=True):
        if not re.fullmatch(r"\w[\w-]*", name):
            raise fail(key, f"a signal's name must be one word, not {quoted(name)}")
        signals.append((name, _chance(value, "the chance of a signal")))
    if sum(chance for _, chance in signals) > 1 + 1e-12:
        raise fail(node, "at most one signal comes at a time, so their chances must add up to 1 or less")
    return tuple(signals)


Readers = dict[str, Callable[[Node, str], Any]]

TILE_KEYS: Readers = {
    "reward": number_of,
    "label": _words,
    "terminal": truth_of,
    "wall": truth_of,
    "start": truth_of,
    "failure": truth_of,
    "slip": _slip,
    "wind": _wind,
    "teleport": _cell,
    "restart": truth_of,
    "signal": _signal,
}

LEVEL_KEYS: Readers = {
    "name": _words,
    "about": _words,
    "discount": _chance,
    "step_reward": number_of,
    "rewards_on": lambda node, what: word_of(node, what, ("leave", "enter")),
    "slip": _slip,
    "bump_reward": number_of,
    "max_steps": lambda node, what: whole_of(node, what, 1, 10**8),
    "sensor": _sensor,
}


def _read(node: Node, what: str, readers: Readers) -> dict[str, Any]:
    return {key: readers[key](value, key) for key, value in fields_of(node, what, readers).items()}


def _tile(symbol: str, key: Node, node: Node) -> Tile:
    if len(symbol) != 1 or symbol.isspace() or not symbol.isprintable():
        raise fail(key, f"a tile is named by one visible character, not {quoted(symbol)}")
    tile = replace(BUILT_IN.get(symbol, Tile()), **_read(node, f"tile {symbol!r}", TILE_KEYS))
    roles = [role for role in ("wall", "terminal", "restart", "teleport") if getattr(tile, role)]
    if tile.start and not tile.standable:
        roles.append("start")
    if len(roles) > 1:
        raise fail(key, f"tile {symbol!r} cannot be both `{roles[0]}` and `{roles[1]}`")
    return tile


def parse_level(text: str, name: str = "Untitled", root: Node | None = None) -> Level:
    """`text` as `tidy` leaves it; `root` if it has been composed already."""
    root = root or compose(text)
    if not isinstance(root, MappingNode):
        raise fail(root, "a level is `key: value` lines, with its rows indented under `map: |`")
    fields = fields_of(root, "a level", [*LEVEL_KEYS, "tiles", "map"])
    if "map" not in fields:
        raise fail(root, "the level has no `map`")
    settings = {key: LEVEL_KEYS[key](node, key) for key, node in fields.items() if key in LEVEL_KEYS}

    tiles, declared = dict(BUILT_IN), {}
    for symbol, key, node in pairs_of(fields["tiles"], "tiles") if "tiles" in fields else ():
        tiles[symbol], declared[symbol] = _tile(symbol, key, node), key
        if len(tiles) > MAX_TILES:
            raise fail(key, f"the limit is {MAX_TILES:,} kinds of tile")
    if len({signal for tile in tiles.values() for signal, _ in tile.signal}) > MAX_SIGNALS:
        raise fail(fields["tiles"], f"the limit is {MAX_SIGNALS} different signals")

    map_key = next(key for word, key, _ in pairs_of(root, "a level", fold=True) if word == "map")
    cells = read_map(map_key, fields["map"], text, list(tiles))
    level = Level(cells, tiles, **{**settings, "name": settings.get("name") or name}, source=text)
    for symbol in declared.keys() & level.used.keys():
        with at(declared[symbol]):
            level.check_teleport(symbol)
    with at(map_key):
        return level.checked()
