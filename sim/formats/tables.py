"""Writing a scene or an episode as CSV or LaTeX. A user's text always stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sim.episode import Move, describe
from sim.picture.scene import Scene
from sim.problem import Grid, Problem
from sim.sums import signed

_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
    | {"[": "{[}", "]": "{]}", "*": "{*}", "×": r"$\times$", "−": "$-$", "∞": r"$\infty$", "γ": r"$\gamma$"}
)
_LATEX_ARROWS = (r"$\uparrow$", r"$\rightarrow$", r"$\downarrow$", r"$\leftarrow$")


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    """A spreadsheet would run text that starts like a formula."""
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(
        [f"'{cell}" if cell.__class__ is str and cell[:1] in "=+-@\t\r" and cell else cell for cell in row]
        for row in rows
    )
    return file.getvalue()


def scene_csv(scene: Scene, policy: bool = False) -> str:
    """A grid is its rows, with `#` for walls. Another model has a row for each state."""
    problem, actions = scene.problem, np.array(scene.problem.actions, object)
    assert scene.heat is not None
    named = actions[scene.policy] if scene.policy is not None else np.full(len(scene.heat), "", object)
    if not isinstance(problem, Grid):
        rows = zip(map(problem.state_name, range(len(named))), problem.arrange(scene.heat), named, strict=False)
        return _csv([("state", scene.meaning, "action"), *rows])
    cells = np.where(problem.final, "exit", named) if policy else scene.heat
    return _csv([["#" if cell is None else cell for cell in row] for row in problem.arrange(cells)])


def trace_csv(problem: Problem, moves: Sequence[Move]) -> str:
    rows = [
        [
            number,
            *(
                ",".join(map(str, cell)) if isinstance(cell, list) else cell
                for cell in describe(problem, move).values()
            ),
        ]
        for number, move in enumerate(moves, 1)
    ]
    return _csv([("move", "from", "aim", "went", "to", "reward", "reading"), *rows])


def _latex(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split()))).translate(_LATEX)


def scene_latex(scene: Scene) -> str:
    problem, heat = scene.problem, scene.heat
    assert heat is not None

    def number(state: int) -> str:
        return _latex(signed(heat[state], scene.decimals))

    if isinstance(problem, Grid):
        level = problem.level

        def cell(state: int) -> str:
            tile = level.tile_at(level.cell_of(state))
            if tile.wall or tile.restart:
                return r"\rule{1em}{1em}" if tile.wall else _latex(tile.label or "restart")
            mark = _latex(tile.label) if tile.terminal or scene.policy is None else _LATEX_ARROWS[scene.policy[state]]
            return f"{number(state)} {mark}".strip()

        rows = [
            [cell(level.state_of((row, column))) for column in range(level.shape[1])] for row in range(level.shape[0])
        ]
    else:
        rows = [["state", scene.meaning, "action"]]
        for state in range(len(problem.arrange(heat))):
            rows.append(
                [
                    _latex(problem.state_name(state)),
                    number(state),
                    "" if scene.policy is None else _latex(problem.actions[scene.policy[state]]),
                ]
            )
    body = [" & ".join(row) + r" \\ \hline" for row in rows]
    opening = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{|{'c|' * len(rows[0])}}}", r"\hline"]
    return "\n".join([*opening, *body, r"\end{tabular}", rf"\caption{{{_latex(problem.name)}}}", r"\end{table}", ""])
