"""The right panel with sensors only: the planner's reasons, the last reading, uncertainty, and scores."""

from functools import partial

import numpy as np

from sim.errors import counted
from sim.level import ACTIONS
from sim.picture.canvas import RIGHT, Box
from sim.picture.chart import Chart, Series, draw_chart
from sim.problem import Grid, Problem
from sim.sensors import Reading
from sim.sums import decimals_for, signed
from sim.ui.controls import Column
from sim.ui.panels.tree import TreeDialog
from sim.ui.state.session import Session
from sim.ui.widgets import Ui

_MOST_ACTIONS = 12
_SIDES = ("above", "on the right", "below", "on the left")


def thinking(ui: Ui, session: Session, box: Box) -> None:
    ui.canvas.rect(box, ui.canvas.theme.panel)
    player, episode = session.player, session.player.episode
    with ui.scrolling("thinking", box) as column:
        planner(ui, session, column)
        ui.heading(column, "Last reading")
        reading = episode.moves[-1].reading if episode and episode.moves else None
        top = column.y
        ui.paragraph(
            column,
            _reading_words(episode.problem, reading) if episode and reading else "None yet.",
            ui.canvas.theme.text,
            14,
        )
        column.y = max(column.y, top + 42)
        ui.heading(column, "Uncertainty, bits")
        bits = player.uncertainty[-120:]
        series = Series("", np.arange(len(player.uncertainty) - len(bits), len(player.uncertainty)), bits)
        draw_chart(ui.canvas, Chart("", (series,), "move", y_span=(0, max([*bits, 1]))), column.take(110))
        ui.heading(column, "What information is worth")
        worth = player.thought.information if player.thought else None
        if not player.mind.values_information:
            tip = "Work out what information is worth from this belief."
            ui.button(column.take(), "Work it out", tip, partial(setattr, session.view, "study", "Information"))
        else:
            ui.fact(column, "Knowing the position now", f"≈ {signed(worth[0])}" if worth else "–")
            ui.fact(column, "One more reading", f"≈ {signed(worth[1])}" if worth else "–")
        _scores(ui, session, column)


def _scores(ui: Ui, session: Session, column: Column) -> None:
    player, episode = session.player, session.player.episode
    ui.heading(column, "Score")
    ui.fact(column, "Return so far", signed(episode.total) if episode else "–")
    if player.returns:
        ui.fact(column, f"Planner, mean of {len(player.returns):,}", signed(float(np.mean(player.returns))))
    if player.last_by_hand and session.live.ready(session.problem):
        number, earned = player.last_by_hand
        rival = player.mind.rival_score(session.problem, session.agent, player.key, number)
        ui.fact(column, "You, last episode", signed(earned))
        ui.fact(column, "Planner, same start and luck", "…" if rival is None else signed(rival))


def action_card(ui: Ui, session: Session, box: Box, action: int, best: bool, tip: str) -> Box:
    """Returns the top line, for the card's numbers."""
    canvas = ui.canvas
    name = session.problem.actions[action]
    grid = isinstance(session.problem, Grid)
    hot = ui.clickable(box, name, f"{tip} Click to make this move yourself.", partial(session.player.drive, action))
    canvas.rect(box, canvas.theme.control if hot else canvas.theme.card, 8)
    if best:
        canvas.rect(box, canvas.theme.accent, 8, 2)
    top = Box(box.x + 11, box.y + 5, box.width - 22, 22)
    if grid:
        canvas.arrow((top.x + 6, top.centre[1]), action, 9, canvas.theme.text)
    ui.label(top.cut_left(20 * grid)[1].cut_left(-110)[1], name, bold=True)
    return top


def planner(ui: Ui, session: Session, column: Column) -> None:
    thought = session.player.thought
    theme = ui.canvas.theme
    actions = session.problem.actions
    plan = thought.plan if thought else None
    title = session.agent.title
    if plan and thought:
        title = f"Planner: {counted(plan.simulations, 'simulation')} in {1e3 * thought.seconds:.0f} ms"
    ui.heading(column, title, first=True)
    values = plan.tree.value[0] * plan.scale if plan else np.zeros(len(actions))
    for action in range(min(len(actions), _MOST_ACTIONS)):
        box, best = column.take(42, 5), bool(thought and thought.action == action)
        top = action_card(
            ui, session, box, action, best, "The search's estimate of the return, and how often it tried this."
        )
        if plan:
            visits = int(plan.tree.visits[0, action])
            ui.label(top, signed(values[action], decimals_for(values)), align=RIGHT, bold=True)
            ui.label(top.cut_left(-62)[1], counted(visits, "visit"), theme.faint, 12, RIGHT)
            ui.canvas.rect(
                Box(top.x, box.y + 30, max(4, top.width * visits / max(int(plan.tree.total[0]), 1)), 4),
                theme.accent if best else theme.faint,
                2,
            )
    button, note = column.take().cut_left(-104)
    ui.label(
        note, f"QMDP would pick {actions[thought.qmdp]}" if thought and thought.qmdp is not None else "", theme.faint
    )
    prepared = session.player.mind.preparing.job
    dialog = TreeDialog(plan, prepared.result.agent) if plan and prepared and prepared.result else None
    ui.button(
        button,
        "Search tree",
        "Open the tree behind this choice.",
        partial(setattr, session, "dialog", dialog) if dialog else None,
    )


def _reading_words(problem: Problem, reading: Reading) -> str:
    text = problem.sensing.text(reading)
    if not isinstance(problem, Grid):
        return text
    (sensed, _, signal), kind = text.partition("+"), problem.level.sensor.kind
    if kind == "walls":
        sides = [side for side, bit in zip(_SIDES, sensed, strict=True) if bit == "1"]
        words = "Walls " + " and ".join(filter(None, (", ".join(sides[:-1]), sides[-1]))) if sides else "No walls"
    elif kind == "range":
        words = ", ".join(f"{side} {value:.1f}" for side, value in zip(ACTIONS, reading.measured, strict=True))
    else:
        words = counted(int(sensed), "blocked side") if kind == "count" else ""
    heard = "; ".join(filter(None, (words, signal and f"signal “{signal}”"))) or "Nothing"
    return f"{heard} ({sensed})" if kind == "walls" else heard
