"""What moves on top of the board: the robot, its trail, its readings, its plans, and the marks of editing."""

import time

import numpy as np

from sim.episode import Episode, Move
from sim.level import STEPS, Level
from sim.picture.canvas import CENTRE, Box, Canvas, Point
from sim.picture.frame import Frame
from sim.picture.robot import draw_robot
from sim.picture.theme import DARK, LIGHT, ink
from sim.problem import Grid
from sim.rules import STAY
from sim.ui.state.live import FLASH_SECONDS, same_states
from sim.ui.state.session import Session
from sim.ui.widgets import Ui

_TRAIL_MOVES = 40
_MOST_FLASHES = 300


def draw_overlays(ui: Ui, session: Session, frame: Frame, view: Box) -> None:
    canvas, level, episode = ui.canvas, session.document.level, session.player.episode
    assert level is not None
    _flashes(canvas, session, level, frame, view)
    if (selected := session.view.selected) is not None and not session.hidden:
        _outline(canvas, frame, level.cell_of(selected), canvas.theme.text)
    if episode and same_states(episode.problem, session.problem):
        if session.view.paths and session.robot_shown and session.player.thought and not episode.ending:
            _paths(canvas, level, frame, session.player.thought.paths)
        if session.view.trail and not session.hidden:
            _trail(canvas, level, frame, episode.moves[-_TRAIL_MOVES : -1 if session.player.glide else None])
        if session.robot_shown or episode.ending:
            _robot(canvas, session, episode, level, frame)
    if session.palette.teleport_from:
        _outline(canvas, frame, session.palette.teleport_from, canvas.theme.path)
    hovered = frame.cell_at(ui.pointer)
    if session.palette.brush != "Inspect" and ui.hovered and ui.hovered.box == view and hovered in level:
        _outline(canvas, frame, hovered, canvas.theme.accent)


def _outline(
    canvas: Canvas, frame: Frame, cell: tuple[int, int], colour: tuple[int, int, int], opacity: float = 1
) -> None:
    box, radius = frame.tile(cell)
    canvas.rect(box if frame.cell >= 8 else box.inset(-3), colour, radius, 2.5 if frame.cell >= 26 else 1.5, opacity)


def _flashes(canvas: Canvas, session: Session, level: Level, frame: Frame, view: Box) -> None:
    """The cells whose arrows the last edit turned."""
    solved = session.solved
    age = (time.perf_counter() - solved.at) / FLASH_SECONDS if solved else 1
    if solved and age < 1 and not session.hidden and session.view.arrows and frame.cell >= 8:
        (top, left) = frame.cell_at((view.x, view.y))
        (bottom, right) = frame.cell_at((view.right, view.bottom))
        rows, columns = np.divmod(solved.turned, level.shape[1])
        in_view = (rows >= top) & (rows <= bottom) & (columns >= left) & (columns <= right)
        for state in solved.turned[in_view][:_MOST_FLASHES].tolist():
            box, radius = frame.tile(level.cell_of(state))
            canvas.rect(box, LIGHT, radius, opacity=0.55 * (1 - age))


def _paths(canvas: Canvas, level: Level, frame: Frame, paths: list[list[int]]) -> None:
    shift = 0.3 * (frame.cell >= 36)
    for path in paths:
        points = [frame.centre((row + shift, column + shift)) for row, column in map(level.cell_of, path)]
        canvas.lines(points, canvas.theme.path, max(1.5, min(3, frame.cell / 16)))
        canvas.disc(points[-1], max(2, min(4, frame.cell / 12)), canvas.theme.path)


def _slipped(level: Level, move: Move) -> bool:
    return move.way != move.aim and not level.tile_at(level.cell_of(move.origin)).teleport


