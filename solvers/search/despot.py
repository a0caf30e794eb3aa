"""DESPOT (Somani, Ye, Hsu and Lee): search only the futures of a few hundred fixed scenarios.

A scenario is a start state and all the luck to come, so under each action it leads to exactly one reading, and
the tree stays sparse. Every node has a lower bound, from the guide, and an upper one, from QMDP. A trial follows
the action with the highest upper bound and the child with the most uncertainty in excess of its share. Each
node of a plan costs a small fee, so that the plan is not fitted to the scenarios.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Words, ints
from solvers.jit import inline, kernel, widened
from solvers.pomdp.lookahead import (
    Ahead,
    Pool,
    belief_at,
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
from solvers.pomdp.trials import Luck, reading_at
from solvers.sampling import Urn, bits, draw, is_final, next_state, scramble, urn_of
from solvers.search.guide import Guide
from solvers.search.guided import NEGLIGIBLE
from solvers.search.tree import Plan, Tree, add_node, make_tree

SCENARIOS = 500
TRIALS = 200
_TARGET = 0.95  # A trial aims to bring the root's gap down to this share of what it is.
_FEE = 1e-3  # For each node, as a share of the root's first gap.
_MAX_ENTRIES = 10_000_000


class _Nodes(NamedTuple):
    """Values are weighted by the node's share of the scenarios, and discounted to the root."""

    weight: Floats  # [node]
    default: Floats  # [node] the guide's value
    lower: Floats  # [node]
    upper: Floats  # [node]
    reward: Floats  # [node, action], less the fee
    hope: Floats  # [node, action] the upper bound; the lower one is in the tree
    children: Ints  # [node, action + 1] where each action's children begin; all 0 until the node is opened
    belief: Ints  # [node] its place in `beliefs`, once opened
    head: Ints  # [node] its first particle, or 0
    following: Ints  # [particle] the node's next, or 0
    scenario: Ints  # [particle]
    state: Ints  # [particle]
    seeds: Words  # [scenario]
    counts: Ints  # particles and beliefs in use
    beliefs: Pool
    child_of: Ints  # [reading] scratch


def search(
    guide: Guide, luck: Luck, belief: Floats, *, trials: int | None, depth: int, scenarios: int = SCENARIOS
) -> Plan:
    pomdp, actions, live = guide.pomdp, guide.pomdp.model.actions, len(guide.pomdp.live)
    limited, trials = trials is None, trials or TRIALS
    tree = make_tree(min(4 * trials * actions * min(pomdp.readings, 16), 500_000) + actions * scenarios, actions)
    count = len(tree.total)
    room = min(20 * trials * scenarios, _MAX_ENTRIES) + 2 * actions * scenarios
    nodes = _Nodes(
        weight=np.ones(count),
        default=np.full(count, guide.policy.value(belief)),
        lower=np.full(count, guide.policy.value(belief)),
        upper=np.full(count, guide.hopeful.value(belief)),
        reward=np.empty((count, actions)),
        hope=np.empty((count, actions)),
        children=np.zeros((count, actions + 1), np.int32),
        belief=np.zeros(count, np.int32),
        head=np.zeros(count, np.int32),
        following=np.empty(room, np.int32),
        scenario=np.empty(room, np.int32),
        state=np.empty(room, np.int32),
        seeds=np.empty(scenarios, np.uint64),
        counts=ints([scenarios + 1, 1]),
        beliefs=pool_of(sparse(belief, NEGLIGIBLE), count, min(count * live, _MAX_ENTRIES + 2 * live)),
        child_of=np.empty(pomdp.readings, np.int32),
    )
    gap = abs(nodes.upper[0] - nodes.lower[0])
    _draw_scenarios(urn_of(belief), luck, nodes)
    ahead, fee = make_ahead(pomdp, max(len(guide.policy.action), actions)), _FEE * gap
    while tree.total[0] < trials and not (limited and tree.total[0]):
        ahead.size[1] = 0
        _trials(
            pomdp,
            guide.policy,
            guide.hopeful,
            luck._replace(stream=luck.stream.copy()),
            tree,
            nodes,
            ahead,
            trials,
            guide.work_per_move,
            depth,
            fee,
        )
    # Which readings the scenarios happened to give is noise of about this size.
    noise = gap / np.sqrt(scenarios) + 1e-6
    best, guided = int(tree.value[0].argmax()), guide.policy.choose(belief)
    return Plan(
        best if tree.value[0, best] > tree.value[0, guided] + noise else guided, tree, int(tree.total[0]), guide.scale
    )


@kernel
def _draw_scenarios(belief: Urn, luck: Luck, nodes: _Nodes) -> None:
    for scenario in range(len(nodes.seeds)):
        nodes.seeds[scenario] = bits(luck.stream)
        nodes.state[scenario + 1] = draw(belief, luck.stream)
        nodes.scenario[scenario + 1] = scenario
        nodes.following[scenario + 1] = scenario
        nodes.head[0] = scenario + 1


