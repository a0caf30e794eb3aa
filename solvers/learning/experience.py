"""What the learning methods share: the world as a black box, the tables, and how they explore."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Words
from solvers.jit import inline
from solvers.model import Model
from solvers.sampling import Dice, Urn, below, roll, row_of, uniform


class World(NamedTuple):
    model: Model
    moves: Dice
    starts: Urn
    limit: int  # moves in an episode
    stream: Words


class Learner(NamedTuple):
    q: Floats  # [state, action]
    tries: Floats  # [state, action] how many updates it has had
    exploration: float  # ε, the chance of a random action
    step_size: float  # α; 0 for one that shrinks with the tries
    stream: Words


@inline
def act(world: World, state: int, action: int) -> tuple[int, float]:
    """The next state and the reward."""
    entry = roll(world.moves, row_of(world.model, state, action), world.stream)
    return state + world.model.offset[entry], world.model.payoff[entry]


@inline
def best_value(learner: Learner, state: int) -> float:
    best = -np.inf
    for action in range(learner.q.shape[1]):
        best = max(best, learner.q[state, action])
    return best


@inline
def choose(learner: Learner, state: int) -> int:
    """ε-greedy, with ties broken at random."""
    actions = learner.q.shape[1]
    if uniform(learner.stream) < learner.exploration:
        return below(actions, learner.stream)
    best, choice, ties = best_value(learner, state), 0, 0
    for action in range(actions):
        if learner.q[state, action] == best:
            ties += 1
            choice = action if ties == 1 or below(ties, learner.stream) == 0 else choice
    return choice


@inline
def step_size(learner: Learner, state: int, action: int) -> float:
    """By default 1 / tries^0.6: it sums to infinity and its squares do not, as convergence asks."""
    learner.tries[state, action] += 1
    size: float = learner.step_size if learner.step_size else learner.tries[state, action] ** -0.6
    return size
