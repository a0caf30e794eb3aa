"""What every method has in common."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints
from solvers.model import Model

ROUNDING = 1e-15  # A relative change this small is floating-point noise.
UNDISCOUNTED = 1 - 1e-11  # A discount this high does nothing to keep values small.
MAX_SWEEPS = 1_000_000


class Step(NamedTuple):
    """One bounded piece of a method's work. The arrays are the method's own: copy them to keep them."""

    values: Floats
    change: float  # the largest change that this step made to a value
    backups: int  # how many states it backed up
    phase: str = "sweep"  # or "evaluate", "improve"; "working" only hands control back for a moment
    policy: Ints | None = None  # for methods that hold a policy of their own


WORKING = Step(np.zeros(0), 0.0, 0, "working")


class OutOfWork(Exception):
    """A method gave up. The text says why."""


# Improves the values in place, until no backup would move one by more than the given precision.
# NaN stands for a value of which nothing is known yet.
# The model must have finite values and, at discount 1, no loop that a robot would gain or lose nothing in.
Method = Callable[[Model, Floats, float], Iterator[Step]]


class Answer(NamedTuple):
    values: Floats
    policy: Ints
    error_bound: float
    shortfall: str = ""


Solving = Generator[Step, None, Answer]


@dataclass(frozen=True)
class Solution:
    values: Floats  # [state]; may hold ±inf at discount 1
    policy: Ints  # [state]
    start_value: float
    error_bound: float  # proven: no value is further than this from the truth
    iterations: int
    backups: int
    seconds: float
    shortfall: str = ""  # why the solver stopped before it reached the tolerance; empty if it did reach it


def low_value(model: Model, live: Ints) -> float:
    """What a state is worth if no good news ever reaches it, judged by a sample. It need not be a true bound."""
    sample = model.reward_row[live[:: len(live) // 500 + 1]]
    rewards = np.sort(model.reward[sample].max(axis=1)) if len(live) else np.zeros(1)
    if model.discount < UNDISCOUNTED:
        return float(rewards[len(rewards) // 2]) / (1 - model.discount)
    worst_ending = model.reward.min(where=~model.continues() & np.isfinite(model.reward), initial=0)
    return float(worst_ending - 4 * len(live) * max(-rewards[0], rewards[-1]))


def relay[Item, Result](
    steps: Generator[Any, None, Result] | Iterator[Any], instead: Item
) -> Generator[Item, None, Result]:
    """Run the steps, yielding `instead` in place of each."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield instead


def quietly[Result](steps: Generator[Step, None, Result] | Iterator[Step]) -> Generator[Step, None, Result]:
    """Side work, such as a proof: it can be stopped between steps, but has no values to show."""
    return relay(steps, WORKING)


def finish[Item, Result](steps: Generator[Item, None, Result], watch: Callable[[Item], None] | None = None) -> Result:
    """Run to the end. `watch` sees every step, and can stop the work by raising."""
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        if watch:
            watch(step)
