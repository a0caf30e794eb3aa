"""A model whose state is hidden: a Markov decision process, and what the robot senses after each move."""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, floats, ints
from solvers.jit import inline
from solvers.model import Model


class Senses(NamedTuple):
    """States that look alike share a *kind*: sixteen wall patterns serve a map of any size."""

    kind: Ints  # [action, state reached]; a single row if the action makes no difference
    table: Floats  # [kind, reading] chances

    def kind_at(self, action: int, state: int) -> int:
        return int(self.kind[min(action, len(self.kind) - 1), state])

    def likelihood(self, action: int, reading: int) -> Floats:
        """[state]"""
        likelihood: Floats = self.table[:, reading].take(self.kind[min(action, len(self.kind) - 1)])
        return likelihood


class Ranges(NamedTuple):
    """Real numbers sensed on top of the reading: true distances, plus Gaussian noise."""

    distance: Floats  # [state, beam]; no beams if there is no such sensor
    noise: float

    def log_likelihood(self, measured: Floats) -> Floats:
        """[state] of the density"""
        miss = ((self.distance - measured) / self.noise) ** 2
        log: Floats = -0.5 * miss.sum(axis=1) - len(measured) * np.log(self.noise * np.sqrt(2 * np.pi))
        return log


class Pomdp(NamedTuple):
    model: Model
    senses: Senses
    live: Ints  # the states that are not final: the only ones that a belief can hold
    ending: Floats  # [state] the value of a final state; NaN for the others

    @property
    def readings(self) -> int:
        return int(self.senses.table.shape[1])


def hide(model: Model, senses: Senses) -> Pomdp:
    final = model.final()
    return Pomdp(model, senses, ints(np.flatnonzero(~final)), floats(np.where(final, model.best_rewards(), np.nan)))


def senses_of(chances: Floats) -> Senses:
    """From a full table, [action, state reached, reading]."""
    kinds: dict[bytes, int] = {}
    rows = floats(chances[:1] if (chances == chances[0]).all() else chances)
    kind = [[kinds.setdefault(row.tobytes(), len(kinds)) for row in by_state] for by_state in rows]
    return Senses(ints(kind), floats([np.frombuffer(row) for row in kinds]))


@inline
def kind_of(senses: Senses, action: int, state: int) -> int:
    return int(senses.kind[np.uint64(min(action, len(senses.kind) - 1)), np.uint64(state)])
