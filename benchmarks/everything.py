"""Every feature through the command line, the Python API and the window, on small, large and tenfold inputs.

Each command runs in a process of its own, twice if the first run had to compile. The slowest are listed first.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import families
from benchmarks.common import ROOT, header, row, wanted
from sim import api
from sim.agents.table import AGENTS
from sim.problem import Grid
from sim.ui.panels.studies import STUDIES
from solvers.learning.learn import LEARNERS
from solvers.mdp.methods import METHODS
from solvers.pomdp.solve import SOLVERS

SIDES = {"small": 8, "large": 128, "tenfold": 405}
MOST_SECONDS = 12
PLAY = "--episodes 2 --max-steps 20"

COMMANDS = [
    *(f"solve a.yaml --solver {name} --json" for name in METHODS),
    *(
        f"solve a.yaml {option}"
        for option in ("--policy random", "--horizon 100", "--risk 0.5", "--long-run", "--discount 1")
    ),
    *(f"solve a.yaml --sensors --solver {name} --seconds 0.2" for name in SOLVERS if name != "auto"),
    *(f"simulate a.yaml --agent {name} {PLAY}" for name in AGENTS),
    *(f"learn a.yaml --method {name} --episodes 200" for name in LEARNERS),
    *(f"export a.yaml out.{ending}" for ending in ("png", "svg", "csv", "tex", "json", "gif --iterations 10")),
    *(f"convert a.yaml out.{ending}" for ending in ("yaml", "mdp", "pomdp")),
    *("solve a.mdp", "filter a.pomdp", "solve a.map --goal 0,0", "solve ros.yaml --goal 0,0", "check a.yaml a.csv"),
    *("filter a.yaml --history up:1001 --particles 1000", "analyze a.yaml", f"information a.yaml {PLAY}"),
    *("stress a.yaml --episodes 500", "tune a.yaml --vary slip=0:0.5 --trials 4", "race a.yaml --seconds 0.1"),
]
ONCE = [
    "--help",
    "levels",
    "solve classic-4x3",
    "solve gym:FrozenLake-v1",
    "information twin-rooms",
    "bandit",
    "decide",
]
CALLS = ["api.solve(p)._repr_svg_()", "api.simulate(p)", "api.filter(p, 'up:1001')", "api.matrices(p, sparse=True)"]
SCRIPTS = {
    "first frames": "frames 1",
    "paint": "press Wall\ndrag 2 2 5 5\nsettle",
    "layers and sweeps": "press Q-values\npress Time spent\nsettle\npress Sweep\npress Sweep\nsettle",
    "sensors and particles": "key o\npress Particle filter\nmoves 3\npress Search tree",
    **{
        f"Analyze, {page}": f"press Analyze\npress {page}\nframes 5\npress Analyze"
        for page in STUDIES
        if STUDIES[page].quick
    },
}


def write_inputs(folder, side):
    from PIL import Image

    level = replace(families.clutter(side, seed=side), step_reward=-0.01)
    level.cells[side // 2, 0] = families.PIT
    for name in ("a.yaml", "a.mdp", "a.pomdp"):
        api.save(Grid(level), folder / name)
    api.solve(Grid(level)).save(folder / "a.csv")
    walls = level.where("wall")
    rows = "\n".join(map("".join, np.where(walls, "@", ".")))
    (folder / "a.map").write_text(f"type octile\nheight {side}\nwidth {side}\nmap\n{rows}\n")
    Image.fromarray(np.where(walls, 0, 254).astype(np.uint8)).save(folder / "a.png")
    (folder / "ros.yaml").write_text("image: a.png\nresolution: 1\nnegate: 0\noccupied_thresh: 0.6\nfree_thresh: 0.2\n")


def measure(words, folder, again=False):
    """Seconds, and a cell for the table."""
    began = time.perf_counter()
    program = ["timeout", str(MOST_SECONDS), "/usr/bin/time", "-f", "\n%M", sys.executable]
    run = subprocess.run(
        [*program, *words], cwd=folder, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    seconds = time.perf_counter() - began
    if again and seconds > 1.5:
        return measure(words, folder)
    if run.returncode:
        return seconds, {2: "refused", 124: f"over {MOST_SECONDS} s"}.get(run.returncode, f"exit {run.returncode}")
    return seconds, f"{seconds:.2f} s, {int(run.stderr.split()[-1]) // 1024} MB"


def main():
    main_py = str(ROOT / "main.py")
    jobs = {f"`{command}`": [main_py, *command.split()] for command in COMMANDS}
    jobs |= {f"`{call}`": ["-c", f"from sim import api; p = api.load('a.yaml'); {call}"] for call in CALLS}
    jobs |= {
        f"window: {name}": [main_py, "a.yaml", "--headless", "--script", f"{place}.txt"]
        for place, name in enumerate(SCRIPTS)
    }
    results = {name: [] for name in jobs if wanted(name)}
    for size, side in SIDES.items():
        with tempfile.TemporaryDirectory() as folder:
            write_inputs(Path(folder), side)
            for place, script in enumerate(SCRIPTS.values()):
                (Path(folder) / f"{place}.txt").write_text(script)
            for name, cells in results.items():
                cells.append(measure(jobs[name], folder, again=size == "small"))
                print(name, size, cells[-1][1], file=sys.stderr, flush=True)
    header("job", *(f"{side}²" for side in SIDES.values()))
    for name, cells in sorted(results.items(), key=lambda item: -item[1][-1][0]):
        row(name, *(text for _, text in cells))
    header("command", "warm")
    for command in filter(wanted, ONCE):
        row(f"`{command}`", measure([main_py, *command.split()], ROOT, again=True)[1])


if __name__ == "__main__":
    main()
