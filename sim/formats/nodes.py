"""YAML as a tree of text with line numbers. Nothing in it is ever turned into an object, so no code can run."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from sim.errors import InputError, quoted, unknown
from sim.formats.text import MAX_NUMBER, number, reading, whole

_MAX_DEPTH = 20
_MAX_NODES = 1_000_000
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def compose(text: str) -> Node:
    try:
        _check_size(text)
        root: Node | None = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line, text.count("\n") - 1) if mark else 0
        tabs = "; indent with spaces, not tabs" if "\t" in text.split("\n")[line] else ""
        cause = " ".join(filter(None, (error.context and f"{error.context},", error.problem)))
        raise InputError(f"this is not valid YAML: {cause}{tabs}", line=line + 1) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise InputError(f"this is not plain text: {error.reason}", line=line) from None
    if root is None:
        raise InputError("the file is empty", line=1)
    return root


def _check_size(text: str) -> None:
    """Before any tree is built. An alias counts for all that it stands for."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > _MAX_DEPTH or total > _MAX_NODES:
            limits = f"{_MAX_DEPTH} levels of nesting and {_MAX_NODES:,} values, aliases expanded"
            raise InputError(
                f"the file is past the limits of {limits}", line=event.start_mark.line + 1 if event.start_mark else 1
            )


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def at(node: Node) -> AbstractContextManager[None]:
    return reading(None, line_of(node))


def fail(node: Node, cause: str) -> InputError:
    return InputError(cause, line=line_of(node))


def text_of(node: Node, what: str) -> str:
    if not isinstance(node, ScalarNode):
        raise fail(node, f"{what} must be a single value; put quotes around text that starts with [ or {{")
    return str(node.value)


def number_of(node: Node, what: str, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> float:
    with at(node):
        return number(text_of(node, what), what, low, high)


def whole_of(node: Node, what: str, low: int = 0, high: int = 10**9) -> int:
    with at(node):
        return whole(text_of(node, what), what, low, high)


def word_of(node: Node, what: str, known: Iterable[str]) -> str:
    word = text_of(node, what).strip().lower()
    if word not in known:
        raise fail(node, unknown(what, word, known))
    return word


def truth_of(node: Node, what: str) -> bool:
    word = text_of(node, what).strip().lower()
    if word not in _TRUTHS:
        raise fail(node, f"{what} must be true or false, not {quoted(word)}")
    return _TRUTHS[word]


def list_of(node: Node, what: str) -> list[Node]:
    if not isinstance(node, SequenceNode):
        raise fail(node, f"{what} must be a list, such as [a, b]")
    return list(node.value)


def pairs_of(node: Node, what: str, fold: bool = False) -> Iterator[tuple[str, Node, Node]]:
    """Each key's text, its node and its value. With `fold`, keys are in lower case."""
    if isinstance(node, ScalarNode) and not node.value:
        return
    if not isinstance(node, MappingNode):
        raise fail(node, f"{what} must be `key: value` pairs, with a space after each colon")
    seen: dict[str, int] = {}
    for key_node, value in node.value:
        key = text_of(key_node, "a key")
        key = key.strip().lower() if fold else key
        if key in seen:
            raise fail(key_node, f"the key {quoted(key)} is repeated; it first stands on line {seen[key]}")
        seen[key] = line_of(key_node)
        yield key, key_node, value


def fields_of(node: Node, what: str, known: Iterable[str]) -> dict[str, Node]:
    """Keys in any letter case. Unknown and repeated ones are refused."""
    fields = {}
    for key, key_node, value in pairs_of(node, what, fold=True):
        if key not in known:
            comma = " A decimal comma splits a number in two; write a point." if key[:1].isdigit() else ""
            raise fail(key_node, unknown("key", key, known) + comma)
        fields[key] = value
    return fields
