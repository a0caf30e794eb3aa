"""The brushes, and the tile that each one paints."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from sim.edits import own_tile
from sim.level import Cell, Level, Slip, Tile


class Brush(NamedTuple):
    tip: str
    wish: str = ""  # the characters that its tiles would like on the map
    amount: str = ""  # what its number means
    span: tuple[float, float] = (-10, 10)
    default: float = 0.0


BRUSHES = {
    "Inspect": Brush("Click a cell for its sums. Drag the robot to kidnap it, or drag the map to move it."),
    "Wall": Brush("Blocks the robot."),
    "Erase": Brush("Back to plain floor. The right button erases with any brush."),
    "Reward": Brush("A tile that pays this, in place of the step reward, every time.", "+$", "Amount", default=0.5),
    "Goal": Brush("An exit that pays.", "Gg", "Amount", default=1),
    "Pit": Brush("An exit that costs.", "Pp", "Amount", default=-1),
    "Start": Brush("Episodes begin on a start cell, each as likely as the next."),
    "Ice": Brush("Moves from here have a slip of their own.", "iI", "Ice slip", (0, 1), 0.6),
    "Wind": Brush("A move from here is then pushed this many cells.", "", "Strength", (1, 5), 1),
    "Teleport": Brush("Click where it stands, then where it leads.", "ABCDEF", "Amount"),
    "Signal": Brush("After a move that ends here, the robot may sense this signal.", "bB", "Chance", (0, 1), 0.9),
    "Cliff": Brush("A move that ends here pays this, and lands on a start cell.", "Cc", "Amount", (-100, 0), -10),
}
_BUILT_IN = {"Wall": "#", "Erase": ".", "Start": "S", "Goal": "G", "Pit": "P"}
FAILURE_CHOICES = {"Failure: by its reward": None, "Is a failure": True, "Is no failure": False}


@dataclass
class Palette:
    brush: str = "Inspect"
    rectangle: bool = False
    direction: int = 0
    failure: bool | None = None
    teleport_from: Cell | None = None

    def __post_init__(self) -> None:
        self.amounts: dict[str, float] = {}
        self.words: dict[str, str] = {"Signal": "beep"}

    def pick(self, brush: str) -> None:
        self.brush, self.teleport_from, self.failure = brush, None, None

    def amount(self, level: Level) -> float:
        """Goals and pits pay what the level's own do, until the user says otherwise."""
        if self.brush in ("Goal", "Pit"):
            return self.amounts.get(self.brush, level.reward_of(own_tile(level, _BUILT_IN[self.brush])))
        return self.amounts.get(self.brush, BRUSHES[self.brush].default)

    def tile(self, level: Level, erase: bool = False, target: Cell | None = None) -> tuple[Tile, str]:
        """With the characters that it would like."""
        brush = "Erase" if erase else self.brush
        amount = self.amount(level)
        word = self.words.get(brush, "")
        wish = BRUSHES[brush].wish
        if brush in ("Goal", "Pit"):
            own = own_tile(level, _BUILT_IN[brush])
            reward = own.reward if amount == level.reward_of(own) else amount
            return replace(
                own,
                reward=reward,
                label=word or own.label,
                failure=own.failure if self.failure is None else self.failure,
            ), wish
        if brush in _BUILT_IN:
            return own_tile(level, _BUILT_IN[brush]), wish
        if brush == "Wind":
            return Tile(wind=(self.direction, round(amount)), label=word), "^>v<"[self.direction]
        return {
            "Reward": Tile(reward=amount, label=word),
            "Ice": Tile(slip=Slip.sideways(amount), label=word or "ice"),
            "Teleport": Tile(reward=amount or None, teleport=target, label=word),
            "Signal": Tile(signal=((word, amount),)),
            "Cliff": Tile(reward=amount, restart=True, label=word or "cliff"),
        }[brush], wish
