"""Drawing a grid. Detail drops away as the cells shrink: labels, then numbers, then arrows, then the cells' edges."""

from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.level import STEPS, Cell, Level, Tile
from sim.picture.canvas import CENTRE, RIGHT, Box, Canvas, Point
from sim.picture.scene import NUMBERS_FROM, Scene
from sim.picture.theme import LIGHT, SHADES, Colour, ink, mix, shades
from sim.sums import plain

_TILES_FROM = 26
_ARROWS_FROM = 8
_LABELS_FROM = 50
_ARROW_BESIDE_FROM = 90
_MOST_ARROWS = 5000
_WALL, _FLOOR, _GOOD, _BAD, _RESTART = range(SHADES, SHADES + 5)


class Frame(NamedTuple):
    """Where a map lies on a canvas."""

    x: float
    y: float
    cell: float

    @classmethod
    def fitting(cls, shape: tuple[int, int], box: Box, largest: float = 190) -> "Frame":
        cell = max(min(box.width / shape[1], box.height / shape[0], largest), 1e-3)
        cell = floor(cell) if cell >= _ARROWS_FROM else cell
        return cls(round(box.centre[0] - cell * shape[1] / 2), round(box.centre[1] - cell * shape[0] / 2), cell)

    def box(self, cell: Cell, rows: int = 1, columns: int = 1) -> Box:
        return Box(self.x + cell[1] * self.cell, self.y + cell[0] * self.cell, columns * self.cell, rows * self.cell)

    def centre(self, cell: tuple[float, float]) -> Point:
        return self.x + (cell[1] + 0.5) * self.cell, self.y + (cell[0] + 0.5) * self.cell

    def cell_at(self, point: Point) -> Cell:
        return floor((point[1] - self.y) / self.cell), floor((point[0] - self.x) / self.cell)

    def tile(self, cell: Cell) -> tuple[Box, float]:
        """Its box and the radius of its corners."""
        rounded = self.cell >= _TILES_FROM
        return self.box(cell).inset(min(3, max(1, self.cell // 40)) * rounded), min(10, self.cell / 9) * rounded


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
    if frame.cell < _TILES_FROM:
        canvas.raster(frame.box((top, left), bottom - top, right - left), pixels, palette)
        _draw_small(canvas, scene, frame, window, [ink(colour) for colour in palette], pixels)
        return
    tiles = list(level.tiles.values())
    for row, (kinds, colours) in enumerate(zip(level.cells[window].tolist(), pixels.tolist(), strict=True), top):
        for column, (kind, colour) in enumerate(zip(kinds, colours, strict=True), left):
            _draw_cell(canvas, scene, frame, (row, column), tiles[kind], palette[colour])
    for symbol, tile in level.used.items():
        if tile.teleport and frame.cell >= NUMBERS_FROM:
            box = frame.tile(tile.teleport)[0]
            _badge(canvas, box.at(0.86, 0.86), frame.cell, f"{symbol}′", filled=False)


def _colours(canvas: Canvas, scene: Scene, window: tuple[slice, slice]) -> tuple[list[Colour], NDArray[np.uint8]]:
    level, theme = scene.level, canvas.theme
    fixed = np.array([_fixed_colour(level, tile) for tile in level.tiles.values()], np.uint8).take(level.cells[window])
    if scene.heat is not None:
        shares = scene.shares(
            scene.heat.reshape(level.shape)[window].astype(
                np.float32 if np.ptp(scene.ends) > 1e-4 * abs(scene.ends[0]) else float
            )
        )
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
    if scene.policy is not None and frame.cell >= _ARROWS_FROM and np.count_nonzero(pixels < SHADES) <= _MOST_ARROWS:
        rows, columns = np.nonzero(pixels < SHADES)
        actions = scene.policy.reshape(level.shape)[window][rows, columns]
        size = round(0.42 * frame.cell)
        for row, column, action, colour in zip(
            rows.tolist(), columns.tolist(), actions.tolist(), pixels[rows, columns].tolist(), strict=True
        ):
            canvas.arrow(frame.centre((top + row, left + column)), action, size, inks[colour])
    if frame.cell < _ARROWS_FROM:
        for cell, tile in level.landmarks:
            colour = canvas.theme.good if tile.terminal else canvas.theme.path if tile.teleport else LIGHT
            canvas.disc(frame.centre(cell), 8, colour, stroke=2.5)
    elif any(tile.standable and _marked(tile) for tile in level.used.values()):
        marked = np.take([tile.standable and _marked(tile) for tile in level.tiles.values()], level.cells[window])
        for row, column in np.argwhere(marked)[:_MOST_ARROWS].tolist():
            cell = (top + row, left + column)
            canvas.rect(frame.box(cell), LIGHT if level.tile_at(cell).start else canvas.theme.path, stroke=1)


def _marked(tile: Tile) -> bool:
    return tile.reward is not None or any((tile.start, tile.slip, tile.wind, tile.teleport, tile.signal))


def _draw_cell(canvas: Canvas, scene: Scene, frame: Frame, cell: Cell, tile: Tile, colour: Colour) -> None:
    (box, radius), size, level = frame.tile(cell), frame.cell, scene.level
    state, pen = level.state_of(cell), ink(colour)
    canvas.rect(box, colour, radius)
    if tile.wall:
        return
    if not tile.standable:
        _draw_ending(canvas, scene, box, tile, colour, state)
        return
    if scene.q is not None:
        _draw_triangles(canvas, scene, box, scene.q[state], None if scene.policy is None else int(scene.policy[state]))
        if tile.teleport:
            _badge(canvas, box.at(0.15, 0.15), size, level.symbol_at(cell), filled=True)
        return
    if _marked(tile) or tile.label:
        _draw_properties(canvas, level, box, tile, level.symbol_at(cell), colour)
    numbered = scene.heat is not None and scene.numbers and size >= NUMBERS_FROM
    makes_way = state == scene.robot
    stacked = numbered and scene.policy is not None and size < _ARROW_BESIDE_FROM
    if scene.heat is not None and numbered:
        text = scene.text(scene.heat[state], brief=scene.chances or size < 60)
        height = min(
            max((0.13 if makes_way else 0.17) * size, 11), (1.5 if stacked else 1.1) * size / max(len(text), 1)
        )
        place = box.at(0.5, 0.8 if makes_way else 0.42 if stacked else 0.5)
        canvas.text(text, place, round(height), pen, CENTRE, bold=size >= 50)
    if scene.policy is not None and not (stacked and makes_way):
        action, reach = int(scene.policy[state]), 0.4 * numbered
        centre = (
            box.at(0.5, 0.72) if stacked else box.at(0.5 + reach * STEPS[action][1], 0.5 + reach * STEPS[action][0])
        )
        canvas.arrow(centre, action, round((0.18 if stacked else 0.11 if numbered else 0.3) * size), pen)


def _draw_ending(canvas: Canvas, scene: Scene, box: Box, tile: Tile, colour: Colour, state: int) -> None:
    """A goal is framed by a square and a failure by a circle, so colour is never the only sign."""
    size, reward = box.width, scene.level.reward_of(tile)
    if tile.terminal:
        ring = box.inset(max(2, 0.07 * size))
        canvas.rect(
            ring,
            mix(colour, LIGHT, 0.65),
            ring.width / 2 if colour == canvas.theme.bad else size / 14,
            max(1, size / 80),
        )
    text = "+" * (reward > 0) + plain(reward)
    label = tile.label or "restart" * tile.restart
    if tile.terminal and scene.heat is not None and scene.chances and scene.heat[state] >= 0.005:
        label = scene.text(scene.heat[state])
    elif (
        tile.terminal
        and scene.heat is not None
        and scene.meaning == "value"
        and scene.level.rewards_on == "leave"
        and abs(scene.heat[state] - reward) > 1e-6
    ):
        label = f"so far {scene.text(scene.heat[state], brief=True)}"
    labelled = label and size >= _LABELS_FROM
    canvas.text(
        text,
        box.at(0.5, 0.43 if labelled else 0.5),
        round(min(max(0.22 * size, 13), 1.25 * size / len(text))),
        LIGHT,
        CENTRE,
        bold=True,
    )
    if labelled:
        height = round(max(10, 0.085 * size))
        canvas.text(canvas.shortened(label, 0.78 * size, height), box.at(0.5, 0.68), height, LIGHT, CENTRE)


def _draw_properties(canvas: Canvas, level: Level, box: Box, tile: Tile, symbol: str, colour: Colour) -> None:
    size, pen = box.width, ink(colour)
    small, soft = round(max(9, 0.08 * size)), mix(colour, pen, 0.55)
    if tile.slip:
        canvas.rect(box, canvas.theme.path, min(10, size / 9), max(1.5, size / 45))
        for shift in (0.0, 0.07):
            canvas.lines([box.at(0.08, 0.2 + shift), box.at(0.2 + shift, 0.08)], soft, max(1, size / 70))
    if tile.wind:
        down, across = STEPS[tile.wind[0]]
        for gust in range(min(tile.wind[1], 3)):
            x, y = box.at(0.17 + 0.1 * gust * abs(across), 0.17 + 0.1 * gust * abs(down))
            arm = 0.08 * size
            tips = [(x - arm * (across + side * down), y - arm * (down + side * across)) for side in (-1, 1)]
            canvas.lines([tips[0], (x, y), tips[1]], canvas.theme.path if pen == LIGHT else pen, max(1.5, size / 45))
    if tile.teleport:
        _badge(canvas, box.at(0.15, 0.15), size, symbol, filled=True)
    if tile.signal:
        for ring in (0.035, 0.075, 0.115):
            canvas.disc(box.at(0.16, 0.16), ring * size, canvas.theme.warning, stroke=max(1, size / 70) * (ring > 0.05))
    if tile.reward is not None and size >= NUMBERS_FROM - 4:
        canvas.text(
            "+" * (tile.reward > 0) + plain(tile.reward, 3),
            box.at(0.94, 0.15),
            round(max(9, 0.11 * size)),
            pen,
            RIGHT,
            bold=True,
        )
    elif tile.reward is not None:
        canvas.disc(box.at(0.8, 0.2), 3, canvas.theme.good if tile.reward > level.step_reward else canvas.theme.bad)
    words = tile.label or ("/".join(name for name, _ in tile.signal) or "start" * tile.start)
    if words and size >= (_ARROW_BESIDE_FROM if words == "start" else _LABELS_FROM):
        canvas.text(canvas.shortened(words, 0.8 * size, small), box.at(0.07, 0.9), small, pen)
    elif tile.start:
        canvas.text("S", box.at(0.08, 0.82), small, pen, bold=True)


def _badge(canvas: Canvas, centre: Point, cell: float, text: str, filled: bool) -> None:
    radius, colour = max(6, 0.1 * cell), canvas.theme.path
    canvas.disc(centre, radius, colour if filled else canvas.theme.page)
    canvas.text(text, centre, round(1.15 * radius), ink(colour) if filled else colour, CENTRE, bold=True)


def _draw_triangles(canvas: Canvas, scene: Scene, box: Box, q: NDArray[np.float64], chosen: int | None) -> None:
    half = box.width / 2
    seam = max(1.0, box.width / 70)
    places = scene.shares(q)
    canvas.rect(box, canvas.theme.page)
    corners: tuple[Point, ...] = ((0, -seam), (seam - half, -half), (half - seam, -half))
    for action, (down, across) in enumerate(STEPS):
        colour = shades(scene.scale)[int(places[action] * (SHADES - 1))]
        canvas.polygon(box.centre, corners, colour)
        corners = tuple((-y, x) for x, y in corners)
        if scene.numbers and box.width >= 64:
            text = scene.text(q[action], brief=box.width < 150)
            height = round(max(9, 0.095 * box.width))
            canvas.text(
                text, box.at(0.5 + 0.31 * across, 0.5 + 0.37 * down), height, ink(colour), CENTRE, bold=action == chosen
            )
        if action == chosen:
            canvas.arrow(
                box.at(0.5 + 0.09 * across, 0.5 + 0.14 * down), action, round(max(4, 0.05 * box.width)), ink(colour)
            )


def draw_legend(canvas: Canvas, scene: Scene, box: Box) -> None:
    if scene.heat is None or scene.ends[0] == scene.ends[1]:
        return
    (x, y), faint = box.centre, canvas.theme.faint
    bar = Box(x - 80, y - 4, 160, 8)
    canvas.raster(bar, np.arange(SHADES, dtype=np.uint8)[None], shades(scene.scale))
    low, high = (scene.text(end) for end in scene.ends)
    canvas.text(f"{scene.meaning}   {low}", (bar.x - 8, y), 12, faint, RIGHT)
    canvas.text(high, (bar.right + 8, y), 12, faint)


def draw_robot(canvas: Canvas, centre: Point, cell: float, ghost: bool = False, gaze: Point = (0, 0)) -> None:
    """A ghost is the true robot when its position is hidden."""
    x, y = centre
    if cell < 16:
        canvas.disc(centre, 7, (17, 18, 22), opacity=0.8)
        canvas.disc(centre, 5, canvas.theme.path if ghost else LIGHT)
        return
    unit = (0.04 if cell >= 70 else 0.052) * cell
    opacity = 0.62 if ghost else 1.0
    y -= 0.06 * cell * (cell >= NUMBERS_FROM)

    def part(
        left: float, top: float, width: float, height: float, colour: Colour, radius: float, solid: float = opacity
    ) -> None:
        canvas.rect(
            Box(x + left * unit, y + top * unit, width * unit, height * unit), colour, radius * unit, opacity=solid
        )

    part(-5.6, -0.8, 11.2, 5.2, (17, 18, 22), 1.4)
    part(-0.3, -5.6, 0.6, 2.2, (244, 245, 250), 0)
    part(-0.9, -6.9, 1.8, 1.8, (255, 176, 59), 0.9)
    part(-4.5, -3.8, 9, 7.4, (244, 245, 250), 2.2)
    part(-3.2, -2.3, 6.4, 3.4, (17, 18, 22), 1.6)
    for side in (-1.4, 1.4):
        part(side - 0.7 + 0.6 * gaze[0], -1.3 + 0.5 * gaze[1], 1.4, 1.4, (111, 211, 255), 0.7, 1.0)
