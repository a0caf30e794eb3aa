"""What an answer is made of."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from sim.episode import Move
from sim.picture.chart import Chart
from sim.picture.scene import Scene

_PLAIN = (str, type(None))


class Sheet(NamedTuple):
    """A table of text. With no header, its rows are a label and a value."""

    title: str
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()


class Replay(NamedTuple):
    title: str
    moves: Sequence[Move]


Block = str | Sheet | Chart | Scene | Replay


@dataclass(frozen=True)
class Report:
    title: str
    blocks: Sequence[Block]
    data: Callable[[], dict[str, Any]] = field(default=dict)  # for JSON; only worked out if asked for
    failure: str = ""  # why the exit status is 1


class Progress(Protocol):
    """Called often during long work, and may raise to stop it. `so_far` makes a report of the work to date."""

    def __call__(
        self, share: float | None = None, text: str = "", so_far: Callable[[], Report] | None = None
    ) -> None: ...


def silent(share: float | None = None, text: str = "", so_far: Callable[[], Report] | None = None) -> None:
    pass


def strict_json(data: Any) -> str:
    return json.dumps(_strict(data), allow_nan=False)


def _strict(item: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, float) and not math.isfinite(item):
        return None if math.isnan(item) else str(item)
    if isinstance(item, dict):
        return {key: _strict(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        # A grid has millions of items, so the plain ones are spared a call.
        return [
            each if type(each) in _PLAIN or (type(each) is float and math.isfinite(each)) else _strict(each)
            for each in item
        ]
    return item
