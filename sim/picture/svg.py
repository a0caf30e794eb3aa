"""A canvas that writes SVG."""

import base64
import io
from collections.abc import Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray

from sim.picture.canvas import LEFT, Box, Canvas, Point
from sim.picture.theme import Colour, Theme


def _code(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def _place(box: Box) -> str:
    return f'x="{box.x:.1f}" y="{box.y:.1f}" width="{max(box.width, 0):.1f}" height="{max(box.height, 0):.1f}"'


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


class SvgCanvas(Canvas):
    def __init__(self, size: tuple[int, int], theme: Theme) -> None:
        self.size, self.theme = size, theme
        self._parts: list[str] = []

    def document(self) -> str:
        width, height = self.size
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        )
        return "\n".join(
            [f'{opening} font-family="Noto Sans, Helvetica, Arial, sans-serif">', *self._parts, "</svg>\n"]
        )

    def rect(self, box: Box, colour: Colour, radius: float = 0, stroke: float = 0, opacity: float = 1) -> None:
        paint = (
            f'fill="none" stroke="{_code(colour)}" stroke-width="{stroke:.1f}"' if stroke else f'fill="{_code(colour)}"'
        )
        fade = f' opacity="{opacity:.2f}"' if opacity < 1 else ""
        self._parts.append(
            f'<rect {_place(box.inset(stroke / 2))} rx="{max(radius - stroke / 2, 0):.1f}" {paint}{fade}/>'
        )

    def polygon(self, origin: Point, corners: tuple[Point, ...], colour: Colour) -> None:
        points = _points([(origin[0] + x, origin[1] + y) for x, y in corners])
        self._parts.append(f'<polygon points="{points}" fill="{_code(colour)}"/>')

    def lines(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        paint = f'fill="none" stroke="{_code(colour)}" stroke-width="{width:.1f}" stroke-linejoin="round"'
        self._parts.append(f'<polyline points="{_points(points)}" {paint}/>')

    def text(self, text: str, at: Point, size: float, colour: Colour, align: float = LEFT, bold: bool = False) -> None:
        anchor = ("start", "middle", "end")[round(2 * align)]
        weight = ' font-weight="bold"' if bold else ""
        style = f'font-size="{size:.1f}" fill="{_code(colour)}" text-anchor="{anchor}"{weight}'
        safe = escape("".join(filter(str.isprintable, text)))
        self._parts.append(f'<text x="{at[0]:.1f}" y="{at[1] + 0.36 * size:.1f}" {style}>{safe}</text>')

    def measure(self, text: str, size: float, bold: bool = False) -> float:
        return len(text) * size * (0.58 if bold else 0.53)

    def raster(self, box: Box, pixels: NDArray[np.uint8], palette: list[Colour]) -> None:
        from sim.picture.bitmap import paletted

        file = io.BytesIO()
        paletted(pixels, palette).save(file, "PNG")
        data = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        self._parts.append(
            f'<image {_place(box)} preserveAspectRatio="none" style="image-rendering:pixelated" href="{data}"/>'
        )
