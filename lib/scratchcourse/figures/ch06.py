"""Explorers for the chapter on polynomial features."""

from functools import cache

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import (
    Bars,
    HLine,
    Line,
    Panel,
    Points,
    Segments,
    Slider,
    VLine,
    explorer,
)
from scratchcourse.style import ACCENT, DATA, FIT, GOLD, PURPLE, TRUTH
from scratchfit._checks import Array
from scratchfit.metrics import rmse
from scratchfit.validation import leave_one_out

NOISE = 0.3
WAVE_DEGREES = range(16)
#: The extrapolation explorer fits the cars with at most this much horsepower.
CUT = 150
CAR_DEGREES = range(1, 9)
LEVELS = range(1, 11)

FrameContent = tuple[Panel | str, ...]


@cache
def _load_xy(name: str, feature: str) -> tuple[Array, Array]:
    X, y = sf.datasets.load(name, as_frame=False, features=feature)
    return X[:, 0], y


def _evaluate_wave(x: Array) -> Array:
    return np.sin(2 * np.pi * x)


@cache
def _simulate_wave() -> tuple[Array, Array, Array, Array]:
    rng = np.random.default_rng(4)
    x, x_test = np.linspace(0, 1, len(WAVE_DEGREES)), rng.uniform(size=150)
    return (
        x,
        rng.normal(_evaluate_wave(x), NOISE),
        x_test,
        rng.normal(_evaluate_wave(x_test), NOISE),
    )


@cache
def wave_errors() -> tuple[Array, Array]:
    """Return the training and test RMSE on the simulated wave, at each degree from 0."""
    x, y, x_test, y_test = _simulate_wave()
    fits = [sf.PolynomialRegression(degree).fit(x, y) for degree in WAVE_DEGREES]
    return (
        np.array([rmse(y, fit.predict(x)) for fit in fits]),
        np.array([rmse(y_test, fit.predict(x_test)) for fit in fits]),
    )


def _build_error_curve(degrees: range, errors: Array, degree: int, label: str, color: str) -> tuple:
    """Return the curve of `errors` up to `degree` only, so that the reader can predict the rest."""
    shown_count = degrees.index(degree) + 1
    return (
        Line(degrees[:shown_count], errors[:shown_count], color=color),
        Points(degrees[:shown_count], errors[:shown_count], color=color, label=label),
    )


@explorer(degree=Slider(WAVE_DEGREES, value=3))
def overfitting(degree: int) -> FrameContent:
    """A polynomial fitted to sixteen simulated points on a wave, beside its training and test
    RMSE up to the chosen degree. At degree 3 the curve is close to the true sine wave.
    """
    x, y, x_test, y_test = _simulate_wave()
    train, test = wave_errors()
    grid = np.linspace(0, 1, 241)
    fit = Panel(
        Points(x_test, y_test, color=ACCENT, size=1.8, opacity=0.4, label="test"),
        Line(grid, _evaluate_wave(grid), color=TRUTH, dashed=True, label="true function"),
        Line(grid, sf.PolynomialRegression(degree).fit(x, y).predict(grid), label="fit"),
        Points(x, y, size=4, opacity=1, label="training"),
        title="Simulated wave",
        xlabel="x",
        ylabel="y",
        ylim=(-2.2, 2.2),
    )
    errors = Panel(
        HLine(NOISE, label="irreducible error"),
        *_build_error_curve(WAVE_DEGREES, train, degree, "training", FIT),
        *_build_error_curve(WAVE_DEGREES, test, degree, "test", ACCENT),
        title="Error up to this degree",
        xlabel="degree",
        ylabel="RMSE",
        xlim=(-0.5, 15.5),
        ylim=(-0.03, 1.2),
    )
    return fit, errors, f"training RMSE {train[degree]:.2f}, test RMSE {test[degree]:.2f}"


def _draw_terms(
    x: Array, y: Array, origin: int, degree: int, labels: tuple[str, str], y_limit: float
) -> FrameContent:
    """Draw the terms of a polynomial in x - `origin`, within ±`y_limit`, and their sum.

    `labels` names the feature and the target.
    """
    xlabel, ylabel = labels
    x_margin, y_margin = 0.1 * np.ptp(x), 0.15 * np.ptp(y)
    grid = np.linspace(x.min(), x.max(), 55)
    model = sf.PolynomialRegression(degree).fit(x - origin, y)
    beta = np.append(model.intercept_, model.coef_)
    parts = beta * sf.features.polynomial_features(grid[:, None] - origin, degree)
    names = ("β₀", "β₁u", "β₂u²", "β₃u³", "β₄u⁴")
    colors = (DATA, ACCENT, PURPLE, GOLD, PURPLE)
    terms_panel = Panel(
        *(
            Line(grid, part, label=names[j], color=colors[j], dashed=j == 4)
            for j, part in enumerate(parts.T)
        ),
        title=f"Terms in u = {xlabel} − {origin}",
        xlabel=xlabel,
        ylabel=f"contribution to {ylabel}",
        ylim=(-y_limit, y_limit),
    )
    sum_panel = Panel(
        Points(x, y, size=2.5, opacity=0.5, label="data"),
        Line(grid, parts.sum(axis=1), label="sum"),
        Line(grid, parts[:, :2].sum(axis=1), color=ACCENT, dashed=True, label="β₀ + β₁u"),
        VLine(origin, dashed=False, opacity=0.4),
        title="Their sum",
        xlabel=xlabel,
        ylabel=ylabel,
        xlim=(x.min() - x_margin, x.max() + x_margin),
        ylim=(y.min() - y_margin, y.max() + y_margin),
    )
    equation = model.equation(3, ylabel).replace("^2", "²").replace("^3", "³").replace("^4", "⁴")
    return terms_panel, sum_panel, equation.replace(" x", " u").replace(" - ", " − ")


