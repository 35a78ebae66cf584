"""A panel: marks on one pair of axes, with a title and a legend."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from html import escape

import numpy as np

from scratchcourse.explorers.axes import Axes, Scale, render_axes
from scratchcourse.explorers.fields import Contours, Surface
from scratchcourse.explorers.marks import Mark, Squares

Limits = tuple[float, float]
#: The nominal width and height of the ticks and labels around the plotting area, in pixels.
MARGIN_WIDTH, MARGIN_HEIGHT = 72, 50


class Panel:
    """Marks, drawn in order, on one pair of axes.

    Limits that are not given are those of the initial frame, so that the axes stay fixed.
    `xticks` and `yticks` map positions to text. `equal` gives x and y the same scale, and
    `frame=False` hides the axes.
    """

    def __init__(
        self,
        *marks: Mark,
        title: str = "",
        xlabel: str = "",
        ylabel: str = "",
        xlim: Limits | None = None,
        ylim: Limits | None = None,
        xlog: bool = False,
        ylog: bool = False,
        xticks: Mapping[float, str] | None = None,
        yticks: Mapping[float, str] | None = None,
        equal: bool = False,
        frame: bool = True,
    ) -> None:
        for mark in marks:
            if not isinstance(mark, Mark):
                raise TypeError(
                    f"A Panel holds marks such as Line and Points, but got a {type(mark).__name__}."
                )
        self.marks, self.title, self.equal, self.frame = marks, title, equal, frame
        self._axis_options = [(xlim, xlog, xlabel, xticks), (ylim, ylog, ylabel, yticks)]

    def build_axes(self, width: int, height: int, initial: Axes | None = None) -> Axes:
        """Return axes of `width` × `height` pixels. `initial` is the initial frame's axes."""
        if self.frame:
            width, height = width - MARGIN_WIDTH, height - MARGIN_HEIGHT
        x = self._build_scale(0, initial.x if initial else None)
        y = self._build_scale(1, initial.y if initial else None)
        if self.equal:
            unit = max((x.high - x.low) / width, (y.high - y.low) / height)
            x, y = _resize_scale(x, unit * width), _resize_scale(y, unit * height)
        has_fixed_aspect = self.equal or any(isinstance(mark, Squares) for mark in self.marks)
        return Axes(x, y, width, height, self.frame, has_fixed_aspect)

    def _build_scale(self, axis: int, initial: Scale | None) -> Scale:
        limits, log, label, ticks = self._axis_options[axis]
        if limits is None:
            limits = (initial.low, initial.high) if initial else self._autoscale(axis, log)
        low, high = map(float, limits)
        if not np.isfinite(high - low) or low == high or (log and min(low, high) <= 0):
            raise ValueError(
                f"{'xy'[axis]}lim is {low, high}. It needs two different finite numbers, "
                "both positive on a log axis."
            )
        return Scale(low, high, log, label, None if ticks is None else tuple(ticks.items()))

    def _autoscale(self, axis: int, log: bool) -> Limits:
        """Return limits with a 5% margin around the marks, or none around a surface or contours."""
        fields = [mark for mark in self.marks if isinstance(mark, Surface | Contours)]
        values = np.concatenate([[], *(mark.get_extent()[axis] for mark in fields or self.marks)])
        values = np.log(values) if log else values
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        margin = 0 if fields else 0.05 * (high - low or abs(high) or 1)
        low, high = low - margin, high + margin
        return (np.exp(low), np.exp(high)) if log else (low, high)

    def render_regions(self, axes: Axes) -> list[list[str]]:
        """Return markup for the title, the axes, the marks and the legend."""
        drawn = [_render_mark(mark, axes) for mark in self.marks]
        legend = [_render_legend_entry(mark, axes) for mark in self.marks if mark.label]
        return [[escape(self.title)], [render_axes(axes) if self.frame else ""], drawn, legend]


def _resize_scale(scale: Scale, length: float) -> Scale:
    middle = (scale.low + scale.high) / 2
    return replace(scale, low=middle - length / 2, high=middle + length / 2)


@lru_cache(maxsize=256)
def _render_mark(mark: Mark, axes: Axes) -> str:
    svg = mark.render_svg(axes)
    return axes.wrap_stretched(svg) if mark.is_stretched else svg


@lru_cache(maxsize=256)
def _render_legend_entry(mark: Mark, axes: Axes) -> str:
    """Return the legend entry of `mark`, with the reason if the mark is not visible."""
    x, y = mark.get_extent()
    if _render_mark(mark, axes) or not (len(x) or len(y)):
        return mark.render_legend()
    if any(len(values) and np.isnan(values).all() for values in (x, y)):
        return mark.render_legend() + " (undefined)"
    # A mark within the limits may be too short to draw, such as a path of one point.
    fractions = np.concatenate([axes.x.normalize(x), axes.y.normalize(y)])
    return mark.render_legend() + (
        "" if ((fractions >= 0) & (fractions <= 1)).all() else " (off the scale)"
    )
