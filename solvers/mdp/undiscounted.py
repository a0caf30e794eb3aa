"""Making a model at discount 1 safe for the textbook methods.

A robot that never ends its episode settles in an *end component*, where its best reward per step is

- positive: every state that can get there without risking a trap is worth +inf;
- zero: it may rest there for 0, or roam for free to the best way out, so the component acts as one state;
- negative: a trap, if there is no sure way out. Every state that cannot avoid one is worth −inf.

What remains is a stochastic shortest path problem, whose Bellman equation has exactly one solution.
"""

from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask, ints, row_any, row_max
from solvers.graph import UNREACHED, Graph
from solvers.mdp.bellman import advantages
from solvers.mdp.method import OutOfWork, Step, quietly
from solvers.mdp.tiled import relax
from solvers.model import Model, Outcomes, from_outcomes


class TooClose(Exception):
    """The signs of the values hang on exact long-run rates: gains that cancel, or a gamble between loops."""


class Reduction(NamedTuple):
    finite: Model  # the same states; infinite ones are stopped, and actions that risk −inf are taken away
    problem: Model  # the same again, with each resting component merged; it may have extra states
    moves: float  # a first guess at the length of the longest episodes
    stand_in: Ints | None = None  # [state] the state of `problem` that holds its value
    resting: Mask | None = None  # [state] whether it can loop for ever at no reward
    infinite: Ints = ints([])  # the states whose value is infinite,
    infinity: Floats = np.zeros(0)  # their values
    action: Ints = ints([])  # and their actions

    def lift(self, values: Floats) -> Floats:
        """Values of `problem` as values of `finite`."""
        return values if self.stand_in is None else values[self.stand_in]

    def whole(self, values: Floats) -> Floats:
        """Values of `problem` as values of the original model."""
        whole = self.lift(values)
        if len(self.infinite):
            whole = whole.copy()
            whole[self.infinite] = self.infinity
        return whole


def reduce(model: Model) -> Generator[Step, None, Reduction]:
    if model.discount < 1:
        return Reduction(model, model, 1 / (1 - model.discount))
    graph = Graph(model)
    available, goals = graph.available(), graph.exits()
    paying = np.zeros(model.states, bool)
    policy = np.zeros(model.states, np.int32)
    component, free = None, None
    if (model.reward[model.continues()] >= 0).any():
        staying, rewards = graph.staying(available), model.rewards()
        if (rewards[staying] > 0).any():
            paying, policy = yield from _paying_components(graph, staying)
        unpaid = graph.staying(staying & (rewards == 0) & ~paying[:, None])
        if unpaid.any():
            component, free = graph.end_components(unpaid)
            goals |= component >= 0

    sources, safe = ints(np.flatnonzero(goals | paying)), available.copy()
    possible = graph.distances(sources, available)
    sure = graph.surely_reach(sources, safe, possible)
    doomed, blessed = sure == UNREACHED, paying
    moves = 2.0 * float(sure.max(where=~doomed, initial=0)) + 10
    if paying.any():
        distance = graph.distances(ints(np.flatnonzero(paying)), safe)
        blessed = distance < UNREACHED
        if (~blessed & (graph.distances(ints(np.flatnonzero(paying)), available) < UNREACHED)).any():
            raise TooClose
        policy = np.where(paying, policy, graph.closest(distance, safe))

    finite, infinite = model, ints(np.flatnonzero(doomed | blessed))
    if len(infinite):
        trapped = np.flatnonzero(doomed)
        policy[trapped] = model.reward.argmax(axis=1)[model.reward_row[trapped]]
        if (hopeful := doomed & (possible < UNREACHED)).any():
            policy[hopeful] = graph.closest(possible, available)[hopeful]
        available[trapped] = False
        finite = (model if np.array_equal(safe, available) else model.only(safe)).stopped_at(doomed | blessed)
    reduction = Reduction(
        finite, finite, moves, None, None, infinite, np.where(doomed[infinite], -np.inf, np.inf), policy[infinite]
    )
    if component is None or free is None:
        return reduction
    component[infinite] = -1
    problem, stand_in = _merge(finite, component, free & (component >= 0)[:, None])
    return reduction._replace(problem=problem, stand_in=stand_in, resting=component >= 0)


