"""The bar of main controls at the top, the status line at the bottom, and Help."""

from functools import cache, partial

from sim.episode import narrate
from sim.library import shipped
from sim.loading import load
from sim.picture.canvas import RIGHT, Box
from sim.sums import signed
from sim.ui import files
from sim.ui.controls import Column, Item
from sim.ui.panels.dialogs import open_dialog
from sim.ui.shortcuts import SHORTCUTS, toggle_analyze, toggle_text, toggle_theme
from sim.ui.state.player import SPEEDS
from sim.ui.state.session import Session
from sim.ui.widgets import Ui

_MOUSE = (
    ("Drag", "Paint; with Shift, a rectangle"),
    ("Right button", "Erase"),
    ("Wheel", "Zoom; the middle button pans"),
    ("Drop a file", "Open it"),
)


@cache
def _course() -> list[tuple[str, str, str]]:
    """Each shipped level's path, name and line."""
    return [(str(path), (problem := load(str(path))).name, problem.about) for path in shipped().values()]


def _places(box: Box) -> list[Box]:
    """The controls stand in four groups. They grow a little with the window, and the gaps take the rest."""
    groups = ((166,), (56, 50, 64, 58), (116, 100), (50, 50, 54, 70, 68, 46))
    grown = 1 + 0.17 * min(max(box.width - 1024, 0) / 256, 1)
    slack = box.width - 21 - sum(grown * width + 3 for group in groups for width in group)
    narrow, x, places = min(slack / 3, 14), 12.0, []
    for group, gap in zip(groups, (narrow, (slack - narrow) / 2, (slack - narrow) / 2, 0), strict=True):
        for width in group:
            places.append(Box(x, box.y + 10, grown * width, box.height - 20))
            x += grown * width + 3
        x += gap
    return places


def top_bar(ui: Ui, session: Session, box: Box) -> None:
    player, document, view = session.player, session.document, session.view
    ui.canvas.rect(box, ui.canvas.theme.panel)
    level, play, step, restart, speed, sees, senses, undo, redo, file, export, analyze, help_ = _places(box)

    levels = [
        Item(name, partial(files.open_level, session, path), about, path == str(document.source))
        for path, name, about in _course()
    ]
    ui.menu_button(level, "Level", "The shipped levels, in the order of a course.", document.title, levels)
    ui.button(
        play,
        "Pause" if player.playing else "Play",
        "Let the robot run, or stop it. Key: Space.",
        player.toggle,
        on=True,
    )
    ui.button(step, "Step", "Make one move. Key: N.", player.step)
    ui.button(restart, "Restart", "Begin a new episode. Key: R.", player.restart)
    ui.dropdown(
        speed,
        "Speed",
        "How fast the robot moves.",
        {name: name for name in SPEEDS},
        player.speed,
        partial(setattr, player, "speed"),
    )
    ui.button(
        sees,
        "Sees everything",
        "The robot knows its cell. Key: O.",
        partial(session.hide, False),
        on=not session.hidden,
    )
    ui.button(
        senses,
        "Sensors only",
        "The robot must work out where it is. Key: O.",
        partial(session.hide, True),
        on=session.hidden,
    )
    ui.button(
        undo, "Undo", "Take back the last stroke or change. Key: Ctrl+Z.", document.undo if document.can_undo else None
    )
    ui.button(redo, "Redo", "Make it again. Key: Ctrl+Y.", document.redo if document.can_redo else None)
    items = [
        Item("New", partial(files.new, session), "An empty level of any size."),
        Item("Open", partial(files.browse, session), "A level, a .pomdp or .mdp, a Moving AI map or a ROS map."),
        Item("Save", partial(files.save, session), "Your comments in the file are kept."),
        Item("Save as", partial(files.save_as, session), "Under another name."),
        Item("Resize", partial(files.resize, session), "The level's size, name and other details."),
        Item(
            "Light theme" if view.theme == "dark" else "Dark theme",
            partial(toggle_theme, session),
            "Light suits a projector. Key: T.",
        ),
        Item(
            "Smaller text" if view.large_text else "Larger text",
            partial(toggle_text, session),
            "For the back of the room. Key: B.",
        ),
    ]
    ui.menu_button(file, "File", "New, open, save, resize, and how the window looks.", "File", items)
    exports = [Item(what, partial(files.export, session, what), "Asks where to write it.") for what in files.EXPORTS]
    ui.menu_button(export, "Export", "Pictures, animations, tables and models.", "Export", exports)
    ui.button(
        analyze,
        "Analyze",
        "Outcomes, risk, information, failures and more. Key: A.",
        partial(toggle_analyze, session),
        on=bool(view.study),
    )
    ui.button(help_, "Help", "Every key. Key: ?", partial(setattr, session, "dialog", help_dialog))


def status_line(ui: Ui, session: Session, box: Box) -> None:
    theme, exporting = ui.canvas.theme, session.lane("export")
    ui.canvas.rect(box, theme.panel)
    box = box.inset(14, 0)
    alarm = session.player.mind.error or (session.live.lane.job.error if session.live.lane.job else "")
    if exporting.job and not exporting.job.done:
        cancel, box = box.cut_left(-70)
        ui.button(cancel.inset(0, 3), "Cancel export", "Stop, and leave no file.", exporting.cancel, size=11)
        ui.label(box, exporting.job.text or "Exporting…", theme.text, 12)
    elif session.notice or alarm:
        text = session.notice or alarm
        ui.label(
            box,
            text[0].upper() + text[1:] if text.split()[0].isalpha() else text,
            theme.warning if session.alarming or not session.notice else theme.text,
            12,
        )
    else:
        hints = (
            f"Space play     O {'see everything' if session.hidden else 'sensors only'}     arrow keys drive     ? help"
        )
        ui.label(box, hints, theme.faint, 12, RIGHT)
        ui.label(box.cut_left(-ui.canvas.measure(hints, 12) - 20)[1], _last_move(session), theme.faint, 12)


def _last_move(session: Session) -> str:
    episode = session.player.episode
    if episode is None or not episode.moves:
        return "At the start." if episode else ""
    move, problem = episode.moves[-1], episode.problem
    text = narrate(problem, move) if session.robot_shown else f"aimed {problem.actions[move.aim]}"
    return f"Move {len(episode.moves)}: {text}" + (
        f". The episode returned {signed(episode.total)}." if episode.ending else ""
    )


def help_dialog(ui: Ui, session: Session) -> None:
    rows = [*((each.keys, each.meaning) for each in SHORTCUTS), *_MOUSE]
    half = -(-len(rows) // 2)
    body = open_dialog(ui, session, "Keys and mouse", (800, 116 + 26 * half), {}, "Close")
    for side, part in zip(body.columns(1, 1, gap=24), (rows[:half], rows[half:]), strict=True):
        column = Column(side)
        for keys, meaning in part:
            left, right = column.take(26, 0).cut_left(112)
            ui.label(left, keys, bold=True)
            ui.label(right, meaning)
