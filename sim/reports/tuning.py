"""The report on tuning, with the posterior and the next trial."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from sim.agents.agent import Agent, Settings
from sim.analysis.tuning import OBJECTIVES, Knob, settings_at, tune
from sim.picture.chart import Chart, Series
from sim.problem import Problem
from sim.reports.playing import default_episodes
from sim.reports.report import Block, Progress, Report, Sheet, silent
from sim.reports.solving import pick
from sim.sums import plain
from solvers.analysis.gaussian_process import ACQUISITIONS, Process, Trial
from solvers.arrays import Floats


def posterior_chart(
    process: Process, points: Floats, x: Floats, tried: Floats, following: float, name: str, log_x: bool = False
) -> Chart:
    mean, deviation = process.posterior(points)
    series = (
        Series("", x, mean - 2 * deviation, "band", 0, mean + 2 * deviation),
        Series("posterior, ± 2 deviations", x, mean, colour=0),
        Series("trials", tried, process.y, "dots", 1),
    )
    return Chart(f"What the search believes of {name}", series, name, log_x=log_x, marks=((following, "next trial"),))


def tune_report(
    problem: Problem,
    kind: type[Agent],
    settings: Settings,
    knobs: Sequence[Knob],
    *,
    trials: int = 15,
    episodes: int | None = None,
    objective: str = "return",
    minimise: bool = False,
    acquisition: str = "ei",
    jobs: int | None = None,
    progress: Progress = silent,
) -> Report:
    objective = pick("objective", objective, OBJECTIVES)
    acquisition = pick("acquisition", acquisition, ACQUISITIONS)
    latest: list[Trial] = []

    def watch(_: object) -> None:
        done = len(latest[0].process.y) if latest else 0
        progress(
            done / trials,
            f"Trial {done + 1} of {trials}",
            (lambda: _tuned(problem, knobs, latest[0], objective, minimise)) if latest else None,
        )

    options: dict[str, Any] = {"objective": objective, "minimise": minimise, "acquisition": acquisition, "jobs": jobs}
    for trial in islice(
        tune(problem, kind, settings, knobs, episodes=episodes or default_episodes(kind), watch=watch, **options),
        trials,
    ):
        latest[:] = [trial]
    return _tuned(problem, knobs, latest[0], objective, minimise)


def _tuned(problem: Problem, knobs: Sequence[Knob], trial: Trial, objective: str, minimise: bool) -> Report:
    process = trial.process.negated() if minimise else trial.process
    best = trial.best()
    tried = [settings_at(knobs, point) for point in process.x]
    shares = np.linspace(0, 1, 101)
    blocks: list[Block] = [
        Sheet(
            "Best trial",
            [*((name, plain(value)) for name, value in tried[best].items()), (objective, plain(process.y[best]))],
        )
    ]
    for axis, knob in enumerate(knobs):
        points = np.tile(process.x[best], (len(shares), 1))
        points[:, axis] = shares
        x = np.array([knob.at(share) for share in shares])
        at = np.array([each[knob.name] for each in tried])
        blocks.append(
            posterior_chart(process, points, x, at, knob.at(trial.following[axis]), knob.name, knob.by_ratios)
        )
    rows = [(*map(plain, each.values()), plain(result)) for each, result in zip(tried, process.y.tolist(), strict=True)]
    blocks.append(Sheet("Trials", rows, (*tried[0], objective)))
    listed = [{**each, "value": result} for each, result in zip(tried, process.y.tolist(), strict=True)]
    return Report(
        problem.name,
        blocks,
        lambda: {
            "best": tried[best],
            "value": process.y[best],
            "next": settings_at(knobs, trial.following),
            "trials": listed,
        },
    )
