"""The manual's commands and examples run, and the code keeps to what it says."""

import re
import subprocess
import sys

import pytest

from sim.agents.table import AGENTS
from sim.commands import options
from sim.commands.run import RUNNERS
from solvers.mdp.methods import METHODS
from solvers.pomdp.solve import SOLVERS
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(cli, folder, page):
    text = page.read_text(encoding="utf-8")
    for language, name, code in BLOCK.findall(text):
        if name:
            (folder / name).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, {})
        elif language == "console":
            for command in code.splitlines():
                assert cli(command.removeprefix("$ slipgrid "), text=True).strip()
    assert all((page.parent / link).exists() for link in re.findall(r"]\((?!http|#)([^)#]+)", text))


def test_every_method_and_command_is_named():
    methods, commands = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("methods.md", "commands.md"))
    for name in [*METHODS, *SOLVERS, *AGENTS]:
        assert f"`{name}`" in methods
        assert name in re.findall(r"[\w-]+", f"{options.SOLVERS} {options.AGENTS}")
    assert RUNNERS.keys() == options.COMMANDS.keys()
    assert all(f"`{name}" in commands for name in RUNNERS)


def test_imports_run_one_way():
    for path in [*(ROOT / "solvers").rglob("*.py"), *(ROOT / "sim").rglob("*.py")]:
        parts = path.relative_to(ROOT).parts
        barred = r"sim\b|pygame" if parts[0] == "solvers" else "tests" if parts[1] == "ui" else r"sim\.ui|pygame"
        assert not re.search(rf"^\s*(from|import) ({barred})", path.read_text(encoding="utf-8"), re.MULTILINE), path


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "main.py", "solve", "--help"],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "--tolerance" in run.stdout
    assert not re.search(r"numba|numpy|pygame", run.stderr)
