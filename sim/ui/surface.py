"""A canvas that draws on a pygame surface, smoothly and at any density.

Shapes are drawn large and scaled down once, then kept as sprites, so a frame is mostly plain copies.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from math import ceil, floor

import numpy as np
import pygame
from numpy.typing import NDArray

from sim.picture.canvas import LEFT, Box, Canvas, Point
from sim.picture.fonts import BOLD, REGULAR, font_path, runs_of
from sim.picture.theme import Colour, Theme

_OVERSAMPLE = 3
_LARGEST_SPRITE = 240


class SurfaceCanvas(Canvas):
    def __init__(self, theme: Theme) -> None:
        pygame.font.init()
        self.theme = theme
        self.surface = pygame.Surface((1, 1))
        self.scale = 1.0
        self.text_scale = 1.0
        self._font = lru_cache(64)(lambda name, size: pygame.font.Font(font_path(name), size))
        self._words = lru_cache(4000)(self._render_text)
        self._width = lru_cache(8000)(
            lambda text, size, bold: sum(font.size(run)[0] for font, run in self._runs(text, size, bold))
        )
        self._rounded = lru_cache(700)(_rounded_sprite)
        self._shape = lru_cache(1200)(_polygon_sprite)

    def aim(self, surface: pygame.Surface, scale: float) -> None:
        """`scale` is the pixels for each unit of the picture."""
        self.surface, self.scale = surface, scale

    def pixels(self, box: Box) -> pygame.Rect:
        scale = self.scale
        left, top = floor(box.x * scale + 0.5), floor(box.y * scale + 0.5)
        return pygame.Rect(left, top, floor(box.right * scale + 0.5) - left, floor(box.bottom * scale + 0.5) - top)

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(self.pixels(box).clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)

    def rect(self, box: Box, colour: Colour, radius: float = 0, stroke: float = 0, opacity: float = 1) -> None:
        area, surface = self.pixels(box), self.surface
        if area.width <= 0 or area.height <= 0:
            return
        corner = min(round(radius * self.scale), min(area.size) // 2)
        line = stroke and max(stroke * self.scale, 1)
        look = (colour, corner, round(line * _OVERSAMPLE), round(opacity * 20))
        if not corner and not line and opacity == 1:
            surface.fill(colour, area.clip(surface.get_clip()))
        elif max(area.size) <= _LARGEST_SPRITE or (corner == min(area.size) // 2 and min(area.size) > 60):
            surface.blit(self._rounded(area.size, *look), area)
        else:
            edge = max(corner, ceil(line))
            self._stretch(area, self._rounded((2 * edge + 1, 2 * edge + 1), *look), edge)

    def _stretch(self, area: pygame.Rect, sprite: pygame.Surface, edge: int) -> None:
        """Keep the sprite's corners, and stretch its middle row and column."""

        def spans(begin: int, size: int) -> list[tuple[int, int, int, int]]:
            return [
                (0, edge, begin, edge),
                (edge, 1, begin + edge, size - 2 * edge),
                (edge + 1, edge, begin + size - edge, edge),
            ]

        for left, width, x, across in spans(area.x, area.width):
            for top, height, y, down in spans(area.y, area.height):
                target = pygame.Rect(x, y, across, down).clip(self.surface.get_clip())
                if not target:
                    continue
                piece = sprite.subsurface(left, top, width, height)
                if (width, height) == (across, down):
                    self.surface.blit(piece, (x, y))
                elif (width, height) == (1, 1) and piece.get_at((0, 0)).a in (0, 255):
                    if piece.get_at((0, 0)).a:
                        self.surface.fill(piece.get_at((0, 0)), target)
                else:
                    size = (target.width if width == 1 else width, target.height if height == 1 else height)
                    self.surface.blit(
                        pygame.transform.scale(piece, size),
                        (target.x if width == 1 else x, target.y if height == 1 else y),
                    )

    def polygon(self, origin: Point, corners: tuple[Point, ...], colour: Colour) -> None:
        scale = self.scale
        if len(corners) > 8 or origin == (0, 0):
            pygame.draw.polygon(
                self.surface, colour, [((origin[0] + x) * scale, (origin[1] + y) * scale) for x, y in corners]
            )
            return
        sprite, left, top = self._shape(corners, colour, scale)
        self.surface.blit(sprite, (round(origin[0] * scale) + left, round(origin[1] * scale) + top))

    def lines(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        thickness = max(1, round(width * self.scale))
        for begin, end in pairwise((x * self.scale, y * self.scale) for x, y in points):
            if begin[0] == end[0] or begin[1] == end[1]:
                pygame.draw.line(self.surface, colour, begin, end, thickness)
            else:
                pygame.draw.aaline(self.surface, colour, begin, end, thickness)
            if thickness > 2:
                pygame.draw.aacircle(self.surface, colour, end, thickness / 2 - 0.5)

    def text(self, text: str, at: Point, size: float, colour: Colour, align: float = LEFT, bold: bool = False) -> None:
        if text:
            sprite = self._words(text, self._font_size(size), colour, bold)
            self.surface.blit(
                sprite,
                (round(at[0] * self.scale - align * sprite.width), round(at[1] * self.scale - 0.515 * sprite.height)),
            )

    def measure(self, text: str, size: float, bold: bool = False) -> float:
        return self._width(text, self._font_size(size), bold) / self.scale

    def raster(self, box: Box, pixels: NDArray[np.uint8], palette: list[Colour]) -> None:
        image = pygame.image.frombuffer(np.ascontiguousarray(pixels).data, (pixels.shape[1], pixels.shape[0]), "P")
        area = self.pixels(box)
        image.set_palette(palette)
        self.surface.blit(pygame.transform.scale(image, (max(area.width, 1), max(area.height, 1))), area)

    def _font_size(self, size: float) -> int:
        return max(4, round(size * self.scale * self.text_scale))

    def _runs(self, text: str, size: int, bold: bool) -> list[tuple[pygame.font.Font, str]]:
        return [(self._font(face, size), run) for face, run in runs_of(text, bold)]

    def _render_text(self, text: str, size: int, colour: Colour, bold: bool) -> pygame.Surface:
        main = self._font(BOLD if bold else REGULAR, size)
        pieces = [
            (font, font.render(run, True, colour)) for font, run in self._runs(text, size, bold) if font.size(run)[0]
        ]
        if len(pieces) == 1 and pieces[0][0] is main:
            return pieces[0][1]
        sprite = pygame.Surface((sum(piece.width for _, piece in pieces), main.size("x")[1]), pygame.SRCALPHA)
        x = 0
        for font, piece in pieces:
            x = sprite.blit(piece, (x, main.get_ascent() - font.get_ascent())).right
        return sprite


def _oversampled(size: tuple[int, int], colour: Colour) -> pygame.Surface:
    surface = pygame.Surface((size[0] * _OVERSAMPLE, size[1] * _OVERSAMPLE), pygame.SRCALPHA)
    surface.fill((*colour, 0))
    return surface


def _rounded_sprite(size: tuple[int, int], colour: Colour, radius: int, stroke: int, twentieths: int) -> pygame.Surface:
    sprite = pygame.Surface(size, pygame.SRCALPHA)
    sprite.fill((*colour, 255 * twentieths // 20))
    sprite.blit(_rounded_mask(size, radius, stroke), (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
    return sprite


@lru_cache(200)
def _rounded_mask(size: tuple[int, int], radius: int, stroke: int) -> pygame.Surface:
    large = _oversampled(size, (255, 255, 255))
    pygame.draw.rect(large, "white", large.get_rect(), border_radius=radius * _OVERSAMPLE)
    if stroke:
        pygame.draw.rect(
            large,
            (255, 255, 255, 0),
            large.get_rect().inflate(-2 * stroke, -2 * stroke),
            border_radius=max(radius * _OVERSAMPLE - stroke, 0),
        )
    return pygame.transform.smoothscale(large, size)


def _polygon_sprite(corners: tuple[Point, ...], colour: Colour, scale: float) -> tuple[pygame.Surface, int, int]:
    mask, left, top = _polygon_mask(corners, scale)
    sprite = mask.copy()
    sprite.fill((*colour, 255), special_flags=pygame.BLEND_RGBA_MULT)
    return sprite, left, top


@lru_cache(100)
def _polygon_mask(corners: tuple[Point, ...], scale: float) -> tuple[pygame.Surface, int, int]:
    xs, ys = ([corner[axis] * scale for corner in corners] for axis in (0, 1))
    left, top = floor(min(xs)), floor(min(ys))
    size = (ceil(max(xs)) - left + 1, ceil(max(ys)) - top + 1)
    large = _oversampled(size, (255, 255, 255))
    pygame.draw.polygon(
        large, "white", [((x - left) * _OVERSAMPLE, (y - top) * _OVERSAMPLE) for x, y in zip(xs, ys, strict=True)]
    )
    return pygame.transform.smoothscale(large, size), left, top
