"""First-visit Monte Carlo control: after an episode, shift each action tried toward the return that followed.

    Q(s, a) += α [ G − Q(s, a) ]

It needs no estimate of the next state, and pays for that with noisier targets. An episode that the step limit
cuts is closed with the last state's estimate, or late moves would seem free.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask
from solvers.jit import kernel
from solvers.learning.experience import Learner, World, act, best_value, choose, step_size
from solvers.sampling import draw, is_final, reward_of


class _Trail(NamedTuple):
    state: Ints  # [move]
    action: Ints  # [move]
    reward: Floats  # [move]
    first: Mask  # [move] whether this state and action had not come up before
    seen: Mask  # [state, action]


def monte_carlo(world: World, learner: Learner, values: Floats, returns: Floats) -> int:
    state, action = np.empty((2, world.limit), np.int32)
    trail = _Trail(state, action, np.empty(world.limit), np.empty(world.limit, bool), np.zeros(learner.q.shape, bool))
    moves = _episodes(world, learner, trail, returns)
    np.max(learner.q, axis=1, out=values)
    return moves


@kernel
def _episodes(world: World, learner: Learner, trail: _Trail, returns: Floats) -> int:
    model, moves = world.model, 0
    for episode in range(len(returns)):
        state, count = draw(world.starts, world.stream), 0
        while count < world.limit and not is_final(model, state):
            action = choose(learner, state)
            trail.state[count] = state
            trail.action[count] = action
            trail.first[count] = not trail.seen[state, action]
            trail.seen[state, action] = True
            state, trail.reward[count] = act(world, state, action)
            count += 1
        earned = reward_of(model, state, 0) * is_final(model, state)
        if is_final(model, state):
            for action in range(learner.q.shape[1]):
                learner.q[state, action] = earned
        target = best_value(learner, state)
        for move in range(count - 1, -1, -1):
            state, action = int(trail.state[move]), int(trail.action[move])
            earned = trail.reward[move] + model.discount * earned
            target = trail.reward[move] + model.discount * target
            trail.seen[state, action] = False
            if trail.first[move]:
                learner.q[state, action] += step_size(learner, state, action) * (target - learner.q[state, action])
        returns[episode], moves = earned, moves + count
    return moves
