"""The default method: tiled value iteration, then policy iteration if that turns out to crawl."""

from collections.abc import Iterator

from solvers.arrays import Floats
from solvers.mdp.method import OutOfWork, Step
from solvers.mdp.policy_iteration import policy_iteration
from solvers.mdp.tiled import relax
from solvers.model import Model


def automatic(model: Model, values: Floats, precision: float) -> Iterator[Step]:
    """Sweeps need about as many passes as an episode has aimless moves; a direct solve does not care."""
    try:
        yield from relax(model, values, precision, sweeps=1000 if model.actions == 1 else 20_000)
    except OutOfWork:
        yield from policy_iteration(model, values, precision)
