"""Map data coordinates to SVG: scales, ticks and clipped paths."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import pairwise

import numpy as np

from scratchcourse.explorers.geometry import clip_polyline, simplify_polyline
from scratchfit._checks import Array, Data

#: SVG user units per pixel. Path coordinates are integers, which keeps frames small.
UNITS_PER_PIXEL = 4
#: The maximum distance between a curve and its simplified path, in SVG user units.
PATH_TOLERANCE = 0.5
_MAX_COORDINATE = 1e9
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def replace_minus_signs(text: str) -> str:
    """Replace each hyphen in `text` that denotes a negative number with a minus sign (U+2212)."""
    return re.sub(r"(?<![\w)])-(?=\d)|(?<=\de)-0?", "−", text)


def format_tick(value: float) -> str:
    """Format `value` as a tick label, with an SI suffix if it is large."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1e12:
            return format_tick(value / size) + suffix
    return replace_minus_signs(f"{value + 0:.14g}".replace("e+", "e"))


def locate_ticks(
    low: float, high: float, max_intervals: float, multipliers: Sequence[int] = (1, 2, 5, 10)
) -> list[float]:
    """Return the multiples of a round step from `low` to `high`.

    The step is a power of ten times one of `multipliers`: the smallest that divides the range into
    at most `max_intervals`.
    """
    min_step = (high - low) / max_intervals
    unit = 10.0 ** math.floor(math.log10(min_step))
    step = next(k * unit for k in multipliers if k * unit >= min_step * (1 - 1e-12))
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [k * step for k in range(first, last + 1)]


@dataclass(frozen=True)
class Scale:
    """One axis, from `low` to `high`."""

    low: float
    high: float
    log: bool = False
    label: str = ""
    named_ticks: tuple[tuple[float, str], ...] | None = None

    def normalize(self, values: Data) -> Array:
        """Map `values` to the axis: 0 at `low`, 1 at `high`."""
        values, low, high = np.asarray(values, dtype=float), self.low, self.high
        if self.log:  # 0 maps far below the axis, and a negative value to NaN
            values = np.log(np.where(values == 0, 1e-300, values))
            low, high = np.log(low), np.log(high)
        return (values - low) / (high - low)

    def compute_ticks(self) -> list[tuple[float, str]]:
        """Return the (value, label) of each tick within the limits."""
        low, high = sorted((self.low, self.high))
        if self.named_ticks is not None:
            ticks = list(self.named_ticks)
        elif self.log and high / low > 300:
            exponents = math.log10(low), math.log10(high)
            # No more intervals than decades, so that the exponents are integers.
            interval_count = min(5, exponents[1] - exponents[0])
            powers = locate_ticks(*exponents, interval_count, (1, 2, 3, 4, 5, 6, 8, 10))
            ticks = [(10.0**k, "10" + str(int(k)).translate(_SUPERSCRIPTS)) for k in powers]
            if low > 1e-3 and high <= 1e5:
                ticks = [(value, format_tick(value)) for value, _ in ticks]
        elif self.log and high / low > 5:
            decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
            steps = [1, 3] if high / low > 50 else [1, 2, 5]
            ticks = [(value, format_tick(value)) for value in np.outer(decades, steps).flat]
        else:
            ticks = [(value, format_tick(value)) for value in locate_ticks(low, high, 6)]
        return [tick for tick in ticks if -1e-9 <= self.normalize(tick[0]) <= 1 + 1e-9]


