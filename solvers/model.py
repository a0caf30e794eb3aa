"""A Markov decision process as flat arrays.

Successors are stored as offsets from the state, so states that behave alike share one *rule*: a grid of
millions of cells has a few dozen. A rule has one *row* per action, and a row has one *entry* per outcome.
The chances of a row add up to 1, unless it is empty: then the action pays its reward and ends the episode.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Mask, floats, ints, ranges, row_any, row_max, starts_of


class Outcomes(NamedTuple):
    """Entries spelled out. Each array has one item per outcome."""

    row: Ints  # state × actions + action
    target: Ints
    chance: Floats
    payoff: Floats


class Model(NamedTuple):
    rule: Ints  # [state]
    first: Ints  # [rule × actions + action], and one more: where each row's entries begin
    offset: Ints  # [entry] next state − state
    chance: Floats  # [entry]
    payoff: Floats  # [entry] the reward when this outcome happens
    reward_row: Ints  # [state] its row of `reward`: the same as `rule` until rewards are replaced
    reward: Floats  # [reward row, action] expected reward; −inf takes the action away
    start: Floats  # [state] the chance that an episode starts there
    discount: float
    width: int  # states per line, if they lie on a grid; otherwise 1

    @property
    def states(self) -> int:
        return len(self.rule)

    @property
    def actions(self) -> int:
        return int(self.reward.shape[1])

    @property
    def rules(self) -> int:
        return (len(self.first) - 1) // self.actions

    def row_lengths(self) -> Ints:
        """[rule, action]"""
        return (self.first[1:] - self.first[:-1]).reshape(-1, self.actions)

    def rewards(self) -> Floats:
        """[state, action]"""
        return self.reward.take(self.reward_row, axis=0)

    def final(self) -> Mask:
        """[state] True where every action ends the episode."""
        final: Mask = np.take(~row_any(self.row_lengths() > 0), self.rule)
        return final

    def rule_of_reward_rows(self) -> Ints:
        """[reward row] −1 where no state uses the row, if rewards have been replaced."""
        if self.reward_row is self.rule:
            return np.arange(len(self.reward), dtype=np.int32)
        rule = np.full(len(self.reward), -1, np.int32)
        rule[self.reward_row] = self.rule
        return rule

    def continues(self) -> Mask:
        """[reward row, action] False where the action ends the episode, or the row has no rule."""
        continues: Mask = self.row_lengths() > 0
        if self.reward_row is not self.rule:
            rule = self.rule_of_reward_rows()
            continues = continues[rule] & (rule >= 0)[:, None]
        return continues

    def best_rewards(self) -> Floats:
        """[state] For a final state, this is its value."""
        best: Floats = row_max(self.reward)[self.reward_row]
        return best

    def reward_scale(self) -> float:
        """The size of the largest reward; 1 if there are none."""
        return float(np.abs(self.reward[np.isfinite(self.reward)]).max(initial=0)) or 1.0

    def start_value(self, values: Floats) -> float:
        """NaN if some starts are worth +inf and others −inf."""
        starts = np.flatnonzero(self.start > 0)
        with np.errstate(invalid="ignore"):
            return float(np.sum(self.start[starts] * values[starts]))

    def entries(self, state: int, action: int) -> slice:
        row = int(self.rule[state]) * self.actions + action
        return slice(int(self.first[row]), int(self.first[row + 1]))

    def outcomes(self, rows: Ints | None = None) -> Outcomes:
        """The entries of these rows (state × actions + action), or of all."""
        rows = ints(np.arange(self.states * self.actions)) if rows is None else ints(rows)
        state, action = np.divmod(rows, self.actions)
        shared = self.rule[state] * self.actions + action
        count = self.first[shared + 1] - self.first[shared]
        entry = ranges(self.first[shared], count)
        target = np.repeat(state, count) + self.offset[entry]
        return Outcomes(np.repeat(rows, count), target, self.chance[entry], self.payoff[entry])

    def matrix(self, rows: Ints | None = None) -> Any:
        """A scipy CSR array of chances, [given row, next state]."""
        from scipy.sparse import csr_array

        rows = ints(np.arange(self.states * self.actions)) if rows is None else rows
        outcomes = self.outcomes(rows)
        count = self.row_lengths()[self.rule[rows // self.actions], rows % self.actions]
        matrix = csr_array((outcomes.chance, outcomes.target, starts_of(count)), (len(rows), self.states))
        matrix.sum_duplicates()
        return matrix

    def with_rewards(self, rewards: Floats) -> Model:
        """The same moves with other expected rewards, [state, action]. For solving, not for sampling."""
        return self._replace(reward_row=ints(np.arange(self.states)), reward=floats(rewards))

    def only(self, allowed: Mask) -> Model:
        """Without the actions that are False in `allowed`, [state, action]."""
        return self.with_rewards(np.where(allowed, self.rewards(), -np.inf))

    def following(self, policy: Ints) -> Model:
        """The Markov chain of a policy, as a model with one action."""
        return self._replace(
            rule=ints(self.rule * self.actions + policy),
            reward_row=ints(self.reward_row * self.actions + policy),
            reward=self.reward.reshape(-1, 1),
        )

    def at_random(self) -> Model:
        """The Markov chain of choosing evenly among the actions, as a model with one action."""
        return self._replace(
            first=ints(self.first[:: self.actions]),
            chance=self.chance / self.actions,
            reward=self.reward.mean(axis=1, keepdims=True),
        )

    def stopped_at(self, states: Mask) -> Model:
        """These states become final, and worth 0."""
        return self._renumbered(lambda rows, count: np.where(states, np.int32(count), rows))._replace(
            first=np.concatenate((self.first, self.first[-1:].repeat(self.actions))),
            reward=np.concatenate((self.reward, np.zeros((1, self.actions)))),
        )

    def within(self, span: slice) -> Model:
        """Only these states. No move may lead out of them."""
        return self._renumbered(lambda rows, _: rows[span])._replace(start=self.start[span])

    def _renumbered(self, change: Callable[[Ints, int], Ints]) -> Model:
        """`change` gets the states' rules or reward rows, and how many there are. If the two are one array, they
        stay one, which spares later passes over the states."""
        rule = change(self.rule, self.rules)
        reward_row = rule if self.reward_row is self.rule else change(self.reward_row, len(self.reward))
        return self._replace(rule=rule, reward_row=reward_row)


def expected_rewards(row: Ints, chance: Floats, payoff: Floats, rows: int) -> Floats:
    """Payoffs that cancel give exactly 0: at discount 1 the sign of a loop's reward decides its value."""
    expected = np.bincount(row, chance * payoff, rows)
    return np.where(np.abs(expected) <= 1e-15 * np.bincount(row, chance * np.abs(payoff), rows), 0.0, expected)


def from_outcomes(outcomes: Outcomes, end_reward: Floats, start: Floats, discount: float, width: int = 1) -> Model:
    """`end_reward`, [state, action], is what a row with no outcomes pays. Only final states share a rule."""
    states, actions = end_reward.shape
    kept = np.flatnonzero(outcomes.chance)
    kept = kept[np.argsort(outcomes.row[kept], kind="stable")]
    row, target, chance, payoff = (column[kept] for column in outcomes)
    count = np.bincount(ints(row), minlength=end_reward.size).reshape(states, actions)
    expected = expected_rewards(ints(row), floats(chance), floats(payoff), count.size).reshape(count.shape)
    moving = count.any(axis=1)
    return Model(
        rule=ints(np.cumsum(moving) * moving),
        first=starts_of(np.append([0] * actions, count[moving])),
        offset=ints(target - row // actions),
        chance=floats(chance),
        payoff=floats(payoff),
        reward_row=ints(np.arange(states)),
        reward=floats(np.where(count > 0, expected, end_reward)),
        start=floats(start),
        discount=float(discount),
        width=width,
    )
