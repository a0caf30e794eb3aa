"""Opening, saving and exporting, with the questions that keep work from being lost."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sim.edits import blank, relocate
from sim.errors import InputError
from sim.exporting import EXHIBIT_ENDINGS, MODEL_ENDINGS, PLOT_ENDINGS, Exhibit, convert, ending_of, write_plot
from sim.formats.answers import ANSWER_ENDINGS
from sim.level import Level
from sim.library import is_shipped
from sim.problem import Grid
from sim.reports.report import Report
from sim.ui.panels.dialogs import FileDialog, LevelDialog, Question
from sim.ui.state.document import Document
from sim.ui.state.jobs import Job
from sim.ui.state.recovery import Recovery
from sim.ui.state.scenes import Scenes
from sim.ui.state.session import ANSWER, HOMEWORK, Session
from solvers.mdp.methods import METHODS

Then = Callable[[], object]

_OPENS = (*MODEL_ENDINGS, ".map", ".scen")
EXPORTS = {
    "Picture, PNG": ".png",
    "Picture, SVG": ".svg",
    "Sweeps, GIF": ".gif",
    "Episode, GIF": ".gif",
    "Numbers, CSV": ".csv",
    "Arrows, CSV": ".csv",
    "Table, LaTeX": ".tex",
    "Numbers and arrows, JSON": ".json",
    "Episode trace, CSV": ".csv",
    "Episode trace, JSON": ".json",
    "Model, .mdp": ".mdp",
    "Model, .pomdp": ".pomdp",
}


def _guarded(session: Session, then: Then) -> None:
    if not session.document.unsaved:
        then()
        return
    answers = {"Save": lambda: save(session, then), "Don't save": then}
    session.dialog = Question("Save your changes?", f"{session.problem.name} has changes that are not saved.", answers)


def _suggestion(session: Session, ending: str) -> Path:
    home = session.document.home
    stem = re.sub(r"\W+", "-", session.problem.name.lower().replace("×", "x")).strip("-")[:60] or "level"
    return home.with_suffix(ending) if home else Path.cwd() / f"{stem}{ending}"


def _unless_it_exists(session: Session, path: Path, then: Then) -> None:
    if os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, this takes any text without raising
        session.dialog = Question("Replace the file?", f"{path.name} is already there.", {"Replace": then})
    else:
        then()


def open_level(session: Session, name: str) -> None:
    """It is read first, so that a bad file asks no question and loses nothing."""
    document = Document.open(name)
    _guarded(session, lambda: session.open(document))


def drop(session: Session, name: str) -> None:
    if name.lower().endswith(ANSWER_ENDINGS):
        session.view.study = HOMEWORK
        session.view.study_options.setdefault(HOMEWORK, {})[ANSWER] = name
    else:
        open_level(session, name)


def browse(session: Session) -> None:
    session.dialog = FileDialog(
        "Open", _suggestion(session, ".yaml").parent, "", _OPENS, lambda path: open_level(session, str(path))
    )


def new(session: Session) -> None:
    def create(level: Level) -> None:
        document = Document(
            Grid(relocate(level, (level.shape[0] - 1, 0), (0, level.shape[1] - 1) if level.cells.size > 1 else None))
        )
        _guarded(session, lambda: session.open(document))

    empty = blank(6, 8)
    session.dialog = LevelDialog("New level", replace(empty, cells=0 * empty.cells), create)


def resize(session: Session) -> None:
    if level := session.document.level:
        session.dialog = LevelDialog("Size and details", level, session.document.edit)


def write(session: Session, path: Path, then: Then | None = None) -> None:
    session.document.save(path)
    session.say(f"Saved {path}")
    if then:
        then()


def save(session: Session, then: Then | None = None) -> None:
    home = session.document.home
    if home is None:
        save_as(session, then)
    elif session.document.file_is_newer:
        text = f"{home.name} was changed by another program after it was loaded."
        session.dialog = Question(
            "Replace the file?",
            text,
            {"Replace": lambda: write(session, home, then), "Save as": lambda: save_as(session, then)},
        )
    else:
        write(session, home, then)


def save_as(session: Session, then: Then | None = None) -> None:
    ending = session.document.endings[0]

    def chosen(path: Path) -> None:
        path = path if path.suffix else path.with_suffix(ending)
        _unless_it_exists(session, path, lambda: write(session, path, then))

    suggestion = _suggestion(session, ending)
    session.dialog = FileDialog("Save", suggestion.parent, suggestion.name, (ending,), chosen)


def export(session: Session, what: str = "Picture, PNG") -> None:
    """Of the board as it is now. The name's ending has the last word on the format."""
    problem = session.problem
    episode = session.player.episode
    timeline = session.timeline
    scene = Scenes().main(session)
    moves = list(episode.moves) if episode and "Episode" in what else None
    if "Episode" in what and not moves:
        raise InputError("the robot has made no move in this episode yet")
    if "Model" not in what and (scene.heat is None or not session.live.ready(problem)):
        raise InputError("there is nothing to export until the level is solved")
    method = METHODS.get(timeline.method, METHODS["vi"]).method
    sweeps = timeline.position if timeline.method in ("vi", "gauss-seidel") and "GIF" not in what else None
    exhibit = Exhibit(scene, method, moves, "Arrows" in what, sweeps, session.view.theme)

    def start(path: Path) -> None:
        def work(job: Job[str]) -> str:
            return _wrote(path, lambda: convert(problem, path) if "Model" in what else exhibit.write(path, job))

        session.lane("export").start(work)

    def chosen(path: Path) -> None:
        path = path if path.suffix else path.with_suffix(EXPORTS[what])
        ending_of(path, (".mdp", ".pomdp") if "Model" in what else EXHIBIT_ENDINGS)
        if is_shipped(path):
            raise InputError("this is a shipped level, and stays as it is", str(path))
        _unless_it_exists(session, path, lambda: start(path))

    suggestion = _suggestion(session, EXPORTS[what])
    session.dialog = FileDialog("Export", suggestion.parent, suggestion.name, (EXPORTS[what],), chosen)


