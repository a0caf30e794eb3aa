"""The table of learning methods, and running one while scoring its policy against the model."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.learning.experience import Learner, World
from solvers.learning.monte_carlo import monte_carlo
from solvers.learning.temporal_difference import q_learning, sarsa, td_zero
from solvers.mdp.solve import solve
from solvers.model import Model
from solvers.sampling import move_dice, stream_of, urn_of

EPISODES = 20_000
EXPLORATION = 0.1
_MOVES_PER_CALL = 500_000


class Listed(NamedTuple):
    title: str
    # Plays one episode for each item of the last array, which gets their returns, and updates the learner and
    # the state values. Returns the number of moves.
    practise: Callable[[World, Learner, Floats, Floats], int]


LEARNERS = {
    "q-learning": Listed("Q-learning", q_learning),
    "sarsa": Listed("SARSA", sarsa),
    "td": Listed("TD(0)", td_zero),
    "monte-carlo": Listed("Monte Carlo", monte_carlo),
}


class Lesson(NamedTuple):
    """Where learning stands."""

    episodes: int
    moves: int
    values: Floats  # the learner's own estimates
    policy: Ints  # greedy in them
    start_value: float  # the true value of that policy
    mean_return: float  # of the episodes since the last lesson, exploration included


def lessons(
    model: Model,
    method: str,
    *,
    episodes: int = EPISODES,
    limit: int = 1000,
    seed: int = 0,
    exploration: float = EXPLORATION,
    step_size: float = 0.0,
    points: int = 40,
    watch: Callable[[int], None] | None = None,
) -> Iterator[Lesson]:
    """About `points` lessons, closer together early on. `watch` gets the episodes done, and may raise to stop."""
    world = World(model, move_dice(model), urn_of(model.start), limit, stream_of(seed, 0))
    q, tries = np.zeros((2, model.states, model.actions))
    learner = Learner(q, tries, float(exploration), float(step_size), stream_of(seed, 1))
    values, done, moves = np.zeros(model.states), 0, 0

    def tell(_: object = None) -> None:
        if watch:
            watch(done)

    for goal in np.unique(np.rint(np.geomspace(episodes, 1, points)).astype(int)).tolist():
        begun, earned = done, 0.0
        while done < goal:
            returns = np.zeros(min(goal - done, 1 + _MOVES_PER_CALL * done // (moves + 1)))
            moves += LEARNERS[method].practise(world, learner, values, returns)
            done, earned = done + len(returns), earned + float(returns.sum())
            tell()
        policy = ints(q.argmax(axis=1))
        truth = solve(model.following(policy), watch=tell)
        yield Lesson(done, moves, values.copy(), policy, truth.start_value, earned / (done - begun))
