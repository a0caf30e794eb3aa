import json
import os
import shlex
from pathlib import Path

import pytest

from sim import api
from sim.ui.entry import main
from tests.app import App

os.environ["SDL_VIDEODRIVER"] = "dummy"

ROOT = Path(__file__).parent.parent
# Public benchmark files are not part of the project. Tests that read them are skipped where they are absent.
PUBLIC = Path(os.environ.get("SLIPGRID_PUBLIC_FILES", ROOT.parent / "shared"))
needs_public = pytest.mark.skipif(not (PUBLIC / "pomdp").is_dir(), reason="the public benchmark files are absent")


def level_text(rows, **settings):
    """Rows are split by `/`."""
    return (
        "".join(f"{key}: {value}\n" for key, value in settings.items())
        + "map: |\n"
        + "".join(f"  {row}\n" for row in rows.split("/"))
    )


def level(rows, **settings):
    return api.from_text(level_text(rows, **settings))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capsys, folder):
    """Runs a command in an empty folder. Returns its JSON, its text, or for bad input its message."""

    def run(command, status=0, text=False):
        result = main([*shlex.split(command), *["--json"] * (not text and status != 2)])
        out, error = capsys.readouterr()
        assert result == status, error
        if status == 2:
            assert not out
            return error.splitlines()[-1]
        return out if text else json.loads(out, parse_constant=pytest.fail)

    return run


@pytest.fixture
def open_app(folder):
    opened = []

    def make(name="classic-4x3", size=(1280, 800), recovery=None):
        opened.append(App(name, size, recovery))
        return opened[-1]

    yield make
    for app in opened:
        app.window.close()
