"""Marking a table of values or arrows, and finding the likely cause of a wrong one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.formats.answers import Answer
from sim.level import Cell, Level, Slip
from sim.problem import Grid
from sim.sums import tied_actions
from solvers.arrays import Floats, Ints, Mask, ints
from solvers.mdp.solve import solve
from solvers.mdp.value_iteration import sweep

Turn = Callable[[NDArray[Any]], NDArray[Any]]


class Expected(NamedTuple):
    values: Floats  # [row, column]
    before: Floats  # [state] the values that the sums are made from
    arrows: Ints  # [row, column] one bit for each action that is right


@dataclass(frozen=True)
class Verdict:
    wrong_cells: list[Cell]
    likely_cause: str | None
    expected: Expected

    @property
    def correct(self) -> bool:
        return not self.wrong_cells


def expected(level: Level, sweeps: int | None, in_place: bool = False, exits_first: bool = False) -> Expected:
    model = Grid(level).model
    if sweeps is None:
        values = before = solve(model, tolerance=1e-9 * model.reward_scale()).values
    else:
        before = values = model.best_rewards() * model.final() * exits_first
        for _ in range(sweeps):
            before = values.copy()
            sweep(model, values, in_place)
    # After a given sweep, courses differ on whether the arrows are those that made the table or those it suggests.
    tie = 1e-8 * model.reward_scale()
    tied = tied_actions(model, values, tie) | tied_actions(model, before, tie)
    return Expected(values.reshape(level.shape), before, ints(tied @ (1 << np.arange(4))).reshape(level.shape))


def check(level: Level, answer: Answer, sweeps: int | None = None) -> Verdict:
    right = expected(level, sweeps)
    wrong = _wrong(level, answer, right)
    if not wrong.any():
        return Verdict([], None, right)
    cells = [(row, column) for row, column in np.argwhere(wrong).tolist()]
    # A cause may leave a slip of the pen unexplained, but must explain far more than no cause does.
    cause, fewest = None, len(cells) // 4 + 1
    for name, count in _causes(level, answer, sweeps, right):
        if count < fewest:
            cause, fewest = name, count
        if not count:
            break
    return Verdict(cells, cause, right)


def _wrong(level: Level, answer: Answer, right: Expected, exits: bool = True, units: float = 0.5) -> Mask:
    standable = level.where("standable")
    if answer.text.shape != level.shape:
        return standable
    if answer.values is None:
        assert answer.arrows is not None
        wrong: Mask = standable & ((answer.arrows == 0) | (answer.arrows & ~right.arrows != 0))
        return wrong
    # Spreadsheets drop zeros at the end, so 0.8 among longer numbers is not taken to be rounded to one place.
    given = ~np.isnan(answer.values)
    written = answer.decimals[given & (answer.decimals < 12)]
    decimals = np.maximum(answer.decimals, min(int(written.max(initial=0)), 2))
    with np.errstate(invalid="ignore"):
        gap = np.abs(answer.values - right.values)
        close = (answer.values == right.values) | (gap <= units * 10.0**-decimals + 2e-6)
    off: Mask = ~close & (standable | (level.where("terminal") & given & exits))
    return off


def _causes(level: Level, answer: Answer, sweeps: int | None, right: Expected) -> Iterator[tuple[str, int]]:
    """Each usual mistake, with the number of cells that it leaves wrong."""

    def left(mistaken: Expected, given: Answer = answer, **options: Any) -> int:
        return int(_wrong(level, given, mistaken, **options).sum())

    turns: list[tuple[str, Turn, tuple[int, ...]]] = [
        ("the grid is transposed: rows and columns are swapped", np.transpose, (3, 2, 1, 0)),
        ("the grid is flipped top to bottom", np.flipud, (2, 1, 0, 3)),
        ("the grid is flipped left to right", np.fliplr, (0, 3, 2, 1)),
    ]
    for name, turn, order in turns:
        turned = Answer(turn(answer.text), *(None if part is None else turn(part) for part in answer[1:]))  # type: ignore[arg-type]
        yield name, left(right, turned)
        if turned.arrows is not None:
            mirrored = sum((turned.arrows >> action & 1) << to for action, to in enumerate(order))
            yield name, left(right, turned._replace(arrows=ints(mirrored)))
    if sweeps is not None:
        yield "one sweep off: this is the table of the sweep after", left(expected(level, sweeps + 1))
        yield ("one sweep off: this is the table of the sweep before", left(expected(level, max(sweeps - 1, 0))))
        yield (
            "updating in place: each sweep must read only the last table",
            left(expected(level, sweeps, in_place=True)),
        )
        yield (
            "one sweep off: the exits began at their rewards, not at 0",
            left(expected(level, sweeps, exits_first=True)),
        )
        yield ("updating in place, with the exits already at their rewards", left(expected(level, sweeps, True, True)))
    other, doing = ("enter", "entering") if level.rewards_on == "leave" else ("leave", "leaving")
    timing = f"the other reward timing: rewards were paid on {doing} a cell"
    yield timing, left(expected(replace(level, rewards_on=other), sweeps), exits=False)
    if level.discount < 1:
        yield "no discount: γ was left out", left(expected(replace(level, discount=1.0), sweeps))
    for name, factor in (
        ("slip doubled: its whole chance was given to each side", 2),
        ("slip ignored: every move went as aimed", 0),
    ):
        if 0 < sum(level.slip) <= 1 / max(factor, 1):
            yield (name, left(expected(replace(level, slip=Slip(*(factor * chance for chance in level.slip))), sweeps)))
    if level.step_reward:
        yield "the step reward was left out", left(expected(replace(level, step_reward=0.0), sweeps))
    yield "the exits' own values are wrong; the rest is right", left(right, exits=False)
    yield "numbers were cut off, or rounded along the way", left(right, units=1.0)
