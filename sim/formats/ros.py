"""Reading a ROS occupancy map: a YAML file that names an image. Occupied and unknown cells are walls."""

import warnings
from pathlib import Path

import numpy as np
from yaml import MappingNode, Node

from sim.errors import InputError
from sim.formats.imported import level_of_walls
from sim.formats.nodes import at, fail, number_of, pairs_of, text_of, truth_of, word_of
from sim.level import Level, check_size
from solvers.arrays import Mask

_REQUIRED = ("image", "resolution", "negate", "occupied_thresh", "free_thresh")
_MAX_PIXELS = 150_000_000


def is_ros_map(root: Node) -> bool:
    keys = {key for key, _, _ in pairs_of(root, "the file", fold=True)} if isinstance(root, MappingNode) else set()
    return "map" not in keys and bool(keys & set(_REQUIRED))


def parse_ros(root: Node, path: Path, cell_size: float | None = None) -> Level:
    fields = {key: node for key, _, node in pairs_of(root, "a ROS map", fold=True)}
    for key in _REQUIRED:
        if key not in fields:
            raise fail(root, f"a ROS map needs the key `{key}`")
    resolution = number_of(fields["resolution"], "resolution", 1e-9)
    pixels_per_cell = (cell_size or resolution) / resolution
    if pixels_per_cell < 1 - 1e-9:
        raise fail(fields["resolution"], f"the cell size cannot be below the map's resolution of {resolution:g} m")
    blocked = _blocked_greys(fields)
    with at(fields["image"]):
        raw = "mode" in fields and word_of(fields["mode"], "mode", ("trinary", "scale", "raw")) == "raw"
        walls = _read_image(path.parent / text_of(fields["image"], "image"), blocked, not raw, pixels_per_cell)
        for axis in range(2):
            walls = _coarsen(walls, pixels_per_cell, axis)
        return level_of_walls(walls, path.stem)


def _blocked_greys(fields: dict[str, Node]) -> Mask:
    """[grey]"""
    mode = word_of(fields["mode"], "mode", ("trinary", "scale", "raw")) if "mode" in fields else "trinary"
    occupied, free = (number_of(fields[key], key, 0, 1) for key in ("occupied_thresh", "free_thresh"))
    flag = text_of(fields["negate"], "negate").strip()
    negate = flag.strip("0") != "" if flag.isdecimal() else truth_of(fields["negate"], "negate")
    grey = np.arange(256)
    occupancy = grey / 255 if negate else 1 - grey / 255
    if mode == "raw":
        return grey >= 100
    blocked: Mask = (occupancy >= occupied) | ((occupancy > free) & (mode == "trinary"))
    return blocked


def _read_image(path: Path, blocked: Mask, uses_alpha: bool, pixels_per_cell: float) -> Mask:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PPM", "PNG", "BMP"]) as image:
            if image.width * image.height > _MAX_PIXELS:
                raise InputError(f"the image is over the limit of {_MAX_PIXELS:,} pixels")
            check_size(*(int(side / pixels_per_cell) for side in (image.height, image.width)))
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale.
                return np.array(blocked[np.asarray(image) >> 8])
            pixels = np.asarray(
                image.convert("RGBA").convert("LA") if image.has_transparency_data else image.convert("LA")
            )
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"cannot read the image {path.name}: {getattr(error, 'strerror', None) or error}") from None
    walls: Mask = blocked[pixels[..., 0]] | (uses_alpha & (pixels[..., 1] < 255))
    return walls


def _coarsen(walls: Mask, size: float, axis: int) -> Mask:
    """A cell is a wall if any pixel that it overlaps is one, so that no thin wall is lost."""
    length = walls.shape[axis]
    edges = np.round(np.arange(np.ceil(round(length / size, 6)) + 1) * size, 6)
    last = np.minimum(np.ceil(edges[1:]), length).astype(int) - 1
    coarse: Mask = np.logical_or.reduceat(walls, edges[:-1].astype(int), axis) | walls.take(last, axis)
    return coarse
