"""What a planner knows before it searches: an estimate of every belief's value.

The seeing robot's values (QMDP) say nothing of what information is worth. A point-based lower bound does,
but needs more work the larger the map. So both are made, within a fixed amount of work, and the one that plays
better in rehearsal becomes the guide.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Words, ints
from solvers.graph import Graph
from solvers.jit import kernel, widened
from solvers.mdp.bellman import q_values
from solvers.mdp.solve import solve
from solvers.model import Model
from solvers.pomdp.lookahead import Ahead, Pool, belief_at, best_vector, make_ahead, move, pool_of, sense, sparse
from solvers.pomdp.lower_bound import Policy, blind, lower_bound
from solvers.pomdp.model import Pomdp, Senses, hide
from solvers.pomdp.trials import NEGLIGIBLE, Luck, Trials, horizon_of, luck_of, reading_at
from solvers.sampling import Urn, draw, is_final, next_state, urn_of

WORK = 12_000_000  # About a second.
_THRIFT = 0.015  # Of what a typical move pays. Fewer vectors make every later step faster.
_MAX_STATES = 2500
_REHEARSALS = 300

Watch = Callable[[object], None]


class Guide(NamedTuple):
    pomdp: Pomdp  # with rewards divided by `scale`
    scale: float
    hopeful: Policy  # QMDP: an upper bound
    policy: Policy  # a lower bound, or QMDP again

    @property
    def informed(self) -> bool:
        return self.policy is not self.hopeful

    @property
    def work_per_move(self) -> int:
        """Where a search stops by default. A map too large for an informed guide leaves it more to find."""
        return 300_000 if len(self.pomdp.live) > _MAX_STATES else 120_000


def for_planning(model: Model) -> tuple[Model, float]:
    """The model as planners see it, and the factor that its rewards were divided by.

    Rewards are at most 1, so that play does not depend on their units. The discount is kept just under 1, so
    that every value is finite and dawdling is never free.
    """
    scale, discount = model.reward_scale(), model.discount
    if discount > 0.999:
        discount = min(discount, 1 - 1 / (500 + 100 * Graph(model).farthest()))
    return model._replace(reward=np.round(model.reward / scale, 12), discount=discount), scale


def hopeful_guide(model: Model, senses: Senses, watch: Watch | None = None) -> Guide:
    model, scale = for_planning(model)
    solution = solve(model, watch=watch)
    alpha = q_values(model, solution.values)
    # Where values are too flat to show the way, this keeps the seeing robot's choice among tied actions.
    alpha[np.arange(model.states), solution.policy] += 4e-6 * (1 - model.discount)
    hopeful = Policy(alpha, ints(np.arange(model.actions)))
    return Guide(hide(model, senses), scale, hopeful, hopeful)


def informed_guide(
    guide: Guide, stream: Words, work: int = WORK, watch: Watch | None = None, rehearsed: bool = True
) -> Guide:
    """The same stream and work give the same guide on any machine of one kind: no clock is involved."""
    pomdp = guide.pomdp
    if len(pomdp.live) > _MAX_STATES:
        return guide
    bound = lower_bound(pomdp, blind(pomdp, watch), _THRIFT * _typical_reward(pomdp))
    trials, idle = Trials(pomdp, bound, guide.hopeful, stream), 0
    while trials.work < work and idle < 3:
        raised = bound.counts[2]
        trials.run()
        idle = idle + 1 if bound.counts[2] == raised else 0
        if watch:
            watch(trials.work / work)
    policy = bound.policy()
    if not rehearsed:
        return guide._replace(policy=policy)
    difference = rehearse(pomdp, policy, stream, watch) - rehearse(pomdp, guide.hopeful, stream, watch)
    clearly_worse = difference.mean() < -difference.std() / np.sqrt(len(difference))
    return guide if clearly_worse else guide._replace(policy=policy)


def _typical_reward(pomdp: Pomdp) -> float:
    return max(float(np.abs(pomdp.model.best_rewards()[pomdp.live]).min()), min(1 - pomdp.model.discount, 0.01))


def rehearse(
    pomdp: Pomdp,
    policy: Policy,
    stream: Words,
    watch: Watch | None = None,
    episodes: int = _REHEARSALS,
    weight: float = 0.01,
) -> Floats:
    """Each episode's return, until rewards count for less than `weight`.

    The stream is left as it was, so two policies meet the same luck.
    """
    luck = luck_of(pomdp, stream.copy())
    ahead = make_ahead(pomdp, len(policy.action))
    start = pomdp.model.start
    beliefs = pool_of(sparse(start), 2, 2 * len(pomdp.live))
    starts = urn_of(start)
    returns = np.zeros(episodes)
    limit = min(horizon_of(pomdp, weight), int(1 / weight) + len(pomdp.live) // 2)
    for episode in range(episodes):
        luck.stream[:] = stream + np.uint64(episode << 32)
        returns[episode] = _episode(pomdp, policy, luck, starts, beliefs, ahead, limit)
        if watch:
            watch(1.0)
    return returns


@kernel
def _episode(pomdp: Pomdp, policy: Policy, luck: Luck, starts: Urn, beliefs: Pool, ahead: Ahead, limit: int) -> float:
    """Rewards are averaged over the belief, which leaves the mean as it is and removes much of the noise."""
    state, earned, weight = draw(starts, luck.stream), 0.0, 1.0
    for step in range(limit):
        belief = belief_at(beliefs, min(step, 1))
        action = widened(policy.action[best_vector(belief, policy.alpha, len(policy.action), ahead)[0]])
        earned += weight * move(pomdp, belief, action, ahead)
        state = next_state(pomdp.model, luck.moves, state, action, luck.stream)
        weight = weight * pomdp.model.discount
        if is_final(pomdp.model, state):
            break
        if not sense(pomdp, action, reading_at(pomdp, luck, action, state), ahead, NEGLIGIBLE, beliefs, widened(1)):
            break
    return earned
