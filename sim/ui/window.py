"""The window, and its loop: take the events, let time pass, draw."""

import os
import sys
import time
from importlib import import_module
from pathlib import Path

import pygame

from sim.errors import InputError
from sim.picture.canvas import Box
from sim.picture.robot import draw_robot
from sim.picture.theme import THEMES
from sim.ui import files
from sim.ui.events import Events
from sim.ui.panels.layout import draw_window
from sim.ui.popups import draw_tip
from sim.ui.state.live import FLASH_SECONDS
from sim.ui.state.recovery import Recovery
from sim.ui.state.session import Session
from sim.ui.surface import SurfaceCanvas
from sim.ui.widgets import Ui

SMALLEST = (1024, 640)
USUAL = (1280, 800)
FRAME = 1 / 60
_TIP_AFTER = 0.5
_CHORES_EVERY = 0.5
_STUDY_FRAME_MS = 150
_CHANGES_THE_CONTROLS = (pygame.MOUSEBUTTONDOWN, pygame.KEYDOWN, pygame.MOUSEWHEEL, pygame.DROPFILE, pygame.QUIT)


def _usual_size(scale: float) -> list[int]:
    sides = zip(SMALLEST, USUAL, pygame.display.get_desktop_sizes()[0], strict=True)
    return [max(least, min(round(usual * scale), desktop - 60)) for least, usual, desktop in sides]


class Window:
    def __init__(
        self,
        session: Session,
        size: tuple[int, int] | None = None,
        scale: float = 1.0,
        recovery_folder: Path | None = None,
    ) -> None:
        os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
        os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
        if sys.platform == "linux":  # X11 shows a plain buffer at once; through software OpenGL it is slow.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "1" if os.environ.get("WAYLAND_DISPLAY") else "0")
        try:
            pygame.display.init()
        except pygame.error as error:
            raise InputError(f"cannot open a window ({error}); --headless needs no display") from None
        self.window = pygame.Window("slipgrid", size or _usual_size(scale), resizable=True, allow_high_dpi=True)
        self.window.minimum_size = SMALLEST
        self.session, self._scale = session, scale
        self.ui = Ui(SurfaceCanvas(THEMES[session.view.theme]))
        self.events = Events(self.ui, session)
        self.recovery = Recovery(recovery_folder, session.lanes.new()) if recovery_folder else None
        self._still, self._chores = 0.0, 0.0
        self._set_icon()
        # Workers hold the interpreter between kernels; this lets the drawing thread have it back sooner.
        sys.setswitchinterval(0.0005)
        if self.recovery:
            files.offer_recovery(session, self.recovery)
        self.draw(0.0)

    @property
    def restless(self) -> bool:
        """Whether another frame is due even if no event comes."""
        solved, hovered = self.session.live.solved, self.ui.hovered
        flashing = solved and time.perf_counter() - solved.at < FLASH_SECONDS + 0.1
        return bool(
            self.session.moving
            or flashing
            or self.events.entry
            or (hovered and hovered.tip and self._still < _TIP_AFTER + 0.1)
        )

    def frame(self, seconds: float, events: list[pygame.Event] | None = None) -> None:
        stale = False
        for event in [*(events or ()), *pygame.event.get()]:
            if stale and event.type in _CHANGES_THE_CONTROLS:
                self.draw(0.0)  # Quick input must meet the controls that the last event left.
            self.events.handle(event)
            stale, self._still = stale or event.type in _CHANGES_THE_CONTROLS, 0.0
        self.pass_time(seconds)
        self.draw(seconds)

    def pass_time(self, seconds: float) -> None:
        self._still, self._chores = self._still + seconds, self._chores + seconds
        if self._chores >= _CHORES_EVERY and not self.events.dragging:
            self._chores = 0.0
            try:
                files.watch_files(self.session)
            except InputError as error:
                self.session.say(str(error), alarming=True)
            if self.recovery:
                self.recovery.keep(self.session.document)
        self.session.update(seconds)

    def draw(self, seconds: float) -> None:
        ui, view, surface = self.ui, self.session.view, self.window.get_surface()
        self.events.density = density = surface.width / self.window.size[0]
        fits = min(surface.width / SMALLEST[0], surface.height / SMALLEST[1])
        # In a large window everything grows, or the text would be lost in it.
        scale = max(density * self._scale, (fits / 1.35) // 0.25 * 0.25) * (1.35 if view.large_text else 1)
        ui.canvas.aim(surface, min(scale, fits))
        ui.canvas.theme = THEMES[view.theme]
        ui.canvas.text_scale = 1.12 if view.large_text and scale > fits else 1.0
        draw_window(ui, self.session, Box(0, 0, surface.width / ui.canvas.scale, surface.height / ui.canvas.scale))
        self.events.follow_focus()
        if self.events.entry:
            self.events.entry.draw(surface, seconds)
        elif ui.hovered and ui.hovered.tip and self._still >= _TIP_AFTER and not self.events.dragging:
            draw_tip(ui, ui.hovered)
        title = "".join(filter(str.isprintable, self.session.document.title[:200])) + " – slipgrid"
        if self.window.title != title:
            self.window.title = title
        self.window.flip()

    def run(self) -> None:
        session, clock, lingering = self.session, pygame.time.Clock(), 0
        # Imported on the side, or the first field would stutter.
        session.lane("text entry").start(lambda _: import_module("pygame_gui"), delay=1.5)
        while not session.closing:
            # A few more frames after all is still show what the last workers left.
            lingering = 3 if self.restless else lingering - 1
            if lingering > 0:
                early = self._wait_for_a_study()
                self.frame(min(clock.tick(60) / 1000, 0.1), early)
                continue
            event = pygame.event.wait(round(1000 * _CHORES_EVERY))
            shown = (session.notice, session.dialog, session.problem)
            clock.tick()
            if event.type != pygame.NOEVENT:
                lingering = 3
                self.frame(0.0, [event])
                continue
            self.pass_time(_CHORES_EVERY)
            lingering = 3 * (shown != (session.notice, session.dialog, session.problem))

    def _wait_for_a_study(self) -> list[pygame.Event]:
        """It has only progress to show, and works faster with few frames. Returns any event that ended the wait."""
        if not self.session.view.study or self.events.entry or self._still < _TIP_AFTER + 0.1:
            return []
        event = pygame.event.wait(_STUDY_FRAME_MS)
        return [] if event.type == pygame.NOEVENT else [event]

    def close(self) -> None:
        """Work that was neither saved nor given up stays for the next launch to offer."""
        self.window.hide()
        self.session.lanes.close()
        if self.recovery:
            document = self.session.document
            self.recovery.write(
                document.level if document.unsaved and not self.session.closing else None, document.home
            )
        self.window.destroy()

    def _set_icon(self) -> None:
        icon = pygame.Surface((64, 64), pygame.SRCALPHA)
        self.ui.canvas.aim(icon, 1.0)
        self.ui.canvas.rect(Box(0, 0, 64, 64), self.ui.canvas.theme.accent, 14)
        draw_robot(self.ui.canvas, (32, 44), 110)
        self.window.set_icon(icon)
