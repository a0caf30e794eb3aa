"""A map of walls and floor from elsewhere, as a level in which a value counts the moves to the goal."""

from dataclasses import replace

import numpy as np

from sim.level import BUILT_IN, Level, Slip
from solvers.arrays import Mask


def level_of_walls(walls: Mask, name: str) -> Level:
    tiles = {**BUILT_IN, "G": replace(BUILT_IN["G"], reward=0.0)}
    cells = np.where(walls, np.uint16(list(tiles).index("#")), np.uint16(list(tiles).index(".")))
    about = "A value is minus the expected number of moves to the goal."
    return Level(
        cells, tiles, name, about, discount=1.0, step_reward=-1.0, slip=Slip.sideways(0.2), imported=True
    ).checked()
