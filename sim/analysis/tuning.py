"""Searching a planner's settings, or a level's numbers, for the best play."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sim.agents.agent import Agent, Settings
from sim.errors import InputError, quoted, unknown
from sim.formats.text import number
from sim.loading import Overrides, adjust
from sim.problem import Problem
from sim.simulation import Results, simulate
from solvers.analysis.gaussian_process import Trial, maximise
from solvers.arrays import Floats

# What can be varied, and the range that each allows.
KNOBS = {
    "exploration": (0.0, 1e3),
    "simulations": (1.0, 1e7),
    "depth": (1.0, 1e4),
    "discount": (0.0, 1.0),
    "slip": (0.0, 1.0),
    "step-reward": (-1e9, 1e9),
    "sensor-error": (0.0, 1.0),
}
_WHOLE = ("simulations", "depth")


def _success(problem: Problem, results: Results) -> float:
    return float((problem.final & ~problem.failures)[results.last].mean())


OBJECTIVES: dict[str, Callable[[Problem, Results], float]] = {
    "return": lambda _, results: results.mean,
    "success": _success,
    "moves": lambda _, results: float(results.moves.mean()),
}


class Knob(NamedTuple):
    name: str
    low: float
    high: float

    @classmethod
    def parse(cls, text: str) -> Knob:
        """From `NAME=LOW:HIGH`."""
        name, _, span = text.partition("=")
        name, ends = name.strip().lower().replace("_", "-"), span.split(":")
        if name not in KNOBS:
            raise InputError(unknown("setting", name, KNOBS))
        if len(ends) != 2:
            raise InputError(f"write NAME=LOW:HIGH, not {quoted(text)}")
        low, high = (number(end, name, *KNOBS[name]) for end in ends)
        if low >= high:
            raise InputError(f"the low end must come first in {quoted(text)}")
        return cls(name, low, high)

    @property
    def by_ratios(self) -> bool:
        """A wide positive range is searched on a logarithmic scale."""
        return self.high > 30 * self.low > 0

    def at(self, share: float) -> float:
        value = (
            self.low * (self.high / self.low) ** share if self.by_ratios else self.low + share * (self.high - self.low)
        )
        return round(value) if self.name in _WHOLE else float(value)


def settings_at(knobs: Sequence[Knob], point: Floats) -> dict[str, float]:
    return {knob.name: knob.at(share) for knob, share in zip(knobs, point.tolist(), strict=True)}


def tune(
    problem: Problem,
    agent: type[Agent],
    settings: Settings,
    knobs: Sequence[Knob],
    *,
    episodes: int,
    objective: str = "return",
    minimise: bool = False,
    acquisition: str = "ei",
    jobs: int | None = None,
    watch: Callable[[object], None] | None = None,
) -> Iterator[Trial]:
    """Without end. Every trial meets the same luck. The process models the objective, negated if minimising."""

    def score(point: Floats) -> float:
        chosen: dict[str, Any] = {name.replace("-", "_"): value for name, value in settings_at(knobs, point).items()}
        own = {name: chosen.pop(name) for name in ("exploration", *_WHOLE) if name in chosen}
        varied = adjust(problem, Overrides(**chosen)) if chosen else problem
        results = simulate(
            agent(varied, replace(settings, **own), watch), episodes, seed=settings.seed, jobs=jobs, watch=watch
        )
        return OBJECTIVES[objective](varied, results) * (-1 if minimise else 1)

    return maximise(score, len(knobs), acquisition, np.random.default_rng(settings.seed))
