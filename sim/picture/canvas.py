"""The few things that a picture is made of."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.picture.theme import Colour, Theme

Point = tuple[float, float]

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    def at(self, across: float, down: float) -> Point:
        return self.x + across * self.width, self.y + down * self.height

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    def inset(self, across: float, down: float | None = None) -> Box:
        down = across if down is None else down
        return Box(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def within(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Box(x, y, max(min(self.right, other.right) - x, 0), max(min(self.bottom, other.bottom) - y, 0))

    def cut_top(self, height: float) -> tuple[Box, Box]:
        """The strip, and the rest. A negative size cuts from the other side."""
        split = height if height >= 0 else self.height + height
        top = self._replace(height=split)
        bottom = Box(self.x, self.y + split, self.width, self.height - split)
        return (top, bottom) if height >= 0 else (bottom, top)

    def cut_left(self, width: float) -> tuple[Box, Box]:
        split = width if width >= 0 else self.width + width
        left = self._replace(width=split)
        right = Box(self.x + split, self.y, self.width - split, self.height)
        return (left, right) if width >= 0 else (right, left)

    def columns(self, *shares: float, gap: float = 6) -> list[Box]:
        unit, x, boxes = (self.width - gap * (len(shares) - 1)) / sum(shares), self.x, []
        for share in shares:
            boxes.append(Box(x, self.y, share * unit, self.height))
            x += share * unit + gap
        return boxes


class Canvas(ABC):
    theme: Theme

    @abstractmethod
    def rect(self, box: Box, colour: Colour, radius: float = 0, stroke: float = 0, opacity: float = 1) -> None:
        """Filled, or outlined on the inside if `stroke` is given."""

    @abstractmethod
    def polygon(self, origin: Point, corners: tuple[Point, ...], colour: Colour) -> None:
        """The corners are relative to the origin."""

    @abstractmethod
    def lines(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None: ...

    @abstractmethod
    def text(self, text: str, at: Point, size: float, colour: Colour, align: float = LEFT, bold: bool = False) -> None:
        """One line of plain text, centred on `at` from top to bottom."""

    @abstractmethod
    def measure(self, text: str, size: float, bold: bool = False) -> float: ...

    @abstractmethod
    def raster(self, box: Box, pixels: NDArray[np.uint8], palette: list[Colour]) -> None:
        """Stretched without smoothing."""

    def disc(self, centre: Point, radius: float, colour: Colour, stroke: float = 0, opacity: float = 1) -> None:
        self.rect(Box(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius), colour, radius, stroke, opacity)

    def arrow(self, centre: Point, direction: int, size: float, colour: Colour) -> None:
        """A triangle that points up, right, down or left."""
        corners: tuple[Point, ...] = ((0, -0.55 * size), (0.62 * size, 0.45 * size), (-0.62 * size, 0.45 * size))
        for _ in range(direction):
            corners = tuple((-y, x) for x, y in corners)
        self.polygon(centre, corners, colour)

    def shortened(self, text: str, width: float, size: float, bold: bool = False) -> str:
        text = text[: max(int(width), 1)]
        while len(text) > 1 and (measured := self.measure(text, size, bold)) > width:
            text = text[: max(0, min(len(text) - 2, int(len(text) * width / measured)))].rstrip() + "…"
        return text

    def wrapped(self, text: str, width: float, size: float, most: int = 50) -> list[str]:
        lines: list[str] = []
        for word in text[:4000].split():
            if lines and (len(lines) == most or self.measure(f"{lines[-1]} {word}", size) <= width):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return [self.shortened(line, width, size) for line in lines]
