"""The middle of the window: the level's line, the board, and its legend."""

import time
from functools import partial
from math import isfinite
from typing import Any

import pygame

from sim.loading import lacks_goal
from sim.picture.bars import bar_at, draw_bars, state_at
from sim.picture.board import draw_board, draw_legend
from sim.picture.canvas import CENTRE, Box
from sim.picture.chart import draw_chart
from sim.picture.frame import Frame
from sim.picture.scene import Scene
from sim.problem import Grid
from sim.reports.sensing import vectors_chart
from sim.sums import infinity_notes
from sim.ui.controls import Column, Control, Press, Track
from sim.ui.panels.overlays import draw_overlays
from sim.ui.pointing import press_board
from sim.ui.state.jobs import Job, Lane
from sim.ui.state.live import Solved
from sim.ui.state.scenes import Scenes
from sim.ui.state.session import Session
from sim.ui.widgets import Ui
from solvers.jit import is_compiling
from solvers.mdp.method import finish
from solvers.pomdp.exact import exact_step
from solvers.pomdp.lower_bound import Policy

BOARD = "Board"


def stage(ui: Ui, session: Session, box: Box) -> None:
    scenes: Scenes = ui.kept.setdefault("scenes", Scenes())
    line, box = box.inset(16, 0).cut_top(54 * ui.canvas.text_scale)
    _headline(ui, session, line)
    shown = [scene for scene in (scenes.main(session), scenes.particles(session)) if scene]
    if not isinstance(session.problem, Grid):
        _model(ui, session, shown, box)
        return
    rows, columns = session.problem.level.shape
    stacked = len(shown) > 1 and min(box.width / columns, box.height / 2 / rows) > min(
        box.width / 2 / columns, box.height / rows
    )
    places = box.cut_top(box.height / 2) if stacked else box.columns(*[1] * len(shown), gap=12)
    for index, (scene, place) in enumerate(zip(shown, places, strict=True)):
        legend, view = place.cut_top(-34)
        frame = session.camera.frame((rows, columns), view)
        _board(ui, f"board {index}", scene, frame, view)
        with ui.clipped(view):
            draw_overlays(ui, session, frame, view)
        draw_legend(ui.canvas, scene, legend)

        def zoom(point: tuple[float, float], by: float, view: Box = view) -> None:
            session.camera.magnify((rows, columns), view, 1.25**by, point)

        ui.add(Control(view, BOARD, "", partial(press_board, ui, session, view), zoom))
    if session.camera.zoom > 1:
        ui.button(
            Box(box.right - 48, box.bottom - 29, 48, 24), "Fit", "Show the whole map. Key: F.", session.camera.fit
        )


def _board(ui: Ui, name: str, scene: Scene, frame: Frame, view: Box) -> None:
    """It is drawn again only when something in it has changed."""
    canvas, area = ui.canvas, ui.canvas.pixels(view).clip(ui.canvas.surface.get_rect())
    key = (scene.problem, scene.lasting(frame.cell), frame, view, canvas.theme, canvas.scale, canvas.text_scale)
    kept: tuple[object, Scene, pygame.Surface] | None = ui.kept.get(name)
    if kept and kept[0] == key:
        canvas.surface.blit(kept[2], area)
        return
    with canvas.clipped(view):
        draw_board(canvas, scene, frame, view)
    ui.kept[name] = (key, scene, canvas.surface.subsurface(area).copy())


def _headline(ui: Ui, session: Session, box: Box) -> None:
    canvas, (text, urgent) = ui.canvas, _news(ui, session)
    lines = canvas.wrapped(text, box.width, 13, most=3)
    for index, line in enumerate(lines):
        y = box.centre[1] + 1 + 16.5 * canvas.text_scale * (index - (len(lines) - 1) / 2)
        canvas.text(line, (box.centre[0], y), 13, canvas.theme.warning if urgent else canvas.theme.faint, CENTRE)


def _news(ui: Ui, session: Session) -> tuple[str, bool]:
    """What most needs saying, and whether it is more than the level's own line."""
    live = session.live
    problem = session.problem
    mind = session.player.mind
    now = time.perf_counter()
    waits: dict[str, Lane[Any]] = {
        "Solving…": live.lane,
        "The planner is studying the map…": mind.preparing,
        "Thinking…": mind.thinking,
    }
    for text, lane in waits.items():
        if lane.job and not lane.job.done and now - lane.job.began > (0.3 if live.warm else 0.0):
            if is_compiling() and now - lane.job.began > 0.3:
                return "Compiling the solvers for this machine. Only the first launch needs this.", True
            return f"{text} {min(lane.job.share, 1):.0%}" if lane.job.share else text, True
    if lacks_goal(problem):
        return "This map has no goal yet. Click a cell to put one there.", True
    if session.palette.teleport_from:
        return "Now click the cell that the teleport leads to.", True
    solved = session.solved
    if solved and ui.kept.get("note", (None,))[0] is not solved:
        ui.kept["note"] = (solved, _warning(solved))
    return (ui.kept["note"][1], True) if solved and ui.kept["note"][1] else (problem.about, False)


def _warning(solved: Solved) -> str:
    """Most large maps have a few sealed pockets, so those are mentioned only if the robot starts in one."""
    solution, problem = solved.solution, solved.problem
    if solution.shortfall:
        return f"The solver stopped short: {solution.shortfall}."
    small, trapped = problem.model.states < 2000, not isfinite(solution.start_value)
    notes = infinity_notes(problem, solution.values) if problem.model.discount == 1 and (small or trapped) else []
    return notes[0] if notes else ""


def _model(ui: Ui, session: Session, scenes: list[Scene], box: Box) -> None:
    """A model with no map."""
    if session.hidden and session.problem.model.states == 2:
        lower, box = box.cut_top(-0.58 * box.height)
        _vectors(ui, session, lower)
    for scene, place in zip(scenes, box.columns(*[1] * len(scenes)), strict=True):
        if session.view.selected is not None and not session.hidden:
            ui.canvas.rect(bar_at(scene, place, session.view.selected).inset(-1, 0), ui.canvas.theme.panel, 8)
        draw_bars(ui.canvas, scene, place)
        ui.canvas.text(scene.meaning, place.at(0, 0.02), 12, ui.canvas.theme.faint)

        def select(press: Press, scene: Scene = scene, place: Box = place) -> None:
            session.view.selected = state_at(scene, place, press.at[0])

        ui.add(Control(place, BOARD, "", select))


def _vectors(ui: Ui, session: Session, box: Box) -> None:
    problem, view, episode = session.problem, session.view, session.player.episode
    horizon = view.horizon

    def work(job: Job[Policy]) -> Policy:
        policy = None
        for _ in range(horizon):
            policy = finish(exact_step(problem.pomdp, policy, 1e-7 * problem.model.reward_scale()), job.check)
        assert policy is not None
        return policy

    slider, box = box.cut_top(46)
    ui.slider(
        Column(slider.inset(8, 0)),
        "Horizon",
        "The steps to go. Each line is the value of one plan.",
        horizon,
        Track(1, 60, 1, 1.6),
        lambda value, _: setattr(view, "horizon", int(value)),
    )
    if policy := session.lane("vectors").want((problem, horizon), work):
        ui.kept["vectors"] = (problem, policy)
    if ui.kept.get("vectors", (None,))[0] is problem:
        marks = ((float(episode.belief[1]), "belief now"),) if episode and episode.belief is not None else ()
        ui.canvas.rect(box.inset(-1, 3), ui.canvas.theme.line, 9)
        draw_chart(ui.canvas, vectors_chart(problem, ui.kept["vectors"][1], "", marks), box.inset(0, 4))
