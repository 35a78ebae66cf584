"""The marks that a panel can contain. Each provides its extent, its SVG and its legend entry."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from html import escape
from typing import Any, ClassVar

import numpy as np

from scratchcourse.explorers.axes import Axes
from scratchcourse.style import ACCENT, DATA, FIT
from scratchfit._checks import Array, Data


def _flatten(*arrays: Data) -> Array:
    return np.concatenate([np.asarray(array, dtype=float).ravel() for array in arrays])


def _to_hashable(value: Any) -> Any:
    if np.isscalar(value) or value is None:
        return value
    array = np.asarray(value)
    return array.shape, array.dtype.str, array.tobytes()


@dataclass(eq=False)
class Mark:
    """Any mark takes a `label` for the legend, a `color` and an `opacity`."""

    _: KW_ONLY
    label: str = ""
    color: str = FIT
    opacity: float = 1.0
    #: Whether `render_svg` uses the units of `Axes.transform`, or else percentages and pixels.
    is_stretched: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, str) and np.iscomplexobj(value):
                raise TypeError(f"{type(self).__name__} needs real numbers, but {name} is complex.")

    def get_extent(self) -> tuple[Array, Array]:
        """Return the x and y values that the axis limits must include."""
        raise NotImplementedError

    def render_svg(self, axes: Axes) -> str:
        """Return SVG for the mark, or an empty string if it is not visible."""
        raise NotImplementedError

    def render_legend(self) -> str:
        """Return HTML for the mark's legend entry."""
        shape = f'<svg viewBox="0 0 22 12" aria-hidden="true">{self._render_swatch()}</svg>'
        return shape + escape(self.label)

    def _render_swatch(self) -> str:
        return self._render_fill("M2 1h18v10H2z")

    def _render_fill(self, path: str) -> str:
        return path and f'<path d="{path}" fill="{escape(self.color)}" opacity="{self.opacity:g}"/>'

    # Marks compare by value, so that one shared by several frames is rendered once.
    @cached_property
    def _cache_key(self) -> tuple[Any, ...]:
        return type(self), *map(_to_hashable, list(vars(self).values()))

    def __hash__(self) -> int:
        return hash(self._cache_key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mark) and self._cache_key == other._cache_key


@dataclass(eq=False, kw_only=True)
class Stroke(Mark):
    """A mark drawn as a line, which also takes a `width` in pixels and `dashed`."""

    width: float = 2.2
    dashed: bool = False
    #: The lengths of the dashes and gaps in pixels, if `dashed`.
    dash_pattern: str = "5 5"

    def _render_stroke(self, path: str) -> str:
        dash = f' stroke-dasharray="{escape(self.dash_pattern)}"' if self.dashed else ""
        return path and (
            f'<path d="{path}" fill="none" stroke="{escape(self.color)}" '
            f'stroke-width="{self.width:g}" opacity="{self.opacity:g}"{dash}/>'
        )

    def _render_swatch(self) -> str:
        return self._render_stroke("M0 6h22")


@dataclass(eq=False)
class Line(Stroke):
    """A curve through (x, y), with a gap at each NaN. A `y` of shape (k, m) gives k curves."""

    x: Data
    y: Data

    def __post_init__(self) -> None:
        super().__post_init__()
        x_shape, y_shape = np.shape(self.x), np.shape(self.y)
        # A column would broadcast against x, and give one horizontal line per value.
        if x_shape and y_shape and x_shape[-1] != y_shape[-1]:
            raise ValueError(
                f"Line needs one y for each x, but x has shape {x_shape} and y has shape {y_shape}."
            )

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x), _flatten(self.y)

    def render_svg(self, axes: Axes) -> str:
        x, y = np.atleast_2d(self.x, self.y)
        curves = axes.transform(x, y).reshape(*np.broadcast_shapes(x.shape, y.shape), 2)
        return "".join(map(self._render_stroke, axes.build_line_paths(curves)))


@dataclass(eq=False)
class Segments(Stroke):
    """Line segments from each (x0, y0) to its (x1, y1), such as residuals."""

    x0: Data
    y0: Data
    x1: Data
    y1: Data
    _: KW_ONLY
    color: str = ACCENT
    width: float = 1.3

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x0, self.x1), _flatten(self.y0, self.y1)

    def render_svg(self, axes: Axes) -> str:
        ends = np.broadcast_arrays(
            axes.transform(self.x0, self.y0), axes.transform(self.x1, self.y1), np.nan
        )
        return self._render_stroke(axes.build_line_path(np.stack(ends, axis=1).reshape(-1, 2)))


@dataclass(eq=False)
class HLine(Stroke):
    """A dashed horizontal line across the panel, at y = `at`."""

    at: float
    _: KW_ONLY
    color: str = DATA
    width: float = 1.3
    dashed: bool = True

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten([]), _flatten(self.at)

    def render_svg(self, axes: Axes) -> str:
        return self._render_stroke(
            axes.build_line_path(axes.transform([axes.x.low, axes.x.high], self.at))
        )


class VLine(HLine):
    """A dashed vertical line across the panel, at x = `at`."""

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.at), _flatten([])

    def render_svg(self, axes: Axes) -> str:
        return self._render_stroke(
            axes.build_line_path(axes.transform(self.at, [axes.y.low, axes.y.high]))
        )


