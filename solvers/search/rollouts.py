"""Monte Carlo tree search with random rollouts: UCT (Kocsis and Szepesvári) and POMCP (Silver and Veness).

Each simulation draws a state, walks down the tree by UCB1, adds one node, plays on at random to the depth
limit, and averages the return into the nodes that it passed. POMCP branches on the reading, and so plans over
histories. UCT has one node for each state at each depth, and a node whose actions have all been tried passes up
its best value: beside a pit, the mean of its experiments would make standing still look best.

The first state comes from the exact belief, so there are no particles to run out of.
"""

from solvers.jit import inline, kernel
from solvers.pomdp.model import Pomdp
from solvers.pomdp.trials import Luck, reading_at
from solvers.sampling import Urn, below, draw, is_final, next_state, reward_of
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


def search(
    pomdp: Pomdp, luck: Luck, belief: Urn, *, simulations: int, depth: int, sees: bool, exploration: float = 1.0
) -> Plan:
    """With `sees`, the robot will know its state after every move. `exploration` multiplies UCB1's width."""
    tree = make_tree(simulations + 1, pomdp.model.actions)
    trail = make_trail(depth)
    for batch in batches(simulations, 1 + 1_000_000 // depth):
        _simulate(pomdp, luck, belief, tree, trail, batch, sees, float(exploration))
    return Plan(best_tried(tree), tree, simulations)


@inline
def _roll_out(pomdp: Pomdp, luck: Luck, state: int, moves: int) -> float:
    model, earned, weight = pomdp.model, 0.0, 1.0
    for _ in range(moves):
        if is_final(model, state):
            break
        action = below(model.reward.shape[1], luck.stream)
        earned += weight * reward_of(model, state, action)
        state = next_state(model, luck.moves, state, action, luck.stream)
        weight = weight * model.discount
    return earned + weight * reward_of(model, state, 0) * is_final(model, state)


@kernel
def _simulate(
    pomdp: Pomdp, luck: Luck, belief: Urn, tree: Tree, trail: Trail, simulations: int, sees: bool, exploration: float
) -> None:
    model, actions, limit = pomdp.model, tree.value.shape[1], len(trail.node)
    for _ in range(simulations):
        state, node, depth = draw(belief, luck.stream), 0, 0
        while depth < limit:
            action = upper_confidence(
                tree.value[node], tree.visits[node], tree.total[node], exploration * spread(trail)
            )
            trail.node[depth] = node
            trail.action[depth] = action
            trail.reward[depth] = reward_of(model, state, action)
            state, depth = next_state(model, luck.moves, state, action, luck.stream), depth + 1
            if is_final(model, state):
                break
            branch = node * actions + action
            reading = state if sees else reading_at(pomdp, luck, action, state)
            branch = -depth if sees and depth > 1 else branch
            node = tree.slots[slot_of(tree, branch, reading)]
            if not node:
                add_node(tree, branch, reading)
                break
        record_trail(tree, trail, depth, _roll_out(pomdp, luck, state, limit - depth), model.discount, sees)
