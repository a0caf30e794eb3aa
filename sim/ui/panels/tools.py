"""The left panel: brushes, the world's numbers, the agent, and what to show."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from sim.analysis.summary import step_reward_range
from sim.errors import InputError
from sim.level import ACTIONS, Level, Slip
from sim.picture.canvas import Box
from sim.ui.controls import ANY_NUMBER, Column, Track
from sim.ui.state.brushes import BRUSHES, FAILURE_CHOICES
from sim.ui.state.session import LAYERS, Session
from sim.ui.widgets import Ui

_SENSORS = {
    "walls": "Senses four walls",
    "count": "Counts the walls",
    "range": "Measures ranges",
    "none": "Has no sensor",
}


def tools(ui: Ui, session: Session, box: Box) -> None:
    ui.canvas.rect(box, ui.canvas.theme.panel)
    level = session.document.level
    with ui.scrolling("tools", box) as column:
        if level:
            _brushes(ui, session, column, level)
        ui.heading(column, "World", first=not level)
        _world(ui, session, column, level)
        ui.heading(column, "Robot follows")
        titles = {
            name: "The arrows" if name == "optimal" else kind.title
            for name, kind in session.agents.items()
            if kind.sees != session.hidden
        }
        ui.dropdown(
            column.take(),
            "Robot follows",
            "Who chooses the moves. The arrow keys always let you.",
            titles,
            session.chosen[session.hidden],
            partial(session.chosen.__setitem__, session.hidden),
        )
        ui.heading(column, "Show")
        _layers(ui, session, column, bool(level))


def _brushes(ui: Ui, session: Session, column: Column, level: Level) -> None:
    palette, names = session.palette, list(BRUSHES)
    ui.heading(column, "Paint", first=True)
    for first in range(0, len(names), 3):
        for name, place in zip(names[first : first + 3], column.take(28, 4).columns(1, 1, 1, gap=4), strict=True):
            ui.button(place, name, BRUSHES[name].tip, partial(palette.pick, name), on=name == palette.brush, size=12)
    name, brush = palette.brush, BRUSHES[palette.brush]
    column.y += 4
    if brush.amount:
        if brush.amount == "Amount":
            track = Track(*brush.span, 0.1, 1.5, ANY_NUMBER)
        else:
            track = Track(*brush.span, 1 if name == "Wind" else 0.01)
        ui.slider(
            column,
            brush.amount,
            "For the tiles that you paint next.",
            palette.amount(level),
            track,
            lambda value, _: palette.amounts.__setitem__(name, value),
        )
        label = "Signal name" if name == "Signal" else "Label"
        ui.field(
            column.take(26),
            label,
            "One word for the signal." if name == "Signal" else "The word drawn on the tile.",
            palette.words.get(name, ""),
            partial(_set_word, session, name),
            hint=label,
        )
    if name == "Wind":
        ui.dropdown(
            column.take(26),
            "Direction",
            "Where the wind blows to.",
            {index: f"Blows {way}" for index, way in enumerate(ACTIONS)},
            palette.direction,
            partial(setattr, palette, "direction"),
        )
    if name in ("Goal", "Pit"):
        titles = {value: title for title, value in FAILURE_CHOICES.items()}
        ui.dropdown(
            column.take(26),
            "Failure",
            "Whether ending here counts as failing.",
            titles,
            palette.failure,
            partial(setattr, palette, "failure"),
        )
    if name not in ("Inspect", "Teleport"):
        ui.checkbox(
            column.take(20, 2),
            "Rectangle",
            "Drag to fill a rectangle. Holding Shift does the same.",
            palette.rectangle,
            partial(setattr, palette, "rectangle"),
        )


def _set_word(session: Session, brush: str, text: str) -> None:
    if brush == "Signal" and not re.fullmatch(r"\w[\w-]*", text.strip()):
        raise InputError("a signal's name must be one word")
    session.palette.words[brush] = text.strip().lower() if brush == "Signal" else " ".join(text.split())


def _world(ui: Ui, session: Session, column: Column, level: Level | None) -> None:
    document = session.document

    def change(gesture: object, **settings: Any) -> None:
        if (now := document.level) and any(getattr(now, key) != value for key, value in settings.items()):
            document.edit(replace(now, **settings), gesture)

    def set_discount(value: float, gesture: object) -> None:
        if level:
            change(gesture, discount=value)
        else:
            document.edit(document.problem.with_discount(value), gesture)

    discount = level.discount if level else session.problem.model.discount
    ui.slider(
        column,
        "Discount",
        "What a reward one move later is worth.",
        discount,
        Track(0, 1),
        set_discount,
        shown="Discount γ",
    )
    if level is None:
        return
    slip = level.slip
    sensor = level.sensor
    low = step_reward_range(level)[0]

    def set_slip(value: float, gesture: object) -> None:
        """A slip of the level's own shape keeps that shape."""
        sideways = slip == Slip.sideways(sum(slip))
        change(
            gesture, slip=Slip.sideways(value) if sideways else Slip(*(value * chance / sum(slip) for chance in slip))
        )

    ui.slider(column, "Slip", "The chance that a move does not go as aimed.", sum(slip), Track(0, 1), set_slip)
    track = Track(low, -low / 10, 0, 2.5, ANY_NUMBER)
    marks = session.live.thresholds(session.problem)
    tip = "What a plain cell pays. At each mark the best policy changes."
    ui.slider(
        column,
        "Step reward",
        tip,
        level.step_reward,
        track,
        lambda value, gesture: change(gesture, step_reward=value),
        marks,
    )
    if sensor.kind == "range":
        tip, track = "The deviation of each range.", Track(0.05, 3, 0.05, 1, (0, 1e3))
    else:
        tip, track = "The chance of a wrong reading.", Track(0, 0.5, 0.01, 1, (0, 1))
    ui.slider(
        column,
        "Sensor error",
        tip,
        sensor.blur,
        track,
        lambda value, gesture: change(gesture, sensor=sensor.blurred(value)),
    )
    if session.hidden:
        ui.dropdown(
            column.take(),
            "Sensor",
            "What the robot reads after each move.",
            _SENSORS,
            sensor.kind,
            lambda kind: change(None, sensor=sensor._replace(kind=kind)),
        )


