"""What the commands, agents and the window work on: a model, with the names that people know its parts by."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from sim.level import ACTIONS, Level
from sim.rules import Dynamics, build
from sim.sensors import Sensing, sensing_of
from solvers.arrays import Floats, Mask
from solvers.graph import Graph
from solvers.model import Model
from solvers.pomdp.model import Pomdp, hide
from solvers.sampling import Dice, Urn, move_dice, table_dice, urn_of

STEP_LIMIT = "step_limit"
_LEAST_STEPS = 1000


class Problem(ABC):
    """A problem never changes, so all that is derived from it is worked out once, when first needed."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def about(self) -> str: ...

    @property
    @abstractmethod
    def model(self) -> Model: ...

    @property
    @abstractmethod
    def actions(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def sensing(self) -> Sensing: ...

    @property
    @abstractmethod
    def step_limit(self) -> int: ...

    @property
    @abstractmethod
    def failures(self) -> Mask:
        """[state] Whether ending there counts as failing."""

    @abstractmethod
    def state_name(self, state: int) -> str: ...

    @abstractmethod
    def ending_name(self, state: int) -> str: ...

    @abstractmethod
    def arrange(self, by_state: NDArray[Any], exits: bool = True) -> list[Any]:
        """As JSON shows it: rows with None where there is nothing to show, or else a flat list."""

    @abstractmethod
    def with_discount(self, discount: float) -> Self: ...

    @property
    def has_sensors(self) -> bool:
        return True

    @cached_property
    def pomdp(self) -> Pomdp:
        return hide(self.model, self.sensing.finite)

    @cached_property
    def final(self) -> Mask:
        return self.model.final()

    @cached_property
    def moves(self) -> Dice:
        return move_dice(self.model)

    @cached_property
    def readings(self) -> Dice:
        return table_dice(self.sensing.senses.table)

    @cached_property
    def starts(self) -> Urn:
        return urn_of(self.model.start)

    def cuts_at(self, moves: int) -> bool:
        return moves >= self.step_limit

    def anywhere(self) -> Floats:
        """The belief of a robot that is lost."""
        return ~self.final / np.count_nonzero(~self.final)


@dataclass(frozen=True, eq=False)
class Grid(Problem):
    level: Level
    lost: bool = False
    belief: Floats | None = None  # [state] where episodes begin, if not where the level says

    @property
    def name(self) -> str:
        return self.level.name

    @property
    def about(self) -> str:
        return self.level.about

    @cached_property
    def dynamics(self) -> Dynamics:
        model, way = build(self.level, self.lost)
        return Dynamics(model if self.belief is None else model._replace(start=self.belief), way)

    @property
    def model(self) -> Model:
        return self.dynamics.model

    @property
    def actions(self) -> tuple[str, ...]:
        return ACTIONS

    @cached_property
    def sensing(self) -> Sensing:
        return sensing_of(self.level)

    @cached_property
    def step_limit(self) -> int:
        return self.level.max_steps or max(_LEAST_STEPS, 10 * Graph(self.model).farthest())

    def cuts_at(self, moves: int) -> bool:
        """Most episodes end long before the limit has to be worked out."""
        return moves >= (self.level.max_steps or _LEAST_STEPS) and moves >= self.step_limit

    @cached_property
    def failures(self) -> Mask:
        return np.take([self.level.is_failure(tile) for tile in self.level.tiles.values()], self.level.cells).ravel()

    def state_name(self, state: int) -> str:
        return "{},{}".format(*self.level.cell_of(state))

    def ending_name(self, state: int) -> str:
        return self.level.symbol_at(self.level.cell_of(state))

    def arrange(self, by_state: NDArray[Any], exits: bool = True) -> list[Any]:
        shown = self.level.where("standable") | (self.level.where("terminal") & exits)
        items = by_state.astype(object).reshape(self.level.shape)
        items[~shown] = None
        rows: list[Any] = items.tolist()
        return rows

    def with_discount(self, discount: float) -> Self:
        return replace(self, level=replace(self.level, discount=discount))


@dataclass(frozen=True, eq=False)
class Table(Problem):
    """A model given state by state, with no map."""

    title: str
    given: Model
    states: tuple[str, ...]
    action_names: tuple[str, ...]
    given_sensing: Sensing | None = None
    note: str = ""
    max_steps: int | None = None
    shown: int | None = None  # how many of the states the user knows of, if some were added to end episodes

    @property
    def name(self) -> str:
        return self.title

    @property
    def about(self) -> str:
        return self.note

    @property
    def model(self) -> Model:
        return self.given

    @property
    def actions(self) -> tuple[str, ...]:
        return self.action_names

    @property
    def has_sensors(self) -> bool:
        return self.given_sensing is not None

    @property
    def sensing(self) -> Sensing:
        if self.given_sensing is None:
            raise InputError(f"{self.name} has no observations, so the robot always sees its state")
        return self.given_sensing

    @property
    def step_limit(self) -> int:
        """Until later rewards count for less than a ten-thousandth."""
        if self.max_steps:
            return self.max_steps
        discount = self.model.discount
        return 1000 if discount == 1 else min(100_000, int(np.log(1e-4) / np.log(max(discount, 1e-9))) + 1)

    @property
    def failures(self) -> Mask:
        return np.zeros(self.model.states, bool)

    def state_name(self, state: int) -> str:
        return self.states[state]

    def ending_name(self, state: int) -> str:
        return self.states[state]

    def arrange(self, by_state: NDArray[Any], exits: bool = True) -> list[Any]:
        items: list[Any] = by_state[: self.shown].tolist()
        return items

    def with_discount(self, discount: float) -> Self:
        return replace(self, given=self.given._replace(discount=discount))
