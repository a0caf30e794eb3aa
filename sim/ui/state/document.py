"""The open problem, its history of edits, and its file."""

from dataclasses import replace
from pathlib import Path

from sim.errors import InputError
from sim.exporting import convert, ending_of
from sim.level import Level
from sim.library import is_shipped, locate
from sim.loading import Overrides, load
from sim.problem import Grid, Problem, Table

_MOST_STEPS = 1000
_MOST_BYTES = 400_000_000


def stamp(path: Path | None) -> tuple[int, int] | None:
    """Changes whenever the file does."""
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except OSError:
        return None


def _content(problem: Problem) -> object:
    return problem.level if isinstance(problem, Grid) else problem.model


def _bare(problem: Problem) -> Problem:
    """Without all that has been worked out from it, which history has no need to hold."""
    assert isinstance(problem, Grid | Table)
    return replace(problem)


class Document:
    def __init__(self, problem: Problem, source: Path | None = None, overrides: Overrides | None = None) -> None:
        self.problem, self.source, self._overrides = problem, source, overrides
        self._past: list[Problem] = []
        self._future: list[Problem] = []
        self._gesture: object = None
        self._saved = _content(problem)
        self._read = self._seen = stamp(source)

    @classmethod
    def open(cls, name: str, overrides: Overrides | None = None) -> Document:
        return cls(load(name, overrides, needs_goal=False), locate(name), overrides)

    @property
    def level(self) -> Level | None:
        return self.problem.level if isinstance(self.problem, Grid) else None

    @property
    def unsaved(self) -> bool:
        return _content(self.problem) is not self._saved

    @property
    def title(self) -> str:
        return f"• {self.problem.name}" if self.unsaved else self.problem.name

    @property
    def home(self) -> Path | None:
        """Where Save writes. A shipped level or an imported map has no such place until it is saved as a level."""
        own = self.source and self.level and not self.level.imported and not is_shipped(self.source)
        return self.source if own else None

    @property
    def endings(self) -> tuple[str, ...]:
        """Of the files that can hold all of it."""
        if self.level:
            return ".yaml", ".yml"
        return (".pomdp",) if self.problem.has_sensors else (".mdp",)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, new: Problem | Level, gesture: object = None) -> None:
        """Edits that share a gesture, such as one stroke, are undone together."""
        problem = Grid(new, isinstance(self.problem, Grid) and self.problem.lost) if isinstance(new, Level) else new
        if _content(problem) is _content(self.problem):
            return
        if gesture is None or gesture != self._gesture:
            self._past.append(_bare(self.problem))
            del self._past[: -min(_MOST_STEPS, _MOST_BYTES // (self.level.cells.nbytes if self.level else 1))]
        self.problem, self._gesture, self._future = problem, gesture, []

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _travel(self, source: list[Problem], target: list[Problem]) -> None:
        if source:
            target.append(_bare(self.problem))
            self.problem, self._gesture = source.pop(), None

    def mark_unsaved(self) -> None:
        self._saved = None

    def save(self, path: Path) -> None:
        ending_of(path, self.endings)
        if is_shipped(path):
            raise InputError("this is a shipped level, and stays as it is; save under another name", str(path))
        convert(self.problem, path)
        if self.level and self.level.imported:
            self.problem = replace(self.problem, level=replace(self.level, imported=False))  # type: ignore[type-var]
        self.source, self._saved, self._gesture = path, _content(self.problem), None
        self._overrides = Overrides(lost=isinstance(self.problem, Grid) and self.problem.lost)
        self._read = self._seen = stamp(path)

    @property
    def file_is_newer(self) -> bool:
        """Whether saving would overwrite changes that were never loaded."""
        return stamp(self.source) not in (None, self._read)

    def notice_change(self) -> bool:
        """True once for each change to the file."""
        now, seen = stamp(self.source), self._seen
        self._seen = now or seen
        return self._seen != seen

    def reload(self) -> None:
        """As an edit, so that it can be undone."""
        now = stamp(self.source)
        self.edit(load(str(self.source), self._overrides, needs_goal=False))
        self._saved, self._read = _content(self.problem), now
