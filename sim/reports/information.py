"""The report on what the position, one more reading and a better sensor are worth."""

from dataclasses import replace
from typing import Any

import numpy as np

from sim.agents.agent import Agent, Settings
from sim.agents.baselines import MostLikely
from sim.analysis.better_sensor import Bounded, Run, by_bounds, by_play, errors_to_try
from sim.analysis.summary import grid_of
from sim.errors import InputError
from sim.picture.chart import Chart, Series
from sim.problem import Grid, Problem
from sim.reports.playing import interval
from sim.reports.report import Block, Progress, Report, Sheet, silent
from sim.reports.solving import watching
from sim.simulation import margin, standard_error
from sim.sums import percent, plain, signed
from solvers.analysis.information import MAX_STATES, WORK, worth
from solvers.arrays import Floats, floats
from solvers.mdp.solve import solve

EPISODES = 100
_POOREST = 2  # Play stops at this many times the level's own error, since a robot that is nearly blind takes ages.


def has_bounds(problem: Problem) -> bool:
    """Whether it is small enough for proven bounds to say something."""
    return len(problem.final) - int(np.count_nonzero(problem.final)) <= MAX_STATES


def information_report(
    problem: Problem,
    belief: Floats,
    action: int = 0,
    *,
    curve: bool = False,
    seconds: float = 1.0,
    progress: Progress = silent,
) -> Report:
    """`seconds` is for each point of the curve, and roughly a quarter of the time for the belief."""
    share = 0.3 if curve else 1.0

    def watch(done: float) -> None:
        progress(share * done, "Valuing information")

    perfect, sample = worth(problem.pomdp, belief, action, work=int(WORK * seconds), watch=watch)
    rows = [
        (name, signed(each.estimate, 4), f"{signed(each.lower, 4)} to {signed(each.upper, 4)}")
        for name, each in (("Knowing the position now (EVPI)", perfect), ("One more reading (EVSI)", sample))
    ]
    blocks: list[Block] = [Sheet("For this belief", rows, ("", "estimate", "proven range"))]
    if problem.sensing.beams:
        blocks.append("These are for ranges heard coarsely.")
    data = {"evpi": perfect.estimate, "evpi_bounds": perfect[1:], "evsi": sample.estimate, "evsi_bounds": sample[1:]}
    report = Report(problem.name, blocks, lambda: data)
    if not curve:
        return report

    def watch_curve(done: float) -> None:
        progress(share + (1 - share) * done, "Varying the sensor", lambda: latest)

    latest = report
    for points in by_bounds(replace(grid_of(problem, "a sensor curve"), belief=belief), seconds, watch_curve):
        latest = _with_curve(report, points)
    return latest


def _with_curve(report: Report, points: list[Bounded]) -> Report:
    error, lower, upper = np.array(points).T
    series = (
        Series("", error, lower, "band", 0, upper),
        Series("a policy earns at least", error, lower, colour=0),
        Series("none earns more than", error, upper, colour=1),
    )
    rows = [(plain(point.error), signed(point.lower, 4), signed(point.upper, 4)) for point in points]
    blocks = [
        *report.blocks,
        Chart("Best return from this belief, by sensor error", series, "sensor error"),
        Sheet("", rows, ("sensor error", "at least", "at most")),
    ]
    return Report(report.title, blocks, lambda: report.data() | {"curve": [point._asdict() for point in points]})


def played_report(
    problem: Problem,
    belief: Floats,
    settings: Settings,
    kind: type[Agent] = MostLikely,
    *,
    episodes: int = EPISODES,
    progress: Progress = silent,
) -> Report:
    """One agent's play from this belief, at several sensor errors."""
    grid = replace(grid_of(problem, "varying the sensor"), belief=belief)
    if kind.sees:
        raise InputError("an agent that sees its cell has no use for a sensor; pick one with sensors only")
    usual = errors_to_try(grid)
    own = grid.level.sensor.blur
    errors = sorted({own, *usual[:3], *(error for error in usual if error <= _POOREST * own)})
    seeing = solve(grid.model, watch=watching(progress)).start_value
    rounds: list[list[Run]] = []

    def report() -> Report:
        return _played(grid, kind, errors, seeing, floats(rounds[:]))

    def watch() -> None:
        progress(
            len(rounds) / episodes, f"Episode {len(rounds) + 1} of {episodes}", report if len(rounds) > 1 else None
        )

    for runs in by_play(grid, errors, kind, settings, watch):
        rounds.append(runs)
        if len(rounds) >= max(episodes, 2):
            break
    return report()


def _played(grid: Grid, kind: type[Agent], errors: list[float], seeing: float, runs: Floats) -> Report:
    """`runs` is [episode, error, field of `Run`]."""
    earned, moves, cut_short = runs.T
    own = errors.index(grid.level.sensor.blur)
    gains, means, margins = earned - earned[own], earned.mean(axis=1), floats([margin(each) for each in earned])
    rows = [
        (
            plain(error),
            interval(earned[place]),
            "–" if place == own else interval(gains[place]),
            plain(moves[place].mean(), 3),
            percent(cut_short[place].mean()),
        )
        for place, error in enumerate(errors)
    ]
    series = (
        Series("", errors, means - margins, "band", 0, means + margins),
        Series(f"{kind.title}, 95% interval", errors, means, colour=0),
        Series("seeing everything", errors, [seeing] * len(errors), colour=1),
    )
    blocks: list[Block] = [
        _verdict(errors[0], gains[0], seeing - means[own]) if own else "The level's sensor is the best one tried.",
        Chart("Return from this belief, by sensor error", series, "sensor error", marks=((errors[own], "now"),)),
        Sheet("", rows, ("sensor error", "return (95%)", "gain over the level's own", "moves", "cut short")),
    ]

    def data() -> dict[str, Any]:
        played = [
            {"error": error, "mean": each.mean(), "stderr": standard_error(each)}
            | {"gain": gain.mean(), "gain_stderr": standard_error(gain)}
            for error, each, gain in zip(errors, earned, gains, strict=True)
        ]
        return {"seeing": seeing, "episodes": len(runs), "played": played}

    return Report(f"{grid.name}: {len(runs):,} episodes at each sensor error", blocks, data)


def _verdict(error: float, gains: Floats, shortfall: float) -> str:
    doubt = "" if abs(gains.mean()) > margin(gains) else ", which luck could explain; more episodes would tell"
    return (
        f"A sensor with error {plain(error)} would add {interval(gains)} to the return{doubt}. "
        f"Seeing everything would add about {plain(shortfall, 3)}."
    )
