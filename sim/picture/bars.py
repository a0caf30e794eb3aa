"""Drawing a model that has no map: one bar for each state."""

import numpy as np

from sim.picture.canvas import CENTRE, Box, Canvas
from sim.picture.robot import draw_robot
from sim.picture.scene import Scene
from sim.picture.theme import SHADES, shades

_NAMED_FROM = 54


def bar_at(scene: Scene, box: Box, state: int) -> Box:
    count = scene.problem.model.states
    width = min(box.width / count, 150)
    return Box(box.centre[0] + (state - count / 2) * width, box.y, width, box.height)


def state_at(scene: Scene, box: Box, x: float) -> int | None:
    first = bar_at(scene, box, 0)
    state = int((x - first.x) // first.width)
    return state if 0 <= state < scene.problem.model.states else None


def draw_bars(canvas: Canvas, scene: Scene, box: Box) -> None:
    if scene.heat is None:
        return
    problem, theme, width = scene.problem, canvas.theme, bar_at(scene, box, 0).width
    finite = scene.heat[np.isfinite(scene.heat)]
    low = float(finite.min(initial=0))
    high = 1.0 if scene.chances and width >= _NAMED_FROM else float(finite.max(initial=0))
    high = high if high > low else low + 1
    area = box.cut_top(70)[1].cut_top(-62)[1]

    def level(value: float) -> float:
        return area.bottom - (min(max(value, low), high) - low) / (high - low) * area.height

    canvas.lines([(bar_at(scene, box, 0).x, level(0)), (bar_at(scene, box, len(scene.heat)).x, level(0))], theme.line)
    group, shares = max(1, int(2 / width)), scene.shares(scene.heat)
    for first in range(0, len(scene.heat), group):
        state = first + int(np.abs(scene.heat[first : first + group]).argmax())
        slot, value = bar_at(scene, box, first), float(scene.heat[state])
        top, bottom = sorted((level(0), level(value)))
        bar = Box(slot.x, top, width * group, max(bottom - top, 1)).inset(0.15 * width * (width > 4), 0)
        canvas.rect(
            bar,
            shades(scene.scale)[int((0.25 + 0.75 * shares[state]) * (SHADES - 1))],
            min(4, bar.height / 2) * (width > 12),
        )
        if width >= _NAMED_FROM:
            x = slot.centre[0]
            canvas.text(scene.text(value), (x, top - 12), 14, theme.text, CENTRE, bold=True)
            canvas.text(
                canvas.shortened(problem.state_name(state), width - 4, 13),
                (x, area.bottom + 18),
                13,
                theme.text,
                CENTRE,
            )
            if scene.policy is not None:
                action = canvas.shortened(problem.actions[scene.policy[state]], width - 4, 12)
                canvas.text(action, (x, area.bottom + 38), 12, theme.accent, CENTRE, bold=True)
    if width < _NAMED_FROM:
        caption = (
            f"{len(scene.heat):,} states, from {problem.state_name(0)} to {problem.state_name(len(scene.heat) - 1)}"
        )
        canvas.text(caption, (box.centre[0], area.bottom + 20), 12, theme.faint, CENTRE)
    if scene.robot is not None:
        draw_robot(canvas, (bar_at(scene, box, scene.robot).centre[0], box.y + 28), 60, ghost=scene.chances)
