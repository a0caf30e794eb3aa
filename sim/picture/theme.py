"""Colours. The scales rise steadily in lightness, so they read the same to colour-blind viewers."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

Colour = tuple[int, int, int]

SHADES = 200
DARK, LIGHT = (17, 18, 22), (255, 255, 255)
_DATA = json.loads((files("assets") / "themes.json").read_bytes())


class Theme(NamedTuple):
    page: Colour
    panel: Colour
    card: Colour
    control: Colour
    hover: Colour
    text: Colour
    faint: Colour
    line: Colour
    accent: Colour
    on_accent: Colour
    wall: Colour
    floor: Colour
    good: Colour
    bad: Colour
    warning: Colour
    path: Colour


def _colour(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code[1:])
    return red, green, blue


THEMES = {
    name: Theme(**{role: _colour(code) for role, code in roles.items()}) for name, roles in _DATA["themes"].items()
}
SERIES = [_colour(code) for code in _DATA["series"]]


@cache
def shades(scale: str) -> list[Colour]:
    stops = np.array([_colour(code) for code in _DATA["scales"][scale]])
    channels = [np.interp(np.linspace(0, len(stops) - 1, SHADES), range(len(stops)), channel) for channel in stops.T]
    return [(round(red), round(green), round(blue)) for red, green, blue in zip(*channels, strict=True)]


def mix(base: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(base, other, strict=True))
    return red, green, blue


def ink(background: Colour) -> Colour:
    """For text on this background."""
    return DARK if 0.299 * background[0] + 0.587 * background[1] + 0.114 * background[2] > 142 else LIGHT