def _layers(ui: Ui, session: Session, column: Column, grid: bool) -> None:
    view = session.view
    if session.hidden:
        boxes = {
            "True robot": (
                "true_robot",
                "Turn it off and drive with the arrow keys, knowing only what the robot knows.",
            ),
            "Imagined paths": ("paths", "Where the planner expects to go from the likeliest cells."),
            "Sensor readings": ("readings", "The sides on which the robot last sensed a wall."),
            "Particle filter": ("particles", "Show a particle filter beside the exact one."),
        }
    else:
        ui.dropdown(
            column.take(),
            "Show",
            "What the colours and the numbers stand for.",
            {name: name for name in LAYERS},
            view.layer,
            partial(setattr, view, "layer"),
        )
        boxes = {
            "Arrows": ("arrows", "The action in each cell."),
            "Numbers": ("numbers", "Shown while the cells are large enough."),
            "Trail": ("trail", "The robot's last moves. Slips are marked."),
        }
    for label, (name, tip) in boxes.items():
        if grid or name in ("true_robot", "particles", "arrows"):
            ui.checkbox(column.take(22, 2), label, tip, getattr(view, name), partial(setattr, view, name))
    if session.hidden and view.particles:
        column.y += 4
        ui.slider(
            column,
            "Particles",
            "Few are noisy; many agree with the exact filter.",
            view.particle_count,
            Track(1, 20_000, 1, 4, (1, 200_000)),
            lambda value, _: setattr(view, "particle_count", int(value)),
        )
