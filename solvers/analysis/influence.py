"""Influence diagrams, solved by variable elimination.

Variables go in the reverse of the order in which they become known: first those that are never seen, then the
last decision, then what was seen just before it, and so on. A chance variable is averaged out and a decision is
maximised. The decider forgets nothing.
"""

from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats
from solvers.errors import Unsuitable

MAX_CELLS = 20_000_000


class Factor(NamedTuple):
    variables: tuple[str, ...]
    table: Floats

    def over(self, variables: tuple[str, ...]) -> Floats:
        """The table with one axis for each of these, of length 1 where it does not depend on it."""
        order = [self.variables.index(name) for name in variables if name in self.variables]
        absent = tuple(axis for axis, name in enumerate(variables) if name not in self.variables)
        return np.expand_dims(self.table.transpose(order), absent)


class Diagram(NamedTuple):
    values: dict[str, tuple[str, ...]]  # of every chance and decision variable
    chances: dict[str, Factor]  # over its parents, and last the variable itself
    decisions: dict[str, tuple[str, ...]]  # in the order that they are made: what is newly known at each
    utilities: dict[str, Factor]  # they add up

    def causes(self, name: str) -> set[str]:
        """The variable and all that bears on it, going back as far as the decisions."""
        found, waiting = {name}, [name]
        while waiting:
            factor = self.chances.get(waiting.pop())
            fresh = set(factor.variables) - found if factor else set()
            found, waiting = found | fresh, [*waiting, *fresh]
        return found


class Strategy(NamedTuple):
    utility: float  # expected
    rules: dict[str, Factor]  # for each decision, the index of the choice, over only what it depends on


def best_strategy(diagram: Diagram) -> Strategy:
    stages: list[list[str]] = []
    for decision, known in diagram.decisions.items():
        stages += [
            [name for name in known if name in diagram.chances and not any(name in stage for stage in stages)],
            [decision],
        ]
    stages.append([name for name in diagram.chances if not any(name in stage for stage in stages)])
    chances = list(diagram.chances.values())
    utilities = list(diagram.utilities.values())
    rules = {}

    def neighbours(name: str) -> tuple[str, ...]:
        together = {other for factor in chances + utilities if name in factor.variables for other in factor.variables}
        return tuple(other for other in diagram.values if other in together - {name})

    def cells(name: str) -> int:
        return prod(len(diagram.values[other]) for other in (name, *neighbours(name)))

    for stage in reversed(stages):
        while stage:
            name = min(stage, key=cells)
            stage.remove(name)
            if cells(name) > MAX_CELLS or len(neighbours(name)) > 30:
                raise Unsuitable(f"eliminating {name!r} needs a table over the limit of {MAX_CELLS:,} cells")
            weighing, paying = (
                [factor for factor in group if name in factor.variables] for group in (chances, utilities)
            )
            scope = (*neighbours(name), name)
            own = Factor((name,), np.ones(len(diagram.values[name])))
            chances, utilities = (
                [factor for factor in group if name not in factor.variables] for group in (chances, utilities)
            )
            weight = reduce(np.multiply, (factor.over(scope) for factor in [own, *weighing]))
            pay = sum((factor.over(scope) for factor in paying), 0 * own.over(scope))
            if name in diagram.decisions:
                total, result = weight.max(axis=-1), pay.max(axis=-1)
                rules[name] = _narrowed(
                    scope[:-1], (pay >= result[..., None] - 1e-12 * np.abs(pay).max()).argmax(axis=-1)
                )
            else:
                total = weight.sum(axis=-1)
                result = (weight * pay).sum(axis=-1) / np.where(total > 0, total, 1)
            chances.append(_narrowed(scope[:-1], total))
            utilities.append(_narrowed(scope[:-1], result))
    return Strategy(sum(float(factor.table) for factor in utilities), {name: rules[name] for name in diagram.decisions})


def observing(diagram: Diagram) -> dict[tuple[str, str], float]:
    """What it would add to know each chance variable before each decision, where that is possible and new."""
    base = best_strategy(diagram).utility
    order = list(diagram.decisions)
    worth = {}
    for name in diagram.chances:
        for place, decision in enumerate(order):
            if name in diagram.decisions[decision]:
                break
            if not diagram.causes(name) & set(order[place:]):
                informed = diagram._replace(
                    decisions={**diagram.decisions, decision: (*diagram.decisions[decision], name)}
                )
                worth[name, decision] = max(best_strategy(informed).utility - base, 0.0)
    return worth


def is_possible(diagram: Diagram, case: dict[str, str]) -> bool:
    """Whether any strategy gives these variables these values with some chance."""
    reward = np.zeros([len(diagram.values[name]) for name in case])
    reward[tuple(diagram.values[name].index(value) for name, value in case.items())] = 1
    return best_strategy(diagram._replace(utilities={"": Factor(tuple(case), reward)})).utility > 0


def _narrowed(variables: tuple[str, ...], table: Floats) -> Factor:
    """Without the variables that make no difference."""
    table = np.asarray(table)
    idle = [bool((table == table.take([0], axis)).all()) for axis in range(table.ndim)]
    kept = tuple(name for name, skip in zip(variables, idle, strict=True) if not skip)
    return Factor(kept, np.asarray(table[tuple(0 if skip else slice(None) for skip in idle)]))
