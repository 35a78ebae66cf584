"""Marks and a readout that explain one fit: a point's leverage, or the window of LOESS."""

import warnings

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import Band, Line, Points, VLine
from scratchcourse.explorers.marks import Mark
from scratchcourse.playground.scene import Array, Scene
from scratchcourse.style import ACCENT

Overlay = tuple[list[Mark], list[str]]
#: The height of the kernel's peak, as a fraction of the y axis.
KERNEL_HEIGHT = 0.15


def build_leverage_overlay(scene: Scene, selected: int) -> Overlay:
    """Show the leverage of the point at index `selected`, and the line fitted without it.

    If there is no such point, the one with the highest leverage is shown.
    """
    x, y = scene.x, scene.y
    leverages = sf.least_squares.leverage(_build_design(x, x))
    i = selected if 0 <= selected < len(x) else int(leverages.argmax())
    marks: list[Mark] = [
        Points(x[i], y[i], color=ACCENT, opacity=1, size=11, hollow=True, label="selected point")
    ]
    slope_text = f"slope {_fit_line(scene, x, y)[1]:.3g} with it"
    if np.ptp(other_x := np.delete(x, i)) > 0:
        endpoints, slope = _fit_line(scene, other_x, np.delete(y, i))
        marks.append(
            Line(scene.box[:2], endpoints, color=ACCENT, dashed=True, label="fit without it")
        )
        slope_text += f", {slope:.3g} without it"
    else:
        slope_text += "; the other points do not determine a line"
    return marks, [
        f"leverage h = {leverages[i]:.2f}; the average is 2/n = {2 / len(x):.2f}",
        slope_text,
    ]


def _build_design(x: Array, training_x: Array) -> Array:
    """Centre and scale `x`, so that the design is well conditioned in any units."""
    return sf.least_squares.design_matrix((x - training_x.mean()) / np.ptp(training_x))


def _fit_line(scene: Scene, x: Array, y: Array) -> tuple[Array, float]:
    """Return the least-squares line's values at both ends of the x axis, and its slope."""
    beta = sf.least_squares.solve(_build_design(x, x), y)
    return _build_design(np.array(scene.box[:2]), x) @ beta, beta[1] / np.ptp(x)


def build_window_overlay(scene: Scene, model: sf.LocalRegression, x0: float) -> Overlay:
    """Show the window of the fitted `model` at `x0`, its weights and its local polynomial."""
    with warnings.catch_warnings(action="ignore"):  # `Fit` reports an ill-conditioned fit
        radius, weights = model.window(x0)
        left, y0, right = model.local_polynomial(x0, [x0 - radius, x0, x0 + radius])
    # Three values determine the polynomial, whose degree is at most 2.
    u = np.linspace(-1, 1, 61)
    local_fit = y0 + (right - left) / 2 * u + ((right + left) / 2 - y0) * u**2
    x, (bottom, top) = x0 + radius * u, scene.box[2:]
    kernel = bottom + KERNEL_HEIGHT * scene.height * sf.kernels.tricube(np.abs(u))
    has_weight = weights > 0
    marks = [
        Band(x[[0, -1]], bottom, top, color=ACCENT, opacity=0.1, label="window"),
        Band(x, bottom, kernel, color=ACCENT, opacity=0.4, label="kernel"),
        Points(
            scene.x[has_weight],
            scene.y[has_weight],
            size=13 * np.sqrt(weights[has_weight]),
            color=ACCENT,
            opacity=0.35,
            label="weight (area)",
        ),
        VLine(x0, color=ACCENT, label="query point"),
        Points(x0, bottom + 0.04 * scene.height, size=8, color=ACCENT, opacity=1),  # its handle
        Line(x, local_fit, color=ACCENT, width=3, label="local fit"),
        Points(x0, y0, size=7, color="currentColor", opacity=1, hollow=True, label="prediction"),
    ]
    start, end = (_format_coordinate(value, scene.box[1] - scene.box[0]) for value in x[[0, -1]])
    return marks, [
        f"window from {start} to {end}: {has_weight.sum()} of {len(weights)} points have weight",
        f"prediction {_format_coordinate(y0, scene.height)} "
        f"at x₀ = {_format_coordinate(x0, scene.box[1] - scene.box[0])}",
    ]


def _format_coordinate(value: float, axis_length: float) -> str:
    """Format `value` to about a thousandth of `axis_length`."""
    return f"{round(float(value), 3 - int(np.floor(np.log10(axis_length)))) + 0:.15g}"
