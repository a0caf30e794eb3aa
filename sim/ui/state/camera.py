"""Zoom and pan."""

from sim.picture.canvas import Box, Point
from sim.picture.frame import Frame

_LARGEST_CELL = 220


class Camera:
    def __init__(self) -> None:
        self.fit()

    def fit(self) -> None:
        self.zoom, self._focus = 1.0, (0.5, 0.5)  # The point of the map at the view's centre, from 0 to 1.

    def frame(self, shape: tuple[int, int], view: Box) -> Frame:
        whole = Frame.fitting(shape, view)
        cell = min(whole.cell * self.zoom, _LARGEST_CELL)
        cell = round(cell) if cell >= 8 else cell
        x, y = (
            round(centre - focus * count * cell)
            for centre, focus, count in zip(view.centre, self._focus, shape[::-1], strict=True)
        )
        return Frame(x, y, cell)

    def pan(self, shape: tuple[int, int], view: Box, by: Point) -> None:
        cell = self.frame(shape, view).cell
        x, y = (
            min(max(focus - shift / (count * cell), 0), 1)
            for focus, shift, count in zip(self._focus, by, shape[::-1], strict=True)
        )
        self._focus = (x, y) if self.zoom > 1 else (0.5, 0.5)

    def magnify(self, shape: tuple[int, int], view: Box, factor: float, about: Point) -> None:
        """The cell under `about` stays under it."""
        before = self.frame(shape, view)
        self.zoom = min(max(self.zoom * factor, 1.0), _LARGEST_CELL / Frame.fitting(shape, view).cell)
        after = self.frame(shape, view)
        ratio = after.cell / before.cell
        self.pan(
            shape,
            view,
            (about[0] - (about[0] - before.x) * ratio - after.x, about[1] - (about[1] - before.y) * ratio - after.y),
        )
