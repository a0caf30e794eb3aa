"""The chance of a rare failure, by importance sampling.

Episodes run in a harsher world, and each failure counts for the ratio of its true chance to its chance there.
The harsher world has its own chances for the start, for each move's outcome, and for the reading in each state.
It begins from where a robot with the agent's usual moves would fail, and the cross-entropy method then fits it
to the failures seen. The estimate uses only fresh episodes from the final world, so it is unbiased.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import log
from random import Random

import numpy as np

from sim.agents.agent import Agent, Situation, action_of
from sim.analysis.likeliest import Failure, likeliest_failure
from sim.episode import Episode
from sim.errors import InputError
from sim.problem import Problem
from sim.simulation import standard_error
from solvers.analysis.outcomes import chance_of
from solvers.arrays import Floats, Words
from solvers.mdp.solve import solve
from solvers.model import Model
from solvers.sampling import stream_of

EPISODES = 20_000
_HARSHNESS = (0.0, 0.1, 0.3, 0.6, 1.0)  # How far the opening rounds move every draw toward equal chances.
_ROUNDS = 10
_TRAINING = 0.04  # The share of the episodes that one round takes.
_COMMON = 0.01
_INERTIA = 8.0  # The last proposal counts as this many failures.
_DEFENCE = 0.02  # The share of every draw that keeps its true chances, so that no failure is ruled out.

Draw = tuple[int, int]  # A state and an action; a state and −1 − action for a reading; or START.
START = (-1, 0)


@dataclass(frozen=True)
class Stress:
    probability: float
    stderr: float
    episodes: int  # in all, training included
    failures: int  # among those that the estimate rests on
    effective: float  # how many equally weighted failures they are worth
    likeliest: Failure | None


class _Proposal:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.harshness, self.danger = problem, 0.0, np.zeros(problem.model.states)
        self.fitted: dict[Draw, Floats] = {}
        self.ready: dict[Draw, tuple[list[float], list[float], list[float]]] = {}

    def truth(self, draw: Draw) -> tuple[Floats, Floats | None]:
        """The true chances, and how dangerous each outcome is, if that is known."""
        problem, (state, action) = self.problem, draw
        if draw == START:
            return problem.model.start[problem.starts.states], self.danger[problem.starts.states]
        if action < 0:
            senses = problem.sensing.senses
            return senses.table[senses.kind_at(-1 - action, state)], None
        entries = problem.model.entries(state, action)
        return problem.model.chance[entries], self.danger[state + problem.model.offset[entries]]

    def chances(self, draw: Draw) -> Floats:
        if draw in self.fitted:
            return self.fitted[draw]
        true, danger = self.truth(draw)
        tilted = true * danger if danger is not None and danger.any() else true
        even = (true > 0) / np.count_nonzero(true)
        chances: Floats = (1 - self.harshness) * tilted / tilted.sum() + self.harshness * even
        return chances

    def pick(self, draw: Draw, random: Random) -> tuple[int, float, float]:
        """An outcome, the log of its true chance, and the log of its weight."""
        if draw not in self.ready:
            true = self.truth(draw)[0]
            used = (1 - _DEFENCE) * self.chances(draw) + _DEFENCE * true
            self.ready[draw] = list(accumulate(used.tolist())), true.tolist(), used.tolist()
        edges, true_list, used_list = self.ready[draw]
        outcome = bisect(edges, random.random() * edges[-1] * (1 - 1e-15))
        return outcome, log(true_list[outcome]), log(true_list[outcome] / used_list[outcome])

    def refit(self, failures: list[_Tilted]) -> None:
        """Uneven weights are flattened until several failures count, or one path would take over."""
        logs = np.array([episode.log_weight for episode in failures])
        for power in 0.7 ** np.arange(30):
            weights = np.exp(power * (logs - logs.max()))
            if _effective(weights) >= min(0.3 * len(logs), 30):
                break
        counts: dict[Draw, Floats] = {}
        for episode, weight in zip(failures, weights * _effective(weights) / weights.sum(), strict=True):
            for draw, outcome in episode.draws:
                if draw not in counts:
                    counts[draw] = _INERTIA * self.chances(draw)
                counts[draw][outcome] += weight
        self.fitted |= {draw: count / count.sum() for draw, count in counts.items()}
        self.ready.clear()


class _Tilted(Episode):
    def __init__(self, agent: Agent, key: Words, number: int, proposal: _Proposal, random: Random) -> None:
        self.proposal = proposal
        self.random = random
        self.log_weight = 0.0
        self.log_chance = 0.0
        self.draws: list[tuple[Draw, int]] = []
        super().__init__(agent.problem, key, number, believes=not agent.sees)

    def _pick(self, draw: Draw) -> int:
        outcome, log_chance, log_weight = self.proposal.pick(draw, self.random)
        self.log_chance = self.log_chance + log_chance
        self.log_weight = self.log_weight + log_weight
        self.draws.append((draw, outcome))
        return outcome

    def _draw_start(self) -> int:
        return self._pick(START)

    def _draw_move(self, action: int) -> int:
        return int(self.problem.model.entries(self.state, action).start) + self._pick((self.state, action))

    def _draw_symbol(self, action: int) -> int:
        return self._pick((self.state, -1 - min(action, len(self.problem.sensing.senses.kind) - 1)))


def _effective(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def stress(
    agent: Agent, episodes: int = EPISODES, *, seed: int = 0, watch: Callable[[int], None] | None = None
) -> Stress:
    problem, key, random = agent.problem, stream_of(seed), Random(seed)
    if not problem.failures.any():
        raise InputError("no exit here counts as a failure; give a tile `failure: true`", problem.name)
    proposal, done, size = _Proposal(problem), 0, int(_TRAINING * episodes)
    habits: dict[int, Counter[int]] = defaultdict(Counter)
    best: _Tilted | None = None

    def failures_in(count: int) -> Iterator[_Tilted]:
        nonlocal done, best
        for _ in range(count):
            episode = _Tilted(agent, key, done, proposal, random)
            while not episode.ending:
                action = action_of(agent.decide(Situation.of(episode)))
                habits[episode.state][action] += 1
                episode.step(action)
            done += 1
            if watch:
                watch(done)
            if problem.failures[episode.state]:
                best = episode if best is None or episode.log_chance > best.log_chance else best
                yield episode

    # Common failures need no help, and tilting a long episode's many readings would only add noise.
    common = agent.table is None and len(list(failures_in(size))) >= max(_COMMON * size, 2)
    if not common:
        proposal.danger = chance_of(_usual_moves(agent, habits), problem.failures)
        proposal.ready.clear()
    harsher = iter(_HARSHNESS[1:])
    for _ in range(0 if common else _ROUNDS):
        found = list(failures_in(size))
        if len(found) >= max(0.01 * size, 3) or (found and proposal.fitted):
            proposal.refit(found)
        else:
            proposal.harshness = next(harsher, 1.0)
            proposal.ready.clear()
    weights = np.zeros(episodes - done)
    found_weights = np.exp([episode.log_weight for episode in failures_in(len(weights))])
    weights[: len(found_weights)] = found_weights
    known = Failure(best.log_chance, tuple(best.moves)) if best else None
    likeliest = likeliest_failure(agent, known, min(episodes, EPISODES), (lambda: watch(done)) if watch else None)
    return Stress(
        float(weights.mean()), standard_error(weights), episodes, len(found_weights), _effective(weights), likeliest
    )


def _usual_moves(agent: Agent, habits: dict[int, Counter[int]]) -> Model:
    model = agent.problem.model
    if agent.table is not None:
        return model.following(agent.table) if len(agent.table) else model.at_random()
    policy = solve(model).policy
    for state, actions in habits.items():
        policy[state] = actions.most_common(1)[0][0]
    return model.following(policy)
