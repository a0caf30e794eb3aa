"""The Analyze view: a row of pages, a page's settings, and its report."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from sim.picture.canvas import Box
from sim.picture.chart import Chart, draw_chart
from sim.picture.figure import draw_scene
from sim.picture.scene import Scene
from sim.problem import Grid
from sim.reports.report import Replay, Report, Sheet
from sim.ui import files
from sim.ui.controls import Column
from sim.ui.panels.form import Form
from sim.ui.panels.studies import STUDIES
from sim.ui.state.jobs import Job, Lane
from sim.ui.state.session import Session
from sim.ui.widgets import TEXT, Ui
from solvers.jit import is_compiling

_MOST_ROWS = 200


def analyze(ui: Ui, session: Session, box: Box) -> None:
    page, theme = session.view.study or "", ui.canvas.theme
    tabs, box = box.cut_top(50)
    for name, place in zip(STUDIES, tabs.inset(12, 10).columns(*[1] * len(STUDIES), gap=4), strict=True):
        ui.button(place, name, STUDIES[name].question, partial(setattr, session.view, "study", name), on=name == page)
    side, box = box.cut_left(244)
    ui.canvas.rect(side.inset(12, 0).cut_top(-12)[1], theme.panel, 10)
    if not session.live.ready(session.problem):
        return
    study, lane = STUDIES[page], session.lane(f"study {page}")
    for other in STUDIES.keys() - {page}:
        if (job := session.lane(f"study {other}").job) and not job.done:
            session.lane(f"study {other}").cancel()
    with ui.scrolling(f"form {page}", side.inset(12, 0).cut_top(-12)[1]) as column:
        ui.paragraph(column, study.question, theme.text)
        button = None if study.quick else column.take(32, 10)
        form = Form(ui, session, column, page)
        work, key = study.form(form), (session.problem, dict(form.values))
        if lane.job and lane.job.key[0] is not session.problem:  # type: ignore[index]
            lane.cancel()
        if button is None:
            lane.want(key, work, 0.03)
        elif lane.job and not lane.job.done:
            ui.button(button, "Stop", "End this run, and keep what it has shown.", lane.cancel)
        else:
            ui.button(button, "Run", "Work it out with the settings below.", lambda: lane.start(work, key), on=True)
        report = _latest(ui, session, lane, page)
        if report and any(isinstance(block, Chart | Scene) for block in report.blocks):
            column.y += 6
            ui.button(
                column.take(),
                "Export the picture",
                "Write it as PNG or SVG.",
                partial(files.export_report, session, report),
            )
    with ui.scrolling(f"report {page}", box.cut_top(-12)[1], 12) as column:
        _state(ui, column, lane.job, key)
        for block in report.blocks if report else ():
            _block(ui, session, column, block, box.height)


def _latest(ui: Ui, session: Session, lane: Lane[Report], page: str) -> Report | None:
    """The last report stays up after Stop, and while a slider moves until the next is ready."""
    job, kept = lane.job, ui.kept.get("report")
    if job and job.error:
        return None
    if job and (report := job.result or (job.so_far and job.so_far())):
        ui.kept["report"] = (page, session.problem, report)
        return report
    if kept and kept[:2] == (page, session.problem) and (job is None or STUDIES[page].quick):
        return cast(Report, kept[2])
    return None


def _state(ui: Ui, column: Column, job: Job[Report] | None, key: object) -> None:
    theme, line = ui.canvas.theme, column.take(24, 10)
    if job is None:
        ui.label(line, "Press Run.", theme.faint)
    elif not job.done:
        ui.label(
            line,
            "Compiling, which only the first run needs…" if is_compiling() else job.text or "Working…",
            theme.faint,
        )
        ui.canvas.rect(Box(line.x, line.bottom + 2, line.width * min(job.share or 0, 1), 3), theme.accent, 1)
    elif job.result:
        stale = "" if job.key == key else "   (the settings have changed since)"
        ui.label(line, job.result.title + stale, size=15, bold=True)
    if job and (problem := job.error or (job.result.failure if job.result else "")):
        ui.paragraph(column, problem, theme.warning)


def _block(ui: Ui, session: Session, column: Column, block: object, height: float) -> None:
    canvas = ui.canvas
    if isinstance(block, str):
        ui.paragraph(column, block, canvas.theme.text)
    elif isinstance(block, Sheet) and block.rows:
        _sheet(ui, column, block)
    elif isinstance(block, Chart):
        ui.heading(column, block.title)
        box = column.take(max(230, 0.42 * height), 12)
        if ui.shows(box):
            canvas.rect(box.inset(-1), canvas.theme.line, 9)
            draw_chart(canvas, block, box)
    elif isinstance(block, Scene):
        tall = 130 * block.level.shape[0] + 38 if isinstance(block.problem, Grid) else 300
        box = column.take(min(tall, max(280, height - 250)), 6)
        if ui.shows(box):
            draw_scene(canvas, block, box)
    elif isinstance(block, Replay):
        ui.button(
            column.take(32, 8)._replace(width=240),
            block.title,
            "Watch it on the board.",
            partial(_replay, session, block),
            on=True,
        )


def _replay(session: Session, replay: Replay) -> None:
    sensed = any(move.reading for move in replay.moves)
    session.view.study, session.view.true_robot = None, True
    session.hide(sensed)
    session.player.replay(session.problem, replay.moves, sensed)


def _sheet(ui: Ui, column: Column, sheet: Sheet) -> None:
    theme, rows = ui.canvas.theme, sheet.rows[:_MOST_ROWS]
    if sheet.title:
        ui.heading(column, sheet.title)
    lines: list[Sequence[str]] = [sheet.header, *rows] if sheet.header else list(rows)
    widths = [max(ui.canvas.measure(text, TEXT, True) for text in texts) + 24 for texts in zip(*lines, strict=True)]
    squeeze = min(1, column.width / sum(widths))
    for index, line in enumerate(lines):
        row, heading = column.take(24, 0), index == 0 and bool(sheet.header)
        if ui.shows(row):
            if index % 2:
                ui.canvas.rect(row._replace(width=squeeze * sum(widths)), theme.panel, 4)
            for place, (text, width) in enumerate(zip(line, widths, strict=True)):
                cell, row = row.cut_left(squeeze * width)
                ui.label(cell.inset(6, 0), text, theme.faint if heading else None, bold=place == 1 and not sheet.header)
    column.y += 12
