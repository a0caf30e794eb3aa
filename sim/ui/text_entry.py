"""The text being typed. pygame_gui supplies the cursor, the selection and the clipboard."""

import warnings

import pygame

from sim.picture.fonts import font_path
from sim.ui.controls import Typing
from sim.ui.surface import SurfaceCanvas
from sim.ui.widgets import TEXT


class TextEntry:
    def __init__(self, typing: Typing, canvas: SurfaceCanvas) -> None:
        import pygame_gui  # Late, since it takes a noticeable moment.

        theme, size = canvas.theme, round(TEXT * canvas.scale * canvas.text_scale)
        roles = {
            "dark_bg": theme.card,
            "normal_text": theme.text,
            "text_cursor": theme.text,
            "selected_bg": theme.accent,
            "selected_text": theme.on_accent,
            "normal_border": theme.accent,
        }
        look = {
            "colours": {role: "#" + bytes(colour).hex() for role, colour in roles.items()},
            "font": {"name": "entry", "size": str(size), "regular_path": str(font_path())},
            "misc": {"shadow_width": "0", "border_width": "1", "padding": "6,1"},
        }
        self.typing = typing
        with warnings.catch_warnings(action="ignore"):
            self._manager = pygame_gui.UIManager(
                canvas.surface.size, {"text_entry_line": look}, enable_live_theme_updates=False
            )
            self._line = pygame_gui.elements.UITextEntryLine(
                canvas.pixels(typing.box), self._manager, initial_text=typing.text
            )
        self._manager.set_focus_set(self._line)
        self._line.select_range = [0, len(typing.text)]
        self._line.edit_position = len(typing.text)

    @property
    def text(self) -> str:
        return self._line.get_text()

    def handle(self, event: pygame.Event) -> None:
        self._manager.process_events(event)

    def draw(self, surface: pygame.Surface, seconds: float) -> None:
        self._manager.update(seconds)
        self._manager.draw_ui(surface)
