"""The values of a parameter at which the best policy changes, when rewards are linear in it.

While one policy is best, every advantage is a straight line in the parameter. The next threshold is where the
first of them crosses zero, so thresholds are computed and not searched for, and none is missed.
"""

from collections.abc import Iterator

import numpy as np

from solvers.mdp.bellman import advantages, q_values
from solvers.mdp.solve import solve
from solvers.model import Model


def thresholds(at_zero: Model, at_one: Model, low: float, high: float) -> Iterator[float]:
    """Rising. The two models differ only in their rewards."""
    base = at_zero.rewards()
    slope, nudge = at_one.rewards() - base, 1e-7 * (high - low)
    here, values = low + nudge, None
    while here < high:
        model = at_zero.with_rewards(base + here * slope)
        solution = solve(model, tolerance=1e-3 * nudge, initial=values)
        values, infinite = solution.values, ~np.isfinite(solution.values)
        finite = np.where(infinite, 0, values)
        sloped = at_zero.with_rewards(slope).stopped_at(infinite)
        rates = solve(sloped.following(solution.policy), tolerance=1e-9).values
        if not np.isfinite(rates).all():
            return
        behind = -advantages(model.stopped_at(infinite), finite)[0]
        gaining = advantages(sloped, rates)[0]
        closing = (gaining > 1e-7) & np.isfinite(q_values(model, values))
        crossing = here + max(float((behind[closing] / gaining[closing]).min(initial=np.inf)), 0)
        if crossing >= high - nudge:
            return
        yield crossing
        here = crossing + nudge