@dataclass(eq=False)
class Points(Mark):
    """Dots of radius `size` pixels (one for all, or one each), filled or `hollow`.

    A point outside the axis limits is drawn as an arrowhead at the nearest edge.
    """

    x: Data
    y: Data
    _: KW_ONLY
    color: str = DATA
    opacity: float = 0.85
    size: Data = 3.0
    hollow: bool = False
    is_stretched = False

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x), _flatten(self.y)

    def render_svg(self, axes: Axes) -> str:
        points = axes.transform(self.x, self.y)
        radii = np.broadcast_to(np.rint(4 * np.asarray(self.size)) / 4, len(points))
        clipped = np.clip(points, 0, axes.size)
        excess = np.abs(points - clipped).max(axis=1)
        inside, outside = excess <= 1, excess > 1  # a NaN is neither
        positions = axes.to_percentages(clipped)
        dots = np.column_stack([positions, radii])[inside].ravel().tolist()
        shapes = ['<circle cx="%g%%" cy="%g%%" r="%g"/>' * inside.sum() % tuple(dots)]
        for (x, y), (dx, dy) in zip(positions[outside], (points - clipped)[outside], strict=True):
            rotation = f"rotate({np.degrees(np.arctan2(dy, dx)):.0f})"
            arrowhead = f'<path d="M0 0l-8 4v-8z" transform="{rotation}"/>'
            shapes.append(f'<svg x="{x:g}%" y="{y:g}%">{arrowhead}</svg>')
        return self._render_group("".join(shapes))

    def _render_group(self, shapes: str) -> str:
        color = escape(self.color)
        paint = (
            f'fill="none" stroke="{color}" stroke-width="1.5"' if self.hollow else f'fill="{color}"'
        )
        return shapes and (
            f'<g {paint} fill-opacity="{self.opacity:g}" stroke-opacity="{self.opacity:g}">'
            f"{shapes}</g>"
        )

    def _render_swatch(self) -> str:
        return self._render_group('<circle cx="14" cy="6" r="3.75"/>')


@dataclass(eq=False)
class Band(Mark):
    """The shaded region between `low` and `high` along `x`, with a gap at each NaN."""

    x: Data
    low: Data
    high: Data
    _: KW_ONLY
    opacity: float = 0.22

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x), _flatten(self.low, self.high)

    def render_svg(self, axes: Axes) -> str:
        low, high = axes.transform(self.x, self.low), axes.transform(self.x, self.high)
        finite_indices = np.flatnonzero(~(np.isnan(low) | np.isnan(high)).any(axis=1))
        runs = np.split(finite_indices, np.flatnonzero(np.diff(finite_indices) > 1) + 1)
        return self._render_fill(
            axes.build_polygon_path(np.vstack([low[r], high[r][::-1]]) for r in runs if len(r))
        )


@dataclass(eq=False)
class Polygon(Mark):
    """A filled polygon with vertices (x, y). Arrays of shape (k, m) give k polygons."""

    x: Data
    y: Data
    _: KW_ONLY
    opacity: float = 0.22

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x), _flatten(self.y)

    def render_svg(self, axes: Axes) -> str:
        corners = axes.transform(self.x, self.y)
        return self._render_fill(
            axes.build_polygon_path(corners.reshape(-1, np.shape(self.x)[-1], 2))
        )


@dataclass(eq=False)
class Bars(Mark):
    """Vertical bars centred on `x`, each `width` wide in the units of x."""

    x: Data
    height: Data
    _: KW_ONLY
    width: float = 0.8
    opacity: float = 0.8

    def get_extent(self) -> tuple[Array, Array]:
        x = _flatten(self.x)
        return _flatten(x - self.width / 2, x + self.width / 2), _flatten(self.height, 0)

    def render_svg(self, axes: Axes) -> str:
        x = _flatten(self.x)[:, None] + self.width / 2 * np.array([-1, -1, 1, 1])
        y = np.where([False, True, True, False], _flatten(self.height)[:, None], 0)
        return self._render_fill(axes.build_polygon_path(axes.transform(x, y).reshape(-1, 4, 2)))


@dataclass(eq=False)
class Squares(Mark):
    """A square on each residual, from (x, y) to (x, y_hat): its area is the squared error."""

    x: Data
    y: Data
    y_hat: Data
    _: KW_ONLY
    color: str = ACCENT
    opacity: float = 0.2

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x), _flatten(self.y, self.y_hat)

    def render_svg(self, axes: Axes) -> str:
        a, b = axes.transform(self.x, self.y), axes.transform(self.x, self.y_hat)
        side = (a - b)[:, ::-1]
        squares = np.stack([a, b, b + side, a + side], axis=1)
        return "".join(self._render_fill(axes.build_polygon_path([square])) for square in squares)


@dataclass(eq=False)
class Text(Mark):
    """A text label at (x, y). `anchor` is "start", "middle" or "end"."""

    x: float
    y: float
    text: str
    _: KW_ONLY
    color: str = "currentColor"
    anchor: str = "middle"
    is_stretched = False

    def get_extent(self) -> tuple[Array, Array]:
        return _flatten(self.x), _flatten(self.y)

    def render_svg(self, axes: Axes) -> str:
        ((x, y),) = axes.to_percentages(axes.transform(self.x, self.y))
        if not np.isfinite(x + y):
            return ""
        return (
            f'<text x="{x:g}%" y="{y:g}%" dy=".35em" '
            f'fill="{escape(self.color)}" text-anchor="{escape(self.anchor)}">'
            f"{escape(self.text)}</text>"
        )
