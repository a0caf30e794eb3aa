"""The right panel with sensors only: the planner's reasons, the last reading, uncertainty, and scores."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sim.agents.agent import Agent
from sim.level import ACTIONS
from sim.picture.canvas import RIGHT, Box
from sim.picture.chart import Chart, Series, draw_chart
from sim.problem import Grid, Problem
from sim.sensors import Reading
from sim.sums import decimals_for, signed
from sim.ui.controls import Column
from sim.ui.panels.dialogs import open_dialog
from sim.ui.state.session import Session
from sim.ui.widgets import Ui
from solvers.search.tree import Plan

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
    ui.heading(
        column,
        f"Planner: {plan.simulations:,} simulations in {1e3 * thought.seconds:.0f} ms"
        if plan and thought
        else session.agent.title,
        first=True,
    )
    values = plan.tree.value[0] * plan.scale if plan else np.zeros(len(actions))
    for action in range(min(len(actions), _MOST_ACTIONS)):
        box, best = column.take(42, 5), bool(thought and thought.action == action)
        top = action_card(
            ui, session, box, action, best, "The search's estimate of the return, and how often it tried this."
        )
        if plan:
            visits = int(plan.tree.visits[0, action])
            ui.label(top, signed(values[action], decimals_for(values)), align=RIGHT, bold=True)
            ui.label(top.cut_left(-62)[1], _visits(visits), theme.faint, 12, RIGHT)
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


def _visits(count: int) -> str:
    return f"{count:,} visit" + "s" * int(count != 1)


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
        words = f"{sensed} blocked side{'s' * (sensed != '1')}" if kind == "count" else "Nothing" if not signal else ""
    return "; ".join(filter(None, (words, signal and f"signal “{signal}”"))) + f" ({sensed})" * (kind == "walls")


@dataclass
class TreeDialog:
    plan: Plan
    agent: Agent
    opened: set[tuple[int, int]] = field(default_factory=set)  # a node and an action, or −1 for the node itself

    def __post_init__(self) -> None:
        self.opened.add((0, self.plan.action))

    def __call__(self, ui: Ui, session: Session) -> None:
        body = open_dialog(ui, session, f"Search tree: {int(self.plan.tree.size[0]):,} nodes", (640, 620), {}, "Close")
        ui.canvas.rect(body, ui.canvas.theme.card, 8)
        with ui.scrolling("tree", body, 10) as column:
            self._node(ui, column, 0, 0)

    def _node(self, ui: Ui, column: Column, node: int, depth: int) -> None:
        tree, problem = self.plan.tree, self.agent.problem
        values = tree.value[node] * self.plan.scale
        for action in np.argsort(-values, kind="stable").tolist():
            children = (
                tree.children(node, action) if ui.shows(column.take(24, -24)) or (node, action) in self.opened else []
            )
            visits = tree.visits[node, action]
            text = f"value {signed(values[action], decimals_for(values))}     " * bool(
                visits or hasattr(self.agent, "guide")
            ) + _visits(visits)
            if self._row(ui, column, (node, action), depth, problem.actions[action], text, bool(children), bold=True):
                for child in children[:20]:
                    if self._row(
                        ui,
                        column,
                        (child, -1),
                        depth + 1,
                        self._branch_name(child),
                        _visits(tree.total[child]),
                        bool(tree.value[child].any()),
                    ):
                        self._node(ui, column, child, depth + 2)

    def _branch_name(self, node: int) -> str:
        label, problem = int(self.plan.tree.reading[node]), self.agent.problem
        if self.agent.sees:
            return f"reaches {problem.state_name(label)}"
        return f"drawn reading {-label}" if label < 0 else f"senses {problem.sensing.finite_name(label)}"

    def _row(
        self,
        ui: Ui,
        column: Column,
        key: tuple[int, int],
        depth: int,
        name: str,
        text: str,
        opens: bool,
        bold: bool = False,
    ) -> bool:
        row, theme, is_open = column.take(24, 0), ui.canvas.theme, opens and key in self.opened
        if ui.shows(row):
            if ui.clickable(
                row,
                name,
                "Click to see what follows." if opens else "The search went no further here.",
                partial(self.opened.symmetric_difference_update, {key}) if opens else None,
            ):
                ui.canvas.rect(row, theme.hover, 5)
            inner = row.inset(8, 0).cut_left(min(16 * depth, 300))[1]
            if opens:
                ui.canvas.arrow((inner.x + 4, inner.centre[1]), 2 if is_open else 1, 7, theme.faint)
            ui.label(inner.cut_left(16)[1], name, theme.text if bold else theme.path, bold=bold)
            ui.label(inner, text, theme.faint, 12, RIGHT)
        return is_open
