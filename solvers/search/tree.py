"""The tree that every planner grows, and the rule that picks which branch to try."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.jit import inline

_MAX_NUMBERS = 20_000_000


class Tree(NamedTuple):
    """Node 0 is the present. Every other is what the robot knows after one more action and one more reading."""

    value: Floats  # [node, action] the estimated return
    visits: Ints  # [node, action]
    total: Ints  # [node] the sum of its visits
    branch: Ints  # [node] its parent × actions + the action that leads to it; −depth if parents share it
    reading: Ints  # [node] what was sensed on the way
    slots: Ints  # a hash table from branch and reading to node; 0 where empty
    size: Ints  # the number of nodes

    def under(self, branch: int) -> list[int]:
        """Its nodes, the most visited first."""
        found = 1 + np.flatnonzero(self.branch[1 : self.size[0]] == branch)
        return [int(child) for child in found[np.argsort(-self.total[found], kind="stable")]]


class Plan(NamedTuple):
    action: int
    tree: Tree
    simulations: int
    scale: float = 1.0  # the tree's values times this are rewards


def make_tree(nodes: int, actions: int) -> Tree:
    """Fewer nodes if that many would not fit in memory; a full tree is still searched, but no longer grows."""
    nodes = max(2, min(nodes, _MAX_NUMBERS // actions))
    total, branch, reading = np.zeros((3, nodes), np.int32)
    slots = np.zeros(2 << nodes.bit_length(), np.int32)
    return Tree(
        np.zeros((nodes, actions)), np.zeros((nodes, actions), np.int32), total, branch, reading, slots, ints([1])
    )


def best_tried(tree: Tree, node: int = 0) -> int:
    return int(np.where(tree.visits[node] > 0, tree.value[node], -np.inf).argmax())


@inline
def upper_confidence(value: Floats, visits: Ints, total: int, width: float, head_start: int = 0) -> int:
    """UCB1: the arm with the highest  value + width × √(ln total / visits).  Untried arms come first.

    `head_start` counts as visits that every arm has had, for values that already hold an estimate.
    """
    best, top = 0, -np.inf
    reach = width * np.sqrt(np.log(total + head_start * len(value) + 1e-300)) if total or head_start else 0.0
    for arm in range(len(value)):
        tries = visits[arm] + head_start
        if not tries:
            return arm
        score = value[arm] + reach / np.sqrt(tries)
        best, top = (arm, score) if score > top else (best, top)
    return best


@inline
def slot_of(tree: Tree, branch: int, reading: int) -> int:
    """Where in `slots` this child is, or would go."""
    mask = len(tree.slots) - 1
    slot = ((branch * 40503 + reading) * 2654435761 >> 15) & mask
    while True:
        node = np.uint64(tree.slots[np.uint64(slot)])
        if node == 0 or (tree.branch[node] == branch and tree.reading[node] == reading):
            return slot
        slot = (slot + 1) & mask


@inline
def add_node(tree: Tree, branch: int, reading: int) -> int:
    """Returns 0 if the tree is full."""
    node = np.int64(tree.size[0])
    if node == len(tree.total):
        return 0
    tree.slots[slot_of(tree, branch, reading)] = node
    tree.branch[node], tree.reading[node], tree.size[0] = branch, reading, node + 1
    return int(node)


@inline
def record(tree: Tree, node: int, action: int, earned: float) -> None:
    """Count one more visit, and fold its return into the running mean."""
    tree.total[node] += 1
    tree.visits[node, action] += 1
    tree.value[node, action] += (earned - tree.value[node, action]) / tree.visits[node, action]


class Trail(NamedTuple):
    """One simulation's way down the tree. Each array is [depth]."""

    node: Ints
    action: Ints
    reward: Floats
    seen: Floats  # not by depth: the lowest and the highest return so far


def make_trail(depth: int) -> Trail:
    node, action = np.empty((2, depth), np.int32)
    return Trail(node, action, np.empty(depth), np.array([np.inf, -np.inf]))


@inline
def spread(trail: Trail) -> float:
    """The range of the returns seen: a width for UCB1 that suits any scale of reward."""
    width: float = max(trail.seen[1] - trail.seen[0], 1e-300)
    return width


@inline
def record_trail(tree: Tree, trail: Trail, depth: int, earned: float, discount: float, greedy: bool) -> None:
    """`earned` is the return from the trail's end onward.

    With `greedy`, a node whose actions have all been tried passes up its best value in place of this return.
    """
    for step in range(depth - 1, -1, -1):
        node, earned = trail.node[step], trail.reward[step] + discount * earned
        record(tree, node, trail.action[step], earned)
        if greedy and step and tree.total[node] >= tree.value.shape[1]:
            earned = tree.value[node, 0]
            for value in tree.value[node]:
                earned = max(earned, value)
    trail.seen[0], trail.seen[1] = min(trail.seen[0], earned), max(trail.seen[1], earned)


def batches(simulations: int, size: int = 20_000) -> list[int]:
    """Kernel calls short enough for Ctrl-C to be felt."""
    return [min(size, simulations - done) for done in range(0, simulations, size)]
