"""Exact value iteration over beliefs, by incremental pruning.

    Γ′ = prune ∪ over a of  r_a + prune(… prune(Γ_a,1 ⊕ Γ_a,2) … ⊕ Γ_a,o)
    Γ_a,o = { γ P_a (O_o α) : α in Γ }

⊕ takes every sum of one vector from each side. After k steps from zero, Γ is the value with k steps to go.
The number of vectors can grow exponentially, so this is for small models and short horizons.
"""

from collections.abc import Generator

import numpy as np

from solvers.arrays import floats, ints
from solvers.errors import Unsuitable
from solvers.mdp.method import OutOfWork
from solvers.pomdp.lower_bound import Policy
from solvers.pomdp.model import Pomdp
from solvers.pomdp.pruning import prune

MAX_STATES = 1000
_MAX_NUMBERS = 50_000_000


def pruning_loss(pomdp: Pomdp, margin: float) -> float:
    """The most that pruning with this margin costs one step."""
    return 2 * pomdp.readings * margin


def check_size(pomdp: Pomdp) -> None:
    if len(pomdp.live) > MAX_STATES:
        raise Unsuitable(f"exact value iteration takes at most {MAX_STATES:,} states; use the solver `sarsop`")


def exact_step(pomdp: Pomdp, policy: Policy | None, margin: float) -> Generator[None, None, Policy]:
    """One more step to go than `policy`, or the very last step if that is None. Pauses now and then."""
    model, live = pomdp.model, pomdp.live
    exits = np.nan_to_num(pomdp.ending) * (policy is not None)
    old = np.zeros((1, len(live))) if policy is None else policy.alpha[live].T
    place = np.full(model.states, len(live))
    place[live] = np.arange(len(live))
    sets = []
    for action in range(model.actions):
        outcomes = model.outcomes(live * model.actions + action)
        source, chance = place[outcomes.row // model.actions], model.discount * outcomes.chance
        moves = np.zeros((len(live) + 1, len(live)))
        np.add.at(moves, (place[outcomes.target], source), chance)
        total = (model.rewards()[live, action] + np.bincount(source, chance * exits[outcomes.target]))[None]
        for reading in range(pomdp.readings):
            part = (old * pomdp.senses.likelihood(action, reading)[live]) @ moves[:-1]
            part = part[(yield from prune(part, margin))]
            if total.size * len(part) > _MAX_NUMBERS:
                raise OutOfWork(f"a step needs more than {len(total) * len(part):,} vectors")
            total = (total[:, None] + part[None]).reshape(-1, len(live))
            if len(part) > 1:
                total = total[(yield from prune(total, margin))]
        sets.append(total)
    vectors = np.vstack(sets)
    actions = np.repeat(np.arange(model.actions), [len(each) for each in sets])
    kept = yield from prune(vectors, margin)
    alpha = np.repeat(np.nan_to_num(pomdp.ending)[:, None], len(kept), axis=1)
    alpha[live] = vectors[kept].T
    return Policy(floats(alpha), ints(actions[kept]))
