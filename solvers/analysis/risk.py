"""Maximising the expected utility −exp(−A · return). Values are certainty equivalents.

    Vₜ(s) = max over a of  −(1 / Aₜ) ln Σ P(s′ | s, a) exp(−Aₜ (r + γ Vₜ₊₁(s′)))        Aₜ = A γᵗ

Under a discount, later rewards are smaller stakes, so the robot grows bolder with time. The induction starts
from the risk-neutral values at a time so late that, by Hoeffding's lemma, the difference is within the tolerance.

At discount 1 nothing depends on time. Sweeps from the risk-neutral values bound the answer on one side, and
sweeps with every reward nudged give values that provably bound it on the other.
"""

from collections.abc import Generator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers.arrays import Floats, Ints, row_max
from solvers.errors import Unsuitable
from solvers.jit import inline, kernel, widened
from solvers.mdp.automatic import automatic
from solvers.mdp.bellman import q_values
from solvers.mdp.greedy import progressing
from solvers.mdp.method import WORKING, Answer, Solving, Step
from solvers.mdp.solve import solving
from solvers.mdp.undiscounted import TooClose, reduce
from solvers.model import Model
from solvers.parallel import over_ranges
from solvers.sampling import reward_of, row_of

_MAX_SWEEPS = 200_000
_MAX_SCHEDULE = 50_000_000


class Schedule(NamedTuple):
    """Filled in by `risk_sensitive`: from each of these moves on, the policy is the matching one."""

    moves: list[int]
    policies: list[NDArray[np.int16]]


def risk_sensitive(model: Model, aversion: float, tolerance: float, schedule: Schedule | None = None) -> Solving:
    schedule = schedule or Schedule([], [])
    if aversion and model.discount < 1:
        return (yield from _discounted(model, aversion, tolerance, schedule))
    answer = yield from (
        _undiscounted(model, aversion, tolerance) if aversion else solving(model, automatic, tolerance)
    )
    schedule.moves.append(0)
    schedule.policies.append(answer.policy.astype(np.int16))
    return answer


def equivalents(model: Model, values: Floats, aversion: float) -> Floats:
    """[state, action] certainty equivalents."""
    table = np.empty((model.states, model.actions))
    over_ranges(lambda *part: _equivalents(model, values, aversion, table, *part), model.states)
    return table


def _discounted(model: Model, aversion: float, tolerance: float, schedule: Schedule) -> Solving:
    neutral = yield from solving(model, automatic, tolerance / 2)
    discount, values, policy = model.discount, neutral.values, neutral.policy
    # A return is a discounted sum of payoffs, and at most one reward for ending.
    span = np.ptp(np.append(model.payoff, 0)) / (1 - discount) + np.ptp(np.append(model.reward[~model.continues()], 0))
    error, moves = abs(aversion) * float(span) ** 2 / 8, 0
    while moves < _MAX_SWEEPS and (not moves or error > tolerance / 4):
        error, moves = error * discount**2, moves + 1
    schedule.moves.append(0)
    schedule.policies.append(policy.astype(np.int16))
    earlier, tie = np.empty_like(values), tolerance * (1 - discount)
    for move in range(moves - 1, -1, -1):
        induce = partial(_induce, model, values, aversion * discount**move, tie, earlier, policy)
        if any(over_ranges(induce, model.states)):
            if len(schedule.moves) * model.states > _MAX_SCHEDULE:
                del schedule.moves[-1], schedule.policies[-1]
            schedule.moves[:1] = 0, move + 1
            schedule.policies.insert(0, policy.astype(np.int16))
        values, earlier = earlier, values
        yield Step(values, 0.0, model.states)
    rounding = 2e-15 * (float(np.abs(values).max()) + model.reward_scale()) / (1 - discount)
    return _answer(values, policy, error + neutral.error_bound * discount**moves + rounding, tolerance)


def _undiscounted(model: Model, aversion: float, tolerance: float) -> Solving:
    try:
        reduction = yield from reduce(model)
    except TooClose:
        reduction = None
    if reduction is None or (reduction.infinity > 0).any() or (aversion < 0 and _touches(model, reduction.infinite)):
        raise Unsuitable(
            "at discount 1 this level has loops that pay or traps, "
            "so its risk has no finite answer; use a discount below 1"
        )
    problem = reduction.problem
    neutral = yield from solving(problem, automatic, tolerance / 10)
    side = float(np.sign(aversion))
    values = neutral.values + side * neutral.error_bound * ~problem.final()
    bound, nudge = np.inf, side * tolerance / 4 / reduction.moves
    for _ in range(4):
        values, settled = yield from _settle(problem, values, aversion, 0.0, abs(nudge) / 4)
        other, _ = yield from _settle(problem, values, aversion, nudge, abs(nudge) / 4, quiet=True)
        finite = np.isfinite(values)
        live = finite & ~problem.final()
        if not settled or not np.isfinite(other[finite]).all():
            break
        if (side * (row_max(equivalents(problem, other, aversion))[live] - other[live]) > 0).all():
            rounding = 1e-14 * np.abs(values[finite]).max(initial=0)
            bound = float(np.abs(other[finite] - values[finite]).max(initial=0) + rounding)
        if bound <= tolerance:
            break
        nudge *= min(0.25, 0.5 * tolerance / bound) if bound < np.inf else 4

    # Rewards that give the certainty equivalents as advantages, so that ties are broken in the usual way.
    lifted, finite_model = reduction.lift(values), reduction.finite
    table = equivalents(finite_model, lifted, aversion)
    plain = np.where(np.isfinite(lifted), lifted, 0.0)
    ahead = q_values(finite_model.with_rewards(np.zeros_like(table)), plain)
    shaped = finite_model.with_rewards(np.clip(table - ahead, -1e200, 1e200))
    tie = abs(nudge) * (1 if reduction.resting is None else 2 + np.log2(problem.states))
    policy = progressing(shaped, plain, tie, None if reduction.resting is None else reduction.resting & (lifted <= tie))
    policy[reduction.infinite] = reduction.action
    return _answer(reduction.whole(values), policy, bound, tolerance)


