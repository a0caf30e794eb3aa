"""Gaussian-process search: model an expensive function, and try next where the model expects the most.

k(x, x′) = exp(−|x − x′|² / 2ℓ²)        mean = kᵀ(K + σ²I)⁻¹y        variance = 1 − kᵀ(K + σ²I)⁻¹k
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, floats

_CANDIDATES = 400


class Process(NamedTuple):
    x: Floats  # [trial, dimension]
    y: Floats  # [trial]
    length: float
    noise: float  # a variance
    level: float = 0.0  # the prior's mean
    height: float = 1.0  # the prior's deviation

    def _kernel(self, left: Floats, right: Floats) -> Floats:
        kernel: Floats = np.exp(-0.5 * ((left[:, None] - right[None]) ** 2).sum(axis=2) / self.length**2)
        return kernel

    def _factor(self) -> tuple[Floats, Floats]:
        lower = floats(np.linalg.cholesky(self._kernel(self.x, self.x) + (self.noise + 1e-12) * np.eye(len(self.y))))
        return lower, floats(np.linalg.solve(lower, (self.y - self.level) / self.height))

    def log_evidence(self) -> float:
        lower, whitened = self._factor()
        return float(-0.5 * whitened @ whitened - np.log(np.diag(lower)).sum())

    def _project(self, points: Floats) -> tuple[Floats, Floats]:
        lower, whitened = self._factor()
        weights = floats(np.linalg.solve(lower, self._kernel(self.x, points)))
        return self.level + self.height * weights.T @ whitened, weights

    def posterior(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the deviation."""
        mean, weights = self._project(points)
        return mean, self.height * np.sqrt(np.maximum(1 - (weights**2).sum(axis=0), 1e-18))

    def sample(self, points: Floats, random: np.random.Generator) -> Floats:
        mean, weights = self._project(points)
        covariance = self._kernel(points, points) - weights.T @ weights + 1e-8 * np.eye(len(points))
        sample: Floats = mean + self.height * np.linalg.cholesky(covariance) @ random.standard_normal(len(points))
        return sample

    def negated(self) -> Process:
        return self._replace(y=-self.y, level=-self.level)


def fit(x: Floats, y: Floats) -> Process:
    """The length and the noise that explain the data best. The inputs should lie in the unit cube."""
    choices = product((0.2, 0.3, 0.13, 0.5, 0.08), (1e-5, 1e-3, 0.01, 0.1, 0.4))
    return max(
        (Process(x, y, *choice, float(y.mean()), float(y.std()) or 1.0) for choice in choices), key=Process.log_evidence
    )


def expected_improvement(process: Process, points: Floats, random: np.random.Generator | None = None) -> Floats:
    from scipy.special import ndtr

    mean, deviation = process.posterior(points)
    z = (mean - process.y.max()) / deviation
    improvement: Floats = deviation * (z * ndtr(z) + np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi))
    return improvement


def upper_confidence_bound(process: Process, points: Floats, random: np.random.Generator | None = None) -> Floats:
    mean, deviation = process.posterior(points)
    bound: Floats = mean + np.sqrt(0.4 * points.shape[1] * np.log(2 * len(process.y)) + 2) * deviation
    return bound


ACQUISITIONS: dict[str, Callable[[Process, Floats, np.random.Generator], Floats]] = {
    "ei": expected_improvement,
    "ucb": upper_confidence_bound,
    "thompson": Process.sample,
}


class Trial(NamedTuple):
    process: Process  # of all trials so far
    following: Floats  # the point to try next

    def best(self) -> int:
        """The trial with the highest posterior mean: a lucky sample does not count."""
        return int(self.process.posterior(self.process.x)[0].argmax())


def maximise(
    function: Callable[[Floats], float], dimensions: int, acquisition: str, random: np.random.Generator
) -> Iterator[Trial]:
    """Over the unit cube, without end. The first few trials are spread out by a Latin hypercube."""
    opening = 2 + dimensions
    points = list(
        (random.permuted(np.tile(np.arange(opening), (dimensions, 1)), axis=1).T + random.random((opening, dimensions)))
        / opening
    )
    results: list[float] = []
    while True:
        results.append(function(points[len(results)]))
        process = fit(floats(points[: len(results)]), floats(results))
        if len(results) == len(points):
            nearby = points[int(np.argmax(results))] + 0.05 * random.standard_normal((_CANDIDATES // 4, dimensions))
            candidates = np.clip(np.vstack((random.random((_CANDIDATES, dimensions)), nearby)), 0, 1)
            points.append(candidates[ACQUISITIONS[acquisition](process, candidates, random).argmax()])
        yield Trial(process, points[len(results)])
