"""Whole episodes under a fixed policy, and the streams that every episode draws from."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Words, ints
from solvers.jit import inline, kernel
from solvers.model import Model
from solvers.sampling import Dice, Urn, below, draw, is_final, reward_of, roll, row_of, scramble

MOVES, READINGS, AGENT = range(3)
AT_RANDOM = ints([])


class Played(NamedTuple):
    """One item per episode."""

    returns: Floats  # discounted
    last: Ints  # the state that it ended in
    moves: Ints


@inline
def _seed(key: Words, episode: int, purpose: int, stream: Words) -> None:
    stream[0] = scramble(scramble(key[0] + np.uint64(episode)) + np.uint64(purpose))


def episode_stream(key: Words, episode: int, purpose: int) -> Words:
    """It depends on nothing else, so every agent meets the same luck, however episodes are shared out."""
    stream = key.copy()
    _seed_from_python(key, episode, purpose, stream)
    return stream


def play(model: Model, moves: Dice, starts: Urn, policy: Ints, key: Words, episodes: range, limit: int) -> Played:
    """`policy` gives each state's action, or is `AT_RANDOM`."""
    played = Played(np.zeros(len(episodes)), *np.zeros((2, len(episodes)), np.int32))
    _play(model, moves, starts, policy, key, episodes.start, limit, played, key.copy(), key.copy())
    return played


@kernel
def _seed_from_python(key: Words, episode: int, purpose: int, stream: Words) -> None:
    _seed(key, episode, purpose, stream)


@kernel
def _play(
    model: Model,
    moves: Dice,
    starts: Urn,
    policy: Ints,
    key: Words,
    first: int,
    limit: int,
    played: Played,
    world: Words,
    agent: Words,
) -> None:
    for episode in range(len(played.returns)):
        _seed(key, first + episode, MOVES, world)
        _seed(key, first + episode, AGENT, agent)
        state = draw(starts, world)
        total = 0.0
        weight = 1.0
        count = 0
        while count < limit and not is_final(model, state):
            action = int(policy[state]) if len(policy) else below(model.reward.shape[1], agent)
            entry = roll(moves, row_of(model, state, action), world)
            total += weight * model.payoff[entry]
            state, weight, count = state + model.offset[entry], weight * model.discount, count + 1
        if is_final(model, state):
            total += weight * reward_of(model, state, 0)
        played.returns[episode] = total
        played.last[episode] = state
        played.moves[episode] = count


@kernel
def random_action(actions: int, stream: Words) -> int:
    """The action that `play` would draw."""
    return below(actions, stream)
