"""What the pointer does on the board: paint, erase, select, kidnap and pan."""

from sim.edits import line, paint
from sim.errors import InputError
from sim.level import Cell, Level
from sim.picture.canvas import Box, Point
from sim.ui.controls import Drag, Press
from sim.ui.state.live import same_states
from sim.ui.state.session import Session
from sim.ui.widgets import Ui

_LEFT, _MIDDLE, _RIGHT = 1, 2, 3
_SLACK = 4  # A pointer that moves less than this has clicked, not dragged.


def press_board(ui: Ui, session: Session, view: Box, press: Press) -> Drag | None:
    level, palette = session.document.level, session.palette
    if level is None or press.button not in (_LEFT, _MIDDLE, _RIGHT):
        return None
    cell = session.camera.frame(level.shape, view).cell_at(press.at)
    episode = session.player.episode
    if press.button == _MIDDLE:
        return _pan(session, level, view, press.at, select=None)
    if press.button == _LEFT and palette.brush == "Inspect":
        on_robot = (
            episode
            and session.robot_shown
            and same_states(episode.problem, session.problem)
            and level.cell_of(episode.state) == cell
        )
        return _carry(session, level, view, cell) if on_robot else _pan(session, level, view, press.at, select=cell)
    if press.button == _LEFT and palette.brush == "Teleport":
        return _teleport(session, level, view, cell) if cell in level else None
    stroke = _stroke(session, level, view, cell, press.button == _RIGHT, press.shift or palette.rectangle)
    stroke(press.at, False)
    return stroke


def _select(session: Session, level: Level, cell: Cell) -> None:
    session.view.selected = level.state_of(cell) if cell in level else None


def _pan(session: Session, level: Level, view: Box, start: Point, select: Cell | None) -> Drag:
    last = start

    def drag(point: Point, released: bool) -> None:
        nonlocal last
        if last is not start or max(abs(point[0] - start[0]), abs(point[1] - start[1])) > _SLACK:
            session.camera.pan(level.shape, view, (point[0] - last[0], point[1] - last[1]))
            last = point
        elif released and select:
            _select(session, level, select)

    return drag


def _carry(session: Session, level: Level, view: Box, start: Cell) -> Drag:
    carried = False

    def drag(point: Point, released: bool) -> None:
        nonlocal carried
        cell = session.camera.frame(level.shape, view).cell_at(point)
        carried = carried or cell != start
        if carried and cell in level:
            session.player.kidnap(level.state_of(cell))
        elif released and not carried:
            _select(session, level, start)

    return drag


def _teleport(session: Session, level: Level, view: Box, cell: Cell) -> Drag | None:
    """Two clicks, or one drag."""
    palette = session.palette

    def finish(target: Cell) -> None:
        source, now = palette.teleport_from, session.document.level
        if source and now and target != source and target in now:
            session.document.edit(paint(now, [source], *palette.tile(now, target=target)))
            palette.teleport_from = None

    if palette.teleport_from:
        finish(cell)
        return None
    palette.teleport_from = cell
    return lambda point, released: finish(session.camera.frame(level.shape, view).cell_at(point)) if released else None


def _stroke(session: Session, original: Level, view: Box, start: Cell, erase: bool, rectangle: bool) -> Drag:
    document = session.document
    gesture = object()
    (tile, wish) = session.palette.tile(original, erase)
    last: Cell | None = None

    def drag(point: Point, _: bool) -> None:
        nonlocal last
        cell, level = session.camera.frame(original.shape, view).cell_at(point), document.level
        if cell == last or level is None:
            return
        before, last = last or cell, cell
        if rectangle:
            rows, columns = (slice(max(min(a, b), 0), max(max(a, b) + 1, 0)) for a, b in zip(start, cell, strict=True))
            document.edit(paint(original, (rows, columns), tile, wish), gesture)
            return
        cells = [each for each in line(before, cell) if each in level]
        try:
            document.edit(paint(level, cells, tile, wish), gesture)
        except InputError:  # Paint what can be painted, and still say what could not.
            targets = {each.teleport for each in level.used.values()}
            document.edit(paint(level, [each for each in cells if each not in targets], tile, wish), gesture)
            raise

    return drag
