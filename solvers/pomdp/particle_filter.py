"""A particle filter that finds the robot again after losing it.

Each particle makes the move, is weighed by the reading's likelihood, and the set is resampled. Alongside,
the filter keeps the odds that it is lost: they rise when a robot that could be anywhere explains the readings
better than the particles do. That share of the particles is then drawn afresh from the reading.
"""

import numpy as np

from solvers.arrays import Floats, Ints, Words, ints
from solvers.jit import kernel
from solvers.model import Model
from solvers.sampling import Dice, move_dice, next_state, uniform

MAX_PARTICLES = 10_000_000


class ParticleFilter:
    def __init__(self, model: Model, belief: Floats, count: int, stream: Words) -> None:
        self.model = model
        self.stream = stream
        self._moves = move_dice(model)
        self._live = ~model.final()
        self.particles = self._resample(belief, count)
        self._doubt = 0.0

    def belief(self) -> Floats:
        return np.bincount(self.particles, minlength=self.model.states) / len(self.particles)

    def update(self, action: int, likelihood: Floats) -> float:
        """Returns its estimate of the chance of going on and getting the reading."""
        count, likelihood = len(self.particles), likelihood * self._live
        _move(self.model, self._moves, self.particles, action, self.stream)
        found = self.belief() * likelihood
        anywhere = likelihood / np.count_nonzero(self._live)
        # Fewer particles lose the robot more often; with very many, the estimate becomes the exact filter's.
        prior = self._doubt + (1 - self._doubt) * min(0.02, 1 / count)
        weights = (1 - prior) * found + prior * anywhere
        if weights.any():
            self._doubt = 0.5 * prior * float(anywhere.sum() / weights.sum())
            self.particles = self._resample(weights, count)
        return float(found.sum())

    def _resample(self, weights: Floats, count: int) -> Ints:
        """Systematically: evenly spaced draws add the least noise."""
        states = np.flatnonzero(weights)
        edges = np.cumsum(weights[states])
        marks = (np.arange(count) + _offset(self.stream)) / count * edges[-1]
        return ints(states[np.minimum(np.searchsorted(edges, marks, side="right"), len(states) - 1)])


@kernel
def _offset(stream: Words) -> float:
    return uniform(stream)


@kernel
def _move(model: Model, moves: Dice, particles: Ints, action: int, stream: Words) -> None:
    for at in range(len(particles)):
        particles[at] = next_state(model, moves, particles[at], action, stream)
