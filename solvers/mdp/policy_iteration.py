"""Policy iteration: evaluate the policy, then make it greedy, until it no longer changes.

    evaluate   V = r_π + γ P_π V
    improve    π(s) ← an action of highest Q(s, a), if that beats the present one by more than the precision

Every round is strictly better, so ties cannot make it cycle. The first policy heads for the nearest exit;
at discount 1 a policy that never ends would have no finite value to improve on.

Modified policy iteration cuts each evaluation short after a few sweeps.
"""

from collections.abc import Iterator

import numpy as np

from solvers.arrays import Floats, Ints, ints
from solvers.graph import UNREACHED, Graph
from solvers.jit import kernel
from solvers.mdp.bellman import advantage
from solvers.mdp.linear_system import factorise
from solvers.mdp.method import MAX_SWEEPS, ROUNDING, OutOfWork, Step
from solvers.mdp.tiled import relax
from solvers.mdp.value_iteration import sweep
from solvers.model import Model
from solvers.parallel import over_ranges

_MAX_ROUNDS = 10_000
_SWEEPS_BEFORE_DIRECT = 1000  # Roughly what a factorisation costs.


def policy_iteration(model: Model, values: Floats, precision: float) -> Iterator[Step]:
    policy = _first_policy(model, values)
    for _ in range(_MAX_ROUNDS):
        yield from _evaluate(model, policy, values, precision / 4)
        step, changed = _improve(model, policy, values, precision / 2)
        yield step
        if not changed:
            return
    raise OutOfWork(f"the policy was still changing after {_MAX_ROUNDS:,} rounds")


def modified_policy_iteration(model: Model, values: Floats, precision: float, *, sweeps: int = 20) -> Iterator[Step]:
    policy = _first_policy(model, values)
    if model.discount == 1:  # Convergence there needs values that no backup would lower.
        yield from _evaluate(model, policy, values, precision / 4)
    np.nan_to_num(values, copy=False)
    for _ in range(MAX_SWEEPS // sweeps):
        before, chain = values.copy(), model.following(policy)
        real = [sweep(chain, values)[1] for _ in range(sweeps)][-1]
        yield Step(values, float(np.abs(values - before).max()), sweeps * model.states, "evaluate", policy)
        step, changed = _improve(model, policy, values, precision / 2)
        yield step
        if not changed and real <= precision / 2:
            return
    raise OutOfWork(f"the values were still changing after {MAX_SWEEPS:,} sweeps")


def _first_policy(model: Model, values: Floats) -> Ints:
    """Greedy where values are known. Elsewhere, and wherever greed would never end, toward the nearest exit."""
    graph = Graph(model)
    exits, available = ints(np.flatnonzero(graph.exits())), graph.available()
    nearest = graph.closest(graph.distances(exits, available), available)
    if np.isnan(values).any():
        return nearest
    policy = nearest.copy()
    _improve(model, policy, values, 0.0)
    if model.discount < 1:
        return policy
    chain = Graph(model.following(policy))
    endless = chain.distances(ints(np.flatnonzero(chain.exits())), chain.available()) == UNREACHED
    return np.where(endless, nearest, policy)


def _evaluate(model: Model, policy: Ints, values: Floats, precision: float) -> Iterator[Step]:
    chain, before, backups = model.following(policy), np.nan_to_num(values), 0
    try:
        for step in relax(chain, values, precision, _SWEEPS_BEFORE_DIRECT, patient=True):
            backups += step.backups
            yield Step(values, 0.0, 0, "working", policy)
    except OutOfWork:
        values[:] = factorise(model.discount * chain.matrix())(chain.best_rewards())
    yield Step(values, float(np.abs(values - before).max()), backups, "evaluate", policy)


def _improve(model: Model, policy: Ints, values: Floats, margin: float) -> tuple[Step, bool]:
    gain = max(over_ranges(lambda *part: _switch(model, policy, values, margin, *part), model.states))
    return Step(values, gain, model.states, "improve", policy), gain > 0


@kernel
def _switch(model: Model, policy: Ints, values: Floats, margin: float, begin: int, end: int) -> float:
    largest = 0.0
    for state in range(begin, end):
        present = advantage(model, values, state, policy[state])[0]
        best = present + margin + 4 * ROUNDING * abs(values[state])
        for action in range(model.reward.shape[1]):
            gain = advantage(model, values, state, action)[0]
            if gain > best:
                best, policy[state], largest = gain, action, max(largest, gain - present)
    return largest
