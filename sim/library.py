"""Finding the shipped levels."""

import os
from importlib.resources import files
from pathlib import Path

from levels import COURSE


def shipped() -> dict[str, Path]:
    """By name, in the order of the course."""
    return {Path(name).stem: Path(str(files("levels") / name)) for name in COURSE}


def shipped_example(name: str) -> Path:
    """A file that is not a level, such as a decision."""
    return Path(str(files("levels") / name))


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(shipped_example("").resolve()) and path.name in COURSE


def locate(name: str) -> Path | None:
    """A file if there is one of this name; else the shipped level that it names, with or without its ending."""
    if os.path.isfile(name):  # noqa: PTH113 - unlike Path.is_file, this takes any text without raising
        return Path(name)
    word = "-".join(name.lower().replace("×", "x").split())
    return next((path for stem, path in shipped().items() if word in (stem, path.name)), None)
