"""Marks for a scalar field on the plane: a heat map and its contours."""

import base64
from dataclasses import KW_ONLY, dataclass
from html import escape

import numpy as np

from scratchcourse.explorers.axes import Axes, format_tick
from scratchcourse.explorers.colors import encode_png, sample_colormap
from scratchcourse.explorers.geometry import trace_contours
from scratchcourse.explorers.marks import Mark, Stroke
from scratchcourse.style import DATA
from scratchfit._checks import Array, Data

COLOR_COUNT = 48


@dataclass(eq=False)
class Surface(Mark):
    """Values `z` of shape (len(y), len(x)), on evenly spaced increasing `x` and `y`, as colours.

    Give `limits` when `z` changes between frames, so that the colour scale is constant.
    A NaN is left blank.
    """

    x: Data
    y: Data
    z: Data
    _: KW_ONLY
    limits: tuple[float, float] | None = None
    cmap: str = "viridis"
    log: bool = False

    def get_extent(self) -> tuple[Array, Array]:
        return np.asarray(self.x, dtype=float), np.asarray(self.y, dtype=float)

    def _get_limits(self) -> tuple[float, float]:
        z = np.asarray(self.z, dtype=float)
        z = z[np.isfinite(z) & (z > (0 if self.log else -np.inf))]
        return self.limits or ((float(z.min()), float(z.max())) if z.size else (1.0, 1.0))

    def render_svg(self, axes: Axes) -> str:
        x, y = self.get_extent()
        z = _validate_grid(self.z, (len(y), len(x)))
        low, high = self._get_limits()
        scale = np.log if self.log else np.asarray
        normalized = (scale(np.clip(z, low, high)) - scale(low)) / (scale(high) - scale(low) or 1)
        color_indices = np.where(
            np.isnan(normalized), COLOR_COUNT, np.rint(normalized * (COLOR_COUNT - 1))
        )
        png = encode_png(color_indices[::-1], sample_colormap(self.cmap, COLOR_COUNT))
        # Each value is at the centre of its pixel, so the image extends half a step past the grid.
        (left, top), (right, bottom) = axes.transform(x[[0, -1]], y[[-1, 0]])
        dx, dy = (right - left) / (len(x) - 1), (bottom - top) / (len(y) - 1)
        return (
            f'<image x="{left - dx / 2:.0f}" y="{top - dy / 2:.0f}" width="{dx * len(x):.0f}" '
            f'height="{dy * len(y):.0f}" preserveAspectRatio="none" opacity="{self.opacity:g}" '
            f'href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
        )

    def render_legend(self) -> str:
        stops = ",".join(f"#{color.tobytes().hex()}" for color in sample_colormap(self.cmap, 7))
        low, high = (format_tick(float(f"{value:.3g}")) for value in self._get_limits())
        bar = f'<i style="background:linear-gradient(90deg,{stops});opacity:{self.opacity:g}"></i>'
        return f"{escape(self.label)}: {low} {bar} {high}"


@dataclass(eq=False)
class Contours(Stroke):
    """The curves on which `z`, of shape (len(y), len(x)), equals each of `levels`."""

    x: Data
    y: Data
    z: Data
    levels: Data
    _: KW_ONLY
    color: str = DATA
    width: float = 1.0
    opacity: float = 0.7

    def get_extent(self) -> tuple[Array, Array]:
        return np.ravel(self.x), np.ravel(self.y)

    def render_svg(self, axes: Axes) -> str:
        x, y = np.asarray(self.x, dtype=float), np.asarray(self.y, dtype=float)
        if x.ndim == 1:
            x, y = np.meshgrid(x, y)
        levels = np.asarray(self.levels, dtype=float)
        curves = trace_contours(x, y, _validate_grid(self.z, x.shape), levels)
        return self._render_stroke(axes.build_line_path(axes.transform(*curves.T)))


def _validate_grid(z: Data, shape: tuple[int, ...]) -> Array:
    """Return `z` as floats, with NaN for each masked value."""
    z = z.astype(float).filled(np.nan) if hasattr(z, "filled") else np.asarray(z, dtype=float)
    if z.shape != shape:
        raise ValueError(f"z has shape {z.shape}. It needs (len(y), len(x)): {shape}.")
    return z