def export_report(session: Session, report: Report) -> None:
    def chosen(path: Path) -> None:
        path = path if path.suffix else path.with_suffix(".png")
        _unless_it_exists(
            session,
            path,
            lambda: session.lane("export").start(lambda _: _wrote(path, lambda: write_plot(report, path))),
        )

    suggestion = _suggestion(session, ".png")
    session.dialog = FileDialog(
        "Export", suggestion.parent, f"{suggestion.stem}-{session.view.study}.png".lower(), PLOT_ENDINGS, chosen
    )


def _wrote(path: Path, write: Then) -> str:
    write()
    return f"Wrote {path}"


def close(session: Session) -> None:
    _guarded(session, lambda: setattr(session, "closing", True))


def watch_files(session: Session) -> None:
    """Call this every so often."""
    document, exporting = session.document, session.lane("export")
    if (job := exporting.job) and job.done:
        session.say(job.error or job.result or "", alarming=bool(job.error))
        exporting.cancel()
    if session.dialog or not document.notice_change():
        return

    def reload() -> None:
        document.reload()
        session.say("The file changed, and was loaded again.")

    if document.unsaved:
        session.dialog = Question(
            "Load the changed file?",
            "Another program changed this level's file, and you have changes here too.",
            {"Load it": reload},
            "Keep mine",
        )
    else:
        reload()


def offer_recovery(session: Session, recovery: Recovery) -> None:
    if found := recovery.left_behind():
        file, document = found

        def restore() -> None:
            session.open(document)
            recovery.adopt(file)

        text = f"Changes to {document.problem.name} were not saved before slipgrid last closed."
        session.dialog = Question(
            "Restore unsaved work?",
            text,
            {"Restore": restore, "Discard": lambda: file.unlink(missing_ok=True)},
            "Later",
        )