@inline
def _branch_out(pomdp: Pomdp, luck: Luck, tree: Tree, nodes: _Nodes, node: int, action: int, depth: int) -> int:
    """Send the node's scenarios through one action, counting each child's in `weight`. Returns how many go on."""
    for reading in range(len(nodes.child_of)):
        nodes.child_of[reading] = 0
    particle, going_on = nodes.head[node], 0
    while particle:
        scenario = nodes.scenario[particle]
        luck.stream[0] = scramble(nodes.seeds[scenario] + np.uint64(depth))
        state = next_state(pomdp.model, luck.moves, nodes.state[particle], action, luck.stream)
        particle = nodes.following[particle]
        if not is_final(pomdp.model, state):
            reading = reading_at(pomdp, luck, action, state)
            if not nodes.child_of[reading]:
                nodes.child_of[reading] = add_node(tree, node * tree.value.shape[1] + action, reading)
                nodes.weight[nodes.child_of[reading]] = 0
            child, new = nodes.child_of[reading], nodes.counts[0]
            nodes.state[new] = state
            nodes.scenario[new] = scenario
            nodes.following[new] = nodes.head[child]
            nodes.head[child], nodes.counts[0], going_on = new, new + 1, going_on + 1
            nodes.weight[child] += 1
    return going_on


@kernel
def _open(
    pomdp: Pomdp,
    policy: Policy,
    hopeful: Policy,
    luck: Luck,
    tree: Tree,
    nodes: _Nodes,
    ahead: Ahead,
    node: int,
    depth: int,
    fee: float,
) -> bool:
    actions = tree.value.shape[1]
    most = actions * len(nodes.seeds)
    nodes_full = tree.size[0] + min(most, actions * len(nodes.child_of)) > len(tree.total)
    if nodes_full or nodes.counts[0] + most > len(nodes.state):
        return False
    if node:
        parent, action = tree.branch[node] // actions, tree.branch[node] % actions
        place = widened(nodes.counts[1])
        move(pomdp, belief_at(nodes.beliefs, nodes.belief[parent]), action, ahead)
        if not has_room(pomdp, nodes.beliefs, place):
            return False
        if not sense(pomdp, action, widened(tree.reading[node]), ahead, NEGLIGIBLE, nodes.beliefs, place):
            return False
        nodes.belief[node], nodes.counts[1] = place, place + 1
    for action in range(actions):
        first = nodes.children[node, action] = tree.size[0]
        going_on = _branch_out(pomdp, luck, tree, nodes, node, action, depth)
        nodes.reward[node, action] = (
            nodes.weight[node] * move(pomdp, belief_at(nodes.beliefs, nodes.belief[node]), action, ahead) - fee
        )
        ahead.size[1] += going_on // 4
        look(pomdp, action, hopeful.alpha, actions, ahead)
        share = 0.0
        for mass in ahead.mass:
            share += nodes.weight[node] * pomdp.model.discount * mass / max(going_on, 1)
        for child in range(first, tree.size[0]):
            nodes.weight[child] *= share
            nodes.upper[child] = nodes.weight[child] * value_after(ahead, tree.reading[child])
        look(pomdp, action, policy.alpha, len(policy.action), ahead)
        for child in range(first, tree.size[0]):
            value = nodes.weight[child] * value_after(ahead, tree.reading[child])
            nodes.default[child] = nodes.lower[child] = value
            nodes.upper[child] = max(value, nodes.upper[child] - fee)
    nodes.children[node, actions] = tree.size[0]
    return True


@inline
def _back_up(tree: Tree, nodes: _Nodes, node: int) -> int:
    """Returns the action with the highest upper bound."""
    best = 0
    nodes.lower[node] = nodes.default[node]
    for action in range(tree.value.shape[1]):
        lower = upper = nodes.reward[node, action]
        for child in range(nodes.children[node, action], nodes.children[node, action + 1]):
            lower, upper = lower + nodes.lower[child], upper + nodes.upper[child]
        tree.value[node, action] = lower / max(nodes.weight[node], 1e-300)
        nodes.hope[node, action] = upper
        nodes.lower[node] = max(nodes.lower[node], lower)
        best = action if upper > nodes.hope[node, best] else best
    nodes.upper[node] = max(nodes.default[node], nodes.hope[node, best])
    return best


@kernel
def _trials(
    pomdp: Pomdp,
    policy: Policy,
    hopeful: Policy,
    luck: Luck,
    tree: Tree,
    nodes: _Nodes,
    ahead: Ahead,
    trials: int,
    work: int,
    limit: int,
    fee: float,
) -> None:
    while tree.total[0] < trials and ahead.size[1] < work:
        node, gap = widened(0), nodes.upper[0] - nodes.lower[0]
        for depth in range(limit):
            if not nodes.children[node, 0] and not _open(
                pomdp, policy, hopeful, luck, tree, nodes, ahead, node, depth, fee
            ):
                break
            action, chosen, most = _back_up(tree, nodes, node), 0, 0.0
            tree.total[node] += 1
            ahead.size[1] += 1
            tree.visits[node, action] += 1
            for child in range(nodes.children[node, action], nodes.children[node, action + 1]):
                share = nodes.weight[child] / max(pomdp.model.discount ** (depth + 1), 1e-300)
                excess = nodes.upper[child] - nodes.lower[child] - _TARGET * gap * share * (depth > 0)
                chosen, most = (child, excess) if excess > most else (chosen, most)
            if not chosen:
                break
            node = widened(chosen)
        while node:
            node = widened(tree.branch[node]) // tree.value.shape[1]
            _back_up(tree, nodes, node)
