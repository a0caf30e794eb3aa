"""Two upper bounds with one vector per action.

    QMDP                  Q(s, a) = r + γ Σ_s′ P max_a′ Q(s′, a′)         as if the robot saw its cell after this move
    fast informed bound   Q(s, a) = r + γ Σ_o max_a′ Σ_s′ P O Q(s′, a′)   as if it saw the cell that it just left

Neither will ever move for the sake of a reading. The informed bound starts from QMDP and only falls, so it
holds after any number of sweeps.
"""

from collections.abc import Callable, Iterator

import numpy as np

from solvers.arrays import Floats, floats, ints
from solvers.jit import kernel
from solvers.mdp.bellman import q_values
from solvers.mdp.method import Step
from solvers.mdp.solve import solve
from solvers.model import Model
from solvers.pomdp.lookahead import Ahead, Belief, look, make_ahead, move
from solvers.pomdp.lower_bound import HOPELESS, Policy
from solvers.pomdp.model import Pomdp

BOUNDLESS = 1e200  # Stands for +inf. It outweighs HOPELESS, as an upper bound must.


def qmdp(model: Model, watch: Callable[[Step], None] | None = None) -> Policy:
    solution = solve(model, tolerance=1e-7 * model.reward_scale(), watch=watch)
    with np.errstate(invalid="ignore"):
        values = np.nan_to_num(solution.values + solution.error_bound, nan=BOUNDLESS)
    return Policy(q_values(model, floats(np.clip(values, HOPELESS, BOUNDLESS))), ints(np.arange(model.actions)))


def fast_informed(pomdp: Pomdp, policy: Policy, precision: float) -> Iterator[None]:
    """Lowers QMDP's vectors in place, pausing after each few thousand states."""
    ahead = make_ahead(pomdp, len(policy.action))
    corner = Belief(ints([0]), np.ones(1))
    change = np.inf
    while change > precision:
        change = 0.0
        for begin in range(0, len(pomdp.live), 2000):
            change = max(change, _sweep(pomdp, policy.alpha, corner, ahead, begin, min(begin + 2000, len(pomdp.live))))
            yield


@kernel
def _sweep(pomdp: Pomdp, alpha: Floats, corner: Belief, ahead: Ahead, begin: int, end: int) -> float:
    change, actions = 0.0, alpha.shape[1]
    for state in pomdp.live[begin:end]:
        corner.state[0] = state
        for action in range(actions):
            value = move(pomdp, corner, action, ahead)
            value += pomdp.model.discount * look(pomdp, action, alpha, actions, ahead)
            if value < alpha[state, action] - 1e-12 * abs(value):
                change, alpha[state, action] = max(change, alpha[state, action] - value), value
    return change
