"""A lower bound made of alpha vectors, and the point-based backup that raises it.

    α(s) = r(s, a) + γ Σ P(s′ | s, a) Σ O(o | s′) α_o(s′)

where a is the best action at the chosen belief and α_o the best vector after each reading. Every vector is
the exact value of a plan that a robot could follow, so the bound holds whichever beliefs are backed up.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, floats, ints
from solvers.jit import kernel, widened
from solvers.mdp.bellman import q_value
from solvers.mdp.method import Step
from solvers.mdp.solve import solve
from solvers.pomdp.lookahead import Ahead, Belief, best_vector, look, move
from solvers.pomdp.model import Pomdp, kind_of

HOPELESS = -1e100  # Stands for −inf, which would turn a product with a chance of 0 into NaN.
_MAX_VECTORS = 4008
_MAX_NUMBERS = 25_000_000


class Policy(NamedTuple):
    """At any belief, take the action of the vector with the largest dot product."""

    alpha: Floats  # [state, vector]
    action: Ints  # [vector]

    def scores(self, belief: Floats) -> Floats:
        held = np.flatnonzero(belief)
        scores: Floats = np.einsum("s,sk->k", belief[held], self.alpha[held])
        return scores

    def value(self, belief: Floats) -> float:
        return float(self.scores(belief).max())

    def choose(self, belief: Floats) -> int:
        return int(self.action[self.scores(belief).argmax()])


class LowerBound(NamedTuple):
    """A `Policy` with room to grow."""

    alpha: Floats  # [state, vector]
    action: Ints  # [vector]
    used: Ints  # [vector] the last backup at which it was the best anywhere
    counts: Ints  # vectors, backups, and backups that raised the bound
    choice: Ints  # [reading] scratch: the plan being built
    after: Floats  # [state] scratch: its value after the move
    fresh: Floats  # [state] scratch: its vector
    noise: float  # a smaller gain is not worth a backup's work,
    thrift: float  # and a smaller one than this is not worth one more vector

    def policy(self) -> Policy:
        return Policy(floats(self.alpha[:, : self.counts[0]]), self.action[: self.counts[0]].copy())

    def prune(self, memory: int) -> None:
        """Drop the vectors that the last `memory` backups had no use for, and always leave room for more."""
        count = self.counts[0]
        recent = np.argsort(-self.used[:count], kind="stable")[: 3 * len(self.action) // 4]
        kept = np.sort(recent[self.used[recent] >= self.counts[1] - memory])
        if len(kept) < 0.9 * count:
            self.alpha[:, : len(kept)], self.counts[0] = self.alpha[:, kept], len(kept)
            self.action[: len(kept)], self.used[: len(kept)] = self.action[kept], self.used[kept]


def blind(pomdp: Pomdp, watch: Callable[[Step], None] | None = None) -> Policy:
    """Plans that ignore all readings: one action for ever. Near discount 1, where that is ruinous, also random ones."""
    model = pomdp.model
    chains = [model.following(np.full(model.states, action, np.int32)) for action in range(model.actions)]
    if model.discount > 0.995:
        chains.append(model.at_random())
    solutions = [solve(chain, tolerance=1e-6 * model.reward_scale(), watch=watch) for chain in chains]
    with np.errstate(invalid="ignore"):
        alpha = np.column_stack([solution.values - solution.error_bound for solution in solutions])
    alpha = np.clip(np.nan_to_num(alpha, nan=HOPELESS), HOPELESS, 1e30)
    return Policy(floats(alpha), ints(np.arange(len(chains)) % model.actions))


def lower_bound(pomdp: Pomdp, start: Policy, thrift: float = 0.0) -> LowerBound:
    states, count = start.alpha.shape
    room = max(min(_MAX_VECTORS, _MAX_NUMBERS // states), 2 * count + 16)
    bound = LowerBound(
        alpha=np.zeros((states, room)),
        action=np.zeros(room, np.int32),
        used=np.zeros(room, np.int32),
        counts=ints([count, 0, 0]),
        choice=np.zeros(pomdp.readings, np.int32),
        after=np.nan_to_num(pomdp.ending),
        fresh=np.zeros(states),
        noise=1e-9 * pomdp.model.reward_scale(),
        thrift=thrift,
    )
    bound.alpha[:, :count], bound.action[:count] = start
    return bound


@kernel
def back_up(pomdp: Pomdp, bound: LowerBound, belief: Belief, ahead: Ahead) -> float:
    """Returns the belief's new value."""
    model, count = pomdp.model, widened(bound.counts[0])
    bound.counts[1] += 1
    old, before = best_vector(belief, bound.alpha, count, ahead)
    best, chosen = -np.inf, 0
    for action in range(model.reward.shape[1]):
        value = move(pomdp, belief, action, ahead)
        value += model.discount * look(pomdp, action, bound.alpha, count, ahead)
        if value > best:
            best, chosen = value, action
            for reading in range(len(bound.choice)):
                bound.choice[reading] = ahead.choice[reading] if ahead.choice[reading] >= 0 else old
    for reading in range(len(bound.choice)):
        bound.used[bound.choice[reading]] = bound.counts[1]
    if best <= before + bound.noise + 1e-12 * abs(before):
        bound.used[old] = bound.counts[1]
        return before

    for state in pomdp.live:
        chances, value = pomdp.senses.table[kind_of(pomdp.senses, chosen, state)], 0.0
        for reading in range(len(chances)):
            if chances[reading] > 0:
                value += chances[reading] * bound.alpha[np.uint64(state), np.uint64(bound.choice[reading])]
        bound.after[state] = value
    dominates = True
    for state in pomdp.live:
        bound.fresh[state] = q_value(model, bound.after, state, chosen)
        dominates &= bound.fresh[state] >= bound.alpha[state, old]
    ahead.size[1] += len(pomdp.live) * (len(bound.choice) + 20) // 200
    if not dominates and (count == len(bound.action) or best < before + bound.thrift):
        bound.used[old] = bound.counts[1]
        return before
    place = old if dominates else count
    for state in pomdp.live:
        bound.alpha[state, place] = bound.fresh[state]
    bound.action[place], bound.used[place] = chosen, bound.counts[1]
    bound.counts[0] += not dominates
    bound.counts[2] += 1
    return best
