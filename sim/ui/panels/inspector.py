"""The right panel when the robot sees: a cell's sums, the method's progress, and the outlook from the start."""

from functools import partial

import numpy as np

from sim.analysis.summary import NEVER
from sim.errors import counted
from sim.loading import lacks_goal
from sim.picture.canvas import RIGHT, Box
from sim.picture.chart import Chart, Series, draw_chart, histogram
from sim.problem import Grid
from sim.reports.playing import ending_title
from sim.reports.solving import learning_chart
from sim.sums import Sum, decimals_for, percent, plain, signed, sums_at
from sim.ui.controls import Column
from sim.ui.panels.thinking import action_card, planner
from sim.ui.state.live import MAX_OUTLOOK_STATES, Solved
from sim.ui.state.session import Session
from sim.ui.widgets import Ui
from solvers.arrays import Floats, floats

_MOST_ACTIONS = 12


def inspector(ui: Ui, session: Session, box: Box) -> None:
    ui.canvas.rect(box, ui.canvas.theme.panel)
    solved = session.solved
    with ui.scrolling("inspector", box) as column:
        if solved is None or lacks_goal(session.problem):
            ui.paragraph(column, "A cell's sums appear here once the level is solved.")
            return
        if session.agent.searches:
            planner(ui, session, column)
            column.y += 8
        _cell(ui, session, solved, column)
        _progress(ui, session, solved, column)
        _outlook(ui, session, solved, column)
        _returns(ui, floats(session.player.returns), solved.solution.start_value, column)


def _cell(ui: Ui, session: Session, solved: Solved, column: Column) -> None:
    problem, episode, timeline = solved.problem, session.player.episode, session.timeline
    state = session.view.selected
    if state is None:
        state = episode.state if episode and episode.state < problem.model.states else int(problem.model.start.argmax())
    if isinstance(problem, Grid):
        name = "cell: row {}, column {}".format(*problem.level.cell_of(state))
    else:
        name = f"state: {problem.state_name(state)}"
    ui.heading(column, f"Robot's {name}" if session.view.selected is None else name, first=True)
    frame, values = timeline.frame if timeline.position is not None else None, solved.solution.values
    if frame:
        values = frame.values if frame.before is None else frame.before
    top = column.y
    if problem.final[state]:
        ui.paragraph(column, _why_no_sums(solved, state))
        # The panel keeps still as the robot comes and goes.
        column.y = top + 50 + 52 * min(len(problem.actions), _MOST_ACTIONS)
        return
    sums = sums_at(problem.model, values, state, solved.tie)
    chosen = session.policy[state] if session.policy is not None else None
    sums.sort(
        key=lambda each: (not each.best, each.action != chosen, -np.nan_to_num(each.q, nan=-np.inf) * (not each.best))
    )
    decimals = decimals_for(floats([value for each in sums for _, _, value in each.terms] + [sums[0].q]))
    best = sums[0]
    ahead = f"{plain(problem.model.discount)} × {signed(best.ahead, decimals, True)}"
    target = "V" if frame is None or frame.before is not None else "next V"
    ui.label(column.take(22, 0), f"{target} = max of  R + γ · Σ P · V′", size=14, bold=True)
    ui.label(column.take(22, 6), f"= {plain(best.reward)} + {ahead} = {signed(best.q, decimals)}", size=14)
    for each in sums[:_MOST_ACTIONS]:
        _sum_card(
            ui,
            session,
            column,
            each,
            decimals,
            tied=each.best and sum(other.best for other in sums) > 1,
            own_reward=len({plain(other.reward, 8) for other in sums}) > 1,
        )


def _why_no_sums(solved: Solved, state: int) -> str:
    problem = solved.problem
    if not isinstance(problem, Grid):
        return "The episode ends here."
    tile = problem.level.tile_at(problem.level.cell_of(state))
    reward = plain(problem.level.reward_of(tile))
    if tile.wall:
        return "A wall. No robot stands here."
    if not tile.terminal:
        return f"A move that ends here pays {reward} and lands on a start cell."
    if problem.level.rewards_on == "leave":
        return f"An exit. The episode ends here, and it is worth its own reward, {reward}."
    return f"An exit. The move into it pays {reward}; after that it is worth 0."


