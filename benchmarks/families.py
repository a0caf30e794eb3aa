"""Seeded families of large levels."""

import numpy as np

from sim.level import BUILT_IN, Level, Slip, Tile

FLOOR, WALL, START, GOAL, PIT = range(5)


def finish(cells, **settings):
    """Start and goal in opposite corners, with room around them."""
    cells[:2, :2] = cells[-2:, -2:] = FLOOR
    cells[0, 0], cells[-1, -1] = START, GOAL
    return Level(cells, **{"discount": 0.99, "step_reward": -0.04, "slip": Slip.sideways(0.2), **settings})


def scatter(size, walls, pits, seed):
    draw = np.random.default_rng(seed).random((size, size))
    return np.select([draw < walls, draw < walls + pits], [WALL, PIT], FLOOR).astype(np.uint16)


def open_field(size, seed=0, **settings):
    return finish(scatter(size, 0, 0.01, seed), **settings)


def clutter(size, seed=0, **settings):
    return finish(scatter(size, 0.2, 0.002, seed), **settings)


def maze(size, seed=0, **settings):
    """One route between any two cells, dug depth first."""
    rooms = (size + 1) // 2
    cells = np.full((size, size), WALL, np.uint16)
    draws = iter(np.random.default_rng(seed).integers(0, 12, rooms * rooms).tolist())
    seen, path = {(0, 0)}, [(0, 0)]
    while path:
        row, column = path[-1]
        around = [(row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)]
        fresh = [room for room in around if room not in seen and min(room) >= 0 and max(room) < rooms]
        if not fresh:
            path.pop()
            continue
        room = fresh[next(draws) % len(fresh)]
        cells[2 * room[0], 2 * room[1]] = cells[row + room[0], column + room[1]] = FLOOR
        seen.add(room)
        path.append(room)
    return finish(cells, **settings)


def weather(size, seed=0, **settings):
    """Clutter with patches of ice and wind over about a fifth of it, and four teleports."""
    random = np.random.default_rng(seed + 1000)
    cells = scatter(size, 0.1, 0.002, seed)
    tiles = {**BUILT_IN, "i": Tile(slip=Slip.sideways(0.6)), "^": Tile(wind=(0, 1)), ">": Tile(wind=(1, 2))}
    for number in range(15):
        row, column = random.integers(0, size - size // 8, 2)
        patch = cells[row : row + size // 8, column : column + size // 8]
        patch[patch == FLOOR] = 5 + number % 3
    for symbol in "ABCD":
        source, target = (tuple(cell) for cell in random.integers(2, size - 2, (2, 2)).tolist())
        cells[source], cells[target] = len(tiles), FLOOR
        tiles[symbol] = Tile(teleport=target)
    return finish(cells, tiles=tiles, **settings)
