"""From values to a policy. Among tied actions it takes one that makes progress."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask, ints, row_max
from solvers.graph import Graph
from solvers.jit import inline, kernel
from solvers.mdp.bellman import advantage, advantages
from solvers.mdp.method import ROUNDING
from solvers.model import Model
from solvers.parallel import over_ranges


class Greedy(NamedTuple):
    policy: Ints
    residual: float  # no backup would move a value by more, rounding included
    stalled: bool  # whether there is a flat stretch of values with a way out, which `progressing` can find


def greedy(model: Model, values: Floats, tie: float) -> Greedy:
    """Actions within `tie` of each other count as equal; of those, one that leads to higher values wins."""
    policy = np.empty(model.states, np.int32)
    flat = np.empty(model.states, bool)
    residual = max(over_ranges(lambda *part: _choose(model, values, tie, policy, flat, *part), model.states))
    return Greedy(policy, residual, model.discount < 1 and _has_way_out(model, values, tie, flat))


def progressing(model: Model, values: Floats, tie: float, resting: Mask | None = None) -> Ints:
    """Break ties by distance, for where the values are too flat to show the way.

    That happens in loops that pay nothing at discount 1, and far from any reward below it. The robot heads
    for the best exit or paying state that tied actions can reach. It settles in a `resting` state only if
    they reach none.
    """
    table, _ = advantages(model, values)
    tied = table >= (row_max(table) - tie - 4 * ROUNDING * np.abs(values))[:, None]
    graph, best = Graph(model), model.best_rewards()
    goals = graph.exits()
    if model.discount < 1 and not goals.all():
        goals |= best > np.median(best[~goals])
    sources = np.flatnonzero(goals)
    sources = sources[np.argsort(-values[sources], kind="stable")]
    tiers = np.flatnonzero(np.diff(values[sources], prepend=np.inf))
    if resting is not None:
        tiers = np.append(tiers, len(sources))
        sources = np.append(sources, np.flatnonzero(resting))
    return graph.closest(graph.distances(ints(sources), tied, ints(tiers)), tied)


@inline
def _same_ending(model: Model, values: Floats, state: int) -> bool:
    """Whether this state is final, and just like the one before it."""
    row, actions = model.rule[state] * model.reward.shape[1], model.reward.shape[1]
    same: bool = (
        (model.first[row] == model.first[row + actions])
        & (model.rule[state] == model.rule[state - 1])
        & (model.reward_row[state] == model.reward_row[state - 1])
        & (values[state] == values[state - 1])
    )
    return same


@kernel
def _choose(model: Model, values: Floats, tie: float, policy: Ints, flat: Mask, begin: int, end: int) -> float:
    residual, actions = 0.0, model.reward.shape[1]
    for state in range(begin, end):
        row = model.rule[state] * actions
        if state > begin and _same_ending(model, values, state):  # Walls come in long runs.
            policy[state], flat[state] = policy[state - 1], False
            continue
        margin = tie + 4 * ROUNDING * abs(values[state])
        high = low = chosen = -np.inf
        choice, slope = 0, 0.0
        for action in range(actions):
            gain, rounding, rise = advantage(model, values, state, action)
            high = gain + rounding if gain + rounding > high else high
            low = gain - rounding if gain - rounding > low else low
            # Tied actions must beat the choice so far by a clear rise, or noise would pick among them.
            take = (gain > chosen + margin) | ((gain >= chosen - margin) & (rise > slope + 4 * margin))
            choice = action if take else choice
            chosen = gain if take else chosen
            slope = rise if take else slope
        policy[state] = choice
        flat[state] = (abs(slope) <= 4 * margin) & (model.first[row] < model.first[row + actions])
        worst = high if high > -low else -low
        residual = residual if worst <= residual else worst
    return residual


@kernel
def _has_way_out(model: Model, values: Floats, tie: float, flat: Mask) -> bool:
    actions = model.reward.shape[1]
    for state in range(len(flat)):
        if flat[state]:
            row = model.rule[state] * actions
            for entry in range(model.first[row], model.first[row + actions]):
                target = state + model.offset[entry]
                if not flat[target] and values[target] >= values[state] - tie - ROUNDING * abs(values[state]):
                    return True
    return False
