"""The keys. Help lists this same table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim.level import ACTIONS
from sim.ui import files
from sim.ui.state.brushes import BRUSHES
from sim.ui.state.session import Session


class Shortcut(NamedTuple):
    keys: str  # as Help shows them
    meaning: str
    acts: dict[str, Callable[[Session], object]]  # by the name of the key


def _drive(action: int, session: Session) -> None:
    if action < len(session.problem.actions):
        session.player.drive(action)


def _brush(name: str, session: Session) -> None:
    session.palette.pick(name)


def _back_out(session: Session) -> None:
    if session.view.study:
        session.view.study = None
    else:
        session.palette.pick("Inspect")
        session.timeline.leave()


def toggle_theme(session: Session) -> None:
    session.view.theme = "light" if session.view.theme == "dark" else "dark"


def toggle_text(session: Session) -> None:
    session.view.large_text = not session.view.large_text


def toggle_analyze(session: Session) -> None:
    session.view.study = None if session.view.study else "Outcomes"


SHORTCUTS = (
    Shortcut("Space", "Play or pause", {"space": lambda session: session.player.toggle()}),
    Shortcut("N", "One move", {"n": lambda session: session.player.step()}),
    Shortcut("R", "Restart the episode", {"r": lambda session: session.player.restart()}),
    Shortcut("Arrow keys", "Drive by hand", {name: partial(_drive, action) for action, name in enumerate(ACTIONS)}),
    Shortcut("O", "Sensors only, or see everything", {"o": lambda session: session.hide(not session.hidden)}),
    Shortcut("L", "Lose the robot", {"l": lambda session: session.player.lose() if session.hidden else None}),
    Shortcut(
        "1 to 9", "Brushes", {str(number): partial(_brush, name) for number, name in enumerate(list(BRUSHES)[:9], 1)}
    ),
    Shortcut(
        ",   .",
        "A sweep back, a sweep on",
        {",": lambda session: session.timeline.step(-1), ".": lambda session: session.timeline.step(1)},
    ),
    Shortcut("F", "Fit the whole map", {"f": lambda session: session.camera.fit()}),
    Shortcut("A", "Analyze", {"a": toggle_analyze}),
    Shortcut("T", "Light or dark theme", {"t": toggle_theme}),
    Shortcut("B", "Larger text", {"b": toggle_text}),
    Shortcut("Ctrl+Z", "Undo", {"ctrl+z": lambda session: session.document.undo()}),
    Shortcut("Ctrl+Y", "Redo", dict.fromkeys(("ctrl+y", "ctrl+shift+z"), lambda session: session.document.redo())),
    Shortcut("Ctrl+S", "Save; with Shift, save as", {"ctrl+s": files.save, "ctrl+shift+s": files.save_as}),
    Shortcut("Ctrl+O", "Open", {"ctrl+o": files.browse}),
    Shortcut("Ctrl+N", "New level", {"ctrl+n": files.new}),
    Shortcut("Ctrl+E", "Export", {"ctrl+e": files.export}),
    Shortcut("Ctrl+Q", "Quit", {"ctrl+q": files.close}),
    Shortcut("Esc", "Close, or back to Inspect", {"escape": _back_out}),
)
ACTS = {key: act for shortcut in SHORTCUTS for key, act in shortcut.acts.items()}
