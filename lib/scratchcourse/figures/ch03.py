"""Figures for the chapter on inference and diagnostics."""

from functools import cache

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import HLine, Line, Panel, Points, Segments, Slider, VLine, explorer
from scratchcourse.style import ACCENT, FIT, PURPLE, TRUTH
from scratchfit._checks import Array

INTERCEPT, SLOPE, SIGMA = 150.0, 0.5, 100.0
INCOME_LABEL, FOOD_LABEL = "income (francs)", "food (francs)"
INCOME_TICKS = {float(x): f"{x:,}" for x in (500, 1000, 1500, 2000)}
SURVEY_COUNT, SHOWN_COUNT = 4000, 50
FAULTS = ("curved mean", "unequal variance", "correlated noise", "skewed noise")


def _create_incomes(n: int) -> Array:
    return np.linspace(400, 2000, n)


@cache
def _fit_surveys(n: int) -> sf.LinearRegression:
    """Fit a model with one output for each simulated survey of `n` households."""
    x = _create_incomes(n)
    noise = np.random.default_rng(1).normal(0, SIGMA, (n, SURVEY_COUNT))
    return sf.LinearRegression().fit(x, INTERCEPT + SLOPE * x[:, None] + noise)


def slope_intervals(n: int, level: float) -> tuple[Array, Array, Array]:
    """Return each survey's confidence limits for the slope, and whether they cover `SLOPE`."""
    model = _fit_surveys(n)
    low, high = sf.inference.t_interval(
        model.coef_[:, 0], model.stderr_[:, 0], model.df_residual_, level
    )
    return low, high, (low <= SLOPE) & (high >= SLOPE)


@explorer(
    households=Slider([4, 6, 10, 20, 40, 80, 160], value=10),
    level=Slider([0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999], value=0.95, format="{:.1%}"),
)
def coverage(households: int, level: float) -> tuple[Panel, Panel, str]:
    """Lines fitted to fifty simulated surveys vary around the true line. Beside them, most of
    their confidence intervals contain the true slope of 0.5, and a few do not.
    """
    low, high, covers = slope_intervals(households, level)
    coverage_rate = covers.mean()
    low, high, covers = low[:SHOWN_COUNT], high[:SHOWN_COUNT], covers[:SHOWN_COUNT]
    x_limits, row = _create_incomes(2), np.arange(1, SHOWN_COUNT + 1)
    lines = _fit_surveys(households).predict(x_limits).T[:SHOWN_COUNT]
    fits = Panel(
        Line(x_limits, lines[covers], width=1, opacity=0.3, label="fitted lines"),
        Line(x_limits, lines[~covers], width=1.3, color=ACCENT),
        Line(
            x_limits,
            INTERCEPT + SLOPE * x_limits,
            color=TRUTH,
            dashed=True,
            width=3,
            label="true line",
        ),
        xlabel=INCOME_LABEL,
        ylabel=FOOD_LABEL,
        xticks=INCOME_TICKS,
        yticks={500: "500", 1000: "1,000"},
        ylim=(100, 1400),
    )
    intervals = Panel(
        Segments(low[covers], row[covers], high[covers], row[covers], color=FIT, label="covers"),
        Segments(
            low[~covers],
            row[~covers],
            high[~covers],
            row[~covers],
            width=2.6,
            label="does not cover",
        ),
        VLine(SLOPE, color=TRUTH, width=2, label="true slope"),
        xlabel="slope (francs of food per franc)",
        ylabel="survey",
        xlim=(0, 1),
    )
    return (
        fits,
        intervals,
        f"{covers.sum()} of these {SHOWN_COUNT} intervals contain the true slope, and "
        f"{coverage_rate:.1%} of {SURVEY_COUNT:,}. Average width {np.mean(high - low):.2f}.",
    )


def _simulate_violation(fault: str, strength: float, z: Array) -> tuple[Array, Array]:
    """Return the true mean, and noise from standard normal `z`, with the violation `fault`."""
    u = np.linspace(-1, 1, len(z))[:, None]
    mean = INTERCEPT + SLOPE * _create_incomes(len(z))[:, None]
    if fault == "curved mean":
        mean = mean - 3 * SIGMA * strength * u**2
    elif fault == "unequal variance":
        spread = np.exp(1.6 * strength * u)
        z = z * spread / np.sqrt(np.mean(spread**2))
    elif fault == "correlated noise":
        rho, z = 0.95 * strength, z.copy()
        for i in range(1, len(z)):
            z[i] = rho * z[i - 1] + np.sqrt(1 - rho**2) * z[i]
    elif strength > 0:  # log-normal, shifted and scaled to mean 0 and variance 1
        z = np.expm1(strength * z - strength**2 / 2) / np.sqrt(np.expm1(strength**2))
    return mean, SIGMA * z


@cache
def _draw_noise() -> Array:
    return np.random.default_rng(1).normal(size=(2, 80, 2000))


