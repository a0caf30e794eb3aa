"""Bandits: which arm to pull, when only pulling tells what an arm pays.

Regret is what always pulling the best arm would have paid, less what was paid, in expectation. It grows
like ln t for UCB1 and Thompson sampling, and like t for ε-greedy, which never stops exploring.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.jit import kernel
from solvers.search.tree import upper_confidence

ARMS = (0.20, 0.55, 0.50, 0.80)
WIDTH = 2**0.5


class Record(NamedTuple):
    """Many runs at once. Each array is [run, arm]."""

    wins: Floats
    pulls: Ints
    epsilon: float

    def means(self) -> Floats:
        return self.wins / np.maximum(self.pulls, 1)


def ucb1(record: Record, random: np.random.Generator) -> Ints:
    choices = np.empty(len(record.pulls), np.int32)
    _choose(record.means(), record.pulls, int(record.pulls[0].sum()), choices)
    return choices


def thompson(record: Record, random: np.random.Generator) -> Ints:
    return ints(random.beta(1 + record.wins, 1 + record.pulls - record.wins).argmax(axis=1))


def epsilon_greedy(record: Record, random: np.random.Generator) -> Ints:
    runs, arms = record.pulls.shape
    scores = np.where(record.pulls > 0, record.means(), 2) + 1e-12 * random.random((runs, arms))
    return ints(np.where(random.random(runs) < record.epsilon, random.integers(arms, size=runs), scores.argmax(axis=1)))


class Rule(NamedTuple):
    title: str
    choose: Callable[[Record, np.random.Generator], Ints]
    explanation: str


RULES = {
    "ucb1": Rule(
        "UCB1",
        ucb1,
        "Pulls the arm with the highest mean + √(2 ln t / pulls). The bonus shrinks as an arm is tried, so doubt "
        "earns a turn. The tree search picks its actions by the same rule.",
    ),
    "thompson": Rule(
        "Thompson sampling", thompson, "Draws a chance for each arm from its Beta posterior, and pulls the highest."
    ),
    "epsilon-greedy": Rule("ε-greedy", epsilon_greedy, "Pulls the best arm so far, but a random one with chance ε."),
}


class Regret(NamedTuple):
    mean: Floats  # [round] so far
    stderr: Floats  # [round]
    pulls: Floats  # [arm] on average, at the end


def regret(
    arms: Floats,
    rule: str,
    *,
    rounds: int,
    runs: int,
    seed: int = 0,
    epsilon: float = 0.1,
    watch: Callable[[int], None] | None = None,
) -> Regret:
    """Every rule meets the same luck."""
    world, chooser = np.random.default_rng(seed).spawn(2)
    record = Record(np.zeros((runs, len(arms))), np.zeros((runs, len(arms)), np.int32), epsilon)
    everyone = np.arange(runs)
    lost = np.zeros(runs)
    (mean, stderr) = np.zeros((2, rounds))
    for turn in range(rounds):
        choices = RULES[rule].choose(record, chooser)
        record.wins[everyone, choices] += world.random(runs) < arms[choices]
        record.pulls[everyone, choices] += 1
        lost += arms.max() - arms[choices]
        mean[turn] = lost.mean()
        stderr[turn] = lost.std() / np.sqrt(max(runs - 1, 1))
        if watch:
            watch(turn)
    return Regret(mean, stderr, record.pulls.mean(axis=0))


@kernel
def _choose(means: Floats, pulls: Ints, total: int, choices: Ints) -> None:
    for run in range(len(choices)):
        choices[run] = upper_confidence(means[run], pulls[run], total, WIDTH)
