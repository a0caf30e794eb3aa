"""Drawing one cell that is large enough for its details."""

import numpy as np
from numpy.typing import NDArray

from sim.level import STEPS, Cell, Level, Tile
from sim.picture.canvas import CENTRE, RIGHT, Box, Canvas, Point
from sim.picture.frame import Frame
from sim.picture.scene import NUMBERS_FROM, Scene
from sim.picture.theme import LIGHT, SHADES, Colour, ink, mix, shades
from sim.sums import with_sign

_LABELS_FROM, _ARROW_BESIDE_FROM = 50, 90


def is_marked(tile: Tile) -> bool:
    return tile.reward is not None or any((tile.start, tile.slip, tile.wind, tile.teleport, tile.signal))


def draw_cell(canvas: Canvas, scene: Scene, frame: Frame, cell: Cell, tile: Tile, colour: Colour) -> None:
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
            draw_badge(canvas, box.at(0.15, 0.15), size, level.symbol_at(cell), filled=True)
        return
    if is_marked(tile) or tile.label:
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
    text = with_sign(reward)
    label = tile.label or ("restart" if tile.restart else "")
    if tile.terminal and scene.heat is not None:
        heat, worth_its_reward = scene.heat[state], scene.meaning == "value" and scene.level.rewards_on == "leave"
        if scene.chances and heat >= 0.005:
            label = scene.text(heat)
        elif worth_its_reward and abs(heat - reward) > 1e-6:
            label = f"so far {scene.text(heat, brief=True)}"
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
        draw_badge(canvas, box.at(0.15, 0.15), size, symbol, filled=True)
    if tile.signal:
        for ring in (0.035, 0.075, 0.115):
            canvas.disc(box.at(0.16, 0.16), ring * size, canvas.theme.warning, stroke=max(1, size / 70) * (ring > 0.05))
    if tile.reward is not None and size >= NUMBERS_FROM - 4:
        canvas.text(with_sign(tile.reward, 3), box.at(0.94, 0.15), round(max(9, 0.11 * size)), pen, RIGHT, bold=True)
    elif tile.reward is not None:
        canvas.disc(box.at(0.8, 0.2), 3, canvas.theme.good if tile.reward > level.step_reward else canvas.theme.bad)
    words = tile.label or "/".join(name for name, _ in tile.signal) or ("start" if tile.start else "")
    if words and size >= (_ARROW_BESIDE_FROM if words == "start" else _LABELS_FROM):
        canvas.text(canvas.shortened(words, 0.8 * size, small), box.at(0.07, 0.9), small, pen)
    elif tile.start:
        canvas.text("S", box.at(0.08, 0.82), small, pen, bold=True)


def draw_badge(canvas: Canvas, centre: Point, cell: float, text: str, filled: bool) -> None:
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
