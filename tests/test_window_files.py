"""Opening, saving and exporting from the window."""

import pytest
from pytest import approx

from sim import api
from sim.errors import InputError
from sim.library import shipped
from sim.ui.state import preferences
from sim.ui.state.session import View
from tests.conftest import level_text


def test_saving_never_touches_a_shipped_level(open_app, folder):
    app, path = open_app(), shipped()["classic-4x3"]
    original = path.read_bytes()
    app("press Wall; click 0 0; press Save; type mine")
    assert api.load("mine.yaml").level.rows()[0] == "#..G"
    assert (folder / "mine.yaml").read_text(encoding="utf-8").startswith("# After Russell")
    app("click 0 1; key ctrl+s")
    assert api.load("mine.yaml").level.rows()[0] == "##.G"
    with pytest.raises(InputError, match="shipped"):
        app(f"save {path}")
    assert path.read_bytes() == original


def test_unsaved_work_is_never_lost_without_a_question(open_app, folder):
    app = open_app()
    app("press Wall; click 0 0")
    for leave in ("press Bridge", "key ctrl+q", f"drop {shipped()['cliff']}", "press New; press Apply"):
        assert app(f"{leave}; press Cancel")["map"][0] == "#..G" and not app.session.closing
    assert app("drop missing.yaml")["map"][0] == "#..G"
    app("press Bridge; press Save; type kept.yaml")
    assert (app.level.name, api.load("kept.yaml").level.rows()[0]) == ("Bridge", "#..G")
    app("press Save as; type kept.yaml; press Cancel; press New; set Rows 2; set Columns 3; press Apply")
    assert app.level.rows() == ["..G", "S.."]
    assert app("press Wall; click 0 0; press Open; type kept.yaml; press Don't save")["map"][0] == "#..G"


def test_a_changed_file_reloads(open_app, folder):
    path = folder / "a.yaml"
    path.write_text(level_text("S.G"))
    app = open_app("a.yaml")
    path.write_text(level_text("S..G"))
    assert app("frames 40")["map"] == ["S..G"]
    path.write_text("map: [")
    assert app("frames 40")["map"] == ["S..G"] and "a.yaml:1" in app.session.notice
    app("press Wall; click 0 1; key ctrl+s; press Cancel")
    assert path.read_text() == "map: ["
    path.write_text(level_text("S...G"))
    assert app("frames 40; press Keep mine")["map"] == ["S#.G"]


def test_unsaved_work_survives_a_crash(open_app, folder):
    open_app(recovery=folder / "state")("press Wall; click 0 0; frames 40")
    app = open_app("cliff", recovery=folder / "state")
    assert app("press Restore")["map"][0] == "#..G"
    app("save done.yaml; frames 40")
    assert not list((folder / "state").iterdir())


def test_exports_from_the_window(open_app, folder):
    app = open_app("book-grid")
    app("moves 2; press Reset; press Sweep; press Sweep; settle")
    for number, what in enumerate(next(each for each in app.driver.ui.controls if each.label == "Export").choices):
        app(f"press {what}; type out{number}")
        assert next(folder.glob(f"out{number}.*")).stat().st_size > 20
    assert float((folder / "out4.csv").read_text().split(",")[2]) == approx(0.72)


def test_an_imported_map_asks_for_a_goal(open_app, folder):
    (folder / "m.map").write_text("type octile\nheight 1\nwidth 3\nmap\n...\n")
    app = open_app("m.map")
    assert app("press Play; frames 40; press Pause")["moves"] == 0
    assert app("click 0 2")["values"][0] == approx([-2.5, -1.25, 0], abs=1e-6)


def test_the_theme_and_text_size_are_kept(folder):
    file, view = folder / "state" / "preferences.json", View()
    preferences.restore(view, file)
    assert view == View()
    preferences.keep(View(theme="light", large_text=True), file)
    preferences.restore(view, file)
    assert (view.theme, view.large_text) == ("light", True)
    file.write_text('{"theme": "pink"')
    preferences.restore(view, file)
    assert view.theme == "light"
