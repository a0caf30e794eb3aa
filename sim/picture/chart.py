"""Line charts and histograms."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.picture.canvas import CENTRE, RIGHT, Box, Canvas, Point
from sim.picture.theme import SERIES, mix
from sim.sums import plain, power_of_ten
from solvers.arrays import Floats, floats

_MOST_POINTS = 400


class Series(NamedTuple):
    name: str  # empty to stay out of the key
    x: ArrayLike
    y: ArrayLike
    kind: str = "line"  # or "thin", "dots", "bars", "band"
    colour: int | None = None  # by default, its place in the chart
    other: ArrayLike | None = None  # a band's other edge


@dataclass(frozen=True)
class Chart:
    title: str
    series: tuple[Series, ...]
    x_label: str = ""
    log_x: bool = False
    log_y: bool = False
    marks: tuple[tuple[float, str], ...] = ()  # upright lines, each at an x and with a caption
    y_span: tuple[float, float] | None = None


def histogram(name: str, values: Floats, weights: Floats | None = None, bins: int = 30) -> Series:
    finite = np.isfinite(values)
    values, weights = values[finite], None if weights is None else weights[finite]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    pad = max(abs(high), 1e-9) * 0.2 * (high - low <= 1e-9 * abs(high))
    counts, edges = np.histogram(values, bins, (low - pad, high + pad), weights=weights)
    return Series(name, (edges[1:] + edges[:-1]) / 2, counts, "bars")


class _Axis(NamedTuple):
    low: float
    high: float
    log: bool

    @classmethod
    def covering(cls, parts: list[Floats], log: bool) -> _Axis:
        values = np.concatenate([np.zeros(0), *parts])
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        values = np.log10(values) if log else values
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        pad = 0.04 * (high - low) if high - low > 1e-9 * abs(high) else max(0.5 * abs(high), 0.5)
        return cls(low - pad * (low != 0 or log), high + pad, log)

    def shares(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            shares: Floats = np.clip(
                ((np.log10(np.maximum(values, 0)) if self.log else values) - self.low) / (self.high - self.low), 0, 1
            )
        return shares

    def ticks(self, most: float) -> list[float]:
        rough = (self.high - self.low) / max(most, 2)
        step = next(
            size * 10.0 ** floor(log10(rough))
            for size in (1, 2, 5, 10, 20)
            if size * 10.0 ** floor(log10(rough)) >= rough
        )
        step = max(step, 1) if self.log else step
        places = [round(count * step, 12) for count in range(ceil(self.low / step), floor(self.high / step) + 1)]
        return [10**place for place in places] if self.log else places


def _tick_text(value: float) -> str:
    extreme, one_digit = value and not 1e-3 <= abs(value) < 1e5, f"{abs(value):.1e}"[2] == "0"
    return power_of_ten(value) if extreme and one_digit else plain(value, 5)


def draw_chart(canvas: Canvas, chart: Chart, box: Box) -> None:
    theme = canvas.theme
    canvas.rect(box, theme.card, 8)
    inner = _draw_key(canvas, chart, box.inset(10, 8))
    heights = [floats(part) for series in chart.series for part in (series.y, series.other) if part is not None]
    if any(series.kind == "bars" for series in chart.series):
        heights.append(np.zeros(1))
    across = _Axis.covering([floats(series.x) for series in chart.series], chart.log_x)
    up = _Axis.covering([floats(chart.y_span)] if chart.y_span else heights, chart.log_y)
    y_ticks = up.ticks((inner.height - 20) / 30)
    margin = max((canvas.measure(_tick_text(tick), 11) for tick in y_ticks), default=0) + 8
    tall = bool(chart.x_label) and box.height > 150
    area = inner.cut_left(margin)[1].cut_top(-30 if tall else -16)[1].cut_top(4)[1]

    def places(x: ArrayLike, y: ArrayLike) -> list[Point]:
        xs = area.x + across.shares(floats(x)) * area.width
        ys = area.bottom - up.shares(floats(y)) * area.height
        known = ~(np.isnan(xs) | np.isnan(ys))
        points = list(zip(xs[known].tolist(), ys[known].tolist(), strict=True))
        return points if len(points) <= _MOST_POINTS else [*points[:: len(points) // _MOST_POINTS + 1], points[-1]]

    for tick, (_, y) in zip(y_ticks, places(np.ones(len(y_ticks)), y_ticks), strict=True):
        canvas.lines([(area.x, y), (area.right, y)], mix(theme.card, theme.line, 0.5))
        canvas.text(_tick_text(tick), (area.x - 6, y), 11, theme.faint, RIGHT)
    x_ticks = across.ticks(area.width / 60)
    room = area.right - (0 if tall else canvas.measure(chart.x_label, 11) + 16)
    for tick, (x, _) in zip(x_ticks, places(x_ticks, np.ones(len(x_ticks))), strict=True):
        if x <= room:
            canvas.text(_tick_text(tick), (x, area.bottom + 10), 11, theme.faint, CENTRE)
    canvas.text(
        chart.x_label,
        (area.centre[0] if tall else area.right, area.bottom + (26 if tall else 10)),
        11,
        theme.faint,
        CENTRE if tall else RIGHT,
    )

    for index, series in enumerate(chart.series):
        colour = SERIES[(index if series.colour is None else series.colour) % len(SERIES)]
        points = places(series.x, series.y)
        if series.kind == "bars":
            width = max(1.0, 0.85 * area.width / 1.08 / max(len(points), 8))
            for x, y in points:
                canvas.rect(Box(x - width / 2, y, width, area.bottom - y), colour)
        elif series.kind == "band" and series.other is not None and len(points) > 1:
            canvas.polygon((0, 0), (*points, *places(series.x, series.other)[::-1]), mix(theme.card, colour, 0.25))
        elif series.kind == "dots" or len(points) == 1:
            for point in points:
                canvas.disc(point, 3.5, colour)
        elif points:
            canvas.lines(
                points,
                mix(theme.card, colour, 0.6) if series.kind == "thin" else colour,
                1 if series.kind == "thin" else 2,
            )
    for place, caption in chart.marks:
        for x, _ in places([place], [1]):
            canvas.lines([(x, area.y), (x, area.bottom)], theme.warning)
            late = x > area.centre[0]
            canvas.text(caption, (x + (-5 if late else 5), area.y + 7), 11, theme.warning, RIGHT * late)


def _draw_key(canvas: Canvas, chart: Chart, box: Box) -> Box:
    """Returns the room that is left."""
    x, y, named = box.x, box.y + 7, False
    for index, series in enumerate(chart.series):
        if series.name:
            width, named = canvas.measure(series.name, 11) + 28, True
            x, y = (box.x, y + 16) if x + width - 12 > box.right else (x, y)
            canvas.rect(
                Box(x, y - 4, 9, 9), SERIES[(index if series.colour is None else series.colour) % len(SERIES)], 2
            )
            canvas.text(series.name, (x + 14, y), 11, canvas.theme.text)
            x += width
    return box.cut_top(y - box.y + 12)[1] if named else box