@cache
def fault_coverage(fault: str, strength: float) -> tuple[Array, Array, Array]:
    """Return one survey's residuals, and the coverage of both kinds of 80% interval."""
    (mean, noise), (_, new_noise) = (_simulate_violation(fault, strength, z) for z in _draw_noise())
    x, y, y_new = _create_incomes(len(mean)), mean + noise, mean + new_noise
    model = sf.LinearRegression().fit(x, y)
    low, high = model.confidence_interval(x, level=0.8)
    mean_coverage = np.mean((low <= mean) & (mean <= high), axis=1)
    low, high = model.prediction_interval(x, level=0.8)
    prediction_coverage = np.mean((low <= y_new) & (y_new <= high), axis=1)
    return (y - model.predict(x))[:, 0], mean_coverage, prediction_coverage


@explorer(
    fault=Slider(FAULTS, value="curved mean", label="violation"),
    strength=Slider([0, 0.2, 0.4, 0.6, 0.8, 1], value=0.2),
)
def broken_assumption(fault: str, strength: float) -> tuple[Panel, Panel, str]:
    """The residuals of a simulated survey in which one assumption is violated. Beside them, the
    actual coverage of 80% confidence and prediction intervals at each income.
    """
    r, mean_coverage, prediction_coverage = fault_coverage(fault, strength)
    x = _create_incomes(len(r))
    residuals = Panel(
        HLine(0),
        Points(x, r, color=ACCENT),
        title="One survey",
        xlabel=INCOME_LABEL,
        ylabel="residual (francs)",
        xticks=INCOME_TICKS,
        ylim=(-450, 450),
    )
    coverage_panel = Panel(
        HLine(80, label="nominal 80%"),
        Line(x, 100 * mean_coverage, label="confidence"),
        Line(x, 100 * prediction_coverage, color=PURPLE, label="prediction"),
        title="2,000 surveys",
        xlabel=INCOME_LABEL,
        ylabel="coverage (%)",
        xticks=INCOME_TICKS,
        ylim=(-3, 103),
    )
    return (
        residuals,
        coverage_panel,
        f"Confidence intervals cover {mean_coverage.min():.0%} to {mean_coverage.max():.0%} "
        f"of the time, prediction intervals "
        f"{prediction_coverage.min():.0%} to {prediction_coverage.max():.0%}.",
    )


def _apply_box_cox(francs: Array, power: float) -> Array:
    v = francs / 1000
    return np.log(v) if power == 0 else (v**power - 1) / power


@cache
def transformed_fit(power: float) -> tuple[Array, Array, Array, Array, float]:
    """Fit Box-Cox-transformed Engel data. Return x, y, y_hat, studentised residuals and a ratio.

    The ratio is the residuals' standard deviation in the richest third over that in the poorest.
    """
    X, food = sf.datasets.load("engel", as_frame=False)
    order = np.argsort(X[:, 0])
    x, y = _apply_box_cox(X[order, 0], power), _apply_box_cox(food[order], power)
    model = sf.LinearRegression().fit(x, y)
    y_hat = model.predict(x)
    poor, _, rich = np.array_split(y - y_hat, 3)
    s = sf.inference.studentize(y - y_hat, model.leverage(x), model.sigma_)
    return x, y, y_hat, s, float(rich.std() / poor.std())


@explorer(power=Slider([k / 4 for k in range(-6, 7)], value=1))
def power_transform(power: float) -> tuple[Panel, Panel, str]:
    """Engel's households with the Box–Cox transformation applied to both axes, beside their
    studentised residuals. At power 1 the spread of the residuals grows with income.
    """
    x, y, y_hat, s, spread_ratio = transformed_fit(power)

    def build_ticks(*francs: int) -> dict[float, str]:
        return {float(_apply_box_cox(np.array(v), power)): f"{v:,}" for v in francs}

    def compute_limits(v: Array) -> tuple[float, float]:
        return v.min() - 0.05 * np.ptp(v), v.max() + 0.05 * np.ptp(v)

    # The transform compresses one end of the axis, where labels would overlap.
    xticks = build_ticks(500, 2000, 4000) if power > 0 else build_ticks(400, 1000, 4000)
    fit = Panel(
        Points(x, y, size=2.2, label="households"),
        Line(x[[0, -1]], y_hat[[0, -1]], label="least squares"),
        xlabel="income (francs, power scale)",
        ylabel="food (francs, power scale)",
        xlim=compute_limits(x),
        ylim=compute_limits(y),
        xticks=xticks,
        yticks=build_ticks(250, 500, 1000, 2000),
    )
    residuals = Panel(
        HLine(0),
        Points(x, s, size=2.2, color=ACCENT),
        xlabel="income (francs, power scale)",
        ylabel="studentised residual",
        xlim=compute_limits(x),
        ylim=(-8, 8),
        xticks=xticks,
    )
    return (
        fit,
        residuals,
        f"Residual standard deviation, richest third ÷ poorest third: {spread_ratio:.2f}",
    )
