"""Exports, including those that need pixels. pygame is imported only for these."""

import io
from collections.abc import Iterable
from pathlib import Path

from sim.exporting import PIXEL_ENDINGS, TEXT_ENDINGS, Exhibit, ending_of
from sim.formats.text import write_whole
from sim.picture.chart import Chart
from sim.picture.figure import Figure
from sim.picture.scene import Scene
from sim.picture.theme import THEMES
from sim.reports.report import Progress, Report, silent


def save_exhibit(exhibit: Exhibit, path: Path, progress: Progress = silent) -> None:
    ending = ending_of(path, PIXEL_ENDINGS + TEXT_ENDINGS)
    if ending in TEXT_ENDINGS:
        write_whole(path, exhibit.text(ending))
    else:
        write_whole(
            path,
            _encoded(
                exhibit.frames() if ending == ".gif" else [(exhibit.figure(), 0)],
                ending,
                exhibit.theme,
                progress,
            ),
        )


def save_charts(report: Report, path: Path) -> None:
    """Its charts, or else its board."""
    charts = [block for block in report.blocks if isinstance(block, Chart)]
    scene = next((block for block in report.blocks if isinstance(block, Scene) and not charts), None)
    figure, ending = Figure(report.title, scene, charts), ending_of(path, (".svg", ".png"))
    write_whole(path, figure.svg() if ending == ".svg" else _encoded([(figure, 0)], ending, "light", silent))


def _encoded(frames: Iterable[tuple[Figure, int]], ending: str, theme: str, progress: Progress) -> bytes:
    import pygame
    from PIL import Image

    from sim.ui.surface import SurfaceCanvas

    images, durations, file = [], [], io.BytesIO()
    canvas = SurfaceCanvas(THEMES[theme])
    for figure, milliseconds in frames:
        progress(None, f"Drawing frame {len(images) + 1}")
        scale = 1 if ending == ".gif" else 2
        canvas.aim(pygame.Surface([scale * side for side in figure.size]), scale)
        figure.draw(canvas)
        image = Image.frombytes("RGB", canvas.surface.size, pygame.image.tobytes(canvas.surface, "RGB"))
        images.append(
            image.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
            if ending == ".gif"
            else image
        )
        durations.append(milliseconds)
    if ending == ".gif":
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
    else:
        images[0].save(file, "PNG")
    return file.getvalue()
