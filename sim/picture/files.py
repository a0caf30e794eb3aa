"""Figures as SVG, PNG and GIF."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sim.picture.figure import Figure
from sim.picture.svg import SvgCanvas
from sim.picture.theme import THEMES

if TYPE_CHECKING:
    from PIL.Image import Image


def svg(figure: Figure, theme: str = "light") -> str:
    canvas = SvgCanvas(figure.size, THEMES[theme])
    figure.draw(canvas)
    return canvas.document()


def image(figure: Figure, theme: str = "light", scale: int = 1) -> Image:
    from sim.picture.bitmap import BitmapCanvas

    canvas = BitmapCanvas(figure.size, THEMES[theme], scale)
    figure.draw(canvas)
    return canvas.image()


def png(figure: Figure, theme: str = "light") -> bytes:
    """At twice the figure's size, to stay sharp on slides."""
    file = io.BytesIO()
    image(figure, theme, scale=2).save(file, "PNG")
    return file.getvalue()


def gif(frames: Iterable[tuple[Figure, int]], theme: str = "light") -> bytes:
    """Each frame comes with its milliseconds."""
    from PIL.Image import Quantize

    images, durations = zip(
        *((image(figure, theme).quantize(method=Quantize.FASTOCTREE), time) for figure, time in frames), strict=True
    )
    file = io.BytesIO()
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=list(durations), loop=0)
    return file.getvalue()
