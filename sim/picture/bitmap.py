"""A canvas that makes an image with Pillow, for PNG, GIF and arrays. It needs no display and no pygame."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sim.picture.canvas import LEFT, Box, Canvas, Point
from sim.picture.fonts import font_path, runs_of
from sim.picture.theme import Colour, Theme

_OVERSAMPLE = 2


@lru_cache(64)
def _font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_path(face), size)


class BitmapCanvas(Canvas):
    def __init__(self, size: tuple[int, int], theme: Theme, scale: int = 1) -> None:
        self.theme, self._scale = theme, scale * _OVERSAMPLE
        self._image = Image.new("RGB", (size[0] * self._scale, size[1] * self._scale))
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def image(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLE)

    def _edges(self, box: Box) -> tuple[int, int, int, int]:
        left, top, right, bottom = (round(edge * self._scale) for edge in (box.x, box.y, box.right, box.bottom))
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def rect(self, box: Box, colour: Colour, radius: float = 0, stroke: float = 0, opacity: float = 1) -> None:
        (left, top, right, bottom) = self._edges(box)
        paint = (*colour, round(255 * opacity))
        corner = min(round(radius * self._scale), (right - left - 1) // 2, (bottom - top - 1) // 2)
        fill, outline = (None, paint) if stroke else (paint, None)
        self._draw.rounded_rectangle(
            (left, top, right - 1, bottom - 1), corner, fill, outline, round(stroke * self._scale)
        )

    def polygon(self, origin: Point, corners: tuple[Point, ...], colour: Colour) -> None:
        self._draw.polygon([((origin[0] + x) * self._scale, (origin[1] + y) * self._scale) for x, y in corners], colour)

    def lines(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        self._draw.line(
            [(x * self._scale, y * self._scale) for x, y in points], colour, round(width * self._scale), "curve"
        )

    def text(self, text: str, at: Point, size: float, colour: Colour, align: float = LEFT, bold: bool = False) -> None:
        x = (at[0] - align * self.measure(text, size, bold)) * self._scale
        for face, run in runs_of(text, bold):
            font = _font(face, round(size * self._scale))
            self._draw.text((x, (at[1] + 0.36 * size) * self._scale), run, colour, font, anchor="ls")
            x += font.getlength(run)

    def measure(self, text: str, size: float, bold: bool = False) -> float:
        return (
            sum(_font(face, round(size * self._scale)).getlength(run) for face, run in runs_of(text, bold))
            / self._scale
        )

    def raster(self, box: Box, pixels: NDArray[np.uint8], palette: list[Colour]) -> None:
        left, top, right, bottom = self._edges(box)
        self._image.paste(
            paletted(pixels, palette).resize((right - left, bottom - top), Image.Resampling.NEAREST), (left, top)
        )


def paletted(pixels: NDArray[np.uint8], palette: list[Colour]) -> Image.Image:
    image = Image.fromarray(pixels)
    image.putpalette([channel for colour in palette for channel in colour])
    return image
