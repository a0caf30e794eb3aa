"""What widgets leave behind for input to find, and the small records that describe them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sim.formats.text import MAX_NUMBER
from sim.picture.canvas import Box, Point

ROW = 30
_NOWHERE = Box(0, 0, 0, 0)


class Press(NamedTuple):
    at: Point
    button: int
    shift: bool


Drag = Callable[[Point, bool], None]  # Gets the pointer as it moves, and True when the button is let go.


@dataclass
class Control:
    box: Box
    label: str
    tip: str
    press: Callable[[Press], Drag | None] | None = None
    wheel: Callable[[Point, float], None] | None = None
    choices: Sequence[str] = ()  # the labels of the menu that it opens
    visible: Box = _NOWHERE  # the part that no scrolling hides


class Item(NamedTuple):
    label: str
    act: Callable[[], object]
    tip: str = ""
    marked: bool = False


class Typing(NamedTuple):
    label: str
    box: Box
    text: str
    commit: Callable[[str], object]
    submit: Callable[[], object] | None = None  # what Enter does next


class Track(NamedTuple):
    """How a slider's length maps to numbers."""

    low: float
    high: float
    step: float = 0.01  # 0 for three significant digits
    power: float = 1.0  # above 1, numbers near 0 get more of the length
    limits: tuple[float, float] | None = None  # for typed numbers, if those may go past the ends

    def _bend(self, value: float, power: float) -> float:
        return float(abs(value) ** power * (1 if value >= 0 else -1))

    def share(self, value: float) -> float:
        low, high, here = (self._bend(each, 1 / self.power) for each in (self.low, self.high, value))
        return min(max((here - low) / ((high - low) or 1), 0), 1)

    def value(self, share: float) -> float:
        low, high = (self._bend(each, 1 / self.power) for each in (self.low, self.high))
        value = self._bend(low + min(max(share, 0), 1) * (high - low), self.power)
        if self.step:
            return round(round(value / self.step) * self.step, 10)
        span = self.high - self.low
        return float(f"{round(value / span, 4) * span:.3g}")


ANY_NUMBER = (-MAX_NUMBER, MAX_NUMBER)


class Column:
    """Hands out boxes from the top down."""

    def __init__(self, box: Box) -> None:
        self.x, self.y, self.width = box.x, box.y, box.width

    def take(self, height: float = ROW, gap: float = 6) -> Box:
        self.y += height + gap
        return Box(self.x, self.y - height - gap, self.width, height)
