"""The explorers of the chapter on stochastic descent."""

from functools import cache, partial

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import HLine, Line, Panel, Points, Slider, explorer
from scratchcourse.figures.cost_contours import (
    build_contour_marks,
    build_path_marks,
    stack_design_matrix,
)
from scratchcourse.style import ACCENT, DATA, FIT, PURPLE, TRUTH
from scratchfit._checks import Array

ROW_COUNT = 256
EXCESS_LABEL = "excess cost (points²)"


@cache
def _fit_wines() -> tuple[Array, Array, Array]:
    """Return standardised alcohol and density of some wines, centred quality, and the optimum."""
    X, y = sf.datasets.load("wine", as_frame=False, features=["alcohol", "density"])
    rows = np.random.default_rng(1).choice(len(y), ROW_COUNT, replace=False)
    A, y = sf.scaling.standardize(X[rows])[0], y[rows] - y[rows].mean()
    return A, y, np.linalg.lstsq(A, y)[0]


def wine_run(batch_size: int, rates: Array) -> tuple[Array, Array]:
    """Return the coefficients and excess cost per iteration. `rates` has one per epoch."""
    A, y, beta_hat = _fit_wines()
    batch_gradient = sf.descent.stochastic(
        lambda rows, beta: sf.descent.gradient(A[rows], y[rows], beta),
        ROW_COUNT,
        batch_size,
        np.random.default_rng(0),
    )
    eta = np.repeat(rates, ROW_COUNT // batch_size)
    path = sf.optimizers.descend(batch_gradient, [-0.6, -0.4], eta, len(eta))
    return path, _compute_excess_cost(A.T @ A / ROW_COUNT, path - beta_hat)


def _compute_excess_cost(hessian: Array, errors: Array) -> Array:
    """Return the cost minus its minimum, for each row of coefficient `errors`."""
    return np.sum(errors @ hessian * errors, axis=1) / 2


def _build_wine_panels(
    path: Array, costs: Array, epochs: int, *baselines: Line
) -> tuple[Panel, Panel]:
    """Return panels of `path` on the contours, and of `costs` against epochs."""
    A, _, beta_hat = _fit_wines()
    contours, optimum = build_contour_marks(
        A.T @ A / ROW_COUNT, beta_hat, 0.008 * np.arange(1, 8) ** 2
    )
    trajectory = Panel(
        contours,
        Line(path[:, 0], path[:, 1], width=1, opacity=0.8, label="path"),
        optimum,
        Points(*path[-1], color=ACCENT, size=3, opacity=1, label="end"),
        title="Path",
        xlabel="β₁: alcohol (points per s.d.)",
        ylabel="β₂: density (points per s.d.)",
        xlim=(-0.7, 1.1),
        ylim=(-0.6, 0.7),
        equal=True,
    )
    history = Panel(
        *baselines,
        Line(np.linspace(0, epochs, len(costs)), costs, width=1.3, label="this run"),
        title="Cost on all the rows",
        xlabel="epoch",
        ylabel=EXCESS_LABEL,
        ylim=(1e-6, 1),
        ylog=True,
    )
    return trajectory, history


@explorer(
    batch_size=Slider(2 ** np.arange(9), value=256),
    rate=Slider([0.025, 0.05, 0.1, 0.2], value=0.1, label="learning rate"),
)
def batch(batch_size: int, rate: float) -> tuple[Panel, Panel, str]:
    """Six epochs on 256 wines. The full batch makes six updates and does not reach the optimum.
    Smaller batches reach it sooner and then fluctuate around it. The fluctuation is larger with a
    smaller batch size or a higher learning rate.
    """
    path, costs = wine_run(batch_size, np.full(6, rate))
    full_batch = Line(
        range(7), wine_run(ROW_COUNT, np.full(6, rate))[1], color=DATA, label="full batch"
    )
    final_cost = costs[len(costs) // 2 :].mean()
    text = f"{len(path) - 1:,} iterations; mean excess cost in epochs 4 to 6: {final_cost:.2g}"
    return *_build_wine_panels(path, costs, 6, full_batch), text


@cache
def scheduled(schedule: str, rate: float) -> tuple[Array, Array]:
    """Return `wine_run` for 20 epochs with a batch size of 8, with `schedule` applied to `rate`."""
    decay = sf.schedules.SCHEDULES[schedule]
    return wine_run(8, rate * np.array([decay(t, 20) for t in range(20)]))


@explorer(
    schedule=Slider(
        ["constant", "inverse_sqrt", "inverse", "exponential", "cosine"], value="cosine"
    ),
    rate=Slider([0.003, 0.01, 0.03, 0.1, 0.3], value=0.1, label="initial rate"),
)
def cooling(schedule: str, rate: float) -> tuple[Panel, Panel, str]:
    """Twenty epochs with a batch size of 8. At a high constant learning rate the cost stays at its
    noise floor, and a decreasing schedule lowers it much further. From a low initial rate, the same
    schedules stop the path before it reaches the optimum.
    """
    path, costs = scheduled(schedule, rate)
    constant_costs = scheduled("constant", rate)[1]
    epochs = np.linspace(0, 20, len(constant_costs))
    baseline = Line(epochs, constant_costs, color=DATA, width=1, opacity=0.5, label="constant rate")
    text = f"mean excess cost in the last epoch: {costs[-ROW_COUNT // 8 :].mean():.2g}"
    return *_build_wine_panels(path, costs, 20, baseline), text


def valley_run(angle: float, optimizer: str, rate: float, **options: float) -> tuple[Array, Array]:
    """Return a Hessian with eigenvalues 0.01 and 1, rotated by `angle`, and a 100-step path."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    rotation = np.array([[cos, -sin], [sin, cos]])
    hessian = rotation @ np.diag([0.01, 1]) @ rotation.T
    start = rotation @ [-2, 0.6]
    return hessian, sf.optimizers.descend(hessian.dot, start, rate, 100, optimizer, **options)


def _build_run_panels(hessian: Array, runs: list[tuple[str, str, Array]]) -> tuple[Panel, Panel]:
    """Return panels of the last path and all distances. Each of `runs` is (label, color, path)."""
    label, color, path = runs[-1]
    trajectory = Panel(
        *build_contour_marks(hessian, (0, 0), 0.004 * np.arange(1, 6) ** 3),
        *build_path_marks(path, label, color),
        title="100 iterations",
        xlabel="error in β₁",
        ylabel="error in β₂",
        xlim=(-2.4, 1.4),
        ylim=(-2, 1.2),
        equal=True,
    )
    progress = Panel(
        *(Line(range(101), np.linalg.norm(p, axis=1), label=name, color=c) for name, c, p in runs),
        title="Distance from the optimum",
        xlabel="iteration",
        ylabel="distance (log scale)",
        ylim=(1e-4, 10),
        ylog=True,
    )
    return trajectory, progress


@explorer(
    mu=Slider([0, 0.3, 0.5, 0.6, 0.7, 0.75, 0.81, 0.85, 0.9, 0.95, 0.99], 0.7, label="momentum"),
    rule=Slider(["momentum", "nesterov"], label="optimiser"),
)
def rolling(mu: float, rule: str) -> tuple[Panel, Panel, str]:
    """Gradient descent on an ill-conditioned quadratic. Without momentum it is very slow in the
    flat direction. Momentum of 0.81 converges fastest, and at 0.99 the path oscillates around the
    optimum. Nesterov momentum removes the oscillation in the steep direction.
    """
    hessian, path = valley_run(20, rule, 1, mu=mu)
    runs = [("plain", DATA, valley_run(20, "plain", 1)[1]), (rule, FIT, path)]
    return *_build_run_panels(hessian, runs), f"final distance {np.linalg.norm(path[-1]):.2g}"


@explorer(angle=Slider([0, 2, 5, 10, 15, 20, 30, 45], label="rotation", format="{}°"))
def turning(angle: int) -> tuple[Panel, Panel, str]:
    """Adam on the same quadratic as it is rotated. Adam is far ahead while the contours lie along
    the axes, and close to momentum at 45 degrees. The progress of plain gradient descent and of
    momentum does not change.
    """
    hessian, path = valley_run(angle, "adam", 0.2, mu=0.5)
    runs = [
        ("plain", DATA, valley_run(angle, "plain", 1)[1]),
        ("momentum 0.5", FIT, valley_run(angle, "momentum", 1, mu=0.5)[1]),
        ("Adam", PURPLE, path),
    ]
    text = f"Adam's final distance {np.linalg.norm(path[-1]):.2g}"
    return *_build_run_panels(hessian, runs), text


def _compute_pinball_loss(r: Array, tau: float) -> tuple[Array, Array]:
    """Return the pinball loss of the residuals `r` at the quantile `tau`, and its derivative."""
    slopes = np.where(r > 0, tau, tau - 1)
    return slopes * r, slopes


@cache
def food_line(tau: float) -> tuple[Array, Array, Array, Array]:
    """Return income, food spending, and fitted values under the pinball and the squared loss."""
    X, y = sf.datasets.load("engel", as_frame=False)
    A = stack_design_matrix(sf.scaling.standardize(X[:, 0])[0])
    start = np.linalg.lstsq(A, y)[0]
    gradient = partial(sf.descent.loss_gradient, A, y, loss=partial(_compute_pinball_loss, tau=tau))
    rates = [100 * sf.schedules.cosine(t, 400) for t in range(400)]
    return X[:, 0], y, A @ sf.optimizers.descend(gradient, start, rates, 400)[-1], A @ start


@explorer(tau=Slider([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95], 0.5, label="τ"))
def lopsided(tau: float) -> tuple[Panel, Panel, str]:
    """The V-shaped pinball loss, and the line that it fits to food spending against income. As τ
    rises, positive residuals have a larger loss, and the line moves up and becomes steeper. A
    fraction τ of the households is below it.
    """
    income, food, fit, mean = food_line(tau)
    r, endpoints = np.array([-100.0, 0, 100]), [income.argmin(), income.argmax()]
    loss = Panel(
        HLine(0),
        Line(r, _compute_pinball_loss(r, tau)[0]),
        title="Loss",
        xlabel="residual (francs)",
        ylabel="loss (francs)",
        ylim=(-5, 100),
    )
    lines = Panel(
        Points(income, food, size=2, opacity=0.6, label="households"),
        Line(income[endpoints], mean[endpoints], color=TRUTH, dashed=True, label="least squares"),
        Line(income[endpoints], fit[endpoints], label="pinball loss"),
        title="Fit",
        xlabel="income (francs a year)",
        ylabel="food (francs a year)",
        xlim=(300, 2900),
        ylim=(0, 2200),
    )
    return loss, lines, f"{np.mean(food < fit):.0%} of households lie below the line"