def _sum_card(ui: Ui, session: Session, column: Column, each: Sum, decimals: int, tied: bool, own_reward: bool) -> None:
    canvas = ui.canvas
    text = each.products(decimals) + (f";  R = {plain(each.reward)}" if own_reward else "")
    lines = canvas.wrapped(text.replace(" × ", "×"), column.width - 22, 12, most=3)
    box = column.take(31 + 16 * len(lines), 5)
    top = action_card(
        ui, session, box, each.action, each.best, "Its reward, plus γ times each outcome's chance × value."
    )
    ui.label(top, signed(each.q, decimals), align=RIGHT, bold=True)
    if tied:
        ui.label(
            top.cut_left(-canvas.measure(signed(each.q, decimals), 13, True) - 10)[1],
            "tied",
            canvas.theme.accent,
            12,
            RIGHT,
        )
    for index, line in enumerate(lines):
        ui.label(Box(box.x + 11, box.y + 26 + 16 * index, box.width - 20, 16), line, canvas.theme.faint, 12)


def _progress(ui: Ui, session: Session, solved: Solved, column: Column) -> None:
    timeline = session.timeline
    points, position = timeline.points[:], timeline.position
    ui.heading(column, "Learning curve" if timeline.watched.learns else "Largest change per sweep")
    box = column.take(118 + 30 * timeline.watched.learns)
    if len(points) < 2 or len(points[1]) != (3 if timeline.watched.learns else 1):
        ui.canvas.rect(box, ui.canvas.theme.card, 8)
        ui.label(
            box,
            "Press Solve to watch the method run." if position is None and solved.problem.model.states > 5000 else "",
            ui.canvas.theme.faint,
            12,
            0.5,
        )
    elif timeline.watched.learns:
        marks = ((points[min(position, len(points) - 1)][0], ""),) if position else ()
        draw_chart(ui.canvas, learning_chart(points[1:], solved.solution.start_value, marks), box)  # type: ignore[arg-type]
    elif ui.shows(box):
        steps = np.arange(0, len(points), len(points) // 80 + 1)
        series = Series("", steps, [points[step][0] for step in steps])
        draw_chart(
            ui.canvas,
            Chart("", (series,), "step", log_y=True, marks=() if position is None else ((position, ""),)),
            box,
        )


def _outlook(ui: Ui, session: Session, solved: Solved, column: Column) -> None:
    ui.heading(column, "From the start, at best")
    problem = solved.problem
    outlook = session.live.outlook(solved) if solved.problem is session.problem else None
    ui.fact(column, "Expected return", signed(solved.solution.start_value))
    if outlook:
        for name, chance in list(outlook.endings.items()):
            if chance or name != NEVER:
                ui.fact(column, ending_title(problem, name), percent(chance))
        ui.fact(column, "Expected moves", signed(outlook.moves, 2))
    elif problem.model.states > MAX_OUTLOOK_STATES:
        ui.button(
            column.take(26),
            "Work out the endings",
            "On a map this large it takes a few seconds.",
            partial(setattr, session.view, "study", "Outcomes"),
        )
    else:
        ui.fact(column, "Endings and moves", "…")


def _returns(ui: Ui, returns: Floats, expected: float, column: Column) -> None:
    mean = f", mean {signed(returns.mean())}" if len(returns) else ""
    ui.heading(column, f"Returns: {counted(len(returns), 'episode')}{mean}")
    box = column.take(96)
    if not len(returns):
        ui.canvas.rect(box, ui.canvas.theme.card, 8)
        ui.label(box, "This fills as episodes end.", ui.canvas.theme.faint, 12, 0.5)
    elif ui.shows(box):
        marks = ((expected, ""),) if returns.min() < expected < returns.max() else ()
        draw_chart(ui.canvas, Chart("", (histogram("", returns),), marks=marks), box)
