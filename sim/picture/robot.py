"""Drawing the robot."""

from sim.picture.canvas import Box, Canvas, Point
from sim.picture.scene import NUMBERS_FROM
from sim.picture.theme import LIGHT, Colour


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
