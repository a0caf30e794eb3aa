"""The dialog that opens a search tree, a branch at a time."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sim.agents.agent import Agent
from sim.errors import counted
from sim.picture.canvas import RIGHT
from sim.sums import decimals_for, signed
from sim.ui.controls import Column
from sim.ui.panels.dialogs import open_dialog
from sim.ui.state.session import Session
from sim.ui.widgets import Ui
from solvers.search.tree import Plan

_MOST_CHILDREN = 20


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
        tree = self.plan.tree
        values = tree.value[node] * self.plan.scale
        for action in np.argsort(-values, kind="stable").tolist():
            needed = ui.shows(column.take(24, -24)) or (node, action) in self.opened
            children = self.agent.children(self.plan, node, action) if needed else []
            text = counted(tree.visits[node, action], "visit")
            if tree.visits[node, action] or hasattr(self.agent, "guide"):  # A guide values untried actions too.
                text = f"value {signed(values[action], decimals_for(values))}     {text}"
            name = self.agent.problem.actions[action]
            if self._row(ui, column, (node, action), depth, name, text, bool(children), bold=True):
                for child in children[:_MOST_CHILDREN]:
                    self._child(ui, column, child, depth + 1)

    def _child(self, ui: Ui, column: Column, node: int, depth: int) -> None:
        visits, opens = counted(self.plan.tree.total[node], "visit"), bool(self.plan.tree.value[node].any())
        if self._row(ui, column, (node, -1), depth, self._branch_name(node), visits, opens):
            self._node(ui, column, node, depth + 1)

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
            tip = "Click to see what follows." if opens else "The search went no further here."
            toggle = partial(self.opened.symmetric_difference_update, {key})
            if ui.clickable(row, name, tip, toggle if opens else None):
                ui.canvas.rect(row, theme.hover, 5)
            inner = row.inset(8, 0).cut_left(min(16 * depth, 300))[1]
            if opens:
                ui.canvas.arrow((inner.x + 4, inner.centre[1]), 2 if is_open else 1, 7, theme.faint)
            ui.label(inner.cut_left(16)[1], name, theme.text if bold else theme.path, bold=bold)
            ui.label(inner, text, theme.faint, 12, RIGHT)
        return is_open
