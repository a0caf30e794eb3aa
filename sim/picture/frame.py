"""Where a map lies on a canvas."""

from math import floor
from typing import NamedTuple

from sim.level import Cell
from sim.picture.canvas import Box, Point

TILES_FROM, ARROWS_FROM = 26, 8  # The sizes of cell at which these appear.


class Frame(NamedTuple):
    x: float
    y: float
    cell: float

    @classmethod
    def fitting(cls, shape: tuple[int, int], box: Box, largest: float = 190) -> Frame:
        cell = max(min(box.width / shape[1], box.height / shape[0], largest), 1e-3)
        cell = floor(cell) if cell >= ARROWS_FROM else cell
        return cls(round(box.centre[0] - cell * shape[1] / 2), round(box.centre[1] - cell * shape[0] / 2), cell)

    def box(self, cell: Cell, rows: int = 1, columns: int = 1) -> Box:
        return Box(self.x + cell[1] * self.cell, self.y + cell[0] * self.cell, columns * self.cell, rows * self.cell)

    def centre(self, cell: tuple[float, float]) -> Point:
        return self.x + (cell[1] + 0.5) * self.cell, self.y + (cell[0] + 0.5) * self.cell

    def cell_at(self, point: Point) -> Cell:
        return floor((point[1] - self.y) / self.cell), floor((point[0] - self.x) / self.cell)

    def tile(self, cell: Cell) -> tuple[Box, float]:
        """Its box and the radius of its corners."""
        rounded = self.cell >= TILES_FROM
        return self.box(cell).inset(min(3, max(1, self.cell // 40)) * rounded), min(10, self.cell / 9) * rounded
