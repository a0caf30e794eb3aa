"""Turning pygame's events into what the controls and the keys do."""

import pygame

from sim.errors import InputError
from sim.picture.canvas import Point
from sim.ui import files
from sim.ui.controls import Drag, Press
from sim.ui.panels.bars import help_dialog
from sim.ui.shortcuts import ACTS
from sim.ui.state.session import Session
from sim.ui.text_entry import TextEntry
from sim.ui.widgets import Ui

_ENTER = ("return", "enter")


def key_name(event: pygame.Event) -> str:
    """Such as `ctrl+shift+z`. A Mac's Command counts as Ctrl."""
    name = pygame.key.name(event.key)
    if not event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
        return name
    return f"ctrl+shift+{name}" if event.mod & pygame.KMOD_SHIFT else f"ctrl+{name}"


class Events:
    def __init__(self, ui: Ui, session: Session) -> None:
        self.ui, self.session = ui, session
        self.entry: TextEntry | None = None
        self.density = 1.0  # pixels for each unit of the pointer's position
        self._drag: tuple[int, Drag] | None = None

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def handle(self, event: pygame.Event) -> None:
        try:
            if not self._type(event):
                self._route(event)
        except InputError as error:
            self.session.say(str(error), alarming=True)
        self.session.notice_edits()
        self.follow_focus()

    def follow_focus(self) -> None:
        typing = self.ui.typing
        if typing is not (self.entry.typing if self.entry else None):
            self.entry = TextEntry(typing, self.ui.canvas) if typing else None
            pygame.key.set_repeat(*((400, 35) if typing else ()))

    def _point(self, event: pygame.Event) -> Point:
        scale = self.ui.canvas.scale / self.density
        return event.pos[0] / scale, event.pos[1] / scale

    def _type(self, event: pygame.Event) -> bool:
        """While text is being typed, keys go to it alone. Returns whether the event was used up."""
        entry, ui = self.entry, self.ui
        if entry is None:
            return False
        name = key_name(event) if event.type == pygame.KEYDOWN else ""
        outside = event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL) and not entry.typing.box.holds(
            self._point(event) if "pos" in event.dict else ui.pointer
        )
        if name == "escape" or event.type in (pygame.QUIT, pygame.DROPFILE, pygame.WINDOWSIZECHANGED):
            ui.typing = None
            return bool(name)
        if name in (*_ENTER, "tab") or outside:
            ui.typing = None
            if entry.text != entry.typing.text:
                entry.typing.commit(entry.text)
            if name in _ENTER and entry.typing.submit:
                entry.typing.submit()
            return not outside
        if "pos" in event.dict:
            event = pygame.Event(event.type, event.dict | {"pos": [round(part * self.density) for part in event.pos]})
        entry.handle(event)
        return event.type != pygame.MOUSEMOTION

    def _route(self, event: pygame.Event) -> None:
        ui, session = self.ui, self.session
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            ui.pointer = self._point(event)
        if event.type == pygame.MOUSEBUTTONDOWN and event.button <= 3 and not self._drag:
            self._press(event.button)
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP) and self._drag:
            button, drag = self._drag
            released = event.type == pygame.MOUSEBUTTONUP and event.button == button
            self._drag = None if released else self._drag
            drag(ui.pointer, released)
        elif event.type == pygame.MOUSEWHEEL and (control := ui.at(ui.pointer, "wheel")) and control.wheel:
            control.wheel(ui.pointer, getattr(event, "precise_y", event.y))
        elif event.type == pygame.KEYDOWN:
            self._key(event)
        elif event.type == pygame.WINDOWLEAVE and not self._drag:
            ui.pointer = (-1, -1)
        elif event.type in (pygame.DROPFILE, pygame.QUIT):
            ui.menu = self._drag = session.dialog = None
            if event.type == pygame.QUIT:
                files.close(session)
            else:
                files.drop(session, event.file)

    def _press(self, button: int) -> None:
        control = self.ui.at(self.ui.pointer)
        if control and control.press:
            drag = control.press(Press(self.ui.pointer, button, bool(pygame.key.get_mods() & pygame.KMOD_SHIFT)))
            self._drag = (button, drag) if drag else None

    def _key(self, event: pygame.Event) -> None:
        ui, session, name = self.ui, self.session, key_name(event)
        if ui.menu:
            ui.menu = None if name == "escape" else ui.menu
        elif session.dialog:
            if name == "escape" or (session.dialog is help_dialog and getattr(event, "unicode", "") == "?"):
                session.dialog = None
            elif name in _ENTER and ui.default:
                ui.default()
        elif getattr(event, "unicode", "") == "?" or name in ("?", "f1"):
            session.dialog = help_dialog
        elif name in ACTS:
            self._drag = None  # A stroke must not go on into another level, or past an undo.
            ACTS[name](session)
