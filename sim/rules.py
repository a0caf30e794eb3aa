"""The rules of movement and reward. This is the one place where a level becomes a model."""

from typing import Any, NamedTuple

import numpy as np

from sim.errors import InputError
from sim.level import ACTIONS, STEPS, Level, Slip
from solvers.arrays import Floats, Ints, Mask, floats, ints, ranges, starts_of
from solvers.model import Model, expected_rewards

STAY = 4  # The fifth way that a move can go, after the four directions.
MAX_ENTRIES = 30_000_000


class Moves(NamedTuple):
    """What happens from some cells for each way that a move can go. Every array is [cell, way]."""

    step: Ints  # where the step itself ends, before any wind
    landing: Ints  # where the whole move ends; if that is a restart tile, the robot goes on to a start
    bumped: Mask
    payoff: Floats


class Dynamics(NamedTuple):
    model: Model
    way: Ints  # [entry] the way that the move went


def moves(level: Level, states: Ints) -> Moves:
    rows, columns = level.shape
    tiles, tile_of = list(level.tiles.values()), level.cells.ravel()
    wall = np.array([tile.wall for tile in tiles])
    steps = ints([*STEPS, (0, 0)])

    def advance(origin: Ints, way: Ints) -> tuple[Ints, Mask]:
        row, column = origin // columns + steps[way, 0], origin % columns + steps[way, 1]
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        target = np.where(inside, row * columns + column, origin)
        blocked = ~inside | wall[tile_of[target]]
        return np.where(blocked, origin, target), blocked

    here = tile_of[states][:, None]
    step, bumped = advance(states[:, None], ints(np.arange(5)))
    direction, strength = ints([tile.wind or (STAY, 0) for tile in tiles]).T
    landing = step
    for push in range(int(strength[here].max(initial=0))):
        before = landing
        landing = advance(landing, np.where(push < strength[here], direction[here], STAY))[0]
        if np.array_equal(before, landing):
            break

    reward = floats([level.reward_of(tile) for tile in tiles])
    teleport = ints([level.state_of(tile.teleport) if tile.teleport else -1 for tile in tiles])
    arrival = np.where(teleport >= 0, 0.0, reward)
    if level.rewards_on == "leave":
        arrival = np.where([tile.restart for tile in tiles], reward, 0.0)
    departure = reward[here] if level.rewards_on == "leave" else 0.0
    payoff = departure + arrival[tile_of[landing]] + level.bump_reward * bumped
    jumps = teleport[here] >= 0
    return Moves(
        step=np.where(jumps, states[:, None], step),
        landing=np.where(jumps, teleport[here], landing),
        bumped=bumped & ~jumps,
        payoff=np.where(jumps, reward[here], payoff),
    )


def way_chances(slip: Slip) -> Floats:
    """[action, way]"""
    aimed = 1.0 - sum(slip)
    turns = [aimed if aimed > 1e-12 else 0.0, slip.right, slip.back, slip.left]
    return floats([[*turns[-action:], *turns[:-action], slip.stay] for action in range(4)])


def start_cells(level: Level) -> Mask:
    """[state]"""
    return level.where("start" if any(tile.start for tile in level.used.values()) else "standable").ravel()


def build(level: Level, lost: bool = False) -> Dynamics:
    rule, example = _group_alike(level)
    tiles, tile_of = list(level.tiles.values()), level.cells.ravel()
    move, kind = moves(level, example), tile_of[example]
    chances = np.zeros((len(tiles), len(ACTIONS), 5))
    for index, tile in enumerate(tiles):
        if tile.standable:
            chances[index] = way_chances(Slip(stay=1.0) if tile.teleport else tile.slip or level.slip)

    which, action, way = np.nonzero(chances[kind])
    chance = chances[kind[which], action, way]
    payoff = move.payoff[which, way]
    target = move.landing[which, way]
    row, row_count = which * len(ACTIONS) + action, len(example) * len(ACTIONS)
    reward = expected_rewards(ints(row), chance, payoff, row_count).reshape(-1, len(ACTIONS))
    if level.rewards_on == "leave":
        reward += floats([level.reward_of(tile) * tile.terminal for tile in tiles])[kind, None]

    # A move that ends on a restart tile becomes one entry for each start cell.
    starts = start_cells(level)
    restarts = np.array([tile.restart for tile in tiles])[tile_of[target]]
    copies = ints(np.where(restarts, np.count_nonzero(starts), 1))
    if copies.sum(dtype=np.int64) > MAX_ENTRIES:
        raise InputError(
            f"restart tiles and start cells together make over {MAX_ENTRIES:,} outcomes; "
            "mark fewer start cells (a map with none starts anywhere)"
        )
    entry = np.repeat(np.arange(len(row)), copies)
    target = target[entry]
    if restarts.any():
        target[restarts[entry]] = np.flatnonzero(starts)[ranges(0 * copies[restarts], copies[restarts])]

    begins = level.where("standable").ravel() if lost else starts
    model = Model(
        rule=rule,
        first=starts_of(np.bincount(row, copies, row_count)),
        offset=ints(target - example[which[entry]]),
        chance=(chance / copies)[entry],
        payoff=payoff[entry],
        reward_row=rule,
        reward=reward,
        start=begins / np.count_nonzero(begins),
        discount=float(level.discount),
        width=level.shape[1],
    )
    return Dynamics(model, ints(way[entry]))


