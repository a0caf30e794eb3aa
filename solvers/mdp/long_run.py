"""The best long-run reward per step, by multichain policy iteration.

As γ → 1 a policy's value approaches  gain / (1 − γ) + bias.  With P* the long-run average of the powers of P,

    gain = P* r        bias = r − gain + P bias        tail = −bias + P tail        P* bias = P* tail = 0.

A round switches to actions with a higher P gain, or else r + P bias, or else P tail. When none is left, the
policy has the best gain in every state, and among such policies the best bias (Veinott's theorem).
Differences below a relative 1e-10 count as ties.
"""

from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints
from solvers.mdp.bellman import advantages
from solvers.mdp.greedy import progressing
from solvers.mdp.linear_system import factorise
from solvers.mdp.method import OutOfWork, Step, quietly
from solvers.mdp.tiled import relax
from solvers.model import Model

TIE = 1e-10
_MAX_ROUNDS = 500


class LongRun(NamedTuple):
    gain: Floats
    bias: Floats
    policy: Ints
    gain_error: float
    bias_error: float


def long_run(model: Model, best_bias: bool = False) -> Generator[Step, None, LongRun]:
    """Ignores the model's discount. Without `best_bias` it stops as soon as the gain is the best."""
    nearly = model._replace(discount=0.999)
    guess = np.full(model.states, np.nan)
    scale = model.reward_scale()
    with suppress(OutOfWork):  # Only a head start: it spares the rounds in which a policy dawdles.
        yield from quietly(relax(nearly, guess, 1e-9 * scale, sweeps=2000))
    policy = progressing(nearly, guess, 1e-8 * scale)

    model = model._replace(discount=1.0)
    unpaid = model.with_rewards(np.zeros((model.states, model.actions)))
    everyone = np.arange(model.states)
    for _ in range(_MAX_ROUNDS):
        gain, bias, tail, moves = _evaluate(model.following(policy))
        yield Step(gain, 0.0, model.states, "evaluate", policy)
        tests = [(unpaid, gain), (model, bias), (unpaid, tail)][: 3 if best_bias else 2]
        tied = np.isfinite(model.rewards())
        slips: list[float] = []
        for rewarded, terms in tests:
            table, rounding = advantages(rewarded, terms)
            table = np.where(tied, table, -np.inf)
            target = (0.0, gain, bias)[len(slips)]
            slips.append(float(np.abs(table.max(axis=1) - target).max()) + rounding)
            tied = table >= table.max(axis=1, keepdims=True) - TIE * scale - 1e-14 * np.abs(terms).max()
            behind = ~tied[everyone, policy]
            if behind.any():
                policy[behind] = table[behind].argmax(axis=1)
                yield Step(gain, slips[-1], model.states, "improve", policy)
                break
        else:
            gain_error = slips[0] * moves + slips[1]
            return LongRun(gain, bias, policy, gain_error, 2 * moves * gain_error + slips[-1])
    raise OutOfWork(f"the policy was still changing after {_MAX_ROUNDS} rounds")


def _evaluate(chain: Model) -> tuple[Floats, Floats, Floats, float]:
    """Gain, bias, tail, and the most moves expected before an exit or an anchor."""
    from scipy.sparse import diags_array

    matrix, rewards = chain.matrix(), chain.best_rewards()
    anchors = _anchors(chain)
    cut = np.ones(chain.states)
    cut[anchors] = 0
    until_anchor = factorise(matrix @ diags_array(cut))
    moves, into_anchor = until_anchor(np.ones(chain.states)), matrix[:, anchors]

    def average(terms: Floats) -> Floats:
        return until_anchor(into_anchor @ (until_anchor(terms)[anchors] / moves[anchors]))

    def deviation(terms: Floats) -> Floats:
        relative = until_anchor(terms)
        return relative - average(relative)

    gain = average(rewards)
    bias = deviation(rewards - gain)
    return gain, bias, deviation(-bias), float(np.abs(moves).max())


def _anchors(chain: Model) -> Ints:
    """One state in each class that the chain never leaves: the busiest, so that returns to it are short."""
    from scipy.sparse.csgraph import connected_components

    matrix = chain.matrix()
    count, component = connected_components(matrix, connection="strong")
    source, target = matrix.nonzero()
    leaky = np.zeros(count, bool)
    leaky[component[source[component[source] != component[target]]]] = leaky[component[chain.final()]] = True
    members = np.flatnonzero(~leaky[component])
    if len(members):
        visits = factorise((1 - 1e-8) * matrix[members][:, members], transposed=True)(np.ones(len(members)))
        members = members[np.argsort(-visits, kind="stable")]
    anchors: Ints = members[np.unique(component[members], return_index=True)[1]].astype(np.int32)
    return anchors
