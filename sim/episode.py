"""One robot's run through a problem, a move at a time, with what it believes along the way."""

import re
from typing import NamedTuple

import numpy as np

from sim.errors import InputError, quoted
from sim.formats.text import reading as naming
from sim.problem import STEP_LIMIT, Grid, Problem
from sim.sensors import Reading, Sensing, find_name
from solvers.arrays import Floats, Words
from solvers.playout import AGENT, MOVES, READINGS, episode_stream
from solvers.pomdp.bayes_filter import Update, predict, update
from solvers.sampling import throw

WAYS = ("up", "right", "down", "left", "nowhere")


class Move(NamedTuple):
    origin: int
    aim: int
    way: int | None  # on a grid, the way that it really went: a place in WAYS
    target: int
    reward: float  # without the exit's own
    reading: Reading | None  # None if the episode ended, or there are no sensors


def filtered(problem: Problem, belief: Floats, action: int, reading: Reading) -> Update:
    sensing = problem.sensing
    held = predict(problem.model, belief, action) * ~problem.final if sensing.beams else None
    likelihood, factor = sensing.likelihood(action, reading, held)
    result = update(problem.model, belief, action, likelihood)
    return result._replace(probability=result.probability * factor)


def parse_history(problem: Problem, history: str) -> list[tuple[int, Reading]]:
    """From text such as `up:1001 right:0011`."""
    steps = []
    for number, word in enumerate(re.sub(r"\s*([:,+])\s*", r"\1", history).split(), 1):
        action, colon, text = word.partition(":")
        with naming(f"step {number} of the history"):
            if not colon:
                raise InputError(f"write ACTION:READING, not {quoted(word)}")
            steps.append((find_name("action", action, problem.actions), problem.sensing.parse(text)))
    return steps


class Episode:
    """Its luck depends only on the key and its number."""

    def __init__(self, problem: Problem, key: Words, number: int = 0, believes: bool = True) -> None:
        self.problem, self.number = problem, number
        self._moves, self._readings, self.agent_stream = (
            episode_stream(key, number, use) for use in (MOVES, READINGS, AGENT)
        )
        self.state = int(problem.starts.states[throw(problem.starts.dice, 0, self._moves)])
        self.belief: Floats | None = problem.model.start if believes and problem.has_sensors else None
        self.update: Update | None = None
        self.surprised = False  # whether the last reading was impossible, so that the belief began again
        self.moves: list[Move] = []
        self.total, self._weight = 0.0, 1.0
        self._collect()

    @property
    def ending(self) -> str | None:
        if self.problem.final[self.state]:
            return self.problem.ending_name(self.state)
        return STEP_LIMIT if len(self.moves) >= self.problem.step_limit else None

    def step(self, action: int) -> Move:
        problem, model, origin = self.problem, self.problem.model, self.state
        entry = self._draw_move(int(model.rule[origin]) * model.actions + action)
        self.state, reward = origin + int(model.offset[entry]), float(model.payoff[entry])
        self.total, self._weight = self.total + self._weight * reward, self._weight * model.discount
        self._collect()
        reading = (
            self._sense(problem.sensing, action)
            if self.belief is not None and not problem.final[self.state]
            else None
        )
        if reading is not None and self.belief is not None:
            self.update = filtered(problem, self.belief, action, reading)
            self.surprised = not self.update.after.any()
            if self.surprised:
                self.update = self.update._replace(after=self._afresh(action, reading))
            self.belief = self.update.after
        way = int(problem.dynamics.way[entry]) if isinstance(problem, Grid) else None
        self.moves.append(Move(origin, action, way, self.state, reward, reading))
        return self.moves[-1]

    def carry_over(self, problem: Problem) -> bool:
        """Go on in an edited problem. False if the robot's place is gone."""
        if (
            problem.model.states != self.problem.model.states
            or problem.model.width != self.problem.model.width
            or problem.final[self.state]
        ):
            return False
        self.problem, self.update = problem, None
        if self.belief is not None:
            kept = self.belief * ~problem.final
            self.belief = kept / kept.sum() if kept.any() else problem.anywhere()
        return True

    def _collect(self) -> None:
        if self.problem.final[self.state]:
            model = self.problem.model
            self.total += self._weight * float(model.reward[model.reward_row[self.state], 0])

    def _draw_move(self, row: int) -> int:
        return throw(self.problem.moves, row, self._moves)

    def _draw_symbol(self, kind: int) -> int:
        return throw(self.problem.readings, kind, self._readings) % len(self.problem.sensing.names)

    def _sense(self, sensing: Sensing, action: int) -> Reading:
        kinds = sensing.senses.kind
        symbol = self._draw_symbol(int(kinds[min(action, len(kinds) - 1), self.state]))
        if not sensing.beams:
            return Reading(symbol)
        noise = np.random.default_rng(self._readings).normal(0, sensing.ranges.noise, sensing.beams)
        return Reading(symbol, tuple((sensing.ranges.distance[self.state] + noise).tolist()))

    def _afresh(self, action: int, reading: Reading) -> Floats:
        anywhere = self.problem.anywhere()
        weights = anywhere * self.problem.sensing.likelihood(action, reading, anywhere)[0]
        return weights / weights.sum()
