"""The explorers of the chapter on gradient descent."""

from functools import cache, partial

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import HLine, Line, Panel, Points, Slider, explorer
from scratchcourse.figures.cost_contours import (
    build_contour_marks,
    build_path_marks,
    stack_design_matrix,
)
from scratchcourse.style import ACCENT, FIT, PURPLE, TRUTH
from scratchfit._checks import Array

STEPS = 24
RATES = [0.02, 0.05, 0.1, 0.2, 0.4, 0.73, 1.0, 1.28, 1.35, 1.42, 1.46, 1.5, 1.6]
COST_LABEL = "cost J (ft², log scale)"


@cache
def _fit_cars() -> tuple[Array, Array, Array, Array]:
    """Return speeds, the design matrix of (speed - 10) / 10, distances, and the optimum."""
    X, y = sf.datasets.load("cars", as_frame=False)
    A = stack_design_matrix((X[:, 0] - 10) / 10)
    return X[:, 0], A, y, np.linalg.lstsq(A, y)[0]


@cache
def stopping_path(rate: float) -> Array:
    """Return the path of gradient descent on the stopping distances, from zero."""
    _, A, y, _ = _fit_cars()
    return sf.optimizers.descend(partial(sf.descent.gradient, A, y), [0, 0], rate, STEPS)


@explorer(
    rate=Slider(RATES, value=0.4, label="learning rate"),
    step=Slider(range(STEPS + 1), value=5, label="iteration", play=True),
)
def downhill(rate: float, step: int) -> tuple[Panel, Panel, Panel, str]:
    """Three views of gradient descent on fifty stopping distances: its path over elliptical
    contours, the current line, and the cost at each iteration. Low learning rates converge slowly,
    rates near 1.3 oscillate and converge, and rates of 1.5 or more diverge.
    """
    speed, A, y, optimum = _fit_cars()
    path = stopping_path(rate)[: step + 1]
    costs, min_cost = sf.descent.cost(A, y[:, None], path.T), sf.descent.cost(A, y, optimum)
    endpoints = [0, -1]
    trajectory = Panel(
        *build_contour_marks(A.T @ A / len(y), optimum, 20 * np.arange(1, 11) ** 2),
        *build_path_marks(path),
        title="Path",
        xlabel="β₀: distance at 10 mph (ft)",
        ylabel="β₁: extra feet per 10 mph",
        xlim=(-25, 75),
        ylim=(-10, 75),
        equal=True,
    )
    fit = Panel(
        Points(speed, y, label="cars"),
        Line(
            speed[endpoints],
            A[endpoints] @ optimum,
            color=TRUTH,
            dashed=True,
            label="least squares",
        ),
        Line(speed[endpoints], A[endpoints] @ path[-1], label="gradient descent"),
        title="Fit",
        xlabel="speed (mph)",
        ylabel="stopping distance (ft)",
        ylim=(-30, 150),
    )
    history = Panel(
        HLine(min_cost, color=TRUTH, label="minimum"),
        *build_path_marks(np.column_stack([np.arange(step + 1), costs]), "cost"),
        title="Cost",
        xlabel="iteration",
        ylabel=COST_LABEL,
        xlim=(-0.5, STEPS + 0.5),
        ylim=(80, 12_000),
        ylog=True,
    )
    return trajectory, fit, history, f"cost {costs[-1]:,.1f}; the minimum is {min_cost:.1f}"


@explorer(rate=Slider(RATES, value=0.4, label="learning rate"))
def directions(rate: float) -> tuple[Panel, Panel, str]:
    """The error along the steep and the flat eigenvector at each iteration, and the factor that
    multiplies each. The steep direction's error is zero after one iteration at rate 0.73,
    alternates in sign above it, and grows above 1.465. The other shrinks faster as the rate rises.
    """
    _, A, y, optimum = _fit_cars()
    eigenvalues, eigenvectors = np.linalg.eigh(A.T @ A / len(y))
    errors = (stopping_path(rate) - optimum) @ eigenvectors
    errors *= np.sign(errors[0])  # An eigenvector's sign is arbitrary.
    flat_factor, steep_factor = 1 - rate * eigenvalues
    steps, rates = np.arange(STEPS + 1), np.array([0, 1.7])
    error_panel = Panel(
        HLine(0),
        *build_path_marks(np.column_stack([steps, errors[:, 1]]), "steep", ACCENT),
        *build_path_marks(np.column_stack([steps, errors[:, 0]]), "flat", FIT),
        title="Error along each eigenvector",
        xlabel="iteration",
        ylabel="error (ft)",
        ylim=(-80, 80),
    )
    factor_panel = Panel(
        HLine(0),
        HLine(-1, color=PURPLE, label="divergence below −1"),
        Line(rates, 1 - rates * eigenvalues[1], color=ACCENT, label="steep"),
        Line(rates, 1 - rates * eigenvalues[0], label="flat"),
        Points(rate, steep_factor, color=ACCENT, size=5),
        Points(rate, flat_factor, color=FIT, size=5),
        title="Factor per iteration",
        xlabel="learning rate η",
        ylabel="factor 1 − ηλ",
    )
    return error_panel, factor_panel, f"factors: steep {steep_factor:.3f}, flat {flat_factor:.3f}"


