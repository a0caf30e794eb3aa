"""The report on a student's table."""

import numpy as np

from sim.formats.answers import Answer, first_arrows
from sim.homework import Verdict, check
from sim.picture.scene import Scene
from sim.problem import Grid
from sim.reports.report import Block, Report, Sheet
from sim.sums import plain, signed, sums_at


def check_report(grid: Grid, answer: Answer, sweeps: int | None = None, pictured: bool = False) -> Report:
    level, verdict = grid.level, check(grid.level, answer, sweeps)
    data = {"correct": verdict.correct, "wrong_cells": verdict.wrong_cells, "likely_cause": verdict.likely_cause}
    title = grid.name + (f", after sweep {sweeps}" if sweeps is not None else "")
    if verdict.correct:
        return Report(title, ["Correct."], lambda: data)
    cell, right, count = verdict.wrong_cells[0], verdict.expected, len(verdict.wrong_cells)
    given = str(answer.text[cell]) if answer.text.shape == level.shape else "missing"
    arrows = " or ".join(name for action, name in enumerate(grid.actions) if right.arrows[cell] >> action & 1)
    wanted = arrows if answer.values is None else signed(right.values[cell], 4)
    blocks: list[Block] = [
        f"The first wrong cell is row {cell[0]}, column {cell[1]}: it is {given}, and should be {wanted}."
    ]
    if level.tile_at(cell).standable and sweeps != 0:
        rows = [
            (
                grid.actions[each.action],
                f"{plain(each.reward)} + {plain(level.discount)} × ({each.products(4)})",
                signed(each.q, 4) + (" (best)" if each.best else ""),
            )
            for each in sums_at(grid.model, right.before, level.state_of(cell), 1e-8)
        ]
        blocks.append(Sheet("Its sums", rows, ("action", "reward + γ × Σ chance × value", "Q")))
    if verdict.likely_cause:
        blocks.insert(1, f"Likely cause: {verdict.likely_cause}.")
    else:
        blocks.append("None of the usual mistakes explains this, so check the arithmetic.")
    if pictured:
        blocks += _mistakes(grid, answer, verdict)
    return Report(title, blocks, lambda: data, f"{count:,} {'cell is' if count == 1 else 'cells are'} wrong")


def _mistakes(grid: Grid, answer: Answer, verdict: Verdict) -> list[Block]:
    wrong = np.zeros(grid.level.shape)
    wrong[tuple(np.transpose(verdict.wrong_cells))] = 1
    if answer.values is None or answer.values.shape != wrong.shape:
        scene = Scene(grid, wrong.ravel(), "wrong", policy=first_arrows(verdict.expected.arrows), numbers=False)
        return ["The wrong cells are lit, and the arrows are right ones:", scene]
    with np.errstate(invalid="ignore"):
        gaps = np.where(wrong, np.abs(answer.values - verdict.expected.values), 0)
    return ["How far off each wrong number is:", Scene(grid, gaps.ravel(), "off by")]
