"""Leaving out a map's empty margins. A robot's own map is often a small building in a vast unknown."""

import numpy as np

from solvers.arrays import ints
from solvers.mdp.method import WORKING, Answer, Solving
from solvers.model import Model

_WORTH_LOOKING = 10_000  # states
_WORTH_CUTTING = 0.7  # The share of the states that may remain.


def occupied(model: Model) -> slice | None:
    """Whole lines that hold every state that has a move or is moved to, if those are far from all."""
    if model.states < _WORTH_LOOKING:
        return None
    final, width = model.final(), model.width
    begin = int(final.argmin()) + int(model.offset.min(initial=0))
    end = model.states - int(np.argmin(final[::-1].copy())) + int(model.offset.max(initial=0))
    begin, end = max(begin // width * width, 0), min(-(-end // width) * width, model.states)
    return slice(begin, end) if end - begin < _WORTH_CUTTING * model.states else None


def with_margins(model: Model, span: slice, steps: Solving) -> Solving:
    """The solving of the states in `span`, in terms of the whole model."""
    values, policy = model.best_rewards(), ints(model.reward.argmax(axis=1))[model.reward_row]
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            answer: Answer = end.value
            values[span], policy[span] = answer.values, answer.policy
            return answer._replace(values=values, policy=policy)
        if step.phase == "working":
            yield WORKING
            continue
        values[span] = step.values
        if step.policy is not None:
            policy[span] = step.policy
        yield step._replace(values=values, policy=None if step.policy is None else policy)
