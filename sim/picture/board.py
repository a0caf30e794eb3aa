"""Drawing a grid. Detail drops away as the cells shrink: labels, then numbers, then arrows, then the cells' edges."""

from math import ceil

import numpy as np
from numpy.typing import NDArray

from sim.level import Level, Tile
from sim.picture.canvas import RIGHT, Box, Canvas
from sim.picture.cell import draw_badge, draw_cell, is_marked
from sim.picture.frame import ARROWS_FROM, TILES_FROM, Frame
from sim.picture.scene import NUMBERS_FROM, Scene
from sim.picture.theme import LIGHT, SHADES, Colour, ink, mix, shades

_MOST_ARROWS = 5000
_WALL, _FLOOR, _GOOD, _BAD, _RESTART = range(SHADES, SHADES + 5)


def draw_board(canvas: Canvas, scene: Scene, frame: Frame, view: Box) -> None:
    level = scene.level
    top, left = (max(0, index) for index in frame.cell_at((view.x, view.y)))
    bottom, right = (
        min(size, index + 1) for size, index in zip(level.shape, frame.cell_at((view.right, view.bottom)), strict=True)
    )
    if top >= bottom or left >= right:
        return
    stride = ceil(1 / frame.cell)
    window = np.s_[top:bottom:stride, left:right:stride]
    palette, pixels = _colours(canvas, scene, window)
    if stride > 1:  # Of two cells in one pixel the open one shows, or a maze would turn to moiré.
        _, others = _colours(canvas, scene, np.s_[top + 1 : bottom : stride, left + 1 : right : stride])
        shared = pixels[: others.shape[0], : others.shape[1]]
        np.minimum(shared, others, out=shared)
    if frame.cell < TILES_FROM:
        canvas.raster(frame.box((top, left), bottom - top, right - left), pixels, palette)
        _draw_small(canvas, scene, frame, window, [ink(colour) for colour in palette], pixels)
        return
    tiles = list(level.tiles.values())
    for row, (kinds, colours) in enumerate(zip(level.cells[window].tolist(), pixels.tolist(), strict=True), top):
        for column, (kind, colour) in enumerate(zip(kinds, colours, strict=True), left):
            draw_cell(canvas, scene, frame, (row, column), tiles[kind], palette[colour])
    for symbol, tile in level.used.items():
        if tile.teleport and frame.cell >= NUMBERS_FROM:
            box = frame.tile(tile.teleport)[0]
            draw_badge(canvas, box.at(0.86, 0.86), frame.cell, f"{symbol}′", filled=False)


def _colours(canvas: Canvas, scene: Scene, window: tuple[slice, slice]) -> tuple[list[Colour], NDArray[np.uint8]]:
    level, theme = scene.level, canvas.theme
    fixed = np.array([_fixed_colour(level, tile) for tile in level.tiles.values()], np.uint8).take(level.cells[window])
    if scene.heat is not None:
        precision = (
            np.float32 if np.ptp(scene.ends) > 1e-4 * abs(scene.ends[0]) else np.float64
        )  # Faster, if it will do.
        shares = scene.shares(scene.heat.reshape(level.shape)[window].astype(precision))
        fixed = np.where(fixed == _FLOOR, (shares * (SHADES - 1)).astype(np.uint8), fixed)
    return [
        *shades(scene.scale),
        theme.wall,
        theme.floor,
        theme.good,
        theme.bad,
        mix(theme.bad, (40, 20, 30), 0.55),
    ], fixed


def _fixed_colour(level: Level, tile: Tile) -> int:
    if tile.terminal:
        best = max((level.reward_of(other) for other in level.used.values() if other.terminal), default=0)
        lone_pit = tile.failure is None and best < min(0, level.step_reward)
        return _BAD if level.is_failure(tile) or lone_pit else _GOOD
    return _WALL if tile.wall else _RESTART if tile.restart else _FLOOR


def _draw_small(
    canvas: Canvas,
    scene: Scene,
    frame: Frame,
    window: tuple[slice, slice],
    inks: list[Colour],
    pixels: NDArray[np.uint8],
) -> None:
    """Arrows while there is room, and rings round the few special cells, which would otherwise be lost."""
    level, top, left = scene.level, window[0].start, window[1].start
    if scene.policy is not None and frame.cell >= ARROWS_FROM and np.count_nonzero(pixels < SHADES) <= _MOST_ARROWS:
        rows, columns = np.nonzero(pixels < SHADES)
        actions = scene.policy.reshape(level.shape)[window][rows, columns]
        size = round(0.42 * frame.cell)
        for row, column, action, colour in zip(
            rows.tolist(), columns.tolist(), actions.tolist(), pixels[rows, columns].tolist(), strict=True
        ):
            canvas.arrow(frame.centre((top + row, left + column)), action, size, inks[colour])
    if frame.cell < ARROWS_FROM:
        for cell, tile in level.landmarks:
            colour = canvas.theme.good if tile.terminal else canvas.theme.path if tile.teleport else LIGHT
            canvas.disc(frame.centre(cell), 8, colour, stroke=2.5)
    elif any(tile.standable and is_marked(tile) for tile in level.used.values()):
        marked = np.take([tile.standable and is_marked(tile) for tile in level.tiles.values()], level.cells[window])
        for row, column in np.argwhere(marked)[:_MOST_ARROWS].tolist():
            cell = (top + row, left + column)
            canvas.rect(frame.box(cell), LIGHT if level.tile_at(cell).start else canvas.theme.path, stroke=1)


def draw_legend(canvas: Canvas, scene: Scene, box: Box) -> None:
    if scene.heat is None or scene.ends[0] == scene.ends[1]:
        return
    (x, y), faint = box.centre, canvas.theme.faint
    bar = Box(x - 80, y - 4, 160, 8)
    canvas.raster(bar, np.arange(SHADES, dtype=np.uint8)[None], shades(scene.scale))
    low, high = (scene.text(end) for end in scene.ends)
    canvas.text(f"{scene.meaning}   {low}", (bar.x - 8, y), 12, faint, RIGHT)
    canvas.text(high, (bar.right + 8, y), 12, faint)