@explorer(origin=Slider(range(0, 221, 10), value=0))
def car_terms(origin: int) -> FrameContent:
    """The constant, linear and squared terms of a quadratic in horsepower minus an origin, and
    their sum through the cars' fuel economy. At origin 0, large terms nearly cancel.
    """
    x, y = _load_xy("auto", "horsepower")
    return _draw_terms(x, y, origin, 2, ("horsepower", "mpg"), y_limit=115)


@explorer(origin=Slider(range(0, 101, 5), value=0), degree=Slider(range(1, 5), value=2))
def terms(origin: int, degree: int) -> FrameContent:
    """The terms of a polynomial in temperature minus an origin, and their sum through fifteen
    yields. Moving the origin into the data shrinks the terms and leaves their sum unchanged.
    """
    x, y = _load_xy("yield", "temperature")
    # The limits fit the largest terms, at origin 0, so that the axes stay fixed.
    y_limit = (4, 17, 100, 170)[degree - 1]
    return _draw_terms(x, y, origin, degree, ("temperature", "yield"), y_limit)


@cache
def extrapolation_errors() -> tuple[Array, Array]:
    """Return the RMSE on cars with horsepower <= `CUT`, and on the others, from degree 1."""
    x, y = _load_xy("auto", "horsepower")
    is_training = x <= CUT
    fits = [
        sf.PolynomialRegression(d).fit(x[is_training], y[is_training]).predict(x)
        for d in CAR_DEGREES
    ]
    return (
        np.array([rmse(y[is_training], fit[is_training]) for fit in fits]),
        np.array([rmse(y[~is_training], fit[~is_training]) for fit in fits]),
    )


@explorer(degree=Slider(CAR_DEGREES, value=2))
def beyond(degree: int) -> FrameContent:
    """A polynomial fitted to cars of up to 150 horsepower, and continued to 230, beside its
    training and test RMSE up to the chosen degree. The quadratic passes through the test cars.
    """
    x, y = _load_xy("auto", "horsepower")
    is_training, grid = x <= CUT, np.linspace(40, 235, 196)
    training_rmse, extrapolation_rmse = extrapolation_errors()
    fit = Panel(
        Points(x[is_training], y[is_training], size=2, opacity=0.5, label="training"),
        Points(x[~is_training], y[~is_training], size=2.5, color=ACCENT, label="test"),
        VLine(CUT),
        Line(
            grid, sf.PolynomialRegression(degree).fit(x[is_training], y[is_training]).predict(grid)
        ),
        title="Extrapolated curve",
        xlabel="horsepower",
        ylabel="fuel economy (mpg)",
        ylim=(-10, 55),
    )
    errors = Panel(
        *_build_error_curve(CAR_DEGREES, training_rmse, degree, "training", FIT),
        *_build_error_curve(CAR_DEGREES, extrapolation_rmse, degree, "test", ACCENT),
        title="Error up to this degree",
        xlabel="degree",
        ylabel="RMSE (mpg, log scale)",
        xlim=(0.5, 8.5),
        ylim=(1, 15_000),
        ylog=True,
    )
    readout = f"training RMSE {training_rmse[degree - 1]:.1f} mpg, "
    return fit, errors, readout + f"test RMSE {extrapolation_rmse[degree - 1]:,.1f} mpg"


