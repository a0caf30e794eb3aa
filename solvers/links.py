"""Which states are next to which, whatever the action: forward for each rule, and backward for each state."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Ints
from solvers.jit import kernel
from solvers.model import Model


class Links(NamedTuple):
    """The distinct offsets, other than 0, that each rule can lead to."""

    first: Ints  # [rule], and one more
    offset: Ints  # [link]
    of_entry: Ints  # [entry] its link; −1 if it stays in place


class Predecessors(NamedTuple):
    first: Ints  # [state], and one more
    state: Ints


def links_of(model: Model) -> Links:
    links = Links(np.zeros(model.rules + 1, np.int32), np.empty_like(model.offset), np.empty_like(model.offset))
    _link(model, links, np.zeros(2 * int(np.abs(model.offset).max(initial=0)) + 1, np.int32))
    return links


def predecessors_of(model: Model) -> Predecessors:
    links, first = links_of(model), np.zeros(model.states + 1, np.int32)
    found = Predecessors(first, np.empty(_count_arrivals(model.rule, links, first), np.int32))
    _list_arrivals(model.rule, links, found)
    return found


@kernel
def _link(model: Model, links: Links, latest: Ints) -> None:
    """`latest`, [offset], is scratch: one more than the last link made for that offset."""
    actions, count = model.reward.shape[1], 0
    for rule in range(len(links.first) - 1):
        for entry in range(model.first[rule * actions], model.first[(rule + 1) * actions]):
            offset = model.offset[entry]
            if offset and latest[offset] <= links.first[rule]:
                links.offset[count] = offset
                latest[offset] = count = count + 1
            links.of_entry[entry] = latest[offset] - 1
        links.first[rule + 1] = count


@kernel
def _count_arrivals(rule: Ints, links: Links, ends: Ints) -> int:
    """Fills in where each state's predecessors will end, and returns how many there are in all."""
    for state in range(len(rule)):
        mine = np.uint64(rule[state])
        for link in range(np.uint64(links.first[mine]), np.uint64(links.first[mine + np.uint64(1)])):
            ends[np.uint64(state + links.offset[link])] += 1
    total = 0
    for state in range(len(ends)):
        total += ends[state]
        ends[state] = total
    return total


@kernel
def _list_arrivals(rule: Ints, links: Links, found: Predecessors) -> None:
    for state in range(len(rule)):
        mine = np.uint64(rule[state])
        for link in range(np.uint64(links.first[mine]), np.uint64(links.first[mine + np.uint64(1)])):
            target = np.uint64(state + links.offset[link])
            found.first[target] -= 1
            found.state[np.uint64(found.first[target])] = state
