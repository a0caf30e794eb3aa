"""A user's own agent: any class with an `act` method."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sim.agents.agent import Agent, Situation, Watch
from sim.errors import InputError
from sim.level import Cell
from sim.problem import Grid
from sim.sensors import find_name
from solvers.arrays import Floats


class AgentError(InputError):
    """The user's code raised, or gave an answer that is no action."""


@dataclass(frozen=True)
class View:
    """What `act` is told."""

    moves: int  # made so far in this episode
    last_action: str | None
    reading: str | None  # None before the first move, and if the agent sees
    belief: Floats | None  # shaped like the map; None if the agent sees
    state: int | None  # None unless the agent sees
    cell: Cell | None  # likewise, and only on a grid
    random: np.random.Generator


@contextmanager
def _guarded(file: str) -> Iterator[None]:
    """What the user's code prints goes to stderr, so that JSON on stdout stays whole."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename) == Path(file).absolute()
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise AgentError(f"{type(error).__name__}: {getattr(error, 'msg', error)}", file, line) from error


def load_class(spec: str) -> type[Agent]:
    """From `FILE.py:Class`. This runs the file: that is what naming it asks for."""
    file, _, name = spec.rpartition(":")
    found = importlib.util.spec_from_file_location(f"agent_{Path(file).stem}", Path(file).absolute())
    if not Path(file).is_file() or found is None or found.loader is None:
        raise InputError("there is no such Python file", file)
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    if str(Path(file).absolute().parent) not in sys.path:
        sys.path.append(str(Path(file).absolute().parent))
    with _guarded(file):
        found.loader.exec_module(module)
    if not hasattr(getattr(module, name, None), "act"):
        raise InputError(f"it has no class {name!r} with a method `act`", file)
    return adapt(getattr(module, name), file)


def adapt(theirs: Any, file: str = "") -> type[Agent]:
    file = file or str(getattr(getattr(theirs.act, "__code__", None), "co_filename", theirs.__name__))

    class Own(Agent):
        title, sees, portable = theirs.__name__, bool(getattr(theirs, "sees", False)), False

        def prepare(self, watch: Watch | None) -> None:
            with _guarded(file):
                self.theirs = theirs(self.problem) if inspect.signature(theirs).parameters else theirs()

        def decide(self, situation: Situation) -> int:
            with _guarded(file):
                if not situation.moves and hasattr(self.theirs, "reset"):
                    self.theirs.reset()
                answer = self.theirs.act(_view(self, situation))
                actions = self.problem.actions
                if isinstance(answer, str) and answer.lower() in map(str.lower, actions):
                    return find_name("action", answer, actions)
                if isinstance(answer, int | np.integer) and 0 <= answer < len(actions):
                    return int(answer)
            raise AgentError(
                f"`act` returned {answer!r:.40}; it must return one of {', '.join(actions)}, or its index", file
            )

    return Own


def _view(agent: Agent, situation: Situation) -> View:
    problem, last = agent.problem, situation.last
    grid = problem.level if isinstance(problem, Grid) else None
    return View(
        moves=situation.moves,
        last_action=problem.actions[last.aim] if last else None,
        reading=problem.sensing.text(last.reading) if last and last.reading and not agent.sees else None,
        belief=None if agent.sees else situation.belief.reshape(grid.shape if grid else -1).copy(),
        state=situation.state if agent.sees else None,
        cell=grid.cell_of(situation.state) if grid and agent.sees else None,
        random=np.random.default_rng([int(situation.stream[0]), situation.moves]),
    )