def _group_alike(level: Level) -> tuple[Ints, Ints]:
    """Each state's rule, and one example state of each rule."""
    tiles = list(level.tiles.values())
    looks = [_look(level, index) for index in range(len(tiles))]
    names = {look: number for number, look in enumerate(dict.fromkeys(["wall", *looks]))}
    span = len(tiles) * len(names) ** 4
    whole = np.int32 if span + 2 * level.cells.size < 2**31 else np.int64
    around = np.pad(np.array([names[look] for look in looks], whole).take(level.cells), 1)
    rows, columns = level.shape
    key: Any = np.zeros(level.shape, whole)
    for down, across in STEPS:
        key += around[1 + down : 1 + down + rows, 1 + across : 1 + across + columns]
        key *= len(names) if (down, across) != STEPS[-1] else len(tiles)
    key *= level.where("standable")
    key += level.cells
    key = key.ravel()

    # Neighbours do not tell where wind, a teleport or a restart leads, so those cells are compared in full.
    if any(tile.wind or tile.teleport or tile.restart for tile in level.used.values()):
        restart = level.where("restart")
        near = np.pad(restart, 1)
        far = near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
        far = (far | level.where("wind") | level.where("teleport")) & level.where("standable")
        states = ints(np.flatnonzero(far))
        key[states] = span + _group_far_moves(level, states, restart.ravel())
        span += len(states)
    return _number(key, span)


def _look(level: Level, index: int) -> object:
    """All that a neighbour's move can learn about this tile."""
    tile = level.tiles[level.symbols[index]]
    if tile.wall or level.symbols[index] not in level.used:
        return "wall"
    return level.reward_of(tile) if level.rewards_on == "enter" and not tile.teleport else 0.0


def _group_far_moves(level: Level, states: Ints, restart: Mask) -> Ints:
    tile_of, count = level.cells.ravel(), len(level.tiles)
    groups: dict[bytes, int] = {}
    group = np.empty(len(states), np.int32)
    for begin in range(0, len(states), 1 << 16):
        part = states[begin : begin + (1 << 16)]
        move = moves(level, part)
        reach = (move.landing - part[:, None]).astype(np.int64)
        # A restart leads to fixed cells, which lie at other offsets from every state.
        alone = np.where(restart[move.landing].any(axis=1), part, -1)
        facts = np.column_stack(((reach * count + tile_of[move.landing]) * 2 + move.bumped, tile_of[part], alone))
        fresh = np.append(True, (facts[1:] != facts[:-1]).any(axis=1))
        numbers = [groups.setdefault(fact.tobytes(), len(groups)) for fact in facts[fresh]]
        group[begin : begin + len(part)] = ints(numbers)[np.cumsum(fresh) - 1]
    return group


def _number(key: Ints, span: int) -> tuple[Ints, Ints]:
    """Number the distinct keys, which lie below `span`. Returns each item's number and an item of each."""
    if span > 4 * len(key) + 100_000:
        _, example, number = np.unique(key, return_index=True, return_inverse=True)
        return ints(number), ints(example)
    seen = np.full(span, -1, np.int32)
    seen[key] = np.arange(len(key), dtype=np.int32)
    return (np.cumsum(seen >= 0, dtype=np.int32) - 1).take(key), seen[seen >= 0]
