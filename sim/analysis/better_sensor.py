"""What a better sensor is worth: by proven bounds on a small map, and by play on one of any size."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from sim.agents.agent import Agent, Settings
from sim.episode import Episode
from sim.errors import InputError
from sim.level import Sensor
from sim.problem import STEP_LIMIT, Grid, Problem
from sim.simulation import play_out
from solvers.pomdp.qmdp import qmdp
from solvers.pomdp.solve import solve_hidden
from solvers.sampling import stream_of

_ERRORS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_NOISES = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0)


class Bounded(NamedTuple):
    error: float
    lower: float
    upper: float


class Run(NamedTuple):
    earned: float
    moves: int
    cut_short: bool


def _errors_to_try(sensor: Sensor) -> list[float]:
    """In rising order, with its own among them. Past one half, wrong readings become informative again."""
    return sorted({*_NOISES, sensor.noise} if sensor.kind == "range" else {*_ERRORS, min(sensor.error, 0.5)})


def sensors_to_try(own: Sensor) -> list[Sensor]:
    """Its own kind from the best down, and the kinds that say more. A nearly blind robot would take ages."""
    if own.kind == "none":
        return [own, Sensor("walls"), Sensor("range")]
    usual = _errors_to_try(own)
    errors = sorted({own.blur, *usual[:3], *(error for error in usual if error <= 2 * own.blur)})
    richer = {"count": [Sensor("walls"), Sensor("range")], "walls": [Sensor("range")], "range": []}
    return [*map(own.blurred, errors), *richer[own.kind]]


def _with_sensor(grid: Grid, sensor: Sensor) -> Grid:
    return replace(grid, level=replace(grid.level, sensor=sensor))


def by_bounds(grid: Grid, seconds: float, watch: Callable[[float], None]) -> Iterator[list[Bounded]]:
    """Bounds on the best return at each error: all the points so far, after each one."""
    if grid.level.sensor.kind == "none":
        raise InputError("this level's robot has no sensor whose error could vary", grid.name)
    errors = _errors_to_try(grid.level.sensor)
    points: list[Bounded] = []

    def tell(*_: float) -> None:
        watch(len(points) / len(errors))

    for error in errors:
        problem = _with_sensor(grid, grid.level.sensor.blurred(error))
        bounds = solve_hidden(problem.pomdp, seconds=seconds, watch=tell)
        upper = honest_upper(problem, bounds.upper)
        # A worse sensor is a better one with noise added, so it can do no better.
        points = [point._replace(lower=max(point.lower, bounds.lower)) for point in points]
        points.append(Bounded(error, bounds.lower, min([upper, *(point.upper for point in points)])))
        yield points


def by_play(
    grid: Grid, sensors: list[Sensor], kind: type[Agent], settings: Settings, watch: Callable[[], None]
) -> Iterator[list[Run]]:
    """Without end: one episode with each sensor, all from the same start and with the same luck."""
    agents = [kind(_with_sensor(grid, sensor), settings, lambda _: watch()) for sensor in sensors]
    for number in count():
        episodes = [Episode(agent.problem, stream_of(settings.seed), number) for agent in agents]
        for agent, episode in zip(agents, episodes, strict=True):
            play_out(agent, episode, watch)
        yield [Run(episode.total, len(episode.moves), episode.ending == STEP_LIMIT) for episode in episodes]


def honest_upper(problem: Problem, upper: float) -> float:
    """Solvers hear ranges coarsely. Their lower bounds hold for the real sensor, but only QMDP's upper bound does."""
    return max(upper, qmdp(problem.model).value(problem.model.start)) if problem.sensing.beams else upper
