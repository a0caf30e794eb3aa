"""What information is worth to a robot that will go on with its sensors afterwards.

    perfect (EVPI) = Σ b(s) V(certain of s) − V(b)
    sample  (EVSI) = Σ P(o | b) V(b after reading o) − V(b)

V is convex, so 0 ≤ sample ≤ perfect.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats
from solvers.pomdp.lower_bound import Policy, blind, lower_bound
from solvers.pomdp.model import Pomdp
from solvers.pomdp.qmdp import fast_informed, qmdp
from solvers.pomdp.sarsop import sarsop
from solvers.sampling import stream_of

MAX_STATES = 2500  # Beyond this, the bounds are too wide to be of use.
WORK = 40_000_000
_MOST_BELIEFS = 64  # Beyond this many, the unlikeliest keep the bounds that the others' work has given them.


class Worth(NamedTuple):
    estimate: float
    lower: float  # proven
    upper: float  # proven


def estimate(pomdp: Pomdp, policy: Policy, belief: Floats, action: int = 0) -> tuple[float, float]:
    """The worth of the position and of one more reading, if these vectors were the whole truth."""
    held = np.flatnonzero(belief > 1e-6 * belief.max())
    weighted, senses = belief[held, None] * policy.alpha[held], pomdp.senses
    now = weighted.sum(axis=0).max()
    likelihood = senses.table[senses.kind[min(action, len(senses.kind) - 1), held]]
    sensed = np.einsum("so,sk->ok", likelihood, weighted).max(axis=1).sum()
    return max(float(weighted.max(axis=1).sum() - now), 0.0), max(float(sensed - now), 0.0)


def worth(
    pomdp: Pomdp, belief: Floats, action: int = 0, *, work: int = WORK, watch: Callable[[float], None] | None = None
) -> tuple[Worth, Worth]:
    """Of the position, and of one more reading such as `action` gives. `watch` gets the share done."""
    informed, lower = qmdp(pomdp.model), lower_bound(pomdp, blind(pomdp))
    for _ in zip(range(200), fast_informed(pomdp, informed, 1e-7), strict=False):
        pass
    tolerance, done = 1e-6 * pomdp.model.reward_scale(), 0.0

    def bounds(start: Floats, share: float) -> Floats:
        nonlocal done
        high = informed.value(start)
        there = pomdp._replace(model=pomdp.model._replace(start=start))
        for high, spent in sarsop(there, lower, informed, tolerance, stream_of()):  # noqa: B007
            if watch:
                watch(done + min(spent / work, share))
            if spent > share * work:
                break
        done += share
        return np.array([lower.policy().value(start), high])

    now, sensed, known = bounds(belief, 0.4), np.zeros(2), np.zeros(2)
    for reading in range(pomdp.readings):
        joint = belief * pomdp.senses.likelihood(action, reading)
        if (chance := float(joint.sum())) > 0:
            sensed += chance * bounds(joint / chance, 0.3 * chance)
    states = np.argsort(-belief, kind="stable")[: np.count_nonzero(belief)]
    most = min(_MOST_BELIEFS, 100_000 // len(pomdp.live))
    for state in states[:most]:
        known += belief[state] * bounds((np.arange(len(belief)) == state).astype(float), 0.3 * belief[state])
    rest = states[most:]
    known += [belief[rest] @ each.alpha[rest].max(axis=1) for each in (lower.policy(), informed)]

    # More information never hurts, so each bound also holds for its neighbour.
    now[0] = max(now[0], lower.policy().value(belief))
    lows = np.maximum.accumulate([now[0], sensed[0], known[0]])
    highs = np.minimum.accumulate([known[1], sensed[1], now[1]])[::-1]
    sample, perfect = (
        Worth(float(lows[i] - lows[0]), max(float(lows[i] - highs[0]), 0.0), float(highs[i] - lows[0])) for i in (1, 2)
    )
    return perfect, sample
