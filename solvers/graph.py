"""Questions that depend only on which moves are possible: who can reach what, and where a robot can stay."""

from functools import cached_property

import numpy as np

from solvers.arrays import Floats, Ints, Mask, ints, row_any
from solvers.jit import inline, kernel, widened
from solvers.links import Predecessors, predecessors_of
from solvers.model import Model
from solvers.parallel import over_ranges

UNREACHED = np.iinfo(np.int32).max


class Graph:
    """A model's moves. Wherever `allowed` appears it is a mask, [state, action], of the actions to use."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def predecessors(self) -> Predecessors:
        return predecessors_of(self.model)

    def available(self) -> Mask:
        available: Mask = np.isfinite(self.model.reward).take(self.model.reward_row, axis=0)
        return available

    def ending(self) -> Mask:
        """[state, action] True for the available actions that end the episode."""
        ending: Mask = (self.model.row_lengths() == 0).take(self.model.rule, axis=0) & self.available()
        return ending

    def exits(self) -> Mask:
        """[state] True where some action ends the episode."""
        model = self.model
        exits: Mask = row_any(~model.continues() & np.isfinite(model.reward)).take(model.reward_row)
        return exits

    def distances(self, sources: Ints, allowed: Mask, tiers: Ints | None = None) -> Ints:
        """The fewest moves that can lead from each state to a source, or `UNREACHED`.

        `tiers` gives the places in `sources` where groups begin. Each group takes only the states that earlier
        ones left, and its distances lie above all of theirs.
        """
        distance = np.full(self.model.states, UNREACHED, np.int32)
        edges = ints([0, len(sources)] if tiers is None else [*tiers, len(sources)])
        allowed, queue = allowed[:0] if allowed.all() else allowed, np.empty(len(distance) + 1, np.int32)
        _search(self.model, self.predecessors, allowed, ints(sources), edges, distance, queue)
        return distance

    def farthest(self) -> int:
        """The most moves that any state needs to reach an exit, with luck."""
        distance = self.distances(ints(np.flatnonzero(self.exits())), self.available())
        return int(distance.max(where=distance < UNREACHED, initial=0))

    def closest(self, distance: Ints, allowed: Mask) -> Ints:
        """For each state the allowed action of least expected distance, among those that can come closer."""
        policy = np.zeros(self.model.states, np.int32)
        over_ranges(lambda *part: _closest(self.model, allowed, distance, policy, *part), len(policy))
        return policy

    def shun(self, bad: Mask, allowed: Mask) -> None:
        """Disallow each action that can lead to a bad state. A state that loses its last turns bad. In place."""
        allowed[bad] = False
        stack = np.empty(len(bad), np.int32)
        count = int(np.count_nonzero(bad))
        stack[:count] = np.flatnonzero(bad)
        _shun(self.model, self.predecessors, allowed, bad, stack, count)

    def surely_reach(self, sources: Ints, allowed: Mask, distance: Ints) -> Ints:
        """Narrow `distances` and `allowed` to the states and actions that reach a source with chance 1."""
        bad = np.zeros(len(distance), bool)
        while (lost := (distance == UNREACHED) & ~bad).any():
            bad |= lost
            allowed[lost] = False
            before = np.count_nonzero(allowed)
            self.shun(bad, allowed)
            if np.count_nonzero(allowed) < before:
                distance = self.distances(sources, allowed)
        return distance

    def staying(self, allowed: Mask) -> Mask:
        """The allowed actions after which the robot can go on for ever."""
        staying = allowed & ~self.ending()
        self.shun(~row_any(staying), staying)
        return staying

    def end_components(self, allowed: Mask) -> tuple[Ints, Mask]:
        """The largest sets in which a robot can stay for ever, and can get from any member to any other.

        Returns each state's component, or −1, and the actions that stay inside.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        model, predecessors = self.model, self.predecessors
        inside = allowed
        while True:
            inside = self.staying(inside)
            outside = ~row_any(inside)
            used = np.zeros(len(predecessors.state))
            _mark_used(model, predecessors, inside, used)
            edges = csr_array((used, predecessors.state.copy(), predecessors.first.copy()), (model.states,) * 2)
            edges.eliminate_zeros()
            component = ints(np.where(outside, -1, connected_components(edges, connection="strong")[1]))
            if not _cut_leaving(model, component, inside):
                return component, inside


