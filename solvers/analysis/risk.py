"""Maximising the expected utility −exp(−A · return). Values are certainty equivalents.

    Vₜ(s) = max over a of  −(1 / Aₜ) ln Σ P(s′ | s, a) exp(−Aₜ (r + γ Vₜ₊₁(s′)))        Aₜ = A γᵗ

Under a discount, later rewards are smaller stakes, so the robot grows bolder with time. The induction starts
from the risk-neutral values at a time so late that, by Hoeffding's lemma, the difference is within the tolerance.

At discount 1 nothing depends on time. Sweeps from the risk-neutral values bound the answer on one side, and
sweeps with every reward nudged give values that provably bound it on the other.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers.arrays import Floats, Ints, row_max
from solvers.errors import Unsuitable
from solvers.jit import kernel
from solvers.mdp.automatic import automatic
from solvers.mdp.bellman import q_values
from solvers.mdp.greedy import progressing
from solvers.mdp.method import WORKING, Answer, Solving, Step
from solvers.mdp.solve import solving
from solvers.mdp.undiscounted import TooClose, reduce
from solvers.model import Model
from solvers.parallel import over_ranges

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
    span = float(np.ptp(np.concatenate((model.payoff, model.reward.ravel(), [0])))) / (1 - discount)
    error, moves = abs(aversion) * span**2 / 8, 0
    while moves < _MAX_SWEEPS and (not moves or error > tolerance / 4):
        error, moves = error * discount**2, moves + 1
    schedule.moves.append(0)
    schedule.policies.append(policy.astype(np.int16))
    for move in range(moves - 1, -1, -1):
        table = equivalents(model, values, aversion * discount**move)
        values = row_max(table)
        held = np.take_along_axis(table, policy[:, None], axis=1)[:, 0]
        if (switch := values > held + tolerance * (1 - discount) + 1e-14 * np.abs(values)).any():
            policy = np.where(switch, table.argmax(axis=1), policy).astype(np.int32)
            if len(schedule.moves) * model.states > _MAX_SCHEDULE:
                del schedule.moves[-1], schedule.policies[-1]
            schedule.moves[:1] = 0, move + 1
            schedule.policies.insert(0, policy.astype(np.int16))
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
            bound = float(np.abs(other[finite] - values[finite]).max(initial=0)) + 1e-14 * float(
                np.abs(values[finite]).max(initial=0)
            )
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


@kernel
def _equivalents(model: Model, values: Floats, aversion: float, table: Floats, begin: int, end: int) -> None:
    """Exponents are measured from the outcome that weighs the most, so none is positive and nothing overflows."""
    actions, side = table.shape[1], 1.0 if aversion > 0 else -1.0
    for state in range(begin, end):
        for action in range(actions):
            row = model.rule[state] * actions + action
            reward = model.reward[model.reward_row[state], action]
            if model.first[row] == model.first[row + 1] or reward == -np.inf:
                table[state, action] = reward
                continue
            pivot, near, whole = np.inf, 0.0, 0.0
            for entry in range(model.first[row], model.first[row + 1]):
                pivot = min(pivot, side * (model.payoff[entry] + model.discount * values[state + model.offset[entry]]))
            if np.isinf(pivot):
                table[state, action] = side * pivot
                continue
            for entry in range(model.first[row], model.first[row + 1]):
                beyond = side * (model.payoff[entry] + model.discount * values[state + model.offset[entry]]) - pivot
                shrink = np.expm1(-max(abs(aversion), 1e-200) * beyond)
                near = near + model.chance[entry] * shrink
                whole = whole + model.chance[entry] * (shrink + 1)
            logarithm = np.log1p(near) if near > -0.5 else np.log(whole)
            table[state, action] = side * (pivot - logarithm / max(abs(aversion), 1e-200))
