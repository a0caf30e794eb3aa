"""What an agent is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.episode import Episode, Move
from sim.problem import Problem
from solvers.arrays import Floats, Ints, Words
from solvers.pomdp.model import Senses
from solvers.search.tree import Plan

Watch = Callable[[object], None]  # Called often during long work, and may raise to stop it.


@dataclass(frozen=True)
class Settings:
    """None stands for the agent's own default."""

    simulations: int | None = None
    depth: int | None = None
    exploration: float = 1.0
    seed: int = 0


class Situation(NamedTuple):
    """A moment of an episode. An agent with sensors only must not look at `state`."""

    state: int
    belief: Floats
    last: Move | None
    moves: int
    stream: Words

    @classmethod
    def of(cls, episode: Episode) -> Situation:
        belief = np.zeros(0) if episode.belief is None else episode.belief
        return cls(
            episode.state,
            belief,
            episode.moves[-1] if episode.moves else None,
            len(episode.moves),
            episode.agent_stream,
        )


class Agent:
    """Built-in agents keep nothing from one move to the next, so no stale plan can ever be played."""

    title = ""
    sees = False  # whether it is told its state
    table: Ints | None = None  # its action in each state, if that is all there is to it
    searches = False  # whether a move takes milliseconds, not microseconds
    portable = True  # whether episodes may be shared out to other processes

    def __init__(self, problem: Problem, settings: Settings, watch: Watch | None = None) -> None:
        self.problem, self.settings = problem, settings
        self.prepare(watch)

    def prepare(self, watch: Watch | None) -> None:
        """The work that is done once, before any episode."""

    def senses(self) -> Senses:
        """The readings that its plans branch on."""
        return self.problem.sensing.finite

    def children(self, plan: Plan, node: int, action: int) -> list[int]:
        """In a plan's tree, the most visited first."""
        return plan.tree.under(node * len(self.problem.actions) + action)

    def decide(self, situation: Situation) -> int | Plan:
        raise NotImplementedError


def action_of(decision: int | Plan) -> int:
    return decision.action if isinstance(decision, Plan) else decision
