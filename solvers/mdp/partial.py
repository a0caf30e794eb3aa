"""Stopping a method after a set number of iterations, to see the table that a lecture would show."""

from collections.abc import Iterator

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.mdp.automatic import automatic
from solvers.mdp.bellman import q_values
from solvers.mdp.greedy import greedy
from solvers.mdp.method import Answer, Method, Solving, Step, quietly
from solvers.mdp.solve import solving
from solvers.mdp.value_iteration import gauss_seidel, sweep, synchronous
from solvers.model import Model


def textbook_steps(model: Model, method: Method, tolerance: float) -> Iterator[Step]:
    """Sweeps run on the model as it is, without end. The other methods need it reduced first."""
    if method not in (synchronous, gauss_seidel):
        yield from solving(model, method, tolerance)
        return
    values = np.zeros(model.states)
    backups = int(np.count_nonzero(~model.final()))
    while True:
        yield Step(values, sweep(model, values, method is gauss_seidel)[0], backups)


def policy_for(model: Model, values: Floats) -> Ints:
    """Greedy, for values that need not be final or finite."""
    if np.isfinite(values).all():
        return greedy(model, values, 1e-12 * model.reward_scale()).policy
    return ints(np.nan_to_num(q_values(model, values), nan=-np.inf).argmax(axis=1))


def stopped_after(model: Model, method: Method, iterations: int, tolerance: float) -> Solving:
    """The bound is the distance to a certified answer, plus that answer's own bound."""
    values, left = np.zeros(model.states), iterations
    for step in textbook_steps(model, method, tolerance) if iterations else ():
        yield step
        if step.phase != "working":
            values, left = step.values, left - (step.phase != "evaluate")
        if not left or (step.phase == "sweep" and not step.change):
            break
    truth: Answer = yield from quietly(solving(model, automatic, tolerance))
    with np.errstate(invalid="ignore"):
        distance = float(np.where(values == truth.values, 0, np.abs(values - truth.values)).max())
    return Answer(values, policy_for(model, values), distance + truth.error_bound)
