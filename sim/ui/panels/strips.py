"""Below the board: the solver's timeline, or the stages of the filter."""

from functools import partial

import numpy as np

from sim.picture.canvas import RIGHT, Box
from sim.sums import power_of_ten
from sim.ui.controls import Track
from sim.ui.state.session import STAGES, Session
from sim.ui.state.timeline import WATCHABLE
from sim.ui.widgets import Ui

_STAGE_TIPS = (
    "The belief before the last move.",
    "The belief pushed through the move, before any reading.",
    "How likely the reading is in each cell.",
    "The two multiplied and scaled to add up to 1.",
)


def strip_height(session: Session) -> float:
    return 70 if session.hidden else 94


def strip(ui: Ui, session: Session, box: Box) -> None:
    box = box.inset(16, 0).cut_top(-14)[1]
    ui.canvas.rect(box, ui.canvas.theme.panel, 10)
    (_filter if session.hidden else _timeline)(ui, session, box.inset(12))


def _filter(ui: Ui, session: Session, box: Box) -> None:
    *places, _, lose = box.columns(0.75, 1.1, 1, 1.15, 0.05, 1.25, gap=4)
    for stage, tip, place in zip(STAGES, _STAGE_TIPS, places, strict=True):
        ui.button(place, stage, tip, partial(setattr, session.view, "stage", stage), on=stage == session.view.stage)
    ui.button(lose, "Lose the robot", "Spread the belief over the whole map. Key: L.", session.player.lose)


def _timeline(ui: Ui, session: Session, box: Box) -> None:
    timeline, theme, (top, bottom) = session.timeline, ui.canvas.theme, box.cut_top(30)
    method, reset, back, sweep, solve, done = top.columns(3.1, 1, 1, 1.1, 1, 1, gap=4)
    ui.dropdown(
        method,
        "Method",
        "The method to watch at work.",
        {name: each.title for name, each in WATCHABLE.items()},
        timeline.method,
        timeline.choose,
    )
    ui.button(reset, "Reset", "Back to all zeros.", timeline.reset)
    ui.button(back, "Back", "One step of the method back. Key: comma.", partial(timeline.step, -1))
    ui.button(sweep, "Sweep", "One step of the method. Key: full stop.", partial(timeline.step, 1))
    ui.button(solve, "Solve", "Run the method to its end.", timeline.solve, on=timeline.running)
    ui.button(
        done, "Answer", "Show the proven answer again. Key: Esc.", None if timeline.position is None else timeline.leave
    )

    caption, rail = bottom.cut_top(8)[1].cut_left(-min(210, 0.42 * box.width))
    last = max(len(timeline.points) - 1, 1)
    position = last if timeline.position is None else min(timeline.position, last)
    ui.track(
        rail,
        "Timeline",
        "Drag to any step of the method.",
        position,
        Track(0, last, 1, 2 if last > 60 else 1),
        lambda value, _: timeline.seek(int(value)),
    )
    text, good = _caption(session)
    ui.label(caption, text, theme.good if good else theme.faint, align=RIGHT)


def _caption(session: Session) -> tuple[str, bool]:
    timeline = session.timeline
    solved = session.live.current(session.problem)
    job = session.timeline.lane.job
    if solved is None:
        return "solving…", False
    if timeline.position is None:
        if solved.solution.shortfall:
            return "not proven", False
        return f"proven within {power_of_ten(max(solved.solution.error_bound, 1e-15))}", True
    if job and job.error:
        session.say(job.error, alarming=True)
        timeline.leave()
    if timeline.frame is None:
        return "…", False
    close = timeline.position == timeline.last and bool(
        np.allclose(timeline.frame.values, solved.solution.values, 1e-3, 1e-3 * solved.problem.model.reward_scale())
    )
    caption = timeline.frame.caption
    return f"{caption}: converged" if close and not timeline.watched.learns else caption, close
