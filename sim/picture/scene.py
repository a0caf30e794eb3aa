"""What a board shows, apart from how it is drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.level import Level
from sim.problem import Grid, Problem
from sim.sums import decimals_for, percent, signed
from solvers.arrays import Floats, Ints, Mask

NUMBERS_FROM = 36  # The size of cell at which numbers appear.
_SAMPLE = 100_000


@dataclass(frozen=True, eq=False)
class Scene:
    problem: Problem
    heat: Floats | None = None  # [state] what the colours and the numbers stand for
    meaning: str = "value"
    chances: bool = False  # whether the heat is a belief, or the like
    policy: Ints | None = None
    q: Floats | None = None  # [state, action], to show in place of the heat
    numbers: bool = True
    robot: int | None = None  # the state whose number makes way for the robot
    span: tuple[float, float] | None = None  # the ends of the colour scale, if not the heat's own

    @property
    def level(self) -> Level:
        assert isinstance(self.problem, Grid)
        return self.problem.level

    @property
    def scale(self) -> str:
        is_return = any(word in self.meaning for word in ("value", "equivalent", "reward"))
        return "value" if is_return else "chance"

    def lasting(self, cell: float) -> tuple[object, ...]:
        """Equal for two scenes that are both alive, if they look the same at this size of cell."""
        arrays = map(id, (self.heat, self.policy, self.q))
        return *arrays, self.meaning, self.numbers, self.span, self.robot if cell >= NUMBERS_FROM else None

    def _open(self, stride: int) -> Mask:
        if not isinstance(self.problem, Grid):
            return np.ones(self.problem.model.states, bool)[::stride]
        return np.take([tile.standable for tile in self.level.tiles.values()], self.level.cells.ravel()[::stride])

    @cached_property
    def ends(self) -> tuple[float, float]:
        if self.span or self.heat is None:
            return self.span or (0.0, 1.0)
        if self.scale == "chance":
            return 0.0, float(self.heat.max(where=np.isfinite(self.heat), initial=0)) or 1.0
        stride = len(self.heat) // _SAMPLE | 1
        shown = (self.heat if self.q is None else self.q)[::stride][self._open(stride)]
        shown = shown[np.isfinite(shown)]
        return (float(shown.min()), float(shown.max())) if shown.size else (0.0, 0.0)

    @cached_property
    def decimals(self) -> int:
        return decimals_for(np.array(self.ends))

    def shares(self, heat: Floats) -> Floats:
        """Places on the colour scale, from 0 to 1. Small chances are lifted by a square root, so that they show."""
        low, high = self.ends
        with np.errstate(invalid="ignore"):
            if high - low > 1e-9 * abs(high):
                shares = (heat - low) / (high - low)
            else:  # All are alike, but for any that are infinite.
                shares = 0.5 + 0.5 * np.isinf(heat) * np.sign(heat)
        shares = np.fmin(np.fmax(shares, 0), 1)
        result: Floats = np.sqrt(shares) if self.scale == "chance" else shares
        return result

    def text(self, value: float, brief: bool = False) -> str:
        if not self.chances:
            return signed(value, max(self.decimals - brief, 0))
        if value < 0.005:
            return "" if brief else percent(value)
        return ">99%" if 0.995 <= value < 1 - 1e-12 else f"{value:.0%}"
