"""Temporal-difference learning: after every move, shift an estimate toward the reward plus the next estimate.

    Q-learning   Q(s, a) += α [ r + γ max Q(s′, ·) − Q(s, a) ]    learns the best policy's values
    SARSA        Q(s, a) += α [ r + γ Q(s′, a′) − Q(s, a) ]       learns those of the policy that explores
    TD(0)        V(s)    += α [ r + γ V(s′) − V(s) ]              likewise, for states

State values cannot rank actions by themselves, so TD(0) looks one move ahead through the model to act.
"""

import numpy as np

from solvers.arrays import Floats
from solvers.jit import kernel
from solvers.learning.experience import Learner, World, act, best_value, choose, step_size
from solvers.mdp.bellman import q_value, q_values
from solvers.sampling import draw, is_final, reward_of


def q_learning(world: World, learner: Learner, values: Floats, returns: Floats) -> int:
    moves = _control(world, learner, False, returns)
    np.max(learner.q, axis=1, out=values)
    return moves


def sarsa(world: World, learner: Learner, values: Floats, returns: Floats) -> int:
    moves = _control(world, learner, True, returns)
    np.max(learner.q, axis=1, out=values)
    return moves


def td_zero(world: World, learner: Learner, values: Floats, returns: Floats) -> int:
    moves = _predict(world, learner, values, returns)
    learner.q[:] = q_values(world.model, values)
    return moves


@kernel
def _control(world: World, learner: Learner, on_policy: bool, returns: Floats) -> int:
    model, moves = world.model, 0
    for episode in range(len(returns)):
        state, weight = draw(world.starts, world.stream), 1.0
        action = choose(learner, state)
        for _ in range(world.limit):
            if is_final(model, state):
                break
            after, reward = act(world, state, action)
            if is_final(model, after):
                for each in range(learner.q.shape[1]):
                    learner.q[after, each] = reward_of(model, after, 0)
            then = choose(learner, after)
            target = reward + model.discount * (learner.q[after, then] if on_policy else best_value(learner, after))
            learner.q[state, action] += step_size(learner, state, action) * (target - learner.q[state, action])
            returns[episode] += weight * reward
            state = after
            action = then
            weight = weight * model.discount
            moves = moves + 1
        returns[episode] += weight * reward_of(model, state, 0) * is_final(model, state)
    return moves


@kernel
def _predict(world: World, learner: Learner, values: Floats, returns: Floats) -> int:
    model, moves = world.model, 0
    for episode in range(len(returns)):
        state, weight = draw(world.starts, world.stream), 1.0
        for _ in range(world.limit):
            if is_final(model, state):
                break
            for action in range(learner.q.shape[1]):
                learner.q[state, action] = q_value(model, values, state, action)
            after, reward = act(world, state, choose(learner, state))
            if is_final(model, after):
                values[after] = reward_of(model, after, 0)
            values[state] += step_size(learner, state, 0) * (reward + model.discount * values[after] - values[state])
            returns[episode] += weight * reward
            state, weight, moves = after, weight * model.discount, moves + 1
        returns[episode] += weight * reward_of(model, state, 0) * is_final(model, state)
    return moves
