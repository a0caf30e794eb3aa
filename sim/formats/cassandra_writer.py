"""Writing Cassandra's `.mdp` and `.pomdp`, and alpha vectors to match.

The format has no exits, so each becomes a state that pays its reward and moves to `end`, which absorbs.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from sim.errors import InputError
from sim.problem import Grid, Problem
from solvers.arrays import Floats, Ints, ints
from solvers.mdp.solve import solve
from solvers.pomdp.lower_bound import Policy

_END, _BEGIN = -1, -2  # States that only the file has.
_RESERVED = re.compile(
    "T|O|R|discount|values|states|actions|observations|start|include|exclude|uniform|identity|reset|reward|cost"
)


def written_states(problem: Problem) -> Ints:
    """In the file's order. `end` follows them if any is final."""
    if isinstance(problem, Grid):
        return ints(np.flatnonzero(problem.level.where("standable") | problem.level.where("terminal")))
    return ints(np.arange(problem.model.states))


def _names(wanted: Iterable[str], prefix: str) -> list[str]:
    """As near to the wanted names as the format allows; plain numbers if that would make two alike."""
    names = [re.sub(r"[^A-Za-z0-9_-]", "-", name) for name in wanted]
    names = [name if name[:1].isalpha() and not _RESERVED.fullmatch(name) else prefix + name for name in names]
    return names if len(set(names)) == len(names) else [f"{prefix}{index}" for index in range(len(names))]


def _decimal(value: float) -> str:
    return np.format_float_positional(value + 0.0, trim="0")


def cassandra_text(problem: Problem, hidden: bool) -> str:
    if hidden and problem.sensing.beams:
        raise InputError("a .pomdp file lists its observations, and a range sensor has endlessly many")
    return "".join(f"{line}\n" for line in _Writer(problem, hidden).lines())


class _Writer:
    def __init__(self, problem: Problem, hidden: bool) -> None:
        self.problem, self.model, self.hidden = problem, problem.model, hidden
        self.kept, self.decimal = written_states(problem), cache(_decimal)
        self.starts = np.flatnonzero(self.model.start).tolist()
        self.exits = self.kept[problem.final[self.kept]].tolist()
        wanted = {state: self._wanted_name(state) for state in self.kept.tolist()}
        if self.exits:
            wanted[_END] = "end"
        if not hidden and len(self.starts) > 1:
            wanted[_BEGIN] = "begin"
        self.states = dict(zip(wanted, _names(wanted.values(), "s"), strict=True))
        self.actions = _names(problem.actions, "a")
        self.absorbing = [*self.exits, _END] if self.exits else []

    def _wanted_name(self, state: int) -> str:
        name = self.problem.state_name(state)
        return f"r{name}".replace(",", "c") if isinstance(self.problem, Grid) else name

    def lines(self) -> Iterator[str]:
        yield from (f"# {' '.join(text.split())}" for text in (self.problem.name, self.problem.about) if text)
        yield f"discount: {_decimal(self.model.discount)}"
        yield "values: reward"
        yield f"states: {' '.join(self.states.values())}"
        yield f"actions: {' '.join(self.actions)}"
        if self.hidden:
            names = self.problem.sensing.names
            readings = _names([*names, "ended"] if self.exits else names, "o")
            yield f"observations: {' '.join(readings)}"
            yield f"start: {self._row(self.model.start[self.kept])}"
            yield from self._transitions()
            yield from self._observations(readings[-1])
        else:
            yield f"start: {self.states.get(_BEGIN, self.states[self.starts[0]])}"
            yield from self._transitions()
        yield from self._rewards()

    def _row(self, chances: Floats) -> str:
        """With no chance for the extra state or reading that stands for the end."""
        return " ".join(map(self.decimal, [*chances.tolist(), 0.0] if self.exits else chances.tolist()))

    def _transitions(self) -> Iterator[str]:
        model, states, outcomes = self.model, self.states, self.model.outcomes()
        keys, entry = np.unique(outcomes.row.astype(np.int64) * model.states + outcomes.target, return_inverse=True)
        chances = np.minimum(np.bincount(entry, outcomes.chance), 1)
        columns = (*np.unravel_index(keys, (model.states, model.actions, model.states)), chances)
        for state, action, target, chance in zip(*(column.tolist() for column in columns), strict=True):
            yield f"T: {self.actions[action]} : {states[state]} : {states[target]} {self.decimal(chance)}"
        yield from (f"T: * : {states[state]} : {states[_END]} 1.0" for state in self.absorbing)
        for state in self.starts if _BEGIN in states else ():
            yield f"T: * : {states[_BEGIN]} : {states[state]} {self.decimal(model.start[state])}"

    def _observations(self, ended: str) -> Iterator[str]:
        senses, live = self.problem.sensing.senses, self.kept[~self.problem.final[self.kept]].tolist()
        rows = [self._row(row) for row in senses.table]
        for action, kinds in zip(self.actions if len(senses.kind) > 1 else "*", senses.kind, strict=True):
            yield from (f"O: {action} : {self.states[state]}\n{rows[kinds[state]]}" for state in live)
        yield from (f"O: * : {self.states[state]} : {ended} 1.0" for state in self.absorbing)

    def _rewards(self) -> Iterator[str]:
        model, anything = self.model, "* : *" if self.hidden else "*"
        for state, rewards in zip(self.kept.tolist(), model.rewards()[self.kept].tolist(), strict=True):
            by_action = zip(self.actions, rewards, strict=True) if len(set(rewards)) > 1 else [("*", rewards[0])]
            for action, reward in by_action:
                if reward:
                    yield f"R: {action} : {self.states[state]} : {anything} {self.decimal(reward)}"
        if _BEGIN in self.states and model.discount < 1:
            refund = (1 - model.discount) * solve(model, tolerance=1e-9).start_value
            yield "# An MDP has one start state. This one draws the real start, and repays that step's discount."
            yield f"R: * : {self.states[_BEGIN]} : * {_decimal(refund)}"


def alpha_text(problem: Problem, policy: Policy) -> str:
    """As pomdp-solve writes them, over the states of the problem's `.pomdp` file."""
    kept = written_states(problem)
    vectors = np.where(problem.final[kept, None], problem.pomdp.ending[kept, None], policy.alpha[kept]).T
    end = " 0.0" if problem.final[kept].any() else ""
    return "".join(
        f"{action}\n{' '.join(map(repr, vector))}{end}\n\n"
        for action, vector in zip(policy.action, vectors.tolist(), strict=True)
    )
