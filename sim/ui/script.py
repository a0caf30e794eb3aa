"""Driving the window by a script. Every step goes through pygame's event queue, as a person's input would."""

import io
import time
from collections.abc import Callable
from pathlib import Path

import pygame

from sim.edits import line
from sim.errors import InputError, quoted, unknown
from sim.formats.text import reading, whole, write_whole
from sim.level import Cell
from sim.loading import lacks_goal
from sim.picture.canvas import Point
from sim.ui import files
from sim.ui.controls import Control
from sim.ui.panels.stage import BOARD
from sim.ui.window import FRAME, Window

_MODIFIERS = {"ctrl": pygame.KMOD_LCTRL, "cmd": pygame.KMOD_LMETA, "shift": pygame.KMOD_LSHIFT}
_KEY_NAMES = {"enter": "return", "esc": "escape", "comma": ",", "period": "."}


class Driver:
    def __init__(self, window: Window) -> None:
        self.window, self.session, self.ui = window, window.session, window.ui
        self.frame_ms: list[float] = []
        self.steps: dict[str, Callable[[str], None]] = {
            "press": self.press,
            "key": self.key,
            "set": self.set,
            "type": self.type,
            "click": lambda text: self.stroke(self._cells(text, 1)),
            "drag": lambda text: self.stroke(line(*self._cells(text, 2))),
            "erase": lambda text: self.stroke(line(*self._cells(text, 2)), button=3),
            "wheel": self.wheel,
            "drop": lambda text: self.send(pygame.DROPFILE, file=text),
            "frames": lambda text: self.frames(whole(text, "the number of frames", 0, 10**7)),
            "moves": lambda text: self.moves(whole(text, "the number of moves", 0, 10**7)),
            "settle": lambda _: self.settle(),
            "screenshot": lambda text: self.screenshot(Path(text)),
            "save": lambda text: files.write(self.session, Path(text)),
        }

    def run(self, script: str, name: str = "script") -> None:
        lines = [
            (number, *text.strip().replace("\t", " ").partition(" ")[::2])
            for number, text in enumerate(script.split("\n"), 1)
        ]
        lines = [
            (number, verb.lower(), rest.strip()) for number, verb, rest in lines if verb and not verb.startswith("#")
        ]
        for number, verb, _ in lines:
            if verb not in self.steps:
                raise InputError(unknown("step", verb, self.steps), name, number)
        for number, verb, rest in lines:
            with reading(name, number):
                self.steps[verb](rest)

    def send(self, kind: int, **details: object) -> None:
        pygame.event.post(pygame.Event(kind, details))
        self.frames(1)

    def frames(self, count: int) -> None:
        """Each counts as a sixtieth of a second. They take that long only while workers need the time."""
        for _ in range(count):
            began = time.perf_counter()
            self.window.frame(FRAME)
            self.frame_ms.append(1e3 * (time.perf_counter() - began))
            if self.session.lanes.busy:
                time.sleep(max(0.0, began + FRAME - time.perf_counter()))

    def settle(self) -> None:
        """Until a whole frame passes in which no work was under way and none was begun."""
        session, player = self.session, self.session.player
        while True:
            thinking = player.mind.thinking if player.playing else None  # A robot at play always has more to think of.
            before = session.lanes.activity(thinking)
            self.frames(1)
            after = session.lanes.activity(thinking)
            held = (
                session.dialog
                or session.view.study
                or lacks_goal(session.problem)
                or not session.live.ready(session.problem)
            )
            moving = (player.behind and not player.playing and not held) or (
                session.timeline.running and not session.hidden
            )
            if before == after and not after[0] and not moving:
                self.frames(1)
                return

    def moves(self, count: int) -> None:
        session, player = self.session, self.session.player
        goal = player.moves_made + count
        while player.moves_made < goal:
            if lacks_goal(session.problem) or session.dialog or session.view.study:
                raise InputError("the robot cannot move while the map has no goal, or a dialog or Analyze is open")
            self.key("n")
            while player.owed:
                self.frames(1)
                if session.live.lane.job and session.live.lane.job.error:
                    raise InputError(session.live.lane.job.error)
            if player.mind.error:
                raise InputError(player.mind.error)
        while player.glide:
            self.frames(1)

    def screenshot(self, path: Path) -> None:
        self.frames(1)
        file = io.BytesIO()
        pygame.image.save(self.window.window.get_surface(), file, "png")
        write_whole(path, file.getvalue())

    def key(self, text: str) -> None:
        *modifiers, name = text.lower().split("+") if len(text) > 1 else [text.lower()]
        try:
            code = pygame.key.key_code(_KEY_NAMES.get(name, name))
            mod = sum(_MODIFIERS[each] for each in modifiers)
        except ValueError, KeyError:
            raise InputError(f"unknown key {quoted(text)}; write one such as space, o, up or ctrl+z") from None
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=code, mod=mod, unicode=name * (len(name) == 1)))
        self.send(pygame.KEYUP, key=code, mod=mod)

    def type(self, text: str) -> None:
        """Into the field that has the focus, over what is selected there."""
        self.key("backspace")
        self.send(pygame.TEXTINPUT, text=text)
        self.key("return")

    def press(self, label: str) -> None:
        """A label in a menu opens the menu first."""
        if not self._find(label) and not self._menu_with(label):
            self.settle()
        if not self._find(label) and (menu := self._menu_with(label)):
            self._click(menu)
        if not (control := self._find(label)):
            raise InputError(unknown("control", label, sorted({each.label for each in self.ui.controls if each.label})))
        self._click(control)

    def set(self, text: str) -> None:
        words = text.split(" ")
        splits = [(" ".join(words[:count]), " ".join(words[count:])) for count in range(len(words) - 1, 0, -1)]
        if not any(self._find(label) for label, _ in splits):
            self.settle()
        label, value = next((split for split in splits if self._find(split[0])), splits[0] if splits else (text, ""))
        self.press(label)
        if self.ui.menu:
            self.press(value)
        elif self.ui.typing:
            self.session.notice = ""
            self.type(value)
            if self.session.notice and self.session.alarming:
                raise InputError(self.session.notice)
        else:
            raise InputError(f"{quoted(label)} takes no value; use `press`")

    def wheel(self, text: str) -> None:
        """`wheel R C N` zooms by N notches about a cell."""
        cell, _, notches = text.rpartition(" ")
        self._point(self._place(self._cells(cell, 1)[0]))
        self.send(pygame.MOUSEWHEEL, x=0, y=whole(notches, "the notches", -100, 100))

    def stroke(self, cells: list[Cell], button: int = 1) -> None:
        """At a person's pace: one cell for each frame."""
        if not all(self._board().visible.holds(self._place(cell)) for cell in cells):
            self.key("f")
        self.send(pygame.MOUSEBUTTONDOWN, pos=self._point(self._place(cells[0])), button=button)
        for cell in cells[1:]:
            self._point(self._place(cell))
            self.frames(1)
        self.send(pygame.MOUSEBUTTONUP, pos=self._point(self._place(cells[-1])), button=button)

    def _cells(self, text: str, count: int) -> list[Cell]:
        numbers = [whole(word, "a row or a column") for word in text.replace(",", " ").split()]
        level = self.session.document.level
        if len(numbers) != 2 * count or level is None:
            raise InputError(f"this step needs a grid level and {2 * count} numbers: a row, then a column")
        cells = list(zip(numbers[::2], numbers[1::2], strict=True))
        for cell in cells:
            level.require_inside(cell, "cell")
        return cells

    def _board(self) -> Control:
        if not (board := self._find(BOARD)):
            raise InputError("the board is covered by a dialog, a menu or Analyze")
        return board

    def _place(self, cell: Cell) -> Point:
        assert self.session.document.level is not None
        return self.session.camera.frame(self.session.document.level.shape, self._board().box).centre(cell)

    def _point(self, point: Point) -> Point:
        """Moves the pointer there, and returns the place as events give it."""
        scale = self.ui.canvas.scale / self.window.events.density
        position = (point[0] * scale, point[1] * scale)
        pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=position, rel=(0, 0), buttons=(0, 0, 0)))
        return position

    def _find(self, label: str) -> Control | None:
        return next((each for each in self.ui.controls if each.label and _same(each.label, label)), None)

    def _menu_with(self, label: str) -> Control | None:
        return next((each for each in self.ui.controls if any(_same(choice, label) for choice in each.choices)), None)

    def _click(self, control: Control) -> None:
        label = control.label
        while control.visible.height < min(control.box.height, 12):
            scroller = next(
                each
                for each in reversed(self.ui.controls)
                if each.wheel and each.box.x <= control.box.centre[0] < each.box.right and each.label != BOARD
            )
            self._point(scroller.box.centre)
            self.send(pygame.MOUSEWHEEL, x=0, y=2 if control.box.y < scroller.box.centre[1] else -2)
            control = self._find(label) or control
        position = self._point(control.visible.centre)
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=1))
        self.send(pygame.MOUSEBUTTONUP, pos=position, button=1)


def _same(label: str, wanted: str) -> bool:
    return label.lower().replace("×", "x") == wanted.strip("\"'").lower().replace("×", "x")
