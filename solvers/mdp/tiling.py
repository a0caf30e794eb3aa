"""Laying a model out for the tiled solver: states in small tiles, and rules packed for vector instructions."""

from math import ceil
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask, ints
from solvers.jit import kernel
from solvers.links import Links, links_of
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
    rules = model.rules
    if model.actions > LANES:
        return Packed(np.full(rules, SLOTS + 1, np.int32), ints([]), np.zeros(0), np.zeros(0))
    packed = Packed(
        used=links.first[1:] - links.first[:-1],
        offset=np.zeros(rules * SLOTS, np.int32),
        weight=np.zeros(rules * SLOTS * LANES),
        base=np.empty(len(model.reward) * LANES),
    )
    _pack(model, links, model.rule_of_reward_rows(), packed, np.empty((rules, LANES)))
    return packed


def lay_out(model: Model, final: Mask) -> tuple[Packed, Tiling]:
    """On a grid a tile is a square; otherwise it is a run of consecutive states."""
    links = links_of(model)
    packed, width = pack(model, links), model.width if model.width > 1 else SIDE
    tiles = ceil(model.states / (width * SIDE)) * ceil(width / SIDE)
    first, first_export = np.zeros((2, tiles + 1), np.int32)
    order = np.empty(model.states - np.count_nonzero(final) + 1, np.int32)
    tiling = Tiling(first, order[:-1], np.full(tiles, 4, np.int32), first_export, order[:0], order[:0])
    tile_of = np.empty(model.states, np.int32)
    _gather(model.rule, final, packed.used, width, _DIAGONALLY, tiling._replace(order=order), tile_of)

    _list_exports(model.rule, links, tile_of, tiling)
    export, reader = np.empty((2, first_export.cumsum(out=first_export)[-1]), np.int32)
    tiling = tiling._replace(export=export, reader=reader)
    _list_exports(model.rule, links, tile_of, tiling)
    return packed, tiling


@kernel
def _pack(model: Model, links: Links, rule_of_row: Ints, packed: Packed, scale: Floats) -> None:
    """`scale`, [rule, action], is scratch for 1 / (1 − γp)."""
    actions = model.reward.shape[1]
    for rule in range(len(packed.used)):
        for action in range(actions):
            begin, end = model.first[rule * actions + action], model.first[rule * actions + action + 1]
            leaving = 0.0
            for entry in range(begin, end):
                leaving += model.chance[entry] if model.offset[entry] else 0.0
            divisor = 1 - model.discount + model.discount * leaving if begin < end else 1.0
            scale[rule, action] = 1 / max(divisor, 1e-100)
            for entry in range(begin, end):
                if model.offset[entry] and packed.used[rule] <= SLOTS:
                    slot = rule * SLOTS + links.of_entry[entry] - links.first[rule]
                    packed.offset[slot] = model.offset[entry]
                    packed.weight[slot * LANES + action] += model.discount * model.chance[entry] * scale[rule, action]
    for row in range(len(rule_of_row)):
        for lane in range(LANES):
            base = model.reward[row, lane] * scale[rule_of_row[row], lane] if lane < actions else -np.inf
            packed.base[row * LANES + lane] = base


@kernel
def _gather(rule: Ints, final: Mask, used: Ints, width: int, places: Ints, tiling: Tiling, tile_of: Ints) -> None:
    """Fills in each tile's states and slots, and each state's tile, or −1. `order` needs one spare place."""
    across, count = (width + SIDE - 1) // SIDE, 0
    for tile in range(len(tiling.slots)):
        top, left, slots = tile // across * SIDE, tile % across * SIDE, 4
        for place in places:
            column = left + place % SIDE
            state = np.uint64((top + place // SIDE) * width + column)
            if column < width and state < len(rule):
                tile_of[state], tiling.order[np.uint64(count)] = -1 if final[state] else tile, state
                count += not final[state]
                slots = max(slots, used[np.uint64(rule[state])])
        tiling.first[tile + 1], tiling.slots[tile] = count, slots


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