def _paying_components(graph: Graph, staying: Mask) -> Generator[Step, None, tuple[Mask, Ints]]:
    """The states of components with a positive gain, and a policy that earns one there.

    For any values at all, a component's best gain lies between the least and the greatest, over its states,
    of the best advantage. Discounted values close that range.
    """
    model = graph.model
    component, inside = graph.end_components(staying)
    unsure = np.isin(component, component[row_any(inside & (model.rewards() > 0))])
    paying = np.zeros(model.states, bool)
    policy = np.zeros(model.states, np.int32)
    tiny = 1e-12 * model.reward_scale()

    def decide(enclosed: Model, values: Floats) -> None:
        table, rounding = advantages(enclosed, values)
        best = row_max(table)
        gains = unsure & ~np.isin(component, component[unsure & (best <= rounding + tiny)])
        loses = ~np.isin(component, component[unsure & (best >= -rounding - tiny)])
        paying[gains], policy[gains] = True, table[gains].argmax(axis=1)
        unsure[gains | loses] = False

    for discount in (0.99, 0.999, 0.9999, 0.99999):
        enclosed = model.only(inside).stopped_at(~unsure)
        values = np.full(model.states, np.nan)
        with suppress(OutOfWork):
            for count, step in enumerate(quietly(relax(enclosed._replace(discount=discount), values, tiny, 3000)), 1):
                yield step
                if count >= 8 and count.bit_count() == 1:
                    decide(enclosed, values)
                if not unsure.any():
                    break
        decide(enclosed, values)
        if not unsure.any():
            return paying, policy
    raise TooClose


def _merge(model: Model, component: Ints, free: Mask) -> tuple[Model, Ints]:
    """Give each resting component one state, which chooses among all of its ways out, or to stop for 0.

    A state has only so many actions, so the choice is made through a tree of extra states, at no reward.
    """
    actions, rewards = model.actions, np.where(free, 0.0, model.rewards())
    kept = np.isfinite(rewards) & ~free
    members = np.flatnonzero(component >= 0)
    leaves = row_any(kept[members])
    leaves[np.unique(component[members], return_index=True)[1]] = True
    nodes = members[leaves][np.argsort(component[members[leaves]], kind="stable")]
    group, count = component[nodes], model.states
    root = np.zeros(max(int(component.max()), 0) + 1, np.int32)
    rows, children = [ints([])], [ints([])]
    while len(nodes):
        rank = np.arange(len(nodes)) - np.searchsorted(group, group)
        alone = np.bincount(group)[group] == 1
        root[group[alone]] = nodes[alone]
        nodes, group, rank = nodes[~alone], group[~alone], rank[~alone]
        opens = rank % actions == 0
        parent = count + np.cumsum(opens) - 1
        rows.append(ints(parent * actions + rank % actions))
        children.append(ints(nodes))
        nodes, group, count = parent[opens], group[opens], count + int(opens.sum())

    stand_in = ints(np.where(component >= 0, root[component], np.arange(model.states)))
    old = model.outcomes(ints(np.flatnonzero(kept)))
    branches = np.concatenate(rows)
    outcomes = Outcomes(
        np.append(old.row, branches),
        np.concatenate((stand_in[old.target], *children)),
        np.append(old.chance, np.ones(len(branches))),
        np.append(old.payoff, np.zeros(len(branches))),
    )
    rewards = np.vstack((rewards, np.full((count - model.states, actions), -np.inf)))
    rewards.ravel()[branches] = 0
    merged = from_outcomes(outcomes, rewards, np.zeros(count), 1.0, model.width)
    return merged.with_rewards(rewards), stand_in
