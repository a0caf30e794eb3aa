"""Laying a model out for the tiled solver: states in small tiles, and rules packed for vector instructions."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask, ints
from solvers.graph import Links, links_of
from solvers.jit import kernel
from solvers.mdp.lanes import LANES
from solvers.model import Model

SIDE = 8
AREA = SIDE * SIDE
SLOTS = 6  # Four neighbours are usual. Wind with a chance to stay gives five.
_DIAGONALLY = ints(sorted(range(AREA), key=lambda place: place // SIDE + place % SIDE))


class Packed(NamedTuple):
    """Each rule's backup as  max over actions of  base + Σ weight × V(state + offset).

    The chance p of staying in place is solved for, by dividing through by 1 − γp. A robot that leans on a
    wall then settles in one backup instead of hundreds.
    """

    used: Ints  # [rule] how many slots; more than SLOTS if the rule does not fit
    offset: Ints  # [rule × SLOTS + slot]
    weight: Floats  # [(rule × SLOTS + slot) × LANES + action]
    base: Floats  # [reward row × LANES + action]


class Tiling(NamedTuple):
    first: Ints  # [tile], and one more: where its states begin in `order`
    order: Ints  # the states that are not final, tile by tile, in the order of their backups
    slots: Ints  # [tile] the most that any of its states uses
    first_export: Ints  # [tile], and one more
    export: Ints  # a state of this tile that another tile reads
    reader: Ints  # [export] that other tile


def pack(model: Model, links: Links) -> Packed:
    lengths = model.row_lengths()
    rules, actions = lengths.shape
    if actions > LANES:
        return Packed(np.full(rules, SLOTS + 1, np.int32), ints([]), np.zeros(0), np.zeros(0))
    row = np.repeat(np.arange(lengths.size), lengths.ravel())
    moving = links.of_entry >= 0
    leaving = np.bincount(row, model.chance * moving, lengths.size)
    divisor = np.where(lengths.ravel() > 0, 1 - model.discount + model.discount * leaving, 1.0)
    scale = 1 / np.maximum(divisor, 1e-100)

    used = np.diff(links.first)
    fits = moving & (used[row // actions] <= SLOTS)
    rule, action = np.divmod(row[fits], actions)
    slot = rule * SLOTS + links.of_entry[fits] - links.first[rule]
    offset = np.zeros(rules * SLOTS, np.int32)
    offset[slot] = model.offset[fits]
    weights = model.discount * (model.chance * scale[row])[fits]
    weight = np.bincount(slot * LANES + action, weights, rules * SLOTS * LANES).astype(float)

    base = np.full((len(model.reward), LANES), -np.inf)
    np.multiply(model.reward, scale.reshape(rules, actions)[model.rule_of_reward_rows()], out=base[:, :actions])
    return Packed(ints(used), offset, weight, base.ravel())


def lay_out(model: Model, final: Mask) -> tuple[Packed, Tiling]:
    """On a grid a tile is a square; otherwise it is a run of consecutive states."""
    links = links_of(model)
    width = model.width if model.width > 1 else SIDE
    lines, across = -(-model.states // width), -(-width // SIDE)
    tile_of = (ints(np.arange(lines) // SIDE * across)[:, None] + ints(np.arange(width) // SIDE)).ravel()
    tile_of = np.where(final, np.int32(-1), tile_of[: model.states])
    tiles = -(-lines // SIDE) * across

    first = np.zeros(tiles + 1, np.int32)
    order = np.empty(model.states - np.count_nonzero(final), np.int32)
    _gather(tile_of, width, _DIAGONALLY, first, order)
    packed = pack(model, links)
    slots = np.full(tiles, 4, np.int32)
    if packed.used.max() > 4:
        wide = np.flatnonzero((packed.used > 4).take(model.rule) & ~final)
        np.maximum.at(slots, tile_of[wide], packed.used[model.rule[wide]])
    counted = Tiling(first, order, slots, np.zeros_like(first), ints([]), ints([]))
    _list_exports(model.rule, links, tile_of, counted)
    first_export = ints(np.cumsum(counted.first_export))
    tiling = Tiling(first, order, slots, first_export, *np.empty((2, first_export[-1]), np.int32))
    _list_exports(model.rule, links, tile_of, tiling)
    return packed, tiling


@kernel
def _gather(tile_of: Ints, width: int, places: Ints, first: Ints, order: Ints) -> None:
    across, count = (width + SIDE - 1) // SIDE, 0
    for tile in range(len(first) - 1):
        top, left = tile // across * SIDE, tile % across * SIDE
        for at in range(AREA):
            column = left + places[at] % SIDE
            state = (top + places[at] // SIDE) * width + column
            if column < width and state < len(tile_of) and tile_of[np.uint64(state)] >= 0:
                order[count] = state
                count += 1
        first[tile + 1] = count


@kernel
def _list_exports(rule: Ints, links: Links, tile_of: Ints, tiling: Tiling) -> None:
    """With no room for exports, count them by tile. With `first_export` at each tile's end, fill them in."""
    counting = len(tiling.export) == 0
    for state in range(len(rule)):
        reader, mine = tile_of[state], np.uint64(rule[state])
        for link in range(np.uint64(links.first[mine]), np.uint64(links.first[mine + np.uint64(1)])):
            target = state + links.offset[link]
            owner = tile_of[np.uint64(target)]
            if owner != reader and owner >= 0:
                tiling.first_export[owner] += 1 if counting else -1
                if not counting:
                    tiling.export[tiling.first_export[owner]] = target
                    tiling.reader[tiling.first_export[owner]] = reader
