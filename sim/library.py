"""Finding the shipped levels."""

import os
from importlib.resources import files
from pathlib import Path

from levels import COURSE, DECISIONS


def shipped() -> dict[str, Path]:
    """By name, in the order of the course."""
    return {Path(name).stem: Path(str(files("levels") / name)) for name in COURSE}


def examples() -> dict[str, Path]:
    """The shipped influence diagrams."""
    return {Path(name).stem: Path(str(files("levels") / name)) for name in DECISIONS}


def find_example(name: str) -> Path:
    return Path(name) if os.path.isfile(name) else examples().get(name.removesuffix(".yaml"), Path(name))  # noqa: PTH113


def is_shipped(path: Path) -> bool:
    return any(path.resolve() == each.resolve() for each in (shipped() | examples()).values())


def locate(name: str) -> Path | None:
    """A file if there is one of this name; else the shipped level that it names, with or without its ending."""
    if os.path.isfile(name):  # noqa: PTH113 - unlike Path.is_file, this takes any text without raising
        return Path(name)
    word = "-".join(name.lower().replace("×", "x").split())
    return next((path for stem, path in shipped().items() if word in (stem, path.name)), None)
