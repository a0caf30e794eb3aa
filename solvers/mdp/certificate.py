"""Proving how far values can be from the optimum, whichever method found them.

Take weights w ≥ 0, and write drift(s, a) = w(s) − γ Σ P(s′ | s, a) w(s′). If

    advantage(s, a) ≤ ε · drift(s, a)     for every action, and
    −advantage(s, a) ≤ ε · drift(s, a)    for some action in every state,

then no backup raises V + εw and none lowers V − εw. Repeated backups lead from either to the optimum, so
it lies between them, and the error is at most ε · max w. Three choices of w serve:

- 1 / (1 − γ), below discount 1;
- M − V for a ceiling M, when every move costs something;
- otherwise, the most moves that nearly greedy play can take, which is itself found by value iteration.
"""

from collections.abc import Generator

import numpy as np

from solvers.arrays import Floats, row_any, row_max
from solvers.mdp.automatic import automatic
from solvers.mdp.bellman import advantages
from solvers.mdp.method import OutOfWork, Step, quietly
from solvers.model import Model

_SLACK = 1 + 1e-9  # Covers the rounding of the few operations here.


def closed_form_bound(model: Model, values: Floats, residual: float) -> float:
    """From the first two choices of weights. Infinite if neither applies. Final states' values must be exact."""
    bound = residual / (1 - model.discount) if model.discount < 1 else np.inf
    continues, used = model.continues(), model.rule_of_reward_rows() >= 0
    final = used & ~row_any(continues)
    ceiling = float(model.reward[final].max(initial=0))
    # What each action loses against the ceiling. Final states need no margin: their values are exact.
    cost = np.where(continues, (1 - model.discount) * ceiling, ceiling) - model.reward
    least = float(cost[used & ~final].min(initial=np.inf))
    if least > 2 * residual:
        span = max(ceiling - float(values.min()), float(values.max()) - ceiling)
        bound = min(bound, residual / (least - residual) * span)
    return bound * _SLACK


def searched_bound(model: Model, table: Floats, rounding: float) -> Generator[Step, None, float]:
    """From the third choice of weights, given the advantages and their rounding error. Infinite if it fails."""
    near = 16 * (float(np.abs(row_max(table)).max()) + rounding)
    unpaid = model.with_rewards(np.zeros_like(table))
    for _ in range(4):
        # A discount just under 1 keeps this finite even if a nearly greedy robot could circle for ever.
        moves = model.with_rewards(np.where(table >= -near, 1.0, -np.inf))
        weights = np.full(model.states, np.nan)
        try:
            yield from quietly(automatic(moves._replace(discount=min(model.discount, 1 - 1e-12)), weights, 0.05))
        except OutOfWork:
            break
        rise, drift_rounding = advantages(unpaid, weights)
        drift = -rise - drift_rounding
        ahead = drift > 0
        with np.errstate(divide="ignore", invalid="ignore"):
            above = np.where(ahead, (table + rounding) / drift, 0).max()
            below = -row_max(np.where(ahead, (table - rounding) / drift, -np.inf)).min()
        scale = float(max(above, below, 0)) * _SLACK
        if not np.isfinite(scale) or weights.min() < 0:
            break
        if (table + rounding <= scale * drift)[~ahead].all():
            return scale * float(weights.max())
        near = max(2 * scale * float(weights.max()), 4 * near)
    return np.inf
