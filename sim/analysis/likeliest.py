"""Adaptive stress testing: a tree search in which the world, not the robot, chooses.

Each branch is one way for a move and its reading to turn out, and costs minus the log of its chance. The least
surprising branches are opened first, and any that cannot beat the best failure so far are cut. If the tree runs
out within the budget, no failure is likelier than the one found.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from math import log
from typing import NamedTuple

import numpy as np

from sim.agents.agent import Agent, Situation, action_of
from sim.episode import Move, filtered, move_of
from sim.sensors import Reading
from solvers.arrays import Floats
from solvers.sampling import stream_of


class Failure(NamedTuple):
    log_chance: float  # of the start, every move and every reading
    moves: tuple[Move, ...]
    proven: bool = False


class _Node(NamedTuple):
    cost: float
    state: int
    belief: Floats  # before the last move
    move: Move | None = None
    parent: _Node | None = None
    depth: int = 0

    def moves(self) -> tuple[Move, ...]:
        moves, node = [], self
        while node.move and node.parent:
            moves.append(node.move)
            node = node.parent
        return tuple(reversed(moves))


def likeliest_failure(
    agent: Agent, best: Failure | None, budget: int, watch: Callable[[], None] | None = None
) -> Failure | None:
    """`best` is the likeliest failure known so far. A user's agent may keep a memory, so it cannot be branched."""
    problem, order = agent.problem, count()
    if not agent.portable:
        return best
    at_random = agent.table is not None and not len(agent.table)
    heap: list[tuple[float, int, _Node]] = []
    for state in problem.starts.states.tolist():
        heappush(heap, (0.0, next(order), _Node(-log(problem.model.start[state]), state, problem.model.start)))
    if at_random and best:
        best = best._replace(log_chance=best.log_chance - len(best.moves) * log(len(problem.actions)))
    cheapest: dict[object, float] = {}
    budget = budget * 20 if agent.table is not None else min(budget, 50_000_000 // problem.model.states)
    while heap and budget:
        surprise, _, node = heappop(heap)
        if best and node.cost >= -best.log_chance - 1e-12:
            continue
        belief, move = node.belief, node.move
        if move and move.reading:
            belief = filtered(problem, belief, move.aim, move.reading).after
        moment = node.state if agent.sees else (node.state, move and move.reading, _fingerprint(belief))
        if cheapest.get(moment, np.inf) <= node.cost or node.depth >= problem.step_limit:
            continue
        cheapest[moment], budget = node.cost, budget - 1
        situation = Situation(node.state, belief, move, node.depth, stream_of(node.depth))
        chosen = range(len(problem.actions)) if at_random else [action_of(agent.decide(situation))]
        branches = [
            (cost + log(len(chosen)), move) for action in chosen for cost, move in _branches(agent, node.state, action)
        ]
        usual = 0.0 if agent.sees else 0.9 * min(cost for cost, _ in branches)
        for cost, move in branches:
            child = _Node(node.cost + cost, move.target, belief, move, node, node.depth + 1)
            if best and child.cost >= -best.log_chance - 1e-12:
                continue
            if problem.failures[move.target]:
                best = Failure(-child.cost, child.moves())
            elif not problem.final[move.target]:
                heappush(heap, (surprise + cost - usual, next(order), child))
        if watch:
            watch()
    return best and best._replace(proven=not heap and (agent.sees or not problem.sensing.beams))


def _fingerprint(belief: Floats) -> int:
    """The same for beliefs that differ only by rounding."""
    return hash(np.round(np.log(belief + 1e-300), 6).tobytes())


def _branches(agent: Agent, state: int, action: int) -> Iterator[tuple[float, Move]]:
    """Ranges are taken to come out exactly right; only the discrete part of a reading branches."""
    problem = agent.problem
    entries = problem.model.entries(state, action)
    for entry in range(entries.start, entries.stop):
        cost = -log(problem.model.chance[entry])
        move = move_of(problem, state, action, entry)
        if agent.sees or problem.final[move.target]:
            yield cost, move
            continue
        sensing = problem.sensing
        measured = tuple(sensing.ranges.distance[move.target].tolist()) if sensing.beams else ()
        for symbol, chance in enumerate(sensing.senses.table[sensing.senses.kind_at(action, move.target)].tolist()):
            if chance:
                yield cost - log(chance), move._replace(reading=Reading(symbol, measured))
