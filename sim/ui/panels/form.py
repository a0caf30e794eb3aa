"""The settings of a page of Analyze."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sim.agents.agent import Agent, Settings
from sim.problem import Problem
from sim.ui.controls import Column, Track
from sim.ui.panels.dialogs import FileDialog
from sim.ui.state.session import Session
from sim.ui.widgets import Ui


class Form:
    """Draws a page's settings, and remembers them by label."""

    def __init__(self, ui: Ui, session: Session, column: Column, page: str) -> None:
        self.ui, self.session, self.column = ui, session, column
        self.values: dict[str, Any] = session.view.study_options.setdefault(page, {})

    def number(self, label: str, tip: str, default: float, track: Track) -> float:
        value: float = self.values.setdefault(label, default)
        self.ui.slider(self.column, label, tip, value, track, lambda new, _: self._set(label, new))
        return value

    def count(self, label: str, tip: str, default: int, low: int, high: int) -> int:
        return int(self.number(label, tip, default, Track(low, high, 1, 3)))

    def choice(self, label: str, tip: str, titles: Mapping[str, str]) -> str:
        value = self.values[label] = self.values[label] if self.values.get(label) in titles else next(iter(titles))
        self.ui.label(self.column.take(20, 2), label)
        self.ui.dropdown(self.column.take(), label, tip, titles, value, partial(self._set, label))
        return str(value)

    def switch(self, label: str, tip: str, default: bool) -> bool:
        self.values.setdefault(label, default)
        self.ui.checkbox(self.column.take(22, 2), label, tip, self.values[label], partial(self._set, label))
        return bool(self.values[label])

    def text(self, label: str, tip: str, default: str) -> str:
        self.ui.label(self.column.take(20, 2), label)
        self.ui.field(self.column.take(), label, tip, self.values.setdefault(label, default), partial(self._set, label))
        return str(self.values[label])

    def agents(self) -> dict[str, type[Agent]]:
        """Those that can play this problem, with the one on the board first."""
        session = self.session
        fitting = {name: kind for name, kind in session.agents.items() if kind.sees or session.problem.has_sensors}
        return {session.chosen[session.hidden]: session.agent} | fitting

    def agent(self, among: Mapping[str, type[Agent]] | None = None) -> type[Agent]:
        among = among or self.agents()
        return among[self.choice("Agent", "Who plays.", {name: kind.title for name, kind in among.items()})]

    def file(self, label: str, verb: str, tip: str, endings: Sequence[str]) -> Path | None:
        dialog = FileDialog("Open", Path.cwd(), "", endings, lambda path: self._set(label, str(path)))
        self.ui.button(self.column.take(), verb, tip, partial(setattr, self.session, "dialog", dialog))
        return Path(self.values[label]) if label in self.values else None

    def _set(self, label: str, value: object) -> None:
        self.values[label] = value

    @property
    def problem(self) -> Problem:
        return self.session.problem

    @property
    def settings(self) -> Settings:
        return self.session.settings
