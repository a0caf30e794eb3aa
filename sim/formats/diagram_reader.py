"""Reading an influence diagram from YAML."""

from pathlib import Path
from typing import Any

import numpy as np
from yaml import Node, SequenceNode

from sim.errors import unknown
from sim.formats.nodes import compose, fail, fields_of, list_of, number_of, pairs_of, text_of
from sim.formats.text import read_text, reading
from solvers.analysis.influence import Diagram, Factor

MAX_NODES = 200


def read_diagram(path: Path) -> tuple[str, Diagram]:
    """Its name, and the diagram."""
    with reading(path):
        return parse_diagram(read_text(path), path.stem)


def parse_diagram(text: str, name: str) -> tuple[str, Diagram]:
    root = compose(text)
    top = fields_of(root, "a diagram", ("name", "chance", "decisions", "utilities"))
    keys = {"chance": ("values", "given", "table"), "decisions": ("values", "knows"), "utilities": ("given", "table")}
    nodes: dict[str, dict[str, dict[str, Node]]] = {section: {} for section in keys}
    places: dict[str, Node] = {}
    for section, known in keys.items():
        for variable, key, node in pairs_of(top[section], section) if section in top else ():
            if variable in places or len(places) >= MAX_NODES:
                raise fail(key, f"names must differ, and the limit is {MAX_NODES} nodes; {variable!r} breaks that")
            fields = nodes[section][variable] = fields_of(node, variable, known)
            places[variable] = key
            for needed in {"values", "table"} & set(known) - set(fields):
                raise fail(key, f"{variable!r} needs `{needed}`")
    if not nodes["utilities"]:
        raise fail(root, "a diagram needs at least one node under `utilities`")

    values = {
        variable: _names(fields["values"], "values")
        for variable, fields in (nodes["chance"] | nodes["decisions"]).items()
    }
    for variable in values:
        if not values[variable]:
            raise fail(places[variable], f"{variable!r} has no values")

    def listed(fields: dict[str, Node], key: str) -> tuple[str, ...]:
        names = _names(fields[key], key) if key in fields else ()
        for each in set(names) - set(values):
            raise fail(fields[key], unknown("variable", each, values))
        return names

    def factor(fields: dict[str, Node], own: str | None) -> Factor:
        given = listed(fields, "given")
        return Factor((*given, own) if own else given, np.array(_table(fields["table"], given, own, values)))

    diagram = Diagram(
        values,
        {variable: factor(fields, variable) for variable, fields in nodes["chance"].items()},
        {variable: listed(fields, "knows") for variable, fields in nodes["decisions"].items()},
        {variable: factor(fields, None) for variable, fields in nodes["utilities"].items()},
    )
    _check_order(diagram, places)
    return text_of(top["name"], "name") if "name" in top else name, diagram


def _names(node: Node, what: str) -> tuple[str, ...]:
    names = tuple(text_of(item, what) for item in (node.value if isinstance(node, SequenceNode) else [node]))
    if len(set(names)) < len(names):
        raise fail(node, f"`{what}` repeats a name")
    return names


def _table(node: Node, given: tuple[str, ...], own: str | None, values: dict[str, tuple[str, ...]]) -> Any:
    if given:
        branches = {}
        for value, key, branch in pairs_of(node, f"the table for each value of {given[0]!r}"):
            if value not in values[given[0]]:
                raise fail(key, unknown(f"value of {given[0]}", value, values[given[0]]))
            branches[value] = _table(branch, given[1:], own, values)
        for missing in set(values[given[0]]) - set(branches):
            raise fail(node, f"the table has no entry for {given[0]} = {missing}")
        return [branches[value] for value in values[given[0]]]
    if own is None:
        return number_of(node, "a utility")
    chances = [number_of(item, "a chance", 0, 1) for item in list_of(node, f"the chances of {own!r}")]
    if len(chances) != len(values[own]) or abs(sum(chances) - 1) > 1e-6:
        raise fail(
            node,
            f"{own!r} needs {len(values[own])} chances that add up to 1; "
            f"these {len(chances)} add up to {sum(chances):.7g}",
        )
    return [chance / sum(chances) for chance in chances]


def _check_order(diagram: Diagram, places: dict[str, Node]) -> None:
    for variable, factor in diagram.chances.items():
        if any(variable in diagram.causes(parent) for parent in factor.variables[:-1]):
            raise fail(places[variable], f"{variable!r} depends on itself")
    order = list(diagram.decisions)
    for place, decision in enumerate(order):
        for known in diagram.decisions[decision]:
            for later in diagram.causes(known) & set(order[place:]):
                raise fail(
                    places[decision],
                    f"{decision!r} cannot know {known!r}, which depends on {later!r}; "
                    "list decisions in the order they are made",
                )
