"""Plots of a fitted RBF network. Each draws on `ax`, or on a new figure, and returns the axes."""

from __future__ import annotations

from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from scratchcourse.style import ACCENT, CYCLE, DATA, FIT, TRUTH
from scratchfit import _checks
from scratchfit._checks import Array, Data
from scratchfit.rbf import RBFNetwork

__all__ = ["plot_bases", "plot_centers", "plot_predicted"]


def plot_bases(model: RBFNetwork, x: Data, ax: Axes | None = None, output: int = 0) -> Axes:
    """Draw each weighted basis function, the intercept and their sum, for one feature.

    `x` holds the inputs to draw. `output` selects one column of a model with several outputs.
    """
    bases = model.weighted_bases(x)
    if model.n_features_in_ != 1:
        raise ValueError(
            f"plot_bases needs a model of one feature, but this has {model.n_features_in_}. "
            "Use plot_centers."
        )
    x_values = _checks.as_features(x, "x")[:, 0]
    intercepts = np.atleast_1d(model.intercept_)
    output = _validate_index(output, "output", len(intercepts))
    order = np.argsort(x_values)
    bases = _checks.as_numbers(np.atleast_3d(bases)[order, :, output], "The model's output")
    ax = ax or plt.subplots()[1]
    colors = cycle(color for color in CYCLE if color not in (FIT, DATA, TRUTH))
    for j, basis in enumerate(bases.T):
        label = None if j else "weighted basis functions"
        ax.plot(x_values[order], basis, color=next(colors), linewidth=1, label=label)
    ax.axhline(intercepts[output], color=DATA, linestyle=":", label="intercept")
    ax.plot(x_values[order], bases.sum(axis=1) + intercepts[output], color=FIT, label="their sum")
    ax.set(xlabel=model._get_feature_names()[0], ylabel="y")
    ax.legend()
    return ax


def plot_centers(
    model: RBFNetwork, X: Data = None, ax: Axes | None = None, columns: tuple[int, int] = (0, 1)
) -> Axes:
    """Draw the centres, each with its width, over the rows of `X` if given.

    `columns` selects two of the features. One real feature is drawn along a line, and one complex
    feature in its plane.
    """
    model._check_fitted()
    centers, radii, names = model.centers_, model.width_ * model.scale_, model._get_feature_names()
    rows = centers[:0] if X is None else model._validate_new_features(X)
    if np.iscomplexobj(centers):
        centers, rows, radii = _split_complex(centers), _split_complex(rows), radii.repeat(2)
        names = [f"{name}, {part} part" for name in names for part in ("real", "imaginary")]
    if len(names) == 1:
        ax = ax or plt.subplots()[1]
        points = rows[:, 0], np.zeros(len(rows))
        # One line per centre, since their widths overlap.
        center_points = centers[:, 0], np.arange(1, len(centers) + 1)
        ax.errorbar(*center_points, xerr=radii[0], fmt="none", ecolor=ACCENT, elinewidth=1)
        ax.set(xlabel=names[0], ylabel="centre")
    else:
        i, j = (_validate_index(column, "Each of columns", len(names)) for column in columns)
        ax = ax or plt.subplots()[1]
        points, center_points = (rows[:, i], rows[:, j]), (centers[:, i], centers[:, j])
        for center in centers[:, [i, j]]:
            ellipse = Ellipse(
                center, 2 * radii[i], 2 * radii[j], fill=False, color=ACCENT, alpha=0.35
            )
            ax.add_artist(ellipse)  # not add_patch: an ellipse must not extend the axis limits
        ax.set(xlabel=names[i], ylabel=names[j])
    if len(rows):
        ax.plot(*points, ".", color=DATA, label="data")
    ax.plot(*center_points, "X", color=ACCENT, markersize=8, label="centres")
    ax.legend()
    return ax


def plot_predicted(y: Data, y_hat: Data, ax: Axes | None = None, log: bool = False) -> Axes:
    """Draw predicted against true values. A perfect model's points lie on the diagonal.

    `y` and `y_hat` have shape (n,). With `log`, equal relative errors look equally large.
    """
    true = _checks.as_target(y, "y", multi_output=False)
    predicted = _checks.as_target(y_hat, "y_hat", multi_output=False)
    _checks.check_same_rows(y=y, y_hat=y_hat)
    limits = min(true.min(), predicted.min()), max(true.max(), predicted.max())
    if log and limits[0] <= 0:
        raise ValueError(f"log=True cannot show the value {limits[0]:g}. Use log=False.")
    ax = ax or plt.subplots()[1]
    ax.plot(true, predicted, ".", color=FIT, label="predictions")
    ax.plot(limits, limits, "--", color=TRUTH, linewidth=1, label="perfect prediction")
    scale = "log" if log else "linear"
    ax.set(xlabel="true", ylabel="predicted", xscale=scale, yscale=scale, aspect="equal")
    ax.legend()
    return ax


def _split_complex(Z: Array) -> Array:
    return np.ascontiguousarray(Z, dtype=complex).view(float)


def _validate_index(value: int, name: str, count: int) -> int:
    _checks.check_number(value, name, 0, count - 1)
    return _checks.check_count(value, name, 0)
