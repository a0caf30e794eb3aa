"""Backward induction: the best return with a fixed number of steps to go.

    V₀ = 0        Vₖ(s) = max over a of  r(s, a) + γ Σ P(s′ | s, a) Vₖ₋₁(s′)

The result is exact but for rounding. The best action depends on k as well as on the state.
"""

from collections.abc import Iterator

import numpy as np

from solvers.mdp.greedy import greedy
from solvers.mdp.method import Answer, Solving, Step
from solvers.mdp.value_iteration import sweep
from solvers.model import Model


def stages(model: Model) -> Iterator[Step]:
    """The values with 1, 2, 3 … steps to go, each with the best action at that point."""
    values, tie = np.zeros(model.states), 1e-13 * model.reward_scale()
    backups = int(np.count_nonzero(~model.final()))
    while True:
        policy = greedy(model, values, tie).policy
        yield Step(values, sweep(model, values)[0], backups, policy=policy)


def finite_horizon(model: Model, horizon: int) -> Solving:
    values = np.zeros(model.states)
    policy = np.zeros(model.states, np.int32)
    rounding = 0.0
    per_sweep = (int(model.row_lengths().max()) + 3) * 2.0**-52
    for _, step in zip(range(horizon), stages(model), strict=False):
        assert step.policy is not None
        values, policy = step.values, step.policy
        rounding = model.discount * rounding + per_sweep * (float(np.abs(values).max()) + model.reward_scale())
        yield step
        if step.change == 0:
            break
    return Answer(values, policy, rounding)