@dataclass(frozen=True)
class Axes:
    """A plotting area and its two scales.

    `width` and `height` are its nominal size in pixels. The style sheet stretches it to fit.
    """

    x: Scale
    y: Scale
    width: int
    height: int
    is_visible: bool = True
    has_fixed_aspect: bool = False

    @property
    def size(self) -> Array:
        """The width and height, in SVG user units."""
        return np.array([self.width * UNITS_PER_PIXEL, self.height * UNITS_PER_PIXEL])

    def transform(self, x: Data, y: Data) -> Array:
        """Convert data coordinates to SVG user units, with shape (m, 2)."""
        x, y = self.x.normalize(x), self.y.normalize(y)
        points = np.empty((*np.broadcast(x, y).shape, 2))
        points[..., 0], points[..., 1] = x, 1 - y
        return points.reshape(-1, 2) * self.size

    def to_percentages(self, points: Array) -> Array:
        """Convert SVG user units to percentages, which position shapes that must not stretch."""
        return np.round(100 * points / self.size, 1)

    def wrap_stretched(self, svg: str) -> str:
        """Return `svg`, which is in SVG user units, in an element that fills the plotting area."""
        view_box = f"0 0 {self.width * UNITS_PER_PIXEL} {self.height * UNITS_PER_PIXEL}"
        return svg and f'<svg viewBox="{view_box}" preserveAspectRatio="none">{svg}</svg>'

    def build_line_path(self, points: Array) -> str:
        """Return path data for a polyline, clipped to the axes, with a gap at each NaN."""
        return self.build_line_paths(points[None])[0]

    def build_line_paths(self, curves: Array) -> list[str]:
        """Return the path data of each of `curves`, which have shape (k, m, 2)."""
        curve_count, point_count, _ = curves.shape
        points = np.full((curve_count, point_count + 1, 2), np.nan)
        points[:, :-1] = curves
        points = points.reshape(-1, 2)[:-1]
        if ((magnitudes := np.abs(points)) > _MAX_COORDINATE).any():
            # Clipping loses precision on huge coordinates, so those are reduced first. A point that
            # is large in both x and y is scaled uniformly, which keeps a diverging path's slope.
            divisors = np.maximum(magnitudes.max(axis=1) / _MAX_COORDINATE, 1)
            points /= np.where(magnitudes.min(axis=1) > 1e5, divisors, 1)[:, None]
            points = np.clip(points, -_MAX_COORDINATE, _MAX_COORDINATE)
        margin = np.full(2, 2 * UNITS_PER_PIXEL)
        points, is_start, sources = clip_polyline(points, -margin, self.size + margin)
        kept = simplify_polyline(points, is_start, PATH_TOLERANCE)
        commands = _encode_commands(points[kept], is_start[kept])
        bounds = sources[kept].searchsorted(np.arange(curve_count + 1) * (point_count + 1))
        return ["".join(commands[start:end]) for start, end in pairwise(bounds.tolist())]

    def build_polygon_path(self, shapes: Data) -> str:
        """Return path data for `shapes`, each an array of vertices. One with a NaN is omitted."""
        # The viewport clips the shapes, but their coordinates must fit a browser's floats.
        kept = [np.clip(shape, -1e6, 1e6) for shape in shapes if not np.isnan(shape).any()]
        return "".join(
            "".join(_encode_commands(shape, np.arange(len(shape)) == 0)) + "z" for shape in kept
        )


def _encode_commands(points: Array, is_move_to: Array) -> list[str]:
    """Encode `points` as relative SVG path commands, which are shorter than absolute ones."""
    rounded = np.rint(points).astype(np.int64)
    steps = rounded.copy()
    steps[1:] -= rounded[:-1]
    steps[is_move_to] = rounded[is_move_to]
    return [
        f"M{x} {y}l0 0" if is_move else f" {x} {y}" if x or y else ""
        for x, y, is_move in zip(*steps.T.tolist(), is_move_to.tolist(), strict=True)
    ]


@lru_cache(maxsize=256)
def get_tick_length(scale: Scale) -> int:
    """Return the number of characters in the longest tick label of `scale`."""
    return max((len(text) for _, text in scale.compute_ticks()), default=0)


@lru_cache(maxsize=256)
def render_axes(axes: Axes) -> str:
    """Return HTML for the grid, ticks and labels, in the colour of the page's text."""
    grid, x_ticks, y_ticks = "", "", ""
    for value, text in axes.x.compute_ticks():
        x = f"{100 * axes.x.normalize(value):.1f}"
        grid += f"M{x} 0v100"
        x_ticks += f'<span style="left:{x}%">{escape(text)}</span>'
    for value, text in axes.y.compute_ticks():
        y = f"{100 - 100 * axes.y.normalize(value):.1f}"
        grid += f"M0 {y}h100"
        y_ticks += f'<span style="top:{y}%">{escape(text)}</span>'
    return (
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none" fill="none" stroke="currentColor">'
        f'<path d="{grid}" opacity=".1"/><path d="M0 0V100H100" opacity=".6"/></svg>'
        f'<span class="explorer-xticks">{x_ticks}</span>'
        f'<span class="explorer-yticks">{y_ticks}</span>'
        f'<span class="explorer-xlabel"><span>{escape(axes.x.label)}</span></span>'
        f'<span class="explorer-ylabel">{escape(axes.y.label)}</span>'
    )
