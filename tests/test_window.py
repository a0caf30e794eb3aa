"""The window, through its event queue. Each control is judged by its effect."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pygame
import pytest
from pytest import approx

from sim import api
from sim.level import Slip, Tile
from sim.ui.panels.studies import STUDIES
from sim.ui.state.timeline import WATCHABLE
from tests.conftest import ROOT, level_text


def test_headless_with_no_display_makes_a_picture(folder):
    bare = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    }
    subprocess.run(
        [sys.executable, ROOT / "main.py", "--headless", "--screenshot", "a.png", "--size", "1100x700"],
        env=bare,
        check=True,
    )
    assert pygame.image.load("a.png").size == (1100, 700)


def test_scripts(cli, folder):
    (folder / "s.txt").write_text("press Wall\nclick 0 1\nset Slip 0.4\nsettle\nkey o\nmoves 2\nsave out.yaml\n")
    found = cli("--headless --script s.txt")
    assert (found["mode"], found["map"][0], found["moves"], len(found["resolve_ms"])) == ("sensors", ".#.G", 2, 2)
    assert np.array(found["values"], float) == approx(api.solve(api.load("out.yaml")).values, abs=2e-6, nan_ok=True)
    (folder / "s.txt").write_text("settle\npress Wal\n")
    assert "s.txt:2: unknown control 'Wal'. Did you mean 'Wall'" in cli("--headless --script s.txt", status=2)


def test_play_pause_step_restart_and_speed(open_app):
    app = open_app()
    assert app("set Slip 0; press Step")["robot"] == [1, 0]
    assert app("frames 60")["moves"] == 1
    assert app("press Restart")["robot"] == [2, 0]
    slow = app("press Play; frames 50; press Pause")["moves"] - 1
    assert 1 <= slow < app("set Speed 16x; key space; frames 50; key space")["moves"] - 10
    assert list(app.player.returns) == approx([0.8] * len(app.player.returns)) and app.player.returns
    assert app("key r; key right; key right")["robot"] == [2, 2]


def test_every_brush(open_app):
    app = open_app("office")
    app(
        "press Wall; drag 0 0 0 2; press Erase; click 0 1; press Start; click 1 0; "
        "press Goal; click 1 1; press Pit; set Failure Is no failure; click 1 2"
    )
    app(
        "press Reward; set Amount −2.5; set Label mud; click 1 3; "
        "press Ice; set Ice slip 1/2; click 1 4; press Cliff; click 2 0"
    )
    app(
        "press Wind; set Strength 2; set Direction Blows left; click 2 1; press Teleport; "
        "click 2 3; click 4 4; press Signal; set Signal name hum; click 2 4"
    )
    assert app.level.rows()[0] == "#.#.G"
    assert [app.level.tile_at(cell) for cell in np.ndindex(3, 5)][5:] == [
        Tile(start=True),
        Tile(20, "charger", True),
        Tile(-20, "stairwell", True, failure=False),
        Tile(-2.5, "mud"),
        Tile(label="ice", slip=Slip(0.25, 0.25)),
        Tile(-10, "cliff", restart=True),
        Tile(wind=(3, 2)),
        Tile(-20, "stairwell", True),
        Tile(teleport=(4, 4)),
        Tile(signal=(("hum", 0.9),)),
    ]
    assert app("press Wall; click 4 4")["map"][4] == "S...." and "teleport" in app.session.notice
    assert app("press Rectangle; drag 3 1 4 3; erase 3 2 3 2")["map"][3:] == [".#.#.", "S###."]


def test_undo_goes_a_stroke_at_a_time(open_app):
    app = open_app()
    first, painted = app(), app("press Wall; drag 0 0 0 2")
    assert len(app.session.live.solved.turned) > 0
    app(
        "set Discount 0.5; set Step reward -1; set Sensor error 30%; "
        "press Slip slider; press Resize; set Rows 5; set Name Tall; press Apply"
    )
    assert (
        app.level.discount,
        app.level.step_reward,
        app.level.sensor.error,
        sum(app.level.slip),
        app.level.shape,
        app.level.name,
    ) == (0.5, -1, 0.3, 0.5, (5, 4), "Tall")
    assert app("; ".join(["key ctrl+z"] * 5))["policy"] == painted["policy"]
    assert app("press Undo")["map"] == first["map"] and not app.session.document.unsaved
    assert app("press Redo")["map"] == painted["map"]


def test_typing_does_not_fire_keys(open_app):
    assert open_app()("press Slip; key o; key escape")["mode"] == "sees"


def test_the_timeline(open_app):
    app = open_app("book-grid")
    assert app("press Reset")["values"][0] == [0, 0, 0, 0]
    assert app("press Sweep; press Sweep; press Sweep; press Sweep; press Back")["values"][0] == approx(
        [0, 0.5184, 0.7848, 1]
    )
    app("press Timeline")
    assert app.session.timeline.position == approx(app.session.timeline.last / 2, abs=1)
    for name, watched in WATCHABLE.items():
        values = app(f"set Method {watched.title}")["values"]
        assert values[2][0] == approx(
            {"random": -0.06, "long-run": 0}.get(name, 0.4907), abs=0.09 if watched.learns else 1e-3
        ), name
    assert app("press Answer")["values"][2][0] == approx(0.490684, abs=2e-6)


@pytest.mark.parametrize(
    ("setup", "controls"),
    [
        (
            "press Wall; click 0 1; moves 2",
            [
                "Q-values",
                "Time spent",
                "Last change",
                "Arrows",
                "Numbers",
                "Trail",
                "Light theme",
                "Larger text",
                "Help",
            ],
        ),
        (
            "key o; moves 2",
            [
                "Before",
                "After moving",
                "Likelihood",
                "Imagined paths",
                "Sensor readings",
                "True robot",
                "Particle filter",
                "Search tree",
            ],
        ),
    ],
)
def test_each_view_control_changes_the_board(open_app, setup, controls):
    app = open_app("office")
    app(setup)
    app.session.live.solved.turned.resize(0, refcheck=False)
    for label in controls:
        board = app.driver.ui.canvas.pixels(app.driver._board().box)
        before = pygame.image.tobytes(app.window.window.get_surface().subsurface(board), "RGB")
        app(f"press {label}")
        assert pygame.image.tobytes(app.window.window.get_surface().subsurface(board), "RGB") != before, label


def test_select_zoom_kidnap_and_lose(open_app):
    app = open_app("warehouse")
    app("set Robot follows Random moves; click 1 1; wheel 6 6 4")
    assert (app.view.selected, app.session.camera.zoom) == (26, approx(1.25**4))
    app("press Fit; key o; set Robot follows QMDP; moves 4")
    before = app()
    after = app("drag {} {} 0 0".format(*before["robot"]))
    assert (app.session.camera.zoom, after["robot"], after["belief"]) == (1, [0, 0], before["belief"])
    assert len({chance for row in app("press Lose the robot")["belief"] for chance in row if chance}) == 1


def test_painting_and_switching_in_the_middle_of_an_episode(open_app):
    app = open_app("t-junction")
    found = app("moves 1; key o; moves 1; press Wall; click 0 3; moves 1; set Sensor Counts the walls; moves 1")
    belief = np.array(found["belief"], float)
    assert (np.nansum(belief), found["belief"][0][3], found["moves"]) == (approx(1), None, 4)
    assert belief[tuple(found["robot"])] > 0


def test_no_stale_plan_is_played(open_app, folder):
    (folder / "a.yaml").write_text(level_text(".S.G", discount=0.9))
    app = open_app("a.yaml")
    app("key o")
    assert app.player.thought.action == 1
    assert app("press Pit; click 0 2; press Goal; click 0 0; moves 1")["robot"] == [0, 0]


def test_the_window_says_when_the_belief_restarts(open_app):
    app = open_app()
    app("set Slip 0; set Sensor error 0; key o; settle; drag 2 0 0 1; key right")
    assert "impossible" in app.session.notice


def test_driving_by_hand_is_compared_with_the_planner(open_app):
    app = open_app()
    app("set Slip 0; key o; press True robot; key down; key up; key up; key right; key right; key right")
    number, earned = app.player.last_by_hand
    assert (
        earned,
        app.player.mind.rival_score(app.session.problem, app.session.agent, app.player.key, number),
    ) == approx((0.76, 0.8))


def test_a_failing_own_agent_is_not_fatal(cli, folder):
    (folder / "mine.py").write_text("class Bad:\n    def act(self, view):\n        raise KeyError('oops')\n")
    (folder / "s.txt").write_text("press Play\nframes 20\nsettle\nset Robot follows QMDP\nmoves 2\n")
    assert cli("--headless --script s.txt --agent mine.py:Bad")["moves"] == 2


def test_models_without_a_map(open_app):
    app = open_app("tiger")
    assert app("set Horizon 2; press listen")["belief"] in (approx([0.85, 0.15]), approx([0.15, 0.85]))
    assert len(app.session.lane("vectors").job.result.action) == 5
    assert app("press machine; key o; set Discount 0; moves 2")["values"] == approx([4, 0])


def test_every_page_of_analyze_gives_its_report(open_app, folder):
    app = open_app("bridge")
    app("press Analyze")
    quick = {
        "Information": "set Seconds each 0.1",
        "Failures": "set Episodes 500",
        "Tuning": "set Trials 4",
        "Agents": "press POMCP, guided",
        "Bounds": "set Seconds 0.1",
    }
    for page, study in STUDIES.items():
        app(f"press {page}; {quick.get(page, '')}; {'' if study.quick else 'press Run'}")
        assert app.session.lane(f"study {page}").job.result.blocks, page
        assert page == "Homework" or app.session.lane(f"study {page}").job.result.data(), page
        assert all(control.tip for control in app.driver.ui.controls if control.label)
    app("press Risk; set Timidity A 0.3; settle; press Export the picture; type risk.svg")
    assert app.session.lane("study Risk").job.result.data()["policy"][4][0] == "up"
    assert "certainty equivalent" in (folder / "risk.svg").read_text(encoding="utf-8")
    row, column = app("press Failures; press Replay the likeliest failure")["robot"]
    assert app.level.symbol_at((row, column)) == "P"


def test_a_dropped_table_is_marked_and_marked_again_when_saved(open_app, folder):
    app, table = open_app(), folder / "mine.csv"
    table.write_text("0.812,0.868,0.918,1\n0.762,,0.660,-1\n0.705,0.655,0.511,0.388\n")
    app("drop mine.csv")
    assert app.session.lane("study Homework").job.result.data()["wrong_cells"] == [(2, 2)]
    table.write_text(table.read_text().replace("0.511", "0.6114"))
    app("frames 1")
    assert app.session.lane("study Homework").job.result.data()["correct"]


@pytest.mark.parametrize("size", [(1024, 640), (1920, 1080)])
def test_every_control_has_a_tooltip_and_a_place_of_its_own(open_app, size):
    app = open_app(size=size)
    for step in ("press Pit", "key o", "key b"):
        app(step)
        controls = [
            each
            for each in app.driver.ui.controls
            if each.label and each.label not in ("Board", "Scroll bar") and each.visible.height
        ]
        assert all(each.tip and each.box.right <= app.driver.ui.page.right for each in controls)
        assert all(app.driver.ui.at(each.visible.centre) is each for each in controls)


def test_an_idle_window_asks_for_no_frames(open_app):
    app = open_app()
    app.session.live.solved = replace(app.session.live.solved, at=0.0)
    app("frames 3")
    assert not app.window.restless
    app.player.toggle()
    assert app.window.restless


def test_an_edit_drops_side_work_on_the_level_before_it(open_app):
    app = open_app()
    live = app.session.live
    stale = live._outlook.start(lambda _: "worked out", delay=600)
    live.follow(app.session.problem.with_discount(0.5), edited=True)
    live._outlook.join(10)
    assert stale.done and stale.result is None


def test_a_planner_with_no_estimate_of_information_offers_the_study(open_app):
    app = open_app()
    app("key o; press Lose the robot; settle; press Work it out")
    assert app.session.view.study == "Information"
    app = open_app("beep")
    app("key o; settle")
    assert app.player.mind.values_information and app.player.thought.information
    app("set Robot follows QMDP; settle; press Work it out")
    assert app.session.view.study == "Information"
