"""Frame times and the time from an edit to proven values, with the real window code and no display."""

import gc
import os
import resource

import numpy as np

from benchmarks import families
from benchmarks.common import header, row, wanted
from sim.agents.agent import Settings
from sim.problem import Grid
from sim.ui.script import Driver
from sim.ui.state.document import Document
from sim.ui.state.session import Session
from sim.ui.window import Window

os.environ["SDL_VIDEODRIVER"] = "dummy"


def open_window(level):
    driver = Driver(Window(Session(Document(Grid(level)), Settings()), (1280, 800)))
    driver.run("press Pause\nsettle")
    return driver


def strokes(size, count, seed=0):
    random, steps = np.random.default_rng(seed), []
    for brush in random.choice(["Wall", "Wall", "Erase", "Pit", "Ice"], count):
        row, column = random.integers(5, size - 25, 2)
        steps += [f"press {brush}", f"drag {row} {column} {row + random.integers(20)} {column + 20}"]
    return "\n".join(steps)


def frames():
    header("level", "while", "median frame, ms", "99th percentile", "longest", "median edit, ms")
    levels = {
        "clutter 256², γ 0.99": lambda: families.clutter(256, 3),
        "clutter 256², γ 0.999": lambda: families.clutter(256, 3, discount=0.999, step_reward=-0.0005),
        "maze 256², γ 1": lambda: families.maze(256, 3, discount=1, step_reward=-1),
        "clutter 1024², γ 0.999": lambda: families.clutter(1024, 3, discount=0.999, step_reward=-0.0005),
    }
    for name, make in levels.items():
        driver = open_window(level := make())
        jobs = {
            "painting": strokes(level.shape[0], 12),
            "planning": "key o\npress Lose the robot\nset Speed 16x\npress Play\nframes 300\npress Pause",
        }
        for job, script in jobs.items():
            driver.frame_ms.clear()
            driver.session.live.resolve_ms.clear()
            driver.run(script + "\nsettle")
            times, edits = driver.frame_ms, driver.session.live.resolve_ms
            row(name, job, *np.quantile(times, [0.5, 0.99, 1]).tolist(), float(np.median(edits)) if edits else "–")
        driver.window.close()


def memory():
    """Frames are counted as sixtieths of a second, but not waited for."""
    header("minutes of play and painting", "peak memory, MB")
    driver = open_window(families.clutter(40))
    for minute in range(1, 31):
        driver.run(strokes(40, 2, minute) + "\npress Play\nframes 3500\npress Pause\npress Undo\nsettle")
        driver.frame_ms.clear()
        if minute % 5 == 0:
            gc.collect()
            row(minute, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


if __name__ == "__main__":
    for part in (memory, frames):  # The peak of the large levels would hide any growth.
        if wanted(part.__name__):
            part()
