"""Opening the window, with a display or without."""

import os
import sys
from typing import Any

import numpy as np
from platformdirs import user_state_path

from sim.agents.agent import Settings
from sim.agents.table import find_agent
from sim.commands.options import Options
from sim.commands.run import overrides_of
from sim.errors import InputError
from sim.formats.text import read_text
from sim.loading import lacks_goal
from sim.picture.theme import THEMES
from sim.reports.report import Report, Sheet
from sim.reports.solving import named, pick
from sim.ui.script import Driver
from sim.ui.self_check import self_check
from sim.ui.state import preferences
from sim.ui.state.document import Document
from sim.ui.state.session import Session
from sim.ui.window import SMALLEST, USUAL, Window

_PREFERENCES = user_state_path("slipgrid") / "preferences.json"


def launch(options: Options) -> Report | None:
    if options.size and any(side < least for side, least in zip(options.size, SMALLEST, strict=True)):
        raise InputError("the window needs at least {}x{}".format(*SMALLEST))
    for name in () if options.headless else options.given("script", "screenshot", "json"):
        raise InputError(f"--{name} needs --headless")
    script = read_text(options.script) if options.script else None
    theme = options.theme and pick("theme", options.theme, THEMES)
    kind = find_agent(options.agent) if options.agent else None
    document = Document.open(options.level or "classic-4x3", overrides_of(options))
    if options.headless and script is None and lacks_goal(document.problem):
        raise InputError("this map has no goal yet; give one with --goal ROW,COLUMN", options.level)
    if options.headless:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    _check_display(options)

    session = Session(document, Settings(seed=options.seed or 0))
    if not options.headless:
        preferences.restore(session.view, _PREFERENCES)
    session.view.theme, session.player.playing = theme or session.view.theme, not options.headless
    window = Window(
        session,
        options.size or (USUAL if options.headless else None),
        options.scale or 1.0,
        None if options.headless else user_state_path("slipgrid") / "recovery",
    )
    try:
        if kind:
            name = options.agent.lower() if options.agent.lower() in session.agents else options.agent
            session.agents[name], session.chosen[not kind.sees] = kind, name
        session.hide(not kind.sees if kind else bool(options.sensors) or session.hidden)
        if options.headless:
            return _headless(window, script, options)
        window.run()
        preferences.keep(session.view, _PREFERENCES)
        return None
    finally:
        window.close()


def _check_display(options: Options) -> None:
    """With no display SDL would quietly draw off screen, for ever."""
    if (
        not options.headless
        and sys.platform == "linux"
        and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")))
    ):
        raise InputError("there is no display to open a window on; use --headless, or a command such as `solve`")


def _headless(window: Window, script: str | None, options: Options) -> Report:
    driver, fault = Driver(window), ""
    driver.settle()
    driver.frame_ms.clear()
    if script is None:
        hidden = window.session.hidden
        fault = self_check(driver)
        driver.run("press Sensors only" if hidden else "")
    else:
        driver.run(script, str(options.script))
    driver.settle()
    if options.screenshot:
        driver.screenshot(options.screenshot)
    data = snapshot(driver)
    facts = [("Mode", data["mode"]), ("Moves", f"{data['moves']:,}"), ("Edits", f"{len(data['resolve_ms']):,}")]
    facts.append(("Frame, ms", ", ".join(f"{name} {value:.1f}" for name, value in data["frame_ms"].items())))
    checks = ["Playing, the belief, painting and undo all gave right results."] if script is None and not fault else []
    return Report(window.session.problem.name, [Sheet("", facts), *checks], lambda: data, fault)


def snapshot(driver: Driver) -> dict[str, Any]:
    """The values and the arrows are those on the board."""
    session, times = driver.session, np.array(driver.frame_ms)
    problem = session.problem
    level = session.document.level
    episode = session.player.episode
    policy = session.policy
    frame = session.timeline.frame if session.timeline.position is not None else None
    values = frame.values if frame else session.solved.solution.values if session.solved else None
    belief = episode.belief if episode and session.hidden else None
    return {
        "mode": "sensors" if session.hidden else "sees",
        "map": level.rows() if level else None,
        "values": None if values is None else problem.arrange(values),
        "policy": None if policy is None else named(problem, policy),
        "robot": episode and (list(level.cell_of(episode.state)) if level else episode.state),
        "belief": None if belief is None else problem.arrange(belief),
        "moves": session.player.moves_made,
        "frame_ms": {"median": np.median(times), "p99": np.quantile(times, 0.99), "max": times.max()},
        "resolve_ms": list(session.live.resolve_ms),
    }
