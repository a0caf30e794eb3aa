"""Dialogs: a question, a file to pick, a level's size and details. Each is called to draw itself."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from sim.edits import resize
from sim.errors import InputError
from sim.formats.text import number, whole
from sim.level import MAX_CELLS, Level
from sim.picture.canvas import Box
from sim.ui.controls import Column
from sim.ui.state.session import Session
from sim.ui.widgets import Ui

Answers = dict[str, Callable[[], object]]


def open_dialog(
    ui: Ui, session: Session, title: str, size: tuple[float, float], answers: Answers, cancel: str = "Cancel"
) -> Box:
    """Draws the frame and the buttons, and returns the room between them. Enter gives the first answer."""
    canvas, page, dialog = ui.canvas, ui.page, session.dialog
    width = min(size[0], page.width - 40)
    height = min(size[1], page.height - 70)
    box = Box(page.centre[0] - width / 2, page.centre[1] - height / 2 - 10, width, height)
    canvas.rect(page.cut_top(-28)[1], (0, 0, 0), opacity=0.5)
    ui.cover()
    canvas.rect(box.inset(-1), canvas.theme.line, 13)
    canvas.rect(box, canvas.theme.panel, 12)
    top, rest = box.inset(20, 16).cut_top(30)
    ui.label(top, title, size=16, bold=True)
    buttons, rest = rest.cut_top(-32)

    def answer(act: Callable[[], object]) -> None:
        session.dialog = None
        try:
            act()
        except InputError:
            session.dialog = dialog  # It stays open, with what was typed.
            raise

    for label, act in reversed({**answers, cancel: lambda: None}.items()):
        place, buttons = buttons.cut_left(-max(92, canvas.measure(label, 13) + 28))
        first = label == next(iter(answers), None)
        tip = "Esc does this too." if label == cancel else f"{label}, and close this."
        ui.button(place, label, "Enter does this too." if first else tip, partial(answer, act), on=first)
        ui.default = partial(answer, act) if first else ui.default
        buttons = buttons.cut_left(-8)[1]
    return rest.inset(0, 10)


@dataclass
class Question:
    title: str
    text: str
    answers: Answers
    cancel: str = "Cancel"

    def __call__(self, ui: Ui, session: Session) -> None:
        ui.paragraph(
            Column(open_dialog(ui, session, self.title, (460, 170), self.answers, self.cancel)),
            self.text,
            ui.canvas.theme.text,
        )


@dataclass
class FileDialog:
    verb: str
    folder: Path
    name: str
    endings: Sequence[str]
    then: Callable[[Path], object]
    _listed: tuple[Path, list[str]] | None = None

    def __call__(self, ui: Ui, session: Session) -> None:
        body = open_dialog(ui, session, self.verb, (620, 520), {self.verb: partial(self._accept, session)})
        (top, body), theme = body.cut_top(30), ui.canvas.theme
        up, place = top.cut_left(56)
        ui.button(up, "Up", "Go to the folder that holds this one.", partial(self._go, self.folder.parent))
        ui.field(
            place.cut_left(8)[1],
            "Folder",
            "Type a folder's path.",
            str(self.folder),
            lambda text: self._go(_expanded(text)),
        )
        bottom, body = body.cut_top(-30)
        submit = ui.default
        ui.field(
            bottom,
            "File name",
            "A name in this folder, or a whole path.",
            self.name,
            partial(setattr, self, "name"),
            submit,
            "File name",
            focus=self._listed is None,
        )
        ui.canvas.rect(body.inset(0, 10), theme.card, 8)
        with ui.scrolling("files", body.inset(0, 10), 6) as column:
            for name in self._names():
                row = column.take(24, 0)
                if ui.shows(row):
                    self._entry(ui, row, name, submit)

    def _entry(self, ui: Ui, row: Box, name: str, submit: Callable[[], object] | None) -> None:
        is_folder, picked = name.endswith("/"), name == self.name
        if is_folder:
            hot = ui.clickable(row, name, "Open this folder.", partial(self._go, self.folder / name))
        else:
            act = submit if picked else partial(setattr, self, "name", name)
            hot = ui.clickable(row, name, "Click to pick it, and again to go on.", act)
        if hot or picked:
            ui.canvas.rect(row, ui.canvas.theme.hover, 5)
        ui.label(row.inset(8, 0), name, ui.canvas.theme.faint if is_folder else None)

    def _names(self) -> list[str]:
        if self._listed is None or self._listed[0] != self.folder:
            _, folders, files = next(os.walk(self.folder), ("", [], []))
            names = [
                *(f"{name}/" for name in sorted(folders, key=str.lower)),
                *sorted((name for name in files if name.lower().endswith(tuple(self.endings))), key=str.lower),
            ]
            self._listed = (self.folder, [name for name in names if not name.startswith(".")][:3000])
        return self._listed[1]

    def _go(self, folder: Path) -> None:
        if not os.path.isdir(folder):  # noqa: PTH112 - unlike Path.is_dir, this takes any text without raising
            raise InputError("there is no such folder", str(folder))
        self.folder = folder.absolute()

    def _accept(self, session: Session) -> None:
        if not self.name.strip():
            raise InputError("pick a file, or type its name")
        path = self.folder / _expanded(self.name)
        if os.path.isdir(path):  # noqa: PTH112
            self.folder, self.name, session.dialog = path, "", self
        else:
            self.then(path)


def _expanded(text: str) -> Path:
    return Path(os.path.expanduser(text.strip()))  # noqa: PTH111 - Path.expanduser raises on an unknown user


@dataclass
class LevelDialog:
    title: str
    level: Level
    then: Callable[[Level], object]
    changes: dict[str, Any] = field(default_factory=dict)

    def __call__(self, ui: Ui, session: Session) -> None:
        column = Column(open_dialog(ui, session, self.title, (520, 372), {"Apply": self._apply}))
        now = {"rows": self.level.shape[0], "columns": self.level.shape[1], **self.level.settings(), **self.changes}
        fields: dict[str, tuple[str, str, Callable[[str], Any]]] = {
            "name": ("Name", "Shown in the window and on exports.", lambda text: " ".join(text.split()) or "Untitled"),
            "about": ("About", "One line on what to watch.", lambda text: " ".join(text.split())),
            "rows": ("Rows", "The top left corner stays where it is.", lambda text: whole(text, "rows", 1, MAX_CELLS)),
            "columns": (
                "Columns",
                "The top left corner stays where it is.",
                lambda text: whole(text, "columns", 1, MAX_CELLS),
            ),
            "bump_reward": (
                "Bump reward",
                "Added when a wall blocks a move.",
                lambda text: number(text, "the bump reward"),
            ),
            "max_steps": (
                "Step limit",
                "Cuts an episode short. Leave it empty for the default.",
                lambda text: whole(text, "the limit", 1, 10**8) if text.strip() else None,
            ),
        }
        for key, (label, tip, read) in fields.items():
            name, box = column.take().cut_left(120)
            ui.label(name, label)
            text = f"{now[key]:.10g}" if isinstance(now[key], int | float) else now[key] or ""
            ui.field(box, label, tip, text, partial(self._set, key, read))
        name, box = column.take().cut_left(120)
        ui.label(name, "Rewards")
        timings = {"leave": "are paid on leaving a cell", "enter": "are paid on entering a cell"}
        ui.dropdown(
            box,
            "Rewards",
            "Russell and Norvig pay on leaving; Sutton and Barto, on entering.",
            timings,
            now["rewards_on"],
            partial(self._set, "rewards_on", str),
        )

    def _set(self, key: str, read: Callable[[str], Any], text: str) -> None:
        self.changes[key] = read(text)

    def _apply(self) -> None:
        changes = dict(self.changes)
        shape = changes.pop("rows", self.level.shape[0]), changes.pop("columns", self.level.shape[1])
        self.then(replace(resize(self.level, *shape), **changes) if self.changes else self.level)
