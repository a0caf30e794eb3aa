"""Reports and progress in a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sim.picture.scene import Scene
from sim.problem import Grid
from sim.reports.report import Progress, Report, Sheet
from sim.sums import signed
from solvers.jit import is_compiling

_ARROWS = "↑→↓←"
_MOST_CELLS = 40 * 40
_MOST_ROWS = 200
_QUIET_SECONDS = 1.5


def print_report(report: Report) -> None:
    from rich.console import Console
    from rich.table import Table

    # A user's text is never read as markup.
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    console.print(printable(report.title), style="bold")
    for block in report.blocks:
        if isinstance(block, Scene):
            block = _sheet_of(block)
        if isinstance(block, str):
            console.print()
            console.print("\n".join(map(printable, block.split("\n"))), soft_wrap=True)
        elif isinstance(block, Sheet) and block.rows:
            table = Table(*map(printable, block.header), box=None, show_header=bool(block.header), pad_edge=False)
            for row in block.rows[:_MOST_ROWS]:
                table.add_row(*map(printable, row))
            console.print(f"\n{printable(block.title)}" if block.title else "")
            console.print(table)
            if len(block.rows) > _MOST_ROWS:
                console.print(f"… and {len(block.rows) - _MOST_ROWS:,} more rows, which --json gives.")


def printable(text: str) -> str:
    """Control characters in a file could otherwise command the terminal."""
    return "".join(filter(str.isprintable, text))


def _sheet_of(scene: Scene) -> Sheet | str:
    problem, heat, policy = scene.problem, scene.heat, scene.policy
    assert heat is not None
    decimals = 4 if scene.chances else scene.decimals + 1
    if not isinstance(problem, Grid):
        header, states = ["state", scene.meaning], range(len(problem.arrange(heat)))
        columns = [map(problem.state_name, states), (signed(value, decimals) for value in heat.tolist())]
        if policy is not None:
            header.append("action")
            columns.append(problem.actions[action] for action in policy.tolist())
        return Sheet("", list(zip(*columns, strict=False)), header)
    level = problem.level
    if level.cells.size > _MOST_CELLS:
        return (
            f"The map has {level.shape[0]} × {level.shape[1]} cells: "
            "too many to print. Use --json, or the command `export`."
        )

    def cell(state: int) -> str:
        tile = level.tile_at(level.cell_of(state))
        symbol = problem.ending_name(state)
        if tile.wall or tile.restart:
            return f"{symbol}    "
        return (
            f"{signed(heat[state], decimals)} "
            f"{symbol if tile.terminal else ' ' if policy is None else _ARROWS[policy[state]]}"
        )

    cells = [cell(state) for state in range(level.cells.size)]
    width, across = max(map(len, cells)), level.shape[1]
    return "\n".join(
        "  ".join(text.rjust(width) for text in cells[first : first + across]).rstrip()
        for first in range(0, len(cells), across)
    )


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """On stderr, and only once the work has taken a while: a bar in a terminal, and now and then a line elsewhere."""
    latest: list[tuple[float | None, str]] = [(None, "Loading")]
    done, began = threading.Event(), time.perf_counter()

    def progress(share: float | None = None, text: str = "", so_far: Callable[[], Report] | None = None) -> None:
        latest[0] = share, text

    def state() -> tuple[float | None, str]:
        return (None, "Compiling kernels, which only the first run needs") if is_compiling() else latest[0]

    def show() -> None:
        if done.wait(_QUIET_SECONDS if sys.stderr.isatty() else 3 * _QUIET_SECONDS):
            return
        if not sys.stderr.isatty():
            while not done.is_set():
                share, text = state()
                print(
                    f"{time.perf_counter() - began:.0f} s: {text}" + ("" if share is None else f" ({share:.0%})"),
                    file=sys.stderr,
                )
                done.wait(5)
            return
        from rich import progress as bars
        from rich.console import Console

        columns = (bars.BarColumn(), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}", markup=False))
        with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            while not done.wait(0.1):
                share, text = state()
                bar.update(task, description=text, completed=share or 0, total=None if share is None else 1.0001)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        done.set()
        thread.join()
