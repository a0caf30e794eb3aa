"""Widgets are drawn afresh each frame, and each leaves a `Control` that says where it is and what it does."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from sim.formats.text import number
from sim.picture.canvas import CENTRE, RIGHT, Box, Point
from sim.picture.theme import Colour, mix
from sim.sums import plain
from sim.ui.controls import Column, Control, Drag, Item, Press, Track, Typing
from sim.ui.surface import SurfaceCanvas

TEXT = 13
_TICK = ((-5, 0.2), (-3.5, -1.3), (-1.4, 0.9), (3.6, -4.6), (5.2, -3.1), (-1.4, 4))


class Ui:
    def __init__(self, canvas: SurfaceCanvas) -> None:
        self.canvas = canvas
        self.page = self._clip = Box(0, 0, 1, 1)
        self.controls: list[Control] = []
        self.pointer: Point = (-1, -1)
        self.hovered: Control | None = None
        self.menu: tuple[Box, Sequence[Item]] | None = None
        self.typing: Typing | None = None
        self.default: Callable[[], object] | None = None  # what Enter does
        self.scrolls: dict[str, float] = {}
        self.kept: dict[str, Any] = {}  # what a panel has drawn and wants to use again

    def begin(self, page: Box) -> None:
        self.page = self._clip = page
        self.hovered, self.controls, self.default = self.at(self.pointer), [], None

    def at(self, point: Point, needs: str = "press") -> Control | None:
        return next(
            (each for each in reversed(self.controls) if getattr(each, needs) and each.visible.holds(point)), None
        )

    def add(self, control: Control) -> bool:
        """Returns whether the pointer is on it."""
        control.visible = control.box.within(self._clip)
        self.controls.append(control)
        return self.hovered is not None and self.hovered.box == control.box

    def clickable(
        self, box: Box, label: str, tip: str, act: Callable[[], object] | None, choices: Sequence[str] = ()
    ) -> bool:
        def press(press: Press) -> None:
            if act and press.button == 1:
                act()

        return self.add(Control(box, label, tip, press, choices=choices)) and act is not None

    def cover(self, act: Callable[[], object] | None = None) -> None:
        """Whatever was drawn before can no longer be reached."""
        self.controls = [Control(self.page, "", "", wheel=lambda *_: None, visible=self.page)]
        self.clickable(self.page, "", "", act)

    def label(
        self,
        box: Box,
        text: str,
        colour: Colour | None = None,
        size: float = TEXT,
        align: float = 0.0,
        bold: bool = False,
    ) -> None:
        canvas = self.canvas
        canvas.text(
            canvas.shortened(text, box.width, size, bold),
            box.at(align, 0.5),
            size,
            colour or canvas.theme.text,
            align,
            bold,
        )

    def _fitting(self, text: str, width: float, size: float, least: float = 10) -> float:
        while size > least and self.canvas.measure(text, size) > width:
            size -= 0.5
        return size

    def heading(self, column: Column, text: str, first: bool = False) -> None:
        column.y += 0 if first else 8
        self.label(column.take(16, 5), text.upper(), self.canvas.theme.faint, 11, bold=True)

    def paragraph(self, column: Column, text: str, colour: Colour | None = None, size: float = TEXT) -> None:
        for line in self.canvas.wrapped(text, column.width, size):
            self.label(
                column.take(1.4 * size * self.canvas.text_scale, 0), line, colour or self.canvas.theme.faint, size
            )
        column.y += 6

    def fact(self, column: Column, name: str, value: str) -> None:
        box = column.take(22, 1)
        self.label(box, value, align=RIGHT, bold=True)
        self.label(box.cut_left(-self.canvas.measure(value, TEXT, True) - 8)[1], name)

    def button(
        self, box: Box, label: str, tip: str, act: Callable[[], object] | None, on: bool = False, size: float = TEXT
    ) -> None:
        """With no action, it is greyed out."""
        theme, hot = self.canvas.theme, self.clickable(box, label, tip, act)
        self.canvas.rect(box, theme.accent if on else theme.hover if hot else theme.control, 7)
        size = self._fitting(label, box.width - 6, size)
        ink = theme.text if act else mix(theme.control, theme.faint, 0.55)
        self.label(box.inset(2, 0), label, theme.on_accent if on else ink, size, CENTRE)

    def checkbox(self, box: Box, label: str, tip: str, on: bool, change: Callable[[bool], object]) -> None:
        canvas, hot = self.canvas, self.clickable(box, label, tip, partial(change, not on))
        mark = Box(box.x, box.centre[1] - 8, 16, 16)
        canvas.rect(mark, canvas.theme.accent if on else canvas.theme.hover if hot else canvas.theme.control, 4)
        if on:
            canvas.polygon(mark.centre, _TICK, canvas.theme.on_accent)
        self.label(box.cut_left(23)[1], label)

    def menu_button(self, box: Box, label: str, tip: str, shown: str, items: Sequence[Item]) -> None:
        def open_menu() -> None:
            place = next((index for index, item in enumerate(items) if item.marked), 0)
            self.menu, self.scrolls["menu"] = (box, items), max(0, place - 14) * 26

        theme = self.canvas.theme
        hot = self.clickable(box, label, tip, open_menu, [item.label for item in items])
        self.canvas.rect(box, theme.hover if hot else theme.control, 7)
        inner = box.inset(8, 0).cut_left(-8)[1]
        self.label(inner, shown, size=self._fitting(shown, inner.width, TEXT, least=11.5))
        self.canvas.arrow((box.right - 12, box.centre[1]), 2, 6, theme.faint)

    def dropdown[Key](
        self, box: Box, label: str, tip: str, titles: Mapping[Key, str], current: Key, choose: Callable[[Key], object]
    ) -> None:
        items = [Item(title, partial(choose, key), tip, key == current) for key, title in titles.items()]
        self.menu_button(box, label, tip, titles.get(current, ""), items)

    def field(
        self,
        box: Box,
        label: str,
        tip: str,
        text: str,
        commit: Callable[[str], object],
        submit: Callable[[], object] | None = None,
        hint: str = "",
        focus: bool = False,
    ) -> None:
        theme, typing = self.canvas.theme, Typing(label, box, text, commit, submit)
        hot = self.clickable(box, label, tip, partial(setattr, self, "typing", typing))
        self.typing = typing if focus else self.typing
        self.canvas.rect(box, theme.card, 6)
        self.canvas.rect(box, theme.accent if hot else theme.line, 6, 1)
        self.label(box.inset(8, 0), text or hint, None if text else theme.faint)

    def slider(
        self,
        column: Column,
        label: str,
        tip: str,
        value: float,
        track: Track,
        change: Callable[[float, object], object],
        marks: Sequence[float] = (),
        shown: str = "",
    ) -> None:
        """`change` also gets a token that stays the same throughout one drag."""
        top, theme = column.take(20, 0), self.canvas.theme
        entry, low, high = top.cut_left(-74)[0], *(track.limits or (track.low, track.high))

        def typed(text: str) -> None:
            entered = number(text, label.lower(), low, high)
            change(round(entered) if track.step >= 1 else entered, None)

        text = f"{value:.10g}"
        if self.clickable(
            entry,
            label,
            f"{tip} Click the number to type one.",
            lambda: setattr(self, "typing", Typing(label, entry.inset(0, -3), text, typed)),
        ):
            self.canvas.rect(entry, theme.control, 5)
        self.label(top.cut_left(-50)[1], shown or label)
        two_places = track.step < 1 and round(value, 2) == value and abs(value) < 100
        self.label(
            entry.inset(3, 0), f"{value:.2f}".replace("-", "−") if two_places else plain(value), align=RIGHT, bold=True
        )
        self.track(column.take(18, 4), f"{label} slider", tip, value, track, change, marks)

    def track(
        self,
        box: Box,
        label: str,
        tip: str,
        value: float,
        track: Track,
        change: Callable[[float, object], object],
        marks: Sequence[float] = (),
    ) -> None:
        canvas, rail = self.canvas, box.inset(7, box.height / 2 - 2)

        def press(press: Press) -> Drag:
            gesture, last = object(), value

            def drag(point: Point, _: bool) -> None:
                nonlocal last
                if (new := track.value((point[0] - rail.x) / rail.width)) != last:
                    last = new
                    change(new, gesture)

            drag(press.at, False)
            return drag

        hot, share = self.add(Control(box, label, tip, press)), track.share(value)
        canvas.rect(rail, canvas.theme.hover, 2)
        canvas.rect(rail._replace(width=share * rail.width), canvas.theme.accent, 2)
        for mark in marks:
            canvas.rect(Box(rail.at(track.share(mark), 0)[0], rail.y - 4, 1, 12), canvas.theme.warning)
        canvas.disc(rail.at(share, 0.5), 7 + hot, canvas.theme.text)

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        before, self._clip = self._clip, box.within(self._clip)
        try:
            with self.canvas.clipped(box):
                yield
        finally:
            self._clip = before

    def shows(self, box: Box) -> bool:
        return box.within(self._clip).height > 0

    @contextmanager
    def scrolling(self, name: str, box: Box, margin: float = 14) -> Iterator[Column]:
        offset, first = self.scrolls.get(name, 0.0), len(self.controls)
        column = Column(box.inset(margin)._replace(y=box.y + margin - offset))
        with self.clipped(box):
            yield column
        height = column.y + offset + margin - 6 - box.y
        most = max(height - box.height, 0)

        def scroll_to(place: float) -> None:
            self.scrolls[name] = min(max(place, 0), most)

        scroll_to(offset)
        self.controls.insert(
            first, Control(box, "", "", wheel=lambda _, by: scroll_to(self.scrolls[name] - 48 * by), visible=box)
        )
        if most:
            bar = Box(box.right - 9, box.y, 9, box.height)

            def drag(point: Point, _: bool) -> None:
                scroll_to((point[1] - box.y) / box.height * height - box.height / 2)

            self.add(Control(bar, "Scroll bar", "Drag, or turn the wheel, to see the rest.", lambda _: drag))
            self.canvas.rect(
                Box(bar.x + 3, box.y + offset / height * box.height, 4, box.height**2 / height).inset(0, 3),
                self.canvas.theme.line,
                2,
            )
