"""The race of the exact methods on one problem."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim.picture.chart import Chart, Series
from sim.problem import Problem
from sim.reports.report import Progress, Report, Sheet, silent
from sim.reports.solving import watching
from sim.sums import plain
from solvers.arrays import Floats, floats
from solvers.errors import Unsuitable
from solvers.jit import stopwatch
from solvers.mdp.method import Method, Solution, Step
from solvers.mdp.methods import METHODS
from solvers.mdp.solve import solve, solving
from solvers.model import Model

_FIGURES = ("iterations", "backups", "seconds", "error_bound")


class _Lap(NamedTuple):
    solution: Solution | str  # or why there is none
    course: Floats  # [point, (backups, milliseconds, largest error)]


def race_report(problem: Problem, *, seconds: float = 5.0, progress: Progress = silent) -> Report:
    truth = solve(problem.model, tolerance=1e-9, watch=watching(progress)).values
    laps: dict[str, _Lap] = {}

    def tell() -> None:
        progress(len(laps) / len(METHODS), listed.title, lambda: _standings(problem, dict(laps)))

    for name, listed in METHODS.items():
        laps[name] = _lap(problem.model, listed.method, truth, seconds, tell)
    return _standings(problem, laps)


def _lap(model: Model, method: Method, truth: Floats, seconds: float, tell: Callable[[], None]) -> _Lap:
    """From a cold start. A second run measures the error, so that the first is timed fairly."""
    times: list[float] = []

    def clocked(_: Step) -> None:
        times.append(clock())
        tell()
        if times[-1] > seconds:
            raise TimeoutError

    solution: Solution | str
    try:
        with stopwatch() as clock:
            solution = solve(model, method, watch=clocked)
    except (TimeoutError, Unsuitable) as error:
        solution = f"over {1e3 * seconds:g}" if isinstance(error, TimeoutError) else "too large"
    finite, done = np.isfinite(truth), 0
    course = [(0, 0.0, float(np.abs(truth[finite]).max(initial=0)))]
    for moment, step in zip(times, solving(model, method), strict=False):
        tell()
        done += step.backups
        if step.phase != "working" and 1e3 * moment > 1.02 * course[-1][1]:
            course.append((done, 1e3 * moment, float(np.abs(step.values[finite] - truth[finite]).max(initial=1e-9))))
    return _Lap(solution, floats(course))


def _standings(problem: Problem, laps: dict[str, _Lap]) -> Report:
    rows, charts = [], []
    for name, (found, _) in laps.items():
        if isinstance(found, str):
            rows.append((METHODS[name].title, "", "", found, ""))
        else:
            counts = (f"{found.iterations:,}", f"{found.backups:,}")
            rows.append((METHODS[name].title, *counts, plain(1e3 * found.seconds, 3), f"{found.error_bound:.1g}"))
    for axis, unit in enumerate(("backups", "milliseconds")):
        # As stairs: between two looks, nothing is known of the error.
        series = tuple(
            Series(
                METHODS[name].title, np.repeat(course[:, axis], 2)[1:], np.repeat(course[:, 2], 2)[:-1], colour=place
            )
            for place, (name, (_, course)) in enumerate(laps.items())
            if course[-1, axis]
        )
        charts.append(Chart(f"Largest error, by {unit}", series, unit, log_x=True, log_y=True))
    methods = [
        {"solver": name} | {key: getattr(lap.solution, key, None) for key in _FIGURES} for name, lap in laps.items()
    ]
    sheet = Sheet("", rows, ("method", "iterations", "backups", "ms", "error bound"))
    return Report(problem.name, [sheet, *charts], lambda: {"methods": methods})
