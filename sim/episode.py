"""One robot's run through a problem, a move at a time, with what it believes along the way."""

import re
from typing import NamedTuple

import numpy as np

from sim.errors import InputError, quoted
from sim.formats.text import reading as naming
from sim.problem import STEP_LIMIT, Grid, Problem
from sim.rules import STAY, moves
from sim.sensors import Reading, Sensing, find_name
from sim.sums import plain
from solvers.arrays import Floats, Words, floats, ints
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


def move_of(problem: Problem, state: int, action: int, entry: int) -> Move:
    """Before anything is sensed."""
    way = int(problem.dynamics.way[entry]) if isinstance(problem, Grid) else None
    return Move(state, action, way, state + int(problem.model.offset[entry]), float(problem.model.payoff[entry]), None)


def describe(problem: Problem, move: Move) -> dict[str, object]:
    """A move as traces and JSON show it."""

    def place(state: int) -> object:
        return list(problem.level.cell_of(state)) if isinstance(problem, Grid) else problem.state_name(state)

    return {
        "from": place(move.origin),
        "aim": problem.actions[move.aim],
        "went": None if move.way is None else WAYS[move.way],
        "to": place(move.target),
        "reward": move.reward,
        "reading": problem.sensing.text(move.reading) if move.reading else None,
    }


def narrate(problem: Problem, move: Move) -> str:
    """A move in words."""
    aim, reward = problem.actions[move.aim], f"reward {plain(move.reward)}"
    if not isinstance(problem, Grid) or move.way is None:
        return f"{aim}, now {problem.state_name(move.target)}, {reward}"
    if problem.level.tile_at(problem.level.cell_of(move.origin)).teleport:
        return f"aimed {aim}, teleported, {reward}"
    path = moves(problem.level, ints([move.origin]))
    step, landing = path.step[0, move.way], path.landing[0, move.way]
    events = {
        f"aimed {aim}": True,
        f"went {aim}": move.way == move.aim,
        "stalled": move.way == STAY,
        f"slipped {WAYS[move.way]}": move.way not in (move.aim, STAY),
        "bumped": path.bumped[0, move.way],
        "blown on": landing != step,
        "sent back to a start": landing != move.target,
    }
    return ", ".join([*(event for event, happened in events.items() if happened), reward])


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
        self.state = int(problem.starts.states[self._draw_start()])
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
        return STEP_LIMIT if self.problem.cuts_at(len(self.moves)) else None

    def step(self, action: int) -> Move:
        move = move_of(self.problem, self.state, action, self._draw_move(action))
        self.state = move.target
        if self.belief is not None and not self.problem.final[move.target]:
            move = move._replace(reading=self._sense(self.problem.sensing, action))
        return self.follow(move)

    def follow(self, move: Move) -> Move:
        """Take a move whose outcome is already settled."""
        problem = self.problem
        action = move.aim
        reading = move.reading
        self.state = move.target
        self.total = self.total + self._weight * move.reward
        self._weight = self._weight * problem.model.discount
        self._collect()
        if reading is not None and self.belief is not None:
            self.update = filtered(problem, self.belief, action, reading)
            self.surprised = not self.update.after.any()
            if self.surprised:
                self.update = self.update._replace(after=self._afresh(action, reading))
            self.belief = self.update.after
        self.moves.append(move)
        return move

    def carry_over(self, problem: Problem) -> bool:
        """Go on in an edited problem. False if the robot's place is gone."""
        if (
            problem.model.states != self.problem.model.states
            or problem.model.width != self.problem.model.width
            or problem.final[self.state]
        ):
            return False
        if self.belief is not None and problem.sensing.names != self.problem.sensing.names:
            self.moves = [move._replace(reading=None) for move in self.moves]
        self.problem, self.update = problem, None
        if self.belief is not None:
            kept = self.belief * ~problem.final
            self.belief = kept / kept.sum() if kept.any() else problem.anywhere()
        return True

    def _collect(self) -> None:
        if self.problem.final[self.state]:
            model = self.problem.model
            self.total += self._weight * float(model.reward[model.reward_row[self.state], 0])

    def _draw_start(self) -> int:
        return throw(self.problem.starts.dice, 0, self._moves)

    def _draw_move(self, action: int) -> int:
        model = self.problem.model
        return throw(self.problem.moves, int(model.rule[self.state]) * model.actions + action, self._moves)

    def _draw_symbol(self, action: int) -> int:
        kind = self.problem.sensing.senses.kind_at(action, self.state)
        return throw(self.problem.readings, kind, self._readings) % len(self.problem.sensing.names)

    def _sense(self, sensing: Sensing, action: int) -> Reading:
        symbol = self._draw_symbol(action)
        if not sensing.beams:
            return Reading(symbol)
        noise = np.random.default_rng(self._readings).normal(0, sensing.ranges.noise, sensing.beams)
        return Reading(symbol, tuple((sensing.ranges.distance[self.state] + noise).tolist()))

    def _afresh(self, action: int, reading: Reading) -> Floats:
        anywhere = self.problem.anywhere()
        weights = anywhere * self.problem.sensing.likelihood(action, reading, anywhere)[0]
        return floats(weights / weights.sum())
