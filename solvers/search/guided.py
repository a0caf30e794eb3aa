"""Guided POMCP: the same simulations down a tree of histories, with less left to chance.

A simulation picks actions by UCB1, draws readings, and adds one node, as POMCP does. Three things differ:

- a node holds its exact belief, not the particles that happened to pass;
- a new node is valued by the guide, after each action and each reading, not by a random rollout;
- values flow back by the Bellman equation, not as running means.

When the guide is a lower bound, so is every value in the tree. The search then departs from the guide only
for a plan that is proven better, and cannot play worse than the guide's bound.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Words
from solvers.jit import inline, kernel
from solvers.pomdp.lookahead import (
    Ahead,
    Pool,
    belief_at,
    best_vector,
    has_room,
    look,
    make_ahead,
    move,
    pool_of,
    sense,
    sparse,
    value_after,
)
from solvers.pomdp.lower_bound import Policy
from solvers.pomdp.model import Pomdp
from solvers.sampling import uniform
from solvers.search.guide import Guide
from solvers.search.tree import Plan, Tree, add_node, make_tree, slot_of, upper_confidence

SIMULATIONS = 1000
NEGLIGIBLE = 1e-5
_MAX_ENTRIES = 10_000_000
_EVIDENCE = 1e-6


class _Nodes(NamedTuple):
    beliefs: Pool
    mass: Floats  # [node, action, reading] the chance of going on and getting it
    after: Floats  # [node, action, reading] the value then
    width: Floats  # [node] for UCB1


def search(
    guide: Guide, belief: Floats, stream: Words, *, simulations: int | None = None, exploration: float = 1.0
) -> Plan:
    pomdp, policy, root = guide.pomdp, guide.policy, sparse(belief, NEGLIGIBLE)
    actions, count, live = pomdp.model.actions, simulations or SIMULATIONS, len(pomdp.live)
    tree = make_tree(min(count, _MAX_ENTRIES // (actions * pomdp.readings)) + 1, actions)
    mass, after = np.empty((2, len(tree.total), actions, pomdp.readings))
    beliefs = pool_of(root, len(tree.total), min(len(tree.total) * live, _MAX_ENTRIES + 2 * live))
    nodes = _Nodes(beliefs, mass, after, np.empty(len(tree.total)))
    ahead = make_ahead(pomdp, max(len(policy.action), actions))
    _open(pomdp, policy, guide.hopeful, tree, nodes, ahead, 0)
    work = guide.work_per_move
    while tree.total[0] < count and (simulations or not tree.total[0]):
        ahead.size[1] = 0
        _simulate(pomdp, policy, guide.hopeful, tree, nodes, ahead, stream, count, work, float(exploration))
    best, guided = int(tree.value[0].argmax()), policy.choose(belief)
    action = best if tree.value[0, best] > tree.value[0, guided] + _EVIDENCE else guided
    return Plan(action, tree, int(tree.total[0]), guide.scale)


@inline
def _best(values: Floats) -> float:
    best = -np.inf
    for value in values:
        best = max(best, value)
    return best


@kernel
def _open(pomdp: Pomdp, policy: Policy, hopeful: Policy, tree: Tree, nodes: _Nodes, ahead: Ahead, node: int) -> None:
    belief, actions = belief_at(nodes.beliefs, node), tree.value.shape[1]
    for action in range(actions):
        reward = move(pomdp, belief, action, ahead)
        worth = look(pomdp, action, policy.alpha, len(policy.action), ahead)
        tree.value[node, action] = reward + pomdp.model.discount * worth
        for reading in range(len(ahead.mass)):
            nodes.mass[node, action, reading] = ahead.mass[reading]
            nodes.after[node, action, reading] = value_after(ahead, reading)
    # The gap between the two bounds is how much there is to find out here.
    gap = best_vector(belief, hopeful.alpha, actions, ahead)[1] - _best(tree.value[node])
    nodes.width[node] = 0.1 * abs(gap)


@kernel
def _simulate(
    pomdp: Pomdp,
    policy: Policy,
    hopeful: Policy,
    tree: Tree,
    nodes: _Nodes,
    ahead: Ahead,
    stream: Words,
    simulations: int,
    work: int,
    exploration: float,
) -> None:
    actions = tree.value.shape[1]
    while tree.total[0] < simulations and ahead.size[1] < work:
        node = 0
        while True:
            action = upper_confidence(
                tree.value[node], tree.visits[node], tree.total[node], exploration * nodes.width[node], 1
            )
            tree.total[node] += 1
            tree.visits[node, action] += 1
            ahead.size[1] += 1
            reading, left = -1, 0.0
            for each in range(nodes.mass.shape[2]):
                left += nodes.mass[node, action, each]
            left *= uniform(stream)
            for each in range(nodes.mass.shape[2]):
                if left >= 0 and nodes.mass[node, action, each] > 0:
                    reading, left = each, left - nodes.mass[node, action, each]
            if reading < 0:
                break
            child = tree.slots[slot_of(tree, node * actions + action, reading)]
            if child:
                node = int(child)
                continue
            if has_room(pomdp, nodes.beliefs, tree.size[0]):
                move(pomdp, belief_at(nodes.beliefs, node), action, ahead)
                node = add_node(tree, node * actions + action, reading)
                sense(pomdp, action, reading, ahead, NEGLIGIBLE, nodes.beliefs, node)
                _open(pomdp, policy, hopeful, tree, nodes, ahead, node)
            break
        while node:
            value, reading = _best(tree.value[node]), tree.reading[node]
            node, action = tree.branch[node] // actions, tree.branch[node] % actions
            rise = value - nodes.after[node, action, reading]
            tree.value[node, action] += pomdp.model.discount * nodes.mass[node, action, reading] * rise
            nodes.after[node, action, reading] = value
