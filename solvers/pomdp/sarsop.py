"""SARSOP (Kurniawati, Hsu and Lee): close the gap between two bounds along the beliefs that good play reaches.

A dive from the start follows the action with the highest upper bound, and the reading with the most
gap left to close. It carries two targets down: the lower and the upper bound that a belief must pass for the
start's bounds to move. It stops where a belief meets its upper target and is not predicted to beat its lower
one; the prediction is the mean over beliefs of like entropy and like first bound. Then every belief on
the path is backed up, in both bounds.

Dives take turns with the simulated trials of `trials`, which raise the lower bound much sooner. Vectors and
points are pruned by disuse.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Mask, Words
from solvers.jit import kernel, widened
from solvers.pomdp.lookahead import (
    Ahead,
    Belief,
    Pool,
    belief_at,
    best_vector,
    has_room,
    look,
    make_pool,
    move,
    pool_of,
    sense,
    sparse,
)
from solvers.pomdp.lower_bound import LowerBound, Policy, back_up
from solvers.pomdp.model import Pomdp
from solvers.pomdp.trials import Trials, horizon_of
from solvers.pomdp.upper_bound import UpperBound, lower_to, sawtooth, upper_bound

_BINS = 8
_MAX_DEPTH = 500
_WORK_PER_PAUSE = 20_000
_QUIET_BATCHES = 6


class _Dive(NamedTuple):
    path: Pool
    child: Pool  # scratch for one belief
    q: Floats  # [action] upper bounds
    exact: Mask  # [action] whether the points have been consulted
    worth: Floats  # [action, reading] chance times the upper bound
    bins: Floats  # [entropy, first bound, (sum, count)]
    span: Floats  # the lowest and the highest first bound


def sarsop(
    pomdp: Pomdp, lower: LowerBound, informed: Policy, tolerance: float, stream: Words
) -> Iterator[tuple[float, int]]:
    """Raises `lower` in place. Yields the upper bound at the start and the work done, until the gap closes."""
    upper = upper_bound(pomdp, informed)
    trials = Trials(pomdp, lower, informed, stream)
    start, ahead, actions = sparse(pomdp.model.start), trials.ahead, pomdp.model.actions
    depth, corners = min(horizon_of(pomdp, 1e-9), _MAX_DEPTH), upper.corner[pomdp.live]
    dive = _Dive(
        path=pool_of(start, depth + 1, min(depth + 1, 50 + 4_000_000 // len(corners)) * len(corners)),
        child=make_pool(1, len(corners)),
        q=np.empty(actions),
        exact=np.empty(actions, bool),
        worth=np.empty((actions, pomdp.readings)),
        bins=np.zeros((_BINS, _BINS, 2)),
        span=np.array([informed.alpha[pomdp.live].min(), corners.max() + 1e-300]),
    )
    high = informed.value(pomdp.model.start)
    diving = 0
    simulating = 0.0
    tidied = 0

    def low() -> float:
        return best_vector(start, lower.alpha, int(lower.counts[0]), ahead)[1]

    def spent() -> int:
        """Turns go by work and not by the clock, so that a seed gives one result."""
        work, ahead.size[1], upper.counts[2] = int(ahead.size[1] + upper.counts[2]), 0, 0
        return work

    while (gap := high - low()) > tolerance:
        if simulating <= diving:
            raised = low()
            trials.run()
            # Trials that no longer help give up most of their turns.
            simulating += spent() * (0.5 if low() - raised > 1e-5 * gap else 3)
        else:
            for step in range(_descend(pomdp, lower, upper, dive, ahead, max(0.5 * gap, 0.95 * tolerance)), -1, -1):
                value = _update(pomdp, lower, upper, dive, ahead, step)
                diving += 60  # The call itself.
                if ahead.size[1] + upper.counts[2] > _WORK_PER_PAUSE:
                    diving += spent()
                    yield high, diving + trials.work
            high, diving = min(high, value), diving + spent()
            if upper.counts[1] > 1.05 * tidied + 50:
                upper.tidy()
                tidied = int(upper.counts[1])
        yield high, diving + trials.work
    # The gap says little about how far the lower bound can still rise, and trials are cheap.
    quiet = 0
    for _ in range(20 * _QUIET_BATCHES):
        raised = low()
        trials.run()
        yield high, diving + trials.work
        quiet = quiet + 1 if low() - raised <= 1e-6 * tolerance else 0
        if quiet == _QUIET_BATCHES:
            return


@kernel
def _best_upper(pomdp: Pomdp, upper: UpperBound, dive: _Dive, ahead: Ahead, belief: Belief) -> int:
    """The action with the highest upper bound. The costly points are consulted only for actions that lead."""
    actions, discount = len(dive.q), pomdp.model.discount
    for action in range(actions):
        reward = move(pomdp, belief, action, ahead)
        dive.q[action] = reward + discount * look(pomdp, action, upper.informed, actions, ahead)
        dive.exact[action] = False
    while True:
        best = 0
        for action in range(actions):
            best = action if dive.q[action] > dive.q[best] else best
        if dive.exact[best]:
            return best
        dive.q[best], dive.exact[best] = move(pomdp, belief, best, ahead), True
        look(pomdp, best, upper.informed, actions, ahead)
        for reading in range(len(ahead.mass)):
            mass, worth = ahead.mass[reading], ahead.worth[reading]
            if mass > 1e-12 and sense(pomdp, best, reading, ahead, 0.0, dive.child, widened(0)):
                worth = mass * sawtooth(upper, belief_at(dive.child, 0), worth / mass)[0]
            dive.worth[best, reading] = worth
            dive.q[best] += discount * worth


@kernel
def _bin_of(upper: UpperBound, dive: _Dive, ahead: Ahead, belief: Belief) -> tuple[int, int, float]:
    first, entropy = best_vector(belief, upper.informed, len(dive.q), ahead)[1], 0.0
    for chance in belief.chance:
        entropy -= chance * np.log(chance)
    spread = entropy / np.log(len(upper.corner) + 1)
    height = (first - dive.span[0]) / (dive.span[1] - dive.span[0])
    return (min(int(_BINS * spread), _BINS - 1), int((_BINS - 1e-9) * (min(height, 1.0) if height > 0 else 0.0)), first)


@kernel
def _descend(pomdp: Pomdp, lower: LowerBound, upper: UpperBound, dive: _Dive, ahead: Ahead, gap: float) -> int:
    """Fills in the path. Returns the depth of its last belief."""
    discount = pomdp.model.discount
    count = widened(lower.counts[0])
    depth = widened(0)
    low_target = best_vector(belief_at(dive.path, 0), lower.alpha, count, ahead)[1]
    high_target = low_target + gap
    while discount > 0 and has_room(pomdp, dive.path, depth + 1):
        belief = belief_at(dive.path, depth)
        best = _best_upper(pomdp, upper, dive, ahead, belief)
        high, low = dive.q[best], -np.inf
        for action in range(len(dive.q)):
            reward = move(pomdp, belief, action, ahead)
            low = max(low, reward + discount * look(pomdp, action, lower.alpha, count, ahead))
        row, column, first = _bin_of(upper, dive, ahead, belief)
        predicted = dive.bins[row, column, 0] / dive.bins[row, column, 1] if dive.bins[row, column, 1] else first
        settled = high <= max(high_target, low + gap) and min(predicted, high) <= low_target
        if depth and (settled or high <= low + 0.5 * gap):
            break
        low_target, high_target = max(low_target, low), max(high_target, low + gap)

        low_q = move(pomdp, belief, best, ahead)
        low_q += discount * look(pomdp, best, lower.alpha, count, ahead)
        going_on, chosen, most = 0.0, -1, -np.inf
        for mass in ahead.mass:
            going_on += mass
        gap /= discount * max(going_on, 1e-9)
        for reading in range(len(ahead.mass)):
            excess = dive.worth[best, reading] - ahead.worth[reading] - gap * ahead.mass[reading]
            if ahead.mass[reading] > 1e-12 and excess > most:
                chosen, most = reading, excess
        if chosen < 0:
            break
        mass = ahead.mass[chosen]
        low_target = ((low_target - low_q) / discount + ahead.worth[chosen]) / mass
        high_target = ((high_target - high) / discount + dive.worth[best, chosen]) / mass
        depth += 1
        sense(pomdp, best, chosen, ahead, 0.0, dive.path, depth)
    return depth


@kernel
def _update(pomdp: Pomdp, lower: LowerBound, upper: UpperBound, dive: _Dive, ahead: Ahead, depth: int) -> float:
    """Backs up both bounds at one belief of the path. Returns the upper."""
    belief = belief_at(dive.path, depth)
    back_up(pomdp, lower, belief, ahead)
    value: float = dive.q[_best_upper(pomdp, upper, dive, ahead, belief)]
    lower_to(pomdp, upper, belief, value)
    row, column, _ = _bin_of(upper, dive, ahead, belief)
    dive.bins[row, column, 0] += value
    dive.bins[row, column, 1] += 1
    return value