def _touches(model: Model, states: Ints) -> bool:
    """Whether any move leads into these states or out of them."""
    inside = np.isin(np.arange(model.states), states)
    outcomes = model.outcomes()
    return bool((inside[outcomes.row // model.actions] != inside[outcomes.target]).any())


def _settle(
    model: Model, values: Floats, aversion: float, nudge: float, precision: float, quiet: bool = False
) -> Generator[Step, None, tuple[Floats, bool]]:
    """Sweep, with `nudge` taken from every move's reward. States that provably run away become infinite."""
    side, cost = float(np.sign(aversion)), nudge * ~model.final()
    for sweep in range(1, _MAX_SWEEPS):
        with np.errstate(invalid="ignore"):
            # Part steps, or values could swing between two tables for ever.
            new = 0.9 * (row_max(equivalents(model, values, aversion)) - cost) + 0.1 * values
            fall = np.nan_to_num(side * (values - new), nan=0.0)
        values = new
        step = Step(values, float(np.abs(fall).max()), model.states)
        yield WORKING if quiet else step
        if (np.abs(fall) <= precision + 1e-15 * np.abs(values)).all() and step.change < 1e300:
            return values, True
        if sweep >= 64 and sweep.bit_count() == 1:
            # If these states keep falling even when every way out is perfect, they fall without end.
            falling = fall > 8 * precision
            while falling.any():
                best = row_max(equivalents(model, np.where(falling, values, side * np.inf), aversion))
                with np.errstate(invalid="ignore"):
                    still = falling & (side * (values - best) > 4 * precision)
                if np.array_equal(still, falling):
                    break
                falling = still
            values = np.where(falling, -side * np.inf, values)
    return values, False


def _answer(values: Floats, policy: Ints, bound: float, tolerance: float) -> Answer:
    return Answer(
        values,
        policy,
        bound,
        "" if bound <= tolerance else "the certainty equivalents could not be proven to the tolerance",
    )


@inline
def _outcome(model: Model, values: Floats, state: int, entry: int) -> float:
    worth: float = model.payoff[entry] + model.discount * values[np.uint64(state + model.offset[entry])]
    return worth


@inline
def _equivalent(model: Model, values: Floats, aversion: float, state: int, action: int, to_beat: float) -> float:
    """Or −inf, if a quick bound shows that it is below `to_beat`.

    Exponents are measured from the outcome that weighs the most, so none is positive and nothing overflows.
    """
    row, reward = row_of(model, state, action), reward_of(model, state, action)
    begin, end = np.uint64(model.first[np.uint64(row)]), np.uint64(model.first[np.uint64(row + 1)])
    if begin == end or reward == -np.inf:
        return reward
    mean, low, high = 0.0, np.inf, -np.inf
    for entry in range(begin, end):
        worth = _outcome(model, values, state, entry)
        mean, low, high = mean + model.chance[entry] * worth, min(low, worth), max(high, worth)
    if mean + max(-aversion, 0.0) * (high - low) ** 2 / 8 < to_beat:  # Jensen's inequality, or Hoeffding's.
        return -np.inf
    pivot, rate = (low, max(aversion, 1e-200)) if aversion > 0 else (high, min(aversion, -1e-200))
    if np.isinf(pivot):
        return pivot
    near = whole = 0.0
    for entry in range(begin, end):
        beyond = _outcome(model, values, state, entry) - pivot
        shrink = np.expm1(-rate * beyond) if beyond else 0.0
        near, whole = near + model.chance[entry] * shrink, whole + model.chance[entry] * (shrink + 1)
    return pivot - float(np.log1p(near) if near > -0.5 else np.log(whole)) / rate


@kernel
def _equivalents(model: Model, values: Floats, aversion: float, table: Floats, begin: int, end: int) -> None:
    for state in range(begin, end):
        for action in range(table.shape[1]):
            table[state, action] = _equivalent(model, values, aversion, state, action, -np.inf)


@kernel
def _induce(
    model: Model, later: Floats, aversion: float, tie: float, values: Floats, policy: Ints, begin: int, end: int
) -> bool:
    """One move back in time. Returns whether the policy changed, which it does only for a gain above `tie`."""
    changed = False
    for state in range(begin, end):
        choice = held = widened(policy[state])
        best = kept = _equivalent(model, later, aversion, state, held, -np.inf)
        for action in range(model.reward.shape[1]):
            value = _equivalent(model, later, aversion, state, action, best) if action != held else kept
            if value > best:
                best, choice = value, action
        values[state] = best
        if best > kept + tie + 1e-14 * abs(best):
            policy[state], changed = choice, True
    return changed
