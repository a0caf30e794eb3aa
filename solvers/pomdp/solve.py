"""The table of offline methods for hidden models, and running one against the clock."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import copysign
from typing import NamedTuple

import numpy as np

from solvers.arrays import Words, ints
from solvers.errors import Unsuitable
from solvers.jit import stopwatch
from solvers.mdp.method import OutOfWork, relay
from solvers.pomdp import exact
from solvers.pomdp.lower_bound import Policy, blind, lower_bound
from solvers.pomdp.model import Pomdp
from solvers.pomdp.pbvi import pbvi
from solvers.pomdp.pruning import largest_lead
from solvers.pomdp.qmdp import fast_informed, qmdp
from solvers.pomdp.sarsop import sarsop
from solvers.sampling import stream_of

TOLERANCE = 1e-3
SECONDS = 10.0


class Progress(NamedTuple):
    """Proven bounds on the optimal value at the start belief."""

    lower: float
    upper: float
    policy: Callable[[], Policy]  # only good until the next step
    work: int = 0  # in thousands of products, roughly


@dataclass(frozen=True)
class Bounds:
    lower: float
    upper: float
    policy: Policy
    seconds: float
    history: tuple[tuple[float, float, float], ...]  # seconds, lower, upper
    shortfall: str = ""


def _qmdp(pomdp: Pomdp, tolerance: float, stream: Words) -> Iterator[Progress]:
    policy, start = qmdp(pomdp.model), pomdp.model.start
    yield Progress(blind(pomdp).value(start), policy.value(start), lambda: policy)


def _informed(pomdp: Pomdp, tolerance: float, stream: Words) -> Iterator[Progress]:
    first = next(_qmdp(pomdp, tolerance, stream))
    yield first
    for _ in fast_informed(pomdp, first.policy(), 1e-3 * tolerance):
        yield first._replace(upper=first.policy().value(pomdp.model.start))


def _point_based(pomdp: Pomdp, tolerance: float, stream: Words, dives: bool = True) -> Iterator[Progress]:
    start = pomdp.model.start
    informed = qmdp(pomdp.model)
    lower = lower_bound(pomdp, blind(pomdp))

    def progress(upper: float, work: int = 0) -> Progress:
        count = lower.counts[0]
        return Progress(Policy(lower.alpha[:, :count], lower.action[:count]).value(start), upper, lower.policy, work)

    yield progress(informed.value(start))
    # The informed bound is only a start, so it gets a fixed share of the work.
    sweeps = range(3 + 100_000 // min(len(pomdp.live), 2000) // pomdp.readings)
    for _ in zip(sweeps, fast_informed(pomdp, informed, tolerance / 10), strict=False):
        yield progress(informed.value(start))
    upper = informed.value(start)
    if dives:
        yield from (progress(*point) for point in sarsop(pomdp, lower, informed, tolerance, stream))
    else:
        yield from (progress(upper, work) for work in pbvi(pomdp, lower, tolerance / 100, stream))


def _pbvi(pomdp: Pomdp, tolerance: float, stream: Words) -> Iterator[Progress]:
    return _point_based(pomdp, tolerance, stream, dives=False)


def _exact(pomdp: Pomdp, tolerance: float, stream: Words) -> Iterator[Progress]:
    """Starts from a brief point-based bound, which spares hundreds of steps. Stops on the Bellman residual."""
    exact.check_size(pomdp)
    for _, progress in zip(range(300), _point_based(pomdp, tolerance / 100, stream), strict=False):
        yield progress
    model, policy, error = pomdp.model, progress.policy(), np.inf
    margin = 1e-8 * model.reward_scale()
    while error > tolerance / 100:
        step = exact.exact_step(pomdp, policy, margin)
        better: Policy = yield from relay(step, progress)
        residual = largest_lead(better.alpha[pomdp.live].T, policy.alpha[pomdp.live].T)
        policy, value = better, better.value(model.start)
        if model.discount < 1:
            error = (model.discount * max(residual, 0) + exact.pruning_loss(pomdp, margin)) / (1 - model.discount)
        progress = Progress(value, min(progress.upper, value + error), _constant(policy))
        yield progress
        if residual <= margin:
            return


def _finite(pomdp: Pomdp, horizon: int) -> Iterator[Progress]:
    exact.check_size(pomdp)
    model, margin = pomdp.model, 1e-9 * pomdp.model.reward_scale()
    latest = Policy(np.zeros((model.states, 1)), ints([0]))
    for step in range(horizon):
        waiting = Progress(-np.inf, np.inf, _constant(latest))
        latest = yield from relay(exact.exact_step(pomdp, latest if step else None, margin), waiting)
    value = latest.value(model.start)
    yield Progress(value, value + horizon * exact.pruning_loss(pomdp, margin), _constant(latest))


def _constant(policy: Policy) -> Callable[[], Policy]:
    return lambda: policy


class Listed(NamedTuple):
    title: str
    steps: Callable[[Pomdp, float, Words], Iterator[Progress]]
    closes_gap: bool = False  # whether it sets out to bring the bounds within the tolerance


SOLVERS = {
    "auto": Listed("SARSOP", _point_based, closes_gap=True),
    "qmdp": Listed("QMDP", _qmdp),
    "fib": Listed("Fast informed bound", _informed),
    "pbvi": Listed("PBVI", _pbvi),
    "sarsop": Listed("SARSOP", _point_based, closes_gap=True),
    "exact": Listed("Exact value iteration", _exact, closes_gap=True),
}


def solve_hidden(
    pomdp: Pomdp,
    solver: str = "auto",
    *,
    seconds: float | None = None,
    tolerance: float = TOLERANCE,
    horizon: int | None = None,
    seed: int = 0,
    watch: Callable[[float, float, float], None] | None = None,
) -> Bounds:
    """Without `seconds` it stops at the tolerance, or falls short after `SECONDS`.

    `watch` gets the seconds and both bounds as they move, and can stop the work by raising.
    """
    if horizon is not None and solver not in ("auto", "exact"):
        raise Unsuitable(f"{solver} solves for an endless horizon; use the solver `exact` with a horizon")
    steps = SOLVERS[solver].steps(pomdp, tolerance, stream_of(seed)) if horizon is None else _finite(pomdp, horizon)
    limit = SECONDS if seconds is None else seconds
    history: list[tuple[float, float, float]] = []
    cause = f"it ran for {limit:g} s; allow more with --seconds"
    with stopwatch() as clock:
        try:
            for progress in steps:
                point = (clock(), *_proven(progress))
                if not history or (point[1:] != history[-1][1:] and point[0] > 1.03 * history[-1][0]):
                    history.append(point)
                if watch:
                    watch(*point)
                if point[0] >= limit:
                    break
        except OutOfWork as error:
            cause, seconds = str(error), None
        lower, upper = _proven(progress)
        asked_to_close = horizon is not None or (SOLVERS[solver].closes_gap and seconds is None)
        short = asked_to_close and lower != upper and upper - lower > 1.001 * tolerance
        shortfall = f"the bounds are {upper - lower:.3g} apart: {cause}" if short else ""
        return Bounds(lower, upper, progress.policy(), clock(), (*history, (clock(), lower, upper)), shortfall)


def _proven(progress: Progress) -> tuple[float, float]:
    """Widened by more than rounding can have cost, with the stand-ins for infinity turned back."""
    lower = progress.lower - 1e-11 * abs(progress.lower)
    upper = progress.upper + 1e-11 * abs(progress.upper)
    if progress.upper < -1e60:
        return -np.inf, -np.inf
    return lower if abs(lower) <= 1e20 else copysign(np.inf, lower), upper if upper <= 1e20 else np.inf
