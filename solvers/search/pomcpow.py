"""POMCPOW (Sunberg and Kochenderfer): tree search when readings are real numbers.

No reading comes twice, so a plain tree would be one move deep. Here a branch that has been visited N times
may have at most k·N^α readings (progressive widening). After that a simulation joins an existing reading, adds
its state to that node's belief, weighted by the reading's likelihood, and goes on from a state drawn from it.
New nodes get the value that a seeing robot would earn. Nodes pass up their best value and not the mean of all
that they tried: beside a pit, the mean would make standing still look best unless UCB1's width were tuned.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.jit import inline, kernel
from solvers.pomdp.model import Pomdp, Ranges, kind_of
from solvers.pomdp.trials import Luck, reading_at
from solvers.sampling import Urn, draw, is_final, next_state, normal, reward_of, uniform
from solvers.search.tree import (
    Plan,
    Trail,
    Tree,
    add_node,
    batches,
    best_tried,
    make_trail,
    make_tree,
    record_trail,
    slot_of,
    spread,
    upper_confidence,
)

_WIDTH, _GROWTH = 4.0, 0.1  # k and α


class _Nodes(NamedTuple):
    """Children and particles are linked lists, in which 0 marks the end."""

    first_child: Ints  # [branch]
    children: Ints  # [branch] how many
    arrivals: Floats  # [branch] the sum of its children's `drawn`
    sibling: Ints  # [node]
    drawn: Floats  # [node] how often its reading was drawn
    symbol: Ints  # [node] the discrete part of its reading
    measured: Floats  # [node, beam] and the real part
    first_particle: Ints  # [node]
    mass: Floats  # [node] the weight of its particles
    state: Ints  # [particle]
    weight: Floats  # [particle]
    following: Ints  # [particle]
    particles: Ints  # how many are in use


def search(
    pomdp: Pomdp,
    ranges: Ranges,
    luck: Luck,
    belief: Urn,
    leaves: Floats,
    *,
    simulations: int,
    depth: int,
    exploration: float = 1.0,
) -> Plan:
    """`leaves`, [state], values the new nodes."""
    tree = make_tree(simulations + 1, pomdp.model.actions)
    trail = make_trail(depth)
    count, room = len(tree.total), min(simulations * depth, 20_000_000) + 1
    nodes = _Nodes(
        first_child=np.zeros(tree.value.size, np.int32),
        children=np.zeros(tree.value.size, np.int32),
        arrivals=np.zeros(tree.value.size),
        sibling=np.zeros(count, np.int32),
        drawn=np.zeros(count),
        symbol=np.zeros(count, np.int32),
        measured=np.empty((count, ranges.distance.shape[1])),
        first_particle=np.zeros(count, np.int32),
        mass=np.zeros(count),
        state=np.empty(room, np.int32),
        weight=np.empty(room),
        following=np.empty(room, np.int32),
        particles=ints([1]),
    )
    for batch in batches(simulations):
        _simulate(pomdp, ranges, luck, belief, leaves, tree, nodes, trail, batch, float(exploration))
    return Plan(best_tried(tree), tree, simulations)


@inline
def _widen(pomdp: Pomdp, ranges: Ranges, luck: Luck, tree: Tree, nodes: _Nodes, branch: int, state: int) -> int:
    """Draw a reading, and return its node; 0 if the tree is full."""
    symbol = reading_at(pomdp, luck, branch % tree.value.shape[1], state)
    beams = nodes.measured.shape[1]
    label = -1 - nodes.children[branch] if beams else symbol
    node = int(tree.slots[slot_of(tree, branch, label)])
    if not node:
        node = add_node(tree, branch, label)
        if not node:
            return 0
        nodes.sibling[node] = nodes.first_child[branch]
        nodes.first_child[branch] = node
        nodes.symbol[node] = symbol
        nodes.children[branch] += 1
        for beam in range(beams):
            nodes.measured[node, beam] = ranges.distance[state, beam] + ranges.noise * normal(luck.stream)
    nodes.drawn[node] += 1
    nodes.arrivals[branch] += 1
    return node


@inline
def _join(pomdp: Pomdp, ranges: Ranges, nodes: _Nodes, node: int, action: int, state: int) -> None:
    weight = pomdp.senses.table[kind_of(pomdp.senses, action, state), nodes.symbol[node]]
    for beam in range(nodes.measured.shape[1]):
        weight *= np.exp(-0.5 * ((nodes.measured[node, beam] - ranges.distance[state, beam]) / ranges.noise) ** 2)
    particle = nodes.first_particle[node]
    while particle and nodes.state[particle] != state:
        particle = nodes.following[particle]
    if not particle:
        if nodes.particles[0] == len(nodes.state):
            return
        particle = nodes.particles[0]
        nodes.state[particle] = state
        nodes.weight[particle] = 0.0
        nodes.following[particle] = nodes.first_particle[node]
        nodes.first_particle[node], nodes.particles[0] = particle, particle + 1
    nodes.weight[particle] += weight
    nodes.mass[node] += weight


@inline
def _pick(first: int, following: Ints, weight: Floats, left: float) -> int:
    item = first
    while following[item] and left > weight[item]:
        item, left = following[item], left - weight[item]
    return item


@kernel
def _simulate(
    pomdp: Pomdp,
    ranges: Ranges,
    luck: Luck,
    belief: Urn,
    leaves: Floats,
    tree: Tree,
    nodes: _Nodes,
    trail: Trail,
    simulations: int,
    exploration: float,
) -> None:
    model, stream, actions = pomdp.model, luck.stream, tree.value.shape[1]
    for _ in range(simulations):
        state, node, depth = draw(belief, stream), 0, 0
        while depth < len(trail.node):
            action = upper_confidence(
                tree.value[node], tree.visits[node], tree.total[node], exploration * spread(trail)
            )
            trail.node[depth] = node
            trail.action[depth] = action
            trail.reward[depth] = reward_of(model, state, action)
            state = next_state(model, luck.moves, state, action, stream)
            depth = depth + 1
            branch = node * actions + action
            if is_final(model, state):
                break
            if nodes.children[branch] <= _WIDTH * tree.visits[node, action] ** _GROWTH:
                node = _widen(pomdp, ranges, luck, tree, nodes, branch, state)
            else:
                node = _pick(
                    nodes.first_child[branch], nodes.sibling, nodes.drawn, uniform(stream) * nodes.arrivals[branch]
                )
            if not node:
                break
            known = nodes.first_particle[node]
            _join(pomdp, ranges, nodes, node, action, state)
            if not known:
                break
            left = uniform(stream) * nodes.mass[node]
            state = nodes.state[_pick(nodes.first_particle[node], nodes.following, nodes.weight, left)]
        record_trail(tree, trail, depth, leaves[state], model.discount, True)
