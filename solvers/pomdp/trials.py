"""Raising a lower bound along simulated episodes, backed up from the last belief to the first.

Which beliefs get visited decides everything, so the episodes are led in several ways. Following the bound's
own policy refines what the robot will really meet. Following the hidden state's best action reaches rewards
that are far away. A detour to a landmark, or a random stroll, finds out whether information pays.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Words, ints
from solvers.graph import Graph
from solvers.jit import inline, kernel, widened
from solvers.pomdp.lookahead import (
    Ahead,
    Pool,
    belief_at,
    best_vector,
    has_room,
    make_ahead,
    move,
    pool_of,
    sense,
    sparse,
)
from solvers.pomdp.lower_bound import LowerBound, Policy, back_up
from solvers.pomdp.model import Pomdp, kind_of
from solvers.sampling import Dice, Urn, below, draw, is_final, move_dice, next_state, roll, table_dice, uniform, urn_of

NEGLIGIBLE = 1e-6  # Dropping chances changes which belief is backed up, never whether the bound holds.
_MAX_DEPTH = 400
_LANDMARKS = 32
_WORK_PER_CALL = 40_000  # About 5 ms.


class Luck(NamedTuple):
    """All that it takes to simulate a hidden model."""

    moves: Dice
    readings: Dice
    stream: Words


class _Leads(NamedTuple):
    starts: Urn
    hopeful: Floats  # [state, action] the values of a robot that sees its cell
    seeing: Ints  # [state] that robot's action
    detours: Ints  # [landmark, state] the action that heads for it; −1 once there


def luck_of(pomdp: Pomdp, stream: Words) -> Luck:
    return Luck(move_dice(pomdp.model), table_dice(pomdp.senses.table), stream)


@inline
def reading_at(pomdp: Pomdp, luck: Luck, action: int, state: int) -> int:
    kind = kind_of(pomdp.senses, action, state)
    return roll(luck.readings, kind, luck.stream) - kind * int(pomdp.senses.table.shape[1])


def horizon_of(pomdp: Pomdp, weight: float) -> int:
    """The moves after which a reward counts for less than `weight`."""
    discount = min(max(pomdp.model.discount, 1e-9), 1 - 1e-9)
    return int(np.ceil(np.log(weight) / np.log(discount)))


class Trials:
    def __init__(self, pomdp: Pomdp, bound: LowerBound, hopeful: Policy, stream: Words) -> None:
        self.pomdp, self.bound, self.work = pomdp, bound, 0
        self.ahead = make_ahead(pomdp, len(bound.action))
        self._luck, start = luck_of(pomdp, stream), pomdp.model.start
        seeing = ints(hopeful.alpha.argmax(axis=1))
        self._leads = _Leads(urn_of(start), hopeful.alpha, seeing, _detours(pomdp))
        depth = min(horizon_of(pomdp, 0.02), _MAX_DEPTH, 20 + 3 * len(pomdp.live))
        self._path = pool_of(
            sparse(start), depth + 1, min(depth + 1, 50 + 4_000_000 // len(pomdp.live)) * len(pomdp.live)
        )

    def run(self) -> None:
        """A few milliseconds' worth."""
        self.ahead.size[1] = 0
        _trials(self.pomdp, self.bound, self._leads, self._luck, self._path, self.ahead)
        self.work += int(self.ahead.size[1])
        self.bound.prune(memory=max(500, int(self.bound.counts[1]) // 4))


def _detours(pomdp: Pomdp) -> Ints:
    """The rarest kinds of state are the landmarks: they say the most about where the robot is."""
    graph, kind = Graph(pomdp.model), pomdp.senses.kind[0][pomdp.live]
    kinds, counts = np.unique(kind, return_counts=True)
    available, detours = graph.available(), []
    for landmark in kinds[np.argsort(counts, kind="stable")][: max(1, min(_LANDMARKS, 200_000 // len(kind)))]:
        distance = graph.distances(pomdp.live[kind == landmark], available)
        detours.append(
            np.where((distance == 0) | (distance > 2 * len(distance)), -1, graph.closest(distance, available))
        )
    return ints(detours)


@kernel
def _trials(pomdp: Pomdp, bound: LowerBound, leads: _Leads, luck: Luck, path: Pool, ahead: Ahead) -> None:
    model, stream, actions = pomdp.model, luck.stream, pomdp.model.reward.shape[1]
    while ahead.size[1] < _WORK_PER_CALL:
        state, depth, action = draw(leads.starts, stream), 0, below(actions, stream)
        opening, lead = uniform(stream), uniform(stream)
        landmark = below(len(leads.detours), stream) if opening < 0.2 else -1
        stroll = below(12, stream) if opening > 0.8 else 0
        while has_room(pomdp, path, depth + 1):
            belief = belief_at(path, depth)
            if landmark >= 0 and leads.detours[landmark, state] < 0:
                landmark, stroll = -1, below(4, stream)
            if landmark >= 0:
                action = int(leads.detours[landmark, state])
            elif stroll or uniform(stream) < 0.05:
                action = action if stroll and uniform(stream) < 0.5 else below(actions, stream)
                stroll = max(stroll - 1, 0)
            elif lead < 0.2:
                action = int(leads.seeing[state])
            elif lead < 0.3:
                action = best_vector(belief, leads.hopeful, actions, ahead)[0]
            else:
                action = int(bound.action[best_vector(belief, bound.alpha, widened(bound.counts[0]), ahead)[0]])
            state = next_state(model, luck.moves, state, action, stream)
            if is_final(model, state):
                break
            move(pomdp, belief, action, ahead)
            if not sense(pomdp, action, reading_at(pomdp, luck, action, state), ahead, NEGLIGIBLE, path, depth + 1):
                break
            depth += 1
        for step in range(depth, -1, -1):
            back_up(pomdp, bound, belief_at(path, step), ahead)