def _trail(canvas: Canvas, level: Level, frame: Frame, moves: list[Move]) -> None:
    """A dot on each border that was crossed, so that no number is covered."""
    radius = max(1.5, min(4.5, frame.cell / 22))
    for move in moves:
        if move.way is not None and move.way != STAY:
            (row, column), (down, across) = level.cell_of(move.origin), STEPS[move.way]
            reach = 0.5 if move.target != move.origin else 0.44
            point = frame.centre((row + reach * down, column + reach * across))
            canvas.disc(point, radius + 1, DARK)
            canvas.disc(point, radius, canvas.theme.warning if _slipped(level, move) else LIGHT)


def _robot(canvas: Canvas, session: Session, episode: Episode, level: Level, frame: Frame) -> None:
    glide = session.player.glide
    place = np.array(level.cell_of(episode.state), float)
    gaze = (0.0, 0.0)
    if glide:
        move, share = glide.move, min(glide.share, 1.0)
        origin = np.array(level.cell_of(move.origin), float)
        aim = np.array(STEPS[move.aim])
        if _slipped(level, move):  # It leans the way it aimed, and only then slides off.
            origin = origin + 0.18 * aim * np.sin(np.pi * min(share / 0.6, 1))
            share = max(share - 0.25, 0) / 0.75
        eased, gaze = share * share * (3 - 2 * share), (float(aim[1]), float(aim[0]))
        place = origin + eased * (place - origin)
        if move.target == move.origin and move.way not in (None, STAY):  # It bumps, and comes back.
            place += 0.25 * np.sin(np.pi * share) * np.array(STEPS[move.way])
    centre = frame.centre((place[0], place[1]))
    last = episode.moves[-1] if episode.moves else None
    if last and last.target != episode.state:  # It has been carried off since.
        last = None
    if last and last.reading and session.hidden and session.view.readings and not glide:
        _reading(canvas, episode, last, frame.tile(level.cell_of(episode.state))[0], frame.cell)
    draw_robot(canvas, centre, frame.cell, ghost=session.hidden, gaze=gaze)
    if last and _slipped(level, last) and frame.cell >= 20:
        _slip_tag(canvas, last, frame.centre(level.cell_of(last.origin)), frame.cell)


def _slip_tag(canvas: Canvas, move: Move, origin: Point, cell: float) -> None:
    """On the border that it aimed at."""
    (down, across), colour = STEPS[move.aim], canvas.theme.warning
    x, y = origin[0] + 0.42 * cell * across, origin[1] + 0.42 * cell * down
    canvas.rect(Box(x - 27, y - 10, 54, 20), colour, 10)
    canvas.text("slip", (x - 7, y), 12, ink(colour), CENTRE, bold=True)
    canvas.arrow((x + 16, y), move.aim, 7, ink(colour))


def _reading(canvas: Canvas, episode: Episode, move: Move, box: Box, cell: float) -> None:
    problem = episode.problem
    assert isinstance(problem, Grid) and move.reading is not None
    text, width = problem.sensing.text(move.reading), max(2, cell / 16)
    for side, (down, across) in enumerate(STEPS):
        if problem.level.sensor.kind == "walls" and text[side] == "1":
            x, y = box.at(0.5 + 0.5 * across, 0.5 + 0.5 * down)
            half = (0.36 * cell if down else width / 2, 0.36 * cell if across else width / 2)
            canvas.rect(
                Box(x - half[0] - across * width / 2, y - half[1] - down * width / 2, 2 * half[0], 2 * half[1]),
                canvas.theme.path,
                width / 2,
            )
        elif move.reading.measured:
            reach = 0.5 + max(move.reading.measured[side], 0)
            end = (box.centre[0] + across * reach * cell, box.centre[1] + down * reach * cell)
            canvas.lines([box.at(0.5 + 0.4 * across, 0.5 + 0.4 * down), end], canvas.theme.warning, 1)
            canvas.disc(end, 3, canvas.theme.warning)
    if "+" in text:
        canvas.disc(box.centre, 0.6 * cell, canvas.theme.warning, stroke=max(1.5, cell / 30))