@explorer(
    scale=Slider([0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5.23, 10], value=3, label="feature scale"),
    mean=Slider([0, 0.5, 1, 2, 4, 8, 15.4], value=0, label="feature mean"),
)
def units(scale: float, mean: float) -> tuple[Panel, Panel, str]:
    """The contours of the cost as the speeds are rescaled and shifted. They are circles at scale 1
    and mean 0, where one iteration reaches the optimum. Any other scale stretches them, any other
    mean tilts them, and the distance to the optimum then falls slowly.
    """
    speed, _, y, _ = _fit_cars()
    A = stack_design_matrix(mean + scale * sf.scaling.standardize(speed)[0])
    optimum = np.linalg.lstsq(A, y)[0]
    lambda_max, lambda_min = sf.descent.curvatures(A)
    # The optimum moves with the units, so every run starts at the same offset from it.
    start = optimum + np.array([-30, 20])
    errors = (
        sf.optimizers.descend(partial(sf.descent.gradient, A, y), start, 1 / lambda_max, 60)
        - optimum
    )
    relative_distances = np.linalg.norm(errors, axis=1) / np.linalg.norm(errors[0])
    trajectory = Panel(
        *build_contour_marks(
            A.T @ A / len(y), (0, 0), 25 * np.sqrt(lambda_max * lambda_min) * np.arange(1, 7) ** 2
        ),
        *build_path_marks(errors),
        title="60 iterations at η = 1/λmax",
        xlabel="error in the intercept (ft)",
        ylabel="error in the slope (ft per unit)",
        xlim=(-40, 40),
        ylim=(-32, 32),
        equal=True,
    )
    progress = Panel(
        Line(np.arange(len(relative_distances)), np.maximum(relative_distances, 1e-12)),
        title="Distance from the optimum",
        xlabel="iteration",
        ylabel="fraction of initial distance",
        ylim=(1e-4, 1.5),
        ylog=True,
    )
    return (
        trajectory,
        progress,
        f"condition number {lambda_max / lambda_min:,.1f}; learning rate {1 / lambda_max:.2g}",
    )


@cache
def economy(degree: int) -> tuple[Array, Array, Array, Array, Array]:
    """Return horsepower, mpg, a horsepower grid, and the predictions and cost per iteration."""
    X, y = sf.datasets.load("auto", as_frame=False, features="horsepower")
    z, mean, scale = sf.scaling.standardize(X[:, 0])
    grid = np.linspace(X.min(), X.max(), 50)
    A, A_grid = (np.vander(u, degree + 1, increasing=True) for u in (z, (grid - mean) / scale))
    path = sf.optimizers.descend(partial(sf.descent.gradient, A, y), np.zeros(degree + 1), 0.2, 50)
    return X[:, 0], y, grid, path @ A_grid.T, sf.descent.cost(A, y[:, None], path.T)


@explorer(step=Slider(range(51), value=1, label="iteration", play=True))
def bending(step: int) -> tuple[Panel, Panel, str]:
    """A line and a parabola are trained on fuel economy against horsepower, with one loss and one
    learning rate. The line's cost converges to 12.0. The parabola first bends too much, then
    converges more slowly to a cost of 9.5.
    """
    power, mpg, grid, lines, line_costs = economy(1)
    *_, curves, curve_costs = economy(2)
    steps = np.arange(step + 1)
    fit = Panel(
        Points(power, mpg, size=2, opacity=0.5, label="cars"),
        Line(grid, lines[step], color=ACCENT, label="columns 1, z"),
        Line(grid, curves[step], label="columns 1, z, z²"),
        title="Fit",
        xlabel="horsepower",
        ylabel="fuel economy (mpg)",
        ylim=(-3, 55),
    )
    history = Panel(
        *build_path_marks(np.column_stack([steps, line_costs[steps]]), "line", ACCENT),
        *build_path_marks(np.column_stack([steps, curve_costs[steps]]), "parabola"),
        title="Cost",
        xlabel="iteration",
        ylabel="cost J (mpg², log scale)",
        xlim=(-1, 51),
        ylim=(8, 400),
        ylog=True,
    )
    return fit, history, f"cost: line {line_costs[step]:.1f}, parabola {curve_costs[step]:.1f}"
