"""Reports on solving and learning when the robot sees its state."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from sim.errors import InputError, unknown
from sim.picture.chart import Chart, Series
from sim.picture.scene import Scene
from sim.problem import Grid, Problem
from sim.reports.report import Block, Progress, Report, Sheet, silent
from sim.sums import infinity_notes, signed
from solvers.analysis.risk import Schedule, risk_sensitive
from solvers.arrays import Floats, Ints
from solvers.learning.learn import EPISODES, EXPLORATION, LEARNERS, lessons
from solvers.mdp.finite_horizon import finite_horizon, stages
from solvers.mdp.method import Solution, Step
from solvers.mdp.methods import METHODS
from solvers.mdp.partial import stopped_after
from solvers.mdp.solve import TOLERANCE, by_long_run, solve, solving, timed

_FIGURES = ("start_value", "error_bound", "iterations", "backups", "seconds")
_MOST_STAGES = 2_000_000  # Actions in all, in a time-dependent policy that is written out.


def pick(what: str, name: str, table: dict[str, Any]) -> str:
    if name.lower() not in table:
        raise InputError(unknown(what, name, table))
    return name.lower()


def named(problem: Problem, policy: Ints) -> list[Any]:
    return problem.arrange(np.array(problem.actions, object)[policy], exits=False)


def watching(progress: Progress, text: str = "Solving") -> Callable[[object], None]:
    return lambda step: progress(
        None, f"{text}: largest change {step.change:.2g}" if isinstance(step, Step) and step.change else text
    )


def solution_of(
    problem: Problem,
    solver: str = "auto",
    *,
    tolerance: float = TOLERANCE,
    iterations: int | None = None,
    horizon: int | None = None,
    policy: Ints | None = None,
    risk: float | None = None,
    long_run: bool = False,
    schedule: Schedule | None = None,
    progress: Progress = silent,
) -> Solution:
    """`policy` is one to evaluate; an empty one stands for choosing at random."""
    model, method = problem.model, METHODS[pick("solver", solver, METHODS)].method
    modes = {"iterations": iterations, "horizon": horizon, "risk": risk, "long-run": long_run or None}
    asked = [name for name, value in modes.items() if value is not None]
    if len(asked) > 1:
        raise InputError(f"--{asked[0]} and --{asked[1]} cannot be used together")
    if policy is not None:
        model = model.following(policy) if len(policy) else model.at_random()
    if iterations is not None:
        steps = stopped_after(
            model, METHODS["vi" if solver == "auto" else solver.lower()].method, iterations, tolerance
        )
    elif horizon is not None:
        steps = finite_horizon(model, horizon)
    elif risk is not None:
        steps = risk_sensitive(model, risk, tolerance, schedule)
    else:
        steps = by_long_run(model, tolerance) if long_run else solving(model, method, tolerance)
    return timed(model, steps, watching(progress))


def solve_report(problem: Problem, solver: str = "auto", progress: Progress = silent, **options: Any) -> Report:
    schedule = Schedule([], [])
    horizon = options.get("horizon")
    given = options.get("policy")
    risk = options.get("risk")
    solution = solution_of(problem, solver, schedule=schedule, progress=progress, **options)
    values = solution.values
    policy = solution.policy if given is None else given if len(given) else None
    meaning = "reward per step" if options.get("long_run") else "certainty equivalent" if risk else "value"
    facts = [
        (f"Start {meaning}", signed(solution.start_value, 6)),
        ("Error bound", f"{solution.error_bound:.2g}".replace("inf", "none proven")),
        ("Iterations", f"{solution.iterations:,}"),
        ("Seconds", f"{solution.seconds:.3g}"),
    ]
    more: dict[str, Any] = {}
    notes = risk_notes(values, schedule) if risk else infinity_notes(problem, values, following=given is not None)
    if risk:
        neutral = solution_of(problem, policy=given, progress=progress).start_value
        more = {"neutral_value": neutral, "risk_premium": neutral - solution.start_value}
        facts[1:1] = [
            ("Risk-neutral value", signed(neutral, 6)),
            ("Risk premium", signed(neutral - solution.start_value, 6)),
        ]
    if horizon is not None:
        notes.append(f"These are the values and the best actions with {horizon} steps to go.")
        notes += timing_notes(problem)

    def data() -> dict[str, Any]:
        if horizon and given is None and horizon * len(values) <= _MOST_STAGES:
            more["policies"] = [
                named(problem, step.policy)
                for step in islice(stages(problem.model), horizon)
                if step.policy is not None
            ][::-1]
        if len(schedule.moves) > 1 and given is None and len(schedule.moves) * len(values) <= _MOST_STAGES:
            more["schedule"] = [
                {"from_move": move, "policy": named(problem, each.astype(np.int32))}
                for move, each in zip(*schedule, strict=True)
            ]
        return {
            "values": problem.arrange(values),
            "policy": None if policy is None else named(problem, policy),
            **{key: getattr(solution, key) for key in _FIGURES},
            **more,
            "notes": [*notes, solution.shortfall] if solution.shortfall else notes,
        }

    failure = solution.shortfall and f"stopped short of the tolerance: {solution.shortfall}"
    return Report(
        problem.name, [Scene(problem, values, meaning, policy=policy), Sheet("", facts), *notes], data, failure
    )


def timing_notes(problem: Problem) -> list[str]:
    """For a finite horizon."""
    if isinstance(problem, Grid) and problem.level.rewards_on == "leave":
        return ["Rewards are paid on leaving a cell, so collecting an exit's reward takes a step of its own."]
    return []


def risk_notes(values: Floats, schedule: Schedule) -> list[str]:
    notes = []
    if np.isinf(values).any():
        notes.append(
            "Infinite values mean that ever longer episodes, however rare, outweigh all else at this attitude to risk."
        )
    if len(schedule.moves) > 1:
        notes.append(
            "This is the policy for the first move. Later rewards are smaller stakes, "
            f"so it changes from move {schedule.moves[1] + 1} on."
        )
    return notes


def learn_report(
    problem: Problem,
    method: str = "q-learning",
    *,
    episodes: int = EPISODES,
    seed: int = 0,
    exploration: float = EXPLORATION,
    step_size: float = 0.0,
    progress: Progress = silent,
) -> Report:
    method = pick("method", method, LEARNERS)
    optimum = solve(problem.model, watch=watching(progress)).start_value
    curve: list[tuple[int, int, float, float]] = []
    for lesson in lessons(
        problem.model,
        method,
        episodes=episodes,
        limit=problem.step_limit,
        seed=seed,
        exploration=exploration,
        step_size=step_size,
        watch=lambda done: progress(done / episodes, "Learning"),
    ):
        curve.append((lesson.episodes, lesson.moves, lesson.start_value, lesson.mean_return))
    rows = [
        (f"{done:,}", f"{moves:,}", signed(value, 4), signed(earned, 4))
        for done, moves, value, earned in curve[::-5][::-1]
    ]
    blocks: list[Block] = [
        Scene(problem, lesson.values, "learned value", policy=lesson.policy),
        Sheet("Learning curve", rows, ("episodes", "moves", "true value of the policy", "return while exploring")),
        learning_chart([(done, value, earned) for done, _, value, earned in curve], optimum),
        Sheet(
            "", [("True value of the learned policy", signed(lesson.start_value, 6)), ("Optimum", signed(optimum, 6))]
        ),
    ]

    def data() -> dict[str, Any]:
        points = [dict(zip(("episodes", "moves", "start_value", "mean_return"), point, strict=True)) for point in curve]
        return {
            "values": problem.arrange(lesson.values),
            "policy": named(problem, lesson.policy),
            "start_value": lesson.start_value,
            "optimum": optimum,
            "curve": points,
        }

    return Report(f"{problem.name}: {LEARNERS[method].title}", blocks, data)


def learning_chart(
    points: list[tuple[int, float, float]], optimum: float, marks: tuple[tuple[float, str], ...] = ()
) -> Chart:
    """Each point is the episodes so far, the policy's true value, and the mean return."""
    episodes, value, earned = np.array(points).reshape(-1, 3).T
    late = np.concatenate((value[len(value) // 2 :], earned[len(value) // 2 :], [optimum]))
    late = late[np.isfinite(late)] if np.isfinite(late).any() else np.zeros(1)
    span = (float(late.min() - 0.3 * np.ptp(late)), float(late.max()))
    series = (
        Series("policy", episodes, value),
        Series("exploring", episodes, earned),
        Series("optimum", episodes, np.full(len(value), optimum), "thin"),
    )
    return Chart("Return from the start", series, "episodes", log_x=True, marks=marks, y_span=span)
