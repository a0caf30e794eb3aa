"""A state's Bellman sums with the real numbers in them, and numbers as people read them."""

from math import inf, isnan
from typing import NamedTuple

import numpy as np

from sim.problem import Grid, Problem
from solvers.arrays import Floats, Mask, row_max
from solvers.mdp.bellman import q_values
from solvers.model import Model


class Sum(NamedTuple):
    """Q = reward + γ × Σ chance × value."""

    action: int
    reward: float
    terms: tuple[tuple[float, int, float], ...]  # chance, next state, its value; the likeliest first
    ahead: float  # their sum
    q: float
    best: bool

    def products(self, decimals: int, most: int = 5) -> str:
        shown = [f"{plain(chance)} × {signed(value, decimals, bracket=True)}" for chance, _, value in self.terms[:most]]
        return " + ".join(shown) + (f" + {len(self.terms) - most} more" if len(self.terms) > most else "")


def signed(value: float, decimals: int = 3, bracket: bool = False) -> str:
    """With a real minus, and never −0."""
    if isnan(value):
        return "undefined"
    if value == inf:
        return "+∞"
    text = f"{abs(value):.{decimals}f}" if abs(value) < 1e9 else f"{abs(value):.3e}".replace("inf", "∞")
    if value >= 0 or not text.strip("0."):
        return text
    return f"(−{text})" if bracket else f"−{text}"


def plain(value: float, digits: int = 4) -> str:
    """As short as it can be."""
    if not np.isfinite(value):
        return signed(value)
    return (f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}").replace("-", "−")


def with_sign(value: float, digits: int = 4) -> str:
    return f"+{plain(value, digits)}" if 0 < value < inf else plain(value, digits)


def power_of_ten(value: float) -> str:
    """To one digit, such as 4e−8."""
    digit, _, power = f"{value:.0e}".partition("e")
    return f"{digit}e{int(power)}".replace("-", "−")


def percent(chance: float) -> str:
    """Never rounded to 0% or 100% unless it is."""
    if 0 < chance < 0.00095:
        return f"{100 * chance:.1g}%".replace("-", "−") if chance >= 1e-6 else "<0.0001%"
    return ">99.9%" if 0.9995 <= chance < 1 - 1e-12 else f"{100 * chance:.1f}%".replace(".0%", "%")


def decimals_for(values: Floats, digits: int = 3) -> int:
    """So that the largest shows about this many digits."""
    size = float(np.abs(values).max(where=np.isfinite(values), initial=0))
    return digits if 0.05 < size < 10 or not size else int(np.clip(digits - np.floor(np.log10(size)), 0, 9))


def tied_actions(model: Model, values: Floats, tie: float) -> Mask:
    """[state, action]"""
    table = np.nan_to_num(q_values(model, values), nan=-np.inf, posinf=np.inf, neginf=-np.inf)
    tied: Mask = table >= (row_max(table) - tie)[:, None]
    return tied


def sums_at(model: Model, values: Floats, state: int, tie: float) -> list[Sum]:
    """In the order of the actions."""
    sums = []
    for action in range(model.actions):
        entries = model.entries(state, action)
        targets, group = np.unique(state + model.offset[entries], return_inverse=True)
        chances = np.bincount(group, model.chance[entries], len(targets))
        terms = sorted(
            zip(chances.tolist(), targets.tolist(), values[targets].tolist(), strict=True),
            key=lambda term: -round(term[0], 12),
        )
        ahead = sum(chance * value for chance, _, value in terms)
        reward = float(model.reward[model.reward_row[state], action])
        sums.append(
            Sum(action, reward, tuple(terms), ahead, reward + (model.discount * ahead if model.discount else 0), False)
        )
    top = max((each.q for each in sums if not np.isnan(each.q)), default=np.nan)
    return [each._replace(best=each.q >= top - tie) for each in sums]


def infinity_notes(problem: Problem, values: Floats, following: bool = False) -> list[str]:
    """Why some values are infinite, in plain words."""
    notes, noun = [], "cell" if isinstance(problem, Grid) else "state"
    reasons = {
        np.inf: (
            "from there the robot can keep collecting reward for ever, and at discount 1 later rewards count in full"
        ),
        -np.inf: (
            f"from there {'this policy' if following else 'the robot'} has no sure way to an exit, "
            "and wandering for ever keeps costing"
        ),
    }
    for infinity, reason in reasons.items():
        states = np.flatnonzero(values == infinity)
        if len(states):
            example = problem.state_name(int(states[problem.model.start[states].argmax()]))
            many = f"{len(states):,} {noun}s, such as {example}, are"
            which = many if len(states) > 1 else f"{noun.title()} {example} is"
            notes.append(f"{which} worth {signed(infinity)}: {reason}. A discount below 1 makes every value finite.")
    return notes
