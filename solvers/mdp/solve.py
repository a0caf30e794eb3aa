"""Running a method to a proven answer: reduce the model, iterate, certify, and tighten until the bound holds."""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from solvers.arrays import Floats
from solvers.jit import stopwatch
from solvers.mdp.automatic import automatic
from solvers.mdp.bellman import advantages
from solvers.mdp.certificate import closed_form_bound, searched_bound
from solvers.mdp.greedy import greedy, progressing
from solvers.mdp.long_run import TIE, long_run
from solvers.mdp.margins import occupied, with_margins
from solvers.mdp.method import ROUNDING, WORKING, Answer, Method, OutOfWork, Solution, Solving, Step, finish, quietly
from solvers.mdp.undiscounted import Reduction, TooClose, reduce
from solvers.model import Model

TOLERANCE = 1e-6
_ATTEMPTS = 8
_LONG_HORIZON = 1e6  # Past this, 1 / (1 − γ) says little about how long episodes really are.
_OUT_OF_DIGITS = "64-bit numbers cannot prove a smaller bound on this model"


def solve(
    model: Model,
    method: Method = automatic,
    *,
    tolerance: float = TOLERANCE,
    initial: Floats | None = None,
    watch: Callable[[Step], None] | None = None,
) -> Solution:
    """`initial` holds values to start from, with NaN where there are none."""
    return timed(model, solving(model, method, tolerance, initial), watch)


def timed(model: Model, steps: Solving, watch: Callable[[Step], None] | None = None) -> Solution:
    iterations = backups = 0

    def count(step: Step) -> None:
        nonlocal iterations, backups
        iterations = iterations + (step.phase in ("sweep", "improve"))
        backups = backups + step.backups
        if watch:
            watch(step)

    with stopwatch() as seconds:
        values, policy, bound, shortfall = finish(steps, count)
        return Solution(values, policy, model.start_value(values), bound, iterations, backups, seconds(), shortfall)


def solving(model: Model, method: Method, tolerance: float = TOLERANCE, initial: Floats | None = None) -> Solving:
    span = occupied(model)
    if span is None:
        return _solving(model, method, tolerance, initial)
    return with_margins(
        model, span, _solving(model.within(span), method, tolerance, None if initial is None else initial[span])
    )


def _solving(model: Model, method: Method, tolerance: float, initial: Floats | None) -> Solving:
    try:
        reduction = yield from reduce(model)
    except TooClose:
        return (yield from by_long_run(model, tolerance, limit=True))
    problem = reduction.problem
    values = np.full(problem.states, np.nan)
    if initial is not None and reduction.stand_in is None:
        np.copyto(values, initial, where=np.isfinite(initial))

    # Small rewards get a finer aim, or the policy would be noise.
    aim = tolerance * min(1.0, model.reward_scale())
    precision, shortfall = 0.9 * aim / reduction.moves, ""
    for _ in range(_ATTEMPTS):
        try:
            yield from _shown(method(problem, values, precision), reduction)
        except OutOfWork as error:
            shortfall = str(error)
            np.nan_to_num(values, copy=False)
        np.copyto(values, problem.best_rewards(), where=problem.final())
        chosen = greedy(problem, values, precision)
        bound = yield from _bound(problem, values, chosen.residual, aim)
        if bound <= aim or shortfall:
            break
        if chosen.residual <= 8 * ROUNDING * np.abs(values).max():
            bound = min(bound, (yield from _polish(problem, values, aim, chosen.residual * aim / bound)))
            break
        precision = min(precision, chosen.residual) * max(0.5 * aim / bound, 1e-3)
    if bound > tolerance:
        shortfall = shortfall or _OUT_OF_DIGITS

    policy = chosen.policy
    if reduction.resting is not None:
        lifted = reduction.lift(values)
        tie = 2 * (chosen.residual + precision) * (2 + np.log2(problem.states - model.states + 1))
        policy = progressing(reduction.finite, lifted, tie, reduction.resting & (lifted <= tie))
    elif chosen.stalled:
        policy = progressing(problem, values, precision)
    policy[reduction.infinite] = reduction.action
    return Answer(reduction.whole(values), policy, bound, shortfall if bound > tolerance else "")


def by_long_run(model: Model, tolerance: float = TOLERANCE, limit: bool = False) -> Solving:
    """The best reward per step or, with `limit`, the values at discount 1 that follow from it."""
    try:
        found = yield from long_run(model, best_bias=limit)
    except OutOfWork as error:
        return Answer(np.zeros(model.states), np.zeros(model.states, np.int32), np.inf, str(error))
    values, bound = found.gain, found.gain_error
    if limit:
        endless = np.abs(found.gain) > TIE * model.reward_scale()
        values = np.where(endless, np.copysign(np.inf, found.gain), found.bias)
        bound = found.bias_error
    shortfall = "" if bound <= tolerance else _OUT_OF_DIGITS
    return Answer(values + 0.0, found.policy, bound, shortfall)


def _shown(steps: Iterator[Step], reduction: Reduction) -> Iterator[Step]:
    """The steps in terms of the model that the caller knows."""
    for step in steps:
        policy = step.policy if reduction.stand_in is None else None
        yield WORKING if step.phase == "working" else step._replace(values=reduction.whole(step.values), policy=policy)


def _bound(model: Model, values: Floats, residual: float, aim: float) -> Generator[Step, None, float]:
    bound = closed_form_bound(model, values, residual)
    if bound <= aim or bound <= residual * _LONG_HORIZON:
        return bound
    return min(bound, (yield from searched_bound(model, *advantages(model, values))))


def _polish(model: Model, values: Floats, aim: float, precision: float) -> Generator[Step, None, float]:
    """For values so large, or episodes so long, that their last digits hide the proof. Returns the bound.

    The error of the values is itself the value of a model whose rewards are the advantages. That is small,
    so it can be solved for with digits to spare, and added.
    """
    table, rounding = advantages(model, values)
    errors = model.with_rewards(table)
    correction = np.full(model.states, np.nan)
    try:
        yield from quietly(automatic(errors, correction, max(precision / 4, rounding)))
    except OutOfWork:
        return np.inf
    residual = greedy(errors, correction, 0.0).residual + rounding
    values += correction
    bound = closed_form_bound(model, values, residual) * (1 + 1e-6)
    if bound > aim:
        table, more = advantages(errors, correction)
        bound = min(bound, (yield from searched_bound(model, table, rounding + more)))
    return bound + float(np.spacing(np.abs(values).max()))
