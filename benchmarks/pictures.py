"""Remakes the manual's pictures with the product itself."""

import tempfile
from pathlib import Path

from benchmarks.common import ROOT
from sim.ui.entry import main

IMAGES = ROOT / "docs" / "images"
SHOTS = {
    "seeing.png": ("classic-4x3", "set Speed Max\nmoves 400\nset Speed 1x\npress Restart\nmoves 1\nclick 2 2"),
    "sensing.png": ("twin-rooms", "key o\nmoves 6"),
}

if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "script.txt"
        for name, (level, steps) in SHOTS.items():
            script.write_text(steps + "\nkey escape")
            main([level, "--headless", "--script", str(script), "--screenshot", str(IMAGES / name)])
    main(["export", "t-junction", str(IMAGES / "episode.gif"), "--sensors", "--theme", "dark", "--seed", "2"])
