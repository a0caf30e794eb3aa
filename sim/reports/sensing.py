"""Reports for a robot that has only its sensors: offline bounds, and the filter."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sim.analysis.better_sensor import honest_upper
from sim.episode import filtered, parse_history
from sim.errors import InputError
from sim.formats.cassandra_writer import alpha_text
from sim.formats.text import write_whole
from sim.picture.chart import Chart, Series
from sim.picture.scene import Scene
from sim.problem import Problem
from sim.reports.report import Block, Progress, Report, Sheet, silent
from sim.reports.solving import pick, timing_notes
from sim.sums import plain, signed
from solvers.arrays import Floats
from solvers.pomdp.bayes_filter import entropy
from solvers.pomdp.lower_bound import Policy
from solvers.pomdp.particle_filter import ParticleFilter
from solvers.pomdp.solve import SECONDS, SOLVERS, Bounds, solve_hidden
from solvers.sampling import stream_of


def _gap_chart(history: list[tuple[float, float, float]]) -> Chart:
    seconds, lower, upper = np.array(history).reshape(-1, 3).T
    late = np.concatenate((lower[len(lower) // 8 :], upper[len(lower) // 8 :]))
    span = (float(late.min()), float(late.max())) if len(late) and np.isfinite(late).all() else None
    series = (
        Series("", seconds, lower, "band", 0, upper),
        Series("lower bound", seconds, lower, colour=0),
        Series("upper bound", seconds, upper, colour=1),
    )
    return Chart("Proven bounds at the start", series, "seconds", log_x=True, y_span=span)


def vectors_chart(problem: Problem, policy: Policy, title: str, marks: tuple[tuple[float, str], ...] = ()) -> Chart:
    """For a model of two states: each vector is a line over the belief, and the value is their upper edge."""
    x = np.linspace(0, 1, 201)
    lines = np.outer(1 - x, policy.alpha[0]) + np.outer(x, policy.alpha[1])
    best, acting = lines.max(axis=1), policy.action[lines.argmax(axis=1)]
    series = [
        Series("", x, line, "thin", int(action)) for line, action in zip(lines.T[:80], policy.action, strict=False)
    ]
    for run in np.split(np.arange(len(x)), 1 + np.flatnonzero(np.diff(acting))):
        name = problem.actions[acting[run[0]]]
        keyed = any(each.name == name for each in series)
        series.append(Series("" if keyed else name, x[run], best[run], colour=int(acting[run[0]])))
    depth = max(float(np.ptp(best)), 0.05 * problem.model.reward_scale())
    span = (float(best.min()) - depth, float(best.max()) + 0.2 * depth)
    return Chart(title, tuple(series), f"chance of {problem.state_name(1)}", marks=marks, y_span=span)


def bounds_of(problem: Problem, solver: str = "auto", **options: Any) -> Bounds:
    bounds = solve_hidden(problem.pomdp, pick("solver for sensors only", solver, SOLVERS), **options)
    return replace(bounds, upper=honest_upper(problem, bounds.upper))


def bounds_report(
    problem: Problem, solver: str = "auto", *, output: Path | None = None, progress: Progress = silent, **options: Any
) -> Report:
    solver = solver.lower()
    seconds = options.get("seconds")
    horizon = options.get("horizon")
    history: list[tuple[float, float, float]] = []

    def watch(now: float, lower: float, upper: float) -> None:
        if not history or now > 1.03 * history[-1][0]:
            history.append((now, lower, upper))
        progress(
            now / (seconds or SECONDS),
            f"Between {plain(lower, 6)} and {plain(upper, 6)}",
            lambda: Report(problem.name, [_gap_chart(history)]),
        )

    bounds = bounds_of(problem, solver, watch=watch, **options)
    upper, vectors = bounds.upper, len(bounds.policy.action)
    if output:
        write_whole(output, alpha_text(problem, bounds.policy))
    action = problem.actions[bounds.policy.choose(problem.model.start)]
    facts = [
        ("Lower bound", signed(bounds.lower, 6)),
        ("Upper bound", signed(upper, 6)),
        ("First action", action),
        ("Vectors", f"{vectors:,}"),
        ("Seconds", f"{bounds.seconds:.3g}"),
    ]
    blocks: list[Block] = [Sheet("", facts)]
    if horizon is None:
        blocks.append(_gap_chart(list(bounds.history)))
    if problem.model.states == 2:
        blocks.append(vectors_chart(problem, bounds.policy, "Alpha vectors"))
    if problem.sensing.beams:
        blocks.append("The lower bound is for ranges heard coarsely; the upper one is QMDP's.")
    if horizon:
        blocks += timing_notes(problem)
    data = {
        "lower": bounds.lower,
        "upper": upper,
        "vectors": vectors,
        "seconds": bounds.seconds,
        "action": action,
        "history": bounds.history,
    }
    return Report(
        f"{problem.name}: {SOLVERS['exact' if horizon is not None else solver].title}",
        blocks,
        lambda: data,
        bounds.shortfall,
    )


def belief_after(problem: Problem, history: str, particles: int | None = None, seed: int = 0) -> tuple[Floats, float]:
    """The belief, and the chance of going on and getting these readings."""
    steps, belief, probability = parse_history(problem, history), problem.model.start, 1.0
    cloud = ParticleFilter(problem.model, belief, particles, stream_of(seed)) if particles else None
    for number, (action, reading) in enumerate(steps, 1):
        update = filtered(problem, belief, action, reading)
        if not update.after.any():
            step = f"{problem.actions[action]}:{problem.sensing.text(reading)}"
            raise InputError(
                f"step {number} of the history, {step}, is impossible: "
                "no state that the robot can be in then gives this reading",
                problem.name,
            )
        belief, chance = update.after, update.probability
        if cloud:
            likelihood, factor = problem.sensing.likelihood(action, reading)
            chance = cloud.update(action, likelihood) * factor
        probability *= chance
    return cloud.belief() if cloud else belief, probability


def filter_report(problem: Problem, history: str = "", *, particles: int | None = None, seed: int = 0) -> Report:
    belief, probability = belief_after(problem, history, particles, seed)
    facts = [
        ("Density of the readings" if problem.sensing.beams else "Chance of the readings", f"{probability:.6g}"),
        ("Uncertainty", f"{entropy(belief):.2f} bits"),
        ("Likeliest", problem.state_name(int(belief.argmax()))),
    ]
    return Report(
        problem.name,
        [Scene(problem, belief, "belief", chances=True), Sheet("", facts)],
        lambda: {"belief": problem.arrange(belief), "probability": probability},
    )
