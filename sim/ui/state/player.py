"""The robot: its episode, its glide from cell to cell, and its scores."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.agents.agent import Agent, Settings
from sim.agents.baselines import Optimal, Random
from sim.episode import Episode, Move
from sim.problem import Problem
from sim.ui.state.jobs import Lanes
from sim.ui.state.live import same_states
from sim.ui.state.mind import Mind, Thought
from solvers.arrays import Floats, Ints
from solvers.playout import random_action
from solvers.pomdp.bayes_filter import entropy
from solvers.pomdp.particle_filter import ParticleFilter
from solvers.sampling import stream_of

SPEEDS = {"½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "16×": 16.0, "Max": 1e6}
_MOVE_SECONDS = 0.42
_REST_MOVES = 1.5  # How long the robot stays on an exit.
_FRAME_BUDGET = 0.005
# Up to this many states the filter runs all the time, so that hiding the position shows real doubt.
_ALWAYS_BELIEVES = 300_000


@dataclass
class Glide:
    move: Move
    before: Floats | None  # the belief
    share: float = 0.0


class Player:
    def __init__(self, lanes: Lanes, settings: Settings) -> None:
        self.mind, self.key = Mind(lanes, settings), stream_of(settings.seed)
        self.playing, self.speed = True, "1×"
        self.episode: Episode | None = None
        self.glide: Glide | None = None
        self.thought: Thought | None = None  # behind the move under way, or else for the next one
        self.moves_made, self.owed = 0, 0
        self.by_hand = False  # whether the user made any move of this episode
        self.last_by_hand: tuple[int, float] | None = None  # that episode's number and return
        self.returns: deque[float] = deque(maxlen=20_000)
        self.uncertainty: list[float] = []
        self.cloud: ParticleFilter | None = None
        self.notice = ""
        self._queued: deque[int | Move] = deque()
        self._number, self._rested, self._fair = 0, 0.0, True
        self._moment = object()  # a new one whenever the robot or its belief changes
        self._scored: tuple[object, ...] = ()

    @property
    def active(self) -> bool:
        return self.playing or self.behind

    @property
    def behind(self) -> bool:
        """Whether a move that was asked for is still to come, or under way."""
        return bool(self.owed or self._queued or self.glide)

    def toggle(self) -> None:
        self.playing, self.owed = not self.playing, 0
        if self.mind.error:
            self.mind.rest()

    def step(self) -> None:
        self.playing, self.owed = False, self.owed + 1

    def drive(self, action: int) -> None:
        self.playing, self.owed = False, 0
        if len(self._queued) < 100:
            self._queued.append(action)

    def restart(self) -> None:
        """The next episode begins as soon as the problem is ready."""
        self._queued.clear()
        self._end_episode()

    def replay(self, problem: Problem, moves: Sequence[Move], believes: bool) -> None:
        self.restart()
        self._begin(problem, believes)
        assert self.episode is not None
        self.episode.state = moves[0].origin
        self.playing = False
        self.owed = 0
        self._fair = False
        self._queued.extend(moves)

    def kidnap(self, state: int) -> None:
        """The robot is not told."""
        if self.episode and not self.episode.ending and not self.episode.problem.final[state]:
            self.episode.state = state
            self.glide = None
            self._fair = False
            self._moment = object()

    def lose(self) -> None:
        if self.episode and not self.episode.ending:
            self._set_belief(self.episode, self.episode.problem.anywhere())
            self._fair = False

    def update(self, problem: Problem, kind: type[Agent], policy: Ints | None, particles: int, seconds: float) -> None:
        """`policy` is the arrows on the board, which the optimal agent follows."""
        episode = self._carry_over(problem, kind)
        if (problem, kind) != self._scored:
            self._scored = (problem, kind)
            self.returns.clear()
        if particles != (len(self.cloud.particles) if self.cloud else 0) and episode.belief is not None:
            self.cloud = (
                ParticleFilter(problem.model, episode.belief, particles, stream_of(self._number)) if particles else None
            )

        time_left = seconds * SPEEDS[self.speed] / _MOVE_SECONDS
        deadline = time.perf_counter() + _FRAME_BUDGET
        while True:
            action = self._decide(episode, kind, policy)
            if self.glide:
                time_left, self.glide.share = time_left - (1 - self.glide.share), self.glide.share + time_left
                if time_left < 0:
                    return
                self.glide = None
            elif not self.active or time.perf_counter() > deadline:
                return
            elif episode.ending:
                self._rested, time_left = self._rested + time_left, max(time_left - _REST_MOVES, 0)
                if self._rested < _REST_MOVES and self.playing:
                    return
                self._end_episode()
                episode = self._carry_over(problem, kind)
            elif self._queued or action is not None:
                self._move(episode, self._queued.popleft() if self._queued else None, action or 0)
            else:
                return

    def _decide(self, episode: Episode, kind: type[Agent], policy: Ints | None) -> int | None:
        if kind in (Optimal, Random):
            self.mind.rest()
            self.thought = None
            if kind is Optimal and policy is not None:
                return int(policy[episode.state])
            return random_action(len(episode.problem.actions), episode.agent_stream)
        thought = None if episode.ending else self.mind.thought(episode, kind, self._moment)
        if not self.glide and not episode.ending:
            self.thought = thought
        if self.mind.error:
            self.playing, self.owed = False, 0
        return thought.action if thought else None

    def _move(self, episode: Episode, given: int | Move | None, action: int) -> None:
        before = episode.belief
        move = episode.follow(given) if isinstance(given, Move) else episode.step(action if given is None else given)
        self.owed = max(self.owed - (given is None), 0)
        self.by_hand = self.by_hand or isinstance(given, int)
        self.glide = Glide(move, before)
        self.moves_made = self.moves_made + 1
        self._moment = object()
        if move.reading and episode.belief is not None:
            self.uncertainty.append(entropy(episode.belief))
            if self.cloud:
                self.cloud.update(move.aim, episode.problem.sensing.likelihood(move.aim, move.reading)[0])
            if episode.surprised:
                self.notice = "That reading was impossible under the belief, so the belief has started again."
        if episode.ending and self._fair:
            if self.by_hand:
                self.last_by_hand = (episode.number, episode.total)
            else:
                self.returns.append(episode.total)

    def _end_episode(self) -> None:
        self._number += self.episode is not None
        self.episode = self.glide = self.thought = self.cloud = None

    def _begin(self, problem: Problem, believes: bool) -> None:
        self.episode = episode = Episode(
            problem, self.key, self._number, believes or problem.model.states <= _ALWAYS_BELIEVES
        )
        self.uncertainty = [] if episode.belief is None else [entropy(episode.belief)]
        self.cloud = None
        self.by_hand = False
        self._rested = 0.0
        self._fair = True
        self._moment = object()

    def _carry_over(self, problem: Problem, kind: type[Agent]) -> Episode:
        episode = self.episode
        if episode and episode.problem is not problem:
            self._queued = deque(each for each in self._queued if isinstance(each, int))
            self.glide = None
            self.cloud = None
            self.thought = None
            self.last_by_hand = None
            self._moment = object()
            fresh = not episode.moves and self._fair
            self._fair = False
            if fresh or episode.ending or not same_states(episode.problem, problem) or not episode.carry_over(problem):
                self._number += not fresh
                self.episode = None
        if self.episode is None:
            self._begin(problem, not kind.sees)
        assert self.episode is not None
        if not kind.sees and self.episode.belief is None:  # Until now it knew where it was.
            certain = np.zeros(problem.model.states)
            certain[self.episode.state] = 1
            self._set_belief(
                self.episode, certain if not self.episode.ending and self.episode.moves else problem.model.start
            )
        return self.episode

    def _set_belief(self, episode: Episode, belief: Floats) -> None:
        episode.belief = belief
        episode.update = None
        self.glide = None
        self.cloud = None
        self._moment = object()
        self.uncertainty.append(entropy(belief))
