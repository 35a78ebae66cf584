"""Contour plots of a quadratic cost in two coefficients, and of descent paths on it."""

import numpy as np

from scratchcourse.explorers import Line, Points
from scratchcourse.style import DATA, FIT, TRUTH
from scratchfit._checks import Array, Data


def stack_design_matrix(*columns: Data) -> Array:
    """Return the matrix with a column of ones, followed by `columns`."""
    return np.column_stack([np.ones(len(columns[0])), *columns])


def build_contour_marks(hessian: Array, optimum: Data, levels: Data) -> list[Line | Points]:
    """Return the ellipses on which the cost is `levels` above its minimum, and `optimum`."""
    eigenvalues, eigenvectors = np.linalg.eigh(hessian)
    angle = np.linspace(0, 2 * np.pi, 97)
    ellipse = (eigenvectors / np.sqrt(eigenvalues)) @ [np.cos(angle), np.sin(angle)]
    radii = np.sqrt(2 * np.asarray(levels))[:, None]
    x, y = optimum[0] + radii * ellipse[0], optimum[1] + radii * ellipse[1]
    return [
        Line(x, y, color=DATA, width=1, opacity=0.55, label="cost contours"),
        Points(optimum[0], optimum[1], color=TRUTH, size=5, opacity=1, label="optimum"),
    ]


def build_path_marks(path: Array, label: str = "path", color: str = FIT) -> list[Line | Points]:
    """Return `path`, of shape (steps + 1, 2), with a dot at each step and a ring at the last."""
    return [
        Line(path[:, 0], path[:, 1], color=color, width=1.5),
        Points(path[:, 0], path[:, 1], color=color, size=2, label=label),
        Points(path[-1, 0], path[-1, 1], color=color, size=5.5, hollow=True),
    ]
