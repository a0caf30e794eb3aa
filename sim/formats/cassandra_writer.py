"""Writing Cassandra's `.mdp` and `.pomdp`, and alpha vectors to match.

The format has no exits, so each becomes a state that pays its reward and moves to `end`, which absorbs.
"""

import re
from functools import cache

import numpy as np

from sim.errors import InputError
from sim.problem import Grid, Problem
from solvers.arrays import Ints, ints
from solvers.mdp.solve import solve
from solvers.pomdp.lower_bound import Policy

_RESERVED = re.compile(
    "T|O|R|discount|values|states|actions|observations|start|include|exclude|uniform|identity|reset|reward|cost"
)


def written_states(problem: Problem) -> Ints:
    """In the file's order. `end` follows them if any is final."""
    if isinstance(problem, Grid):
        return ints(np.flatnonzero(problem.level.where("standable") | problem.level.where("terminal")))
    return ints(np.arange(problem.model.states))


def _names(wanted: list[str], prefix: str, extra: list[str]) -> list[str]:
    """As near to the wanted names as the format allows; plain numbers if that would make two alike."""
    names = [re.sub(r"[^A-Za-z0-9_-]", "-", name) for name in wanted + extra]
    names = [name if name[:1].isalpha() and not _RESERVED.fullmatch(name) else prefix + name for name in names]
    return names if len(set(names)) == len(names) else [f"{prefix}{index}" for index in range(len(names))]


def _decimal(value: float) -> str:
    return np.format_float_positional(value + 0.0, trim="0")


def cassandra_text(problem: Problem, hidden: bool) -> str:
    model, kept = problem.model, written_states(problem)
    exits, starts = kept[problem.final[kept]], np.flatnonzero(model.start)
    draws_start = not hidden and len(starts) > 1
    wanted = [
        f"r{problem.state_name(state)}".replace(",", "c") if isinstance(problem, Grid) else problem.state_name(state)
        for state in kept
    ]
    states = _names(wanted, "s", ["end"] * bool(len(exits)) + ["begin"] * draws_start)
    name = dict(zip(kept.tolist(), states, strict=False))
    actions = _names(list(problem.actions), "a", [])
    any_reading = " : *" * hidden

    lines = [f"# {' '.join(text.split())}" for text in (problem.name, problem.about) if text]
    lines += [
        f"discount: {_decimal(model.discount)}",
        "values: reward",
        f"states: {' '.join(states)}",
        f"actions: {' '.join(actions)}",
    ]
    if hidden:
        if problem.sensing.beams:
            raise InputError("a .pomdp file lists its observations, and a range sensor has endlessly many")
        readings = _names(list(problem.sensing.names), "o", ["ended"] * bool(len(exits)))
        start = np.append(model.start[kept], [0.0] * bool(len(exits)))
        lines += [f"observations: {' '.join(readings)}", f"start: {' '.join(map(_decimal, start))}"]
    else:
        lines.append(f"start: {states[-1] if draws_start else name[starts[0]]}")

    outcomes = model.outcomes()
    keys, entry = np.unique(outcomes.row.astype(np.int64) * model.states + outcomes.target, return_inverse=True)
    chances = np.bincount(entry, outcomes.chance)
    decimal = cache(_decimal)
    for key, chance in zip(keys.tolist(), chances.tolist(), strict=True):
        (state, action), target = divmod(key // model.states, model.actions), key % model.states
        lines.append(f"T: {actions[action]} : {name[state]} : {name[target]} {decimal(min(chance, 1.0))}")
    lines += [
        f"T: * : {name.get(state, states[len(kept)])} : {states[len(kept)]} 1.0"
        for state in [*exits.tolist(), -1]
        if len(exits)
    ]
    if draws_start:
        lines += [f"T: * : {states[-1]} : {name[state]} {decimal(model.start[state])}" for state in starts.tolist()]

    if hidden:
        senses, live = problem.sensing.senses, kept[~problem.final[kept]]
        rows = [" ".join(map(decimal, [*row, *[0.0] * bool(len(exits))])) for row in senses.table.tolist()]
        for action, kinds in zip(actions if len(senses.kind) > 1 else "*", senses.kind, strict=True):
            lines += [f"O: {action} : {name[state]}\n{rows[kinds[state]]}" for state in live.tolist()]
        lines += [
            f"O: * : {name.get(state, states[len(kept)])} : {readings[-1]} 1.0"
            for state in [*exits.tolist(), -1]
            if len(exits)
        ]

    for state, rewards in zip(kept.tolist(), model.rewards()[kept].tolist(), strict=True):
        by_action = zip(actions, rewards, strict=True) if len(set(rewards)) > 1 else [("*", rewards[0])]
        lines += [
            f"R: {action} : {name[state]} : *{any_reading} {decimal(reward)}" for action, reward in by_action if reward
        ]
    if draws_start and model.discount < 1:
        refund = (1 - model.discount) * solve(model, tolerance=1e-9).start_value
        lines += [
            "# An MDP has one start state. This one draws the real start, and repays the step of discount that takes."
        ]
        lines += [f"R: * : {states[-1]} : * {decimal(refund)}"]
    return "\n".join(lines) + "\n"


def alpha_text(problem: Problem, policy: Policy) -> str:
    """As pomdp-solve writes them, over the states of the problem's `.pomdp` file."""
    kept = written_states(problem)
    vectors = np.where(problem.final[kept, None], problem.pomdp.ending[kept, None], policy.alpha[kept]).T
    end = " 0.0" * bool(problem.final[kept].any())
    return "".join(
        f"{action}\n{' '.join(map(repr, vector))}{end}\n\n"
        for action, vector in zip(policy.action, vectors.tolist(), strict=True)
    )
