"""A picture that stands alone: a scene or some charts, with a title."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.picture.bars import draw_bars
from sim.picture.board import draw_board, draw_legend
from sim.picture.canvas import CENTRE, Box, Canvas
from sim.picture.chart import Chart, draw_chart
from sim.picture.frame import Frame
from sim.picture.robot import draw_robot
from sim.picture.scene import Scene
from sim.problem import Grid

_CHART_HEIGHT = 320


class Figure(NamedTuple):
    title: str
    scene: Scene | None = None
    charts: Sequence[Chart] = ()
    caption: str = ""
    robot: tuple[float, float] | None = None  # its row and column, which may lie between cells

    @property
    def size(self) -> tuple[int, int]:
        if self.scene is None or not isinstance(self.scene.problem, Grid):
            return 720, 60 + (_CHART_HEIGHT * len(self.charts) or 400)
        rows, columns = self.scene.level.shape
        cell = Frame.fitting((rows, columns), Box(0, 0, 1100, 900), largest=130).cell
        return max(round(cell * columns) + 32, 480), round(cell * rows) + 108

    def draw(self, canvas: Canvas) -> None:
        page, theme = Box(0, 0, *self.size), canvas.theme
        canvas.rect(page, theme.page)
        canvas.text(
            canvas.shortened(self.title, page.width - 24, 16, True),
            (page.centre[0], 22),
            16,
            theme.text,
            CENTRE,
            bold=True,
        )
        canvas.text(canvas.shortened(self.caption, page.width - 24, 13), (page.centre[0], 46), 13, theme.faint, CENTRE)
        if self.scene:
            draw_scene(canvas, self.scene, page.cut_top(62)[1].inset(16, 0).cut_top(-8)[1], self.robot)
        for index, chart in enumerate(self.charts):
            box = Box(12, 50 + index * _CHART_HEIGHT, page.width - 24, _CHART_HEIGHT)
            canvas.text(chart.title, (box.x + 10, box.y + 10), 13, theme.faint, bold=True)
            draw_chart(canvas, chart, box.cut_top(22)[1])


def draw_scene(canvas: Canvas, scene: Scene, box: Box, robot: tuple[float, float] | None = None) -> None:
    """Whole, with its legend."""
    if not isinstance(scene.problem, Grid):
        draw_bars(canvas, scene, box)
        return
    legend, box = box.cut_top(-38)
    frame = Frame.fitting(scene.level.shape, box, largest=130)
    draw_board(canvas, scene, frame, box)
    draw_legend(canvas, scene, legend)
    if robot:
        draw_robot(canvas, frame.centre(robot), frame.cell, ghost=scene.chances)