def _draw_left_out(level: int, degree: int, show_all_errors: bool) -> FrameContent:
    """Draw the salary fit without `level`, and the leave-one-out error of it or of every level."""
    x, dollars = _load_xy("salaries", "level")
    y, is_left_out, grid = dollars / 1000, x == level, np.linspace(0.8, 10.2, 95)
    model = sf.PolynomialRegression(degree)
    r = leave_one_out(model, x, y)
    full_fit = model.fit(x, y).predict(grid)
    training_rmse = rmse(y, model.predict(x))
    fit = Panel(
        Line(grid, full_fit, color=DATA, width=1.3, label="fit to all ten"),
        Line(grid, model.fit(x[~is_left_out], y[~is_left_out]).predict(grid), label="fit to nine"),
        Segments(level, y[is_left_out], level, y[is_left_out] - r[is_left_out], width=2.5),
        Points(x[~is_left_out], y[~is_left_out], size=3.5),
        Points(level, y[is_left_out], color=ACCENT, size=5, label="left out"),
        title="Simulated salaries",
        xlabel="job level",
        ylabel="salary ($1,000)",
        ylim=(-200, 900),
    )
    residuals_panel = Panel(
        HLine(0, dashed=False),
        Bars(x[~is_left_out], r[~is_left_out] * show_all_errors, color=DATA),
        Bars(level, r[is_left_out], color=ACCENT),
        title="Prediction error when left out",
        xlabel="job level",
        ylabel="actual − predicted ($1,000)",
        ylim=(-250, 250) if np.abs(r).max() < 250 else (-560, 560),
    )
    loo_rmse = np.sqrt(np.mean(r**2))
    return (
        fit,
        residuals_panel,
        f"RMSE in $1,000: training {training_rmse:.1f}, leave-one-out {loo_rmse:.1f}",
    )


@explorer(
    level=Slider(LEVELS, value=5, label="level left out"), degree=Slider(range(1, 9), value=4)
)
def salary_folds(level: int, degree: int) -> FrameContent:
    """A polynomial fitted to nine of ten simulated salaries, beside its prediction error on the
    level left out. Without level 5, the curve is almost the same as the fit to all ten.
    """
    return _draw_left_out(level, degree, show_all_errors=False)


@explorer(
    level=Slider(LEVELS, value=10, label="level left out"), degree=Slider(range(1, 9), value=4)
)
def left_out(level: int, degree: int) -> FrameContent:
    """A polynomial through nine of ten simulated salaries, and its error on the one left out,
    beside the same error for every level. The errors at the two ends are by far the largest.
    """
    return _draw_left_out(level, degree, show_all_errors=True)


def crash_models(coefficients: int) -> tuple[sf.PolynomialRegression, sf.SplineFeatures]:
    """Return a polynomial and cubic spline features, each with `coefficients` coefficients."""
    return sf.PolynomialRegression(coefficients - 1), sf.SplineFeatures(coefficients - 2)


def _draw_polynomial_and_spline(
    x: Array, y: Array, coefficients: int, labels: tuple[str, str], ylim: tuple[float, float]
) -> FrameContent:
    """Draw both fits, with their leave-one-out RMSE. `labels` names the feature and the target."""
    grid = np.linspace(x.min(), x.max(), 240)
    polynomial, features = crash_models(coefficients)
    B = features.fit_transform(x)
    linear = sf.LinearRegression()
    knot_top = ylim[0] + 0.05 * (ylim[1] - ylim[0])

    def build_panel(name: str, curve: Array, knots: Array) -> Panel:
        return Panel(
            Points(x, y, size=2.2, opacity=0.5),
            Line(grid, curve),
            Segments(knots, ylim[0], knots, knot_top, width=2, label="knots" if len(knots) else ""),
            title=name,
            xlabel=labels[0],
            ylabel=labels[1],
            ylim=ylim,
        )

    polynomial_curve = polynomial.fit(x, y).predict(grid)
    spline_curve = linear.fit(B, y).predict(features.transform(grid))
    loo_residuals = leave_one_out(polynomial, x, y), leave_one_out(linear, B, y)
    errors = np.sqrt(np.mean(np.square(loo_residuals), axis=1))
    return (
        build_panel("Polynomial", polynomial_curve, np.empty(0)),
        build_panel("Spline", spline_curve, features.knots_[0][1:-1]),
        f"Leave-one-out RMSE: polynomial {errors[0]:,.1f}, spline {errors[1]:,.1f}",
    )


@explorer(coefficients=Slider(range(4, 25), value=6))
def car_spline(coefficients: int) -> FrameContent:
    """A polynomial and a cubic spline with the same number of coefficients, fitted to the cars.
    With six coefficients the two curves are similar.
    """
    x, y = _load_xy("auto", "horsepower")
    labels = "horsepower", "fuel economy (mpg)"
    return _draw_polynomial_and_spline(x, y, coefficients, labels, ylim=(0, 50))


@explorer(coefficients=Slider(range(4, 25), value=12))
def spline(coefficients: int) -> FrameContent:
    """A polynomial and a cubic spline with the same number of coefficients, fitted to a crash
    test. The polynomial oscillates where the data are flat and at the ends. The spline does not.
    """
    x, y = _load_xy("mcycle", "time")
    labels = "time after impact (ms)", "acceleration (g)"
    return _draw_polynomial_and_spline(x, y, coefficients, labels, ylim=(-160, 100))