@inline
def _leads(model: Model, state: int, action: int, target: int) -> bool:
    row = model.rule[state] * model.reward.shape[1] + action
    found = False
    for entry in range(model.first[row], model.first[row + 1]):
        found |= state + model.offset[entry] == target
    return found


@inline
def _may_lead(model: Model, allowed: Mask, state: int, target: int) -> bool:
    """Whether an allowed action leads from `state` to `target`, given that some action does."""
    everything = True
    for action in range(allowed.shape[1]):
        everything &= allowed[state, action]
    if everything:
        return True
    found = False
    for action in range(allowed.shape[1]):
        found = found or (allowed[state, action] and _leads(model, state, action, target))
    return found


@kernel
def _search(
    model: Model, predecessors: Predecessors, allowed: Mask, sources: Ints, edges: Ints, distance: Ints, queue: Ints
) -> None:
    """An empty `allowed` allows everything. The queue needs one spare place."""
    head = tail = 0
    for tier in range(len(edges) - 1):
        base = tail
        for source in sources[edges[tier] : edges[tier + 1]]:
            if distance[source] == UNREACHED:
                distance[source], queue[tail] = base, source
                tail += 1
        while head < tail:
            target = np.uint64(queue[np.uint64(head)])
            head, further = head + 1, distance[target] + 1
            for at in range(
                np.uint64(predecessors.first[target]), np.uint64(predecessors.first[target + np.uint64(1)])
            ):
                state = predecessors.state[at]
                before = distance[np.uint64(state)]
                found = before == UNREACHED
                if len(allowed):
                    found = found and _may_lead(model, allowed, state, widened(target))
                # Written without a branch, which would be mispredicted half of the time.
                distance[np.uint64(state)], queue[np.uint64(tail)] = further if found else before, state
                tail += found


@kernel
def _closest(model: Model, allowed: Mask, distance: Ints, policy: Ints, begin: int, end: int) -> None:
    states, actions = allowed.shape
    for state in range(begin, end):
        best = np.inf
        for action in range(actions):
            if allowed[state, action]:
                row = model.rule[state] * actions + action
                expected, closer = 0.0, model.first[row] == model.first[row + 1]
                for entry in range(model.first[row], model.first[row + 1]):
                    there = distance[state + model.offset[entry]]
                    expected += model.chance[entry] * (2.0 * states if there == UNREACHED else there)
                    closer |= there < distance[state]
                score = expected if closer else expected + 4.0 * states
                if score < best * (1 - 1e-12):
                    best, policy[state] = score, action


@kernel
def _shun(model: Model, predecessors: Predecessors, allowed: Mask, bad: Mask, stack: Ints, count: int) -> None:
    while count:
        count -= 1
        target = stack[count]
        for at in range(predecessors.first[target], predecessors.first[target + 1]):
            state = predecessors.state[at]
            if not bad[state]:
                had = left = False
                for action in range(allowed.shape[1]):
                    had |= allowed[state, action]
                    allowed[state, action] &= not _leads(model, state, action, target)
                    left |= allowed[state, action]
                if had and not left:
                    bad[state], stack[count] = True, state
                    count += 1


@kernel
def _mark_used(model: Model, predecessors: Predecessors, allowed: Mask, used: Floats) -> None:
    for target in range(len(model.rule)):
        for at in range(predecessors.first[target], predecessors.first[target + 1]):
            used[at] = _may_lead(model, allowed, predecessors.state[at], target)


@kernel
def _cut_leaving(model: Model, component: Ints, allowed: Mask) -> bool:
    states, actions = allowed.shape
    cut = False
    for state in range(states):
        for action in range(actions):
            row = model.rule[state] * actions + action
            for entry in range(model.first[row], model.first[row + 1]):
                if allowed[state, action] and component[state + model.offset[entry]] != component[state]:
                    allowed[state, action], cut = False, True
    return cut
