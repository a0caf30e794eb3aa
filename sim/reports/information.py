"""The report on what the position, one more reading and a better sensor are worth."""

from dataclasses import replace
from typing import Any

import numpy as np

from sim.agents.agent import Agent, Settings
from sim.agents.baselines import MostLikely
from sim.analysis.better_sensor import Bounded, Run, by_bounds, by_play, sensors_to_try
from sim.analysis.summary import grid_of
from sim.errors import InputError
from sim.level import Sensor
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

EPISODES = 50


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
    """One agent's play from this belief, with several sensors."""
    grid = replace(grid_of(problem, "varying the sensor"), belief=belief)
    if kind.sees:
        raise InputError("an agent that sees its cell has no use for a sensor; pick one with sensors only")
    sensors = sensors_to_try(grid.level.sensor)
    seeing = solve(grid.model, watch=watching(progress)).start_value
    rounds: list[list[Run]] = []

    def report() -> Report:
        return _played(grid, kind, sensors, seeing, floats(rounds[:]))

    def watch() -> None:
        progress(
            len(rounds) / episodes, f"Episode {len(rounds) + 1} of {episodes}", report if len(rounds) > 1 else None
        )

    for runs in by_play(grid, sensors, kind, settings, watch):
        rounds.append(runs)
        if len(rounds) >= max(episodes, 2):
            break
    return report()


def _played(grid: Grid, kind: type[Agent], sensors: list[Sensor], seeing: float, runs: Floats) -> Report:
    """`runs` is [episode, sensor, field of `Run`]."""
    (earned, moves, cut_short), own = runs.T, sensors.index(grid.level.sensor)
    gains, means, margins = earned - earned[own], earned.mean(axis=1), floats([margin(each) for each in earned])
    rows = [
        (
            _title(sensor),
            interval(earned[place]),
            "the level's own" if place == own else interval(gains[place]),
            plain(moves[place].mean(), 3),
            percent(cut_short[place].mean()),
        )
        for place, sensor in enumerate(sensors)
    ]
    errors = [sensor.blur for sensor in sensors if sensor.kind == sensors[own].kind]
    alike, best = slice(len(errors)), int(means.argmax())
    series = [
        Series("", errors, (means - margins)[alike], "band", 0, (means + margins)[alike]),
        Series(f"{sensors[own].kind}, with its 95% interval", errors, means[alike], colour=0),
        Series("seeing everything", errors, [seeing] * len(errors), colour=1),
    ]
    for colour, place in enumerate(range(len(errors), len(sensors)), 2):
        series.append(Series(_title(sensors[place]), errors, [means[place]] * len(errors), colour=colour))
    verdict = "No sensor that was tried beat the level's own." if best == own else _verdict(sensors[best], gains[best])
    blocks: list[Block] = [
        f"{verdict} A robot that sees everything earns {plain(seeing)} on average.",
        Sheet("", rows, ("sensor", "return (95%)", "gain", "moves", "cut short")),
        Chart("Return from this belief", tuple(series), "sensor error", marks=((errors[own], ""),)),
    ]

    def data() -> dict[str, Any]:
        played = [
            {"kind": sensor.kind, "error": sensor.blur, "mean": each.mean(), "stderr": standard_error(each)}
            | {"gain": gain.mean(), "gain_stderr": standard_error(gain)}
            for sensor, each, gain in zip(sensors, earned, gains, strict=True)
        ]
        return {"seeing": seeing, "episodes": len(runs), "played": played}

    return Report(f"{grid.name}: {kind.title}, {len(runs):,} episodes with each sensor", blocks, data)


def _title(sensor: Sensor) -> str:
    if sensor.kind == "none":
        return "none"
    return f"{sensor.kind}, {'noise' if sensor.kind == 'range' else 'error'} {plain(sensor.blur)}"


def _verdict(sensor: Sensor, gains: Floats) -> str:
    doubt = "" if gains.mean() > margin(gains) else ", which luck could explain"
    return f"The best sensor tried ({_title(sensor)}) adds {interval(gains)} to the return{doubt}."
