"""Figures for the chapter on LOESS in practice."""

from functools import cache
from typing import Any

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import (
    Band,
    Contours,
    HLine,
    Line,
    Panel,
    Points,
    Slider,
    Surface,
    VLine,
    explorer,
)
from scratchcourse.style import ACCENT, FIT, PURPLE, TRUTH
from scratchfit._checks import Array

#: The inputs of the simulated wave, and its true values.
X = np.linspace(0, 1, 100)
WAVE = np.sin(2 * np.pi * X)

CRASH_SPANS = (0.06, 0.08, 0.1, 0.14, 0.18, 0.22, 0.26, 0.3, 0.34, 0.38, 0.44, 0.5, 0.6, 0.75, 0.9)
GROUND_SPANS = (0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 1.0)
SERIES_SPANS = (0.06, 0.08, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9)
CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9)


def _build_wave_panel(*marks: Any, ylim: tuple[float, float] = (-2, 2)) -> Panel:
    truth = Line(X, WAVE, label="true curve", color=TRUTH, dashed=True)
    return Panel(*marks, truth, xlabel="x", ylabel="y", ylim=ylim)


def _build_span_panel(model: sf.LocalRegression, span: float, unit: str) -> tuple[Panel, float]:
    """Return the panel of `model`'s leave-one-out curve with `span` marked, and its RMSE there."""
    rmse = np.sqrt(model.span_scores_)
    rmse_at_span = float(np.interp(span, model.spans_, rmse))
    panel = Panel(
        Line(model.spans_, rmse, label="leave-one-out", color=ACCENT),
        VLine(span),
        Points(span, rmse_at_span, color=ACCENT, size=5),
        xlabel="span",
        ylabel=f"RMSE ({unit})",
    )
    return panel, rmse_at_span


def spoiled_fit(passes: int, run: int) -> tuple[Array, sf.LocalRegression]:
    """Return the noisy wave with two isolated and `run` consecutive outliers, and its fit."""
    y = WAVE + np.random.default_rng(1).normal(0, 0.2, len(X))
    y[[15, 40, *range(72, 72 + run)]] += 3
    return y, sf.LocalRegression(0.3, degree=1, robust_iterations=passes).fit(X, y)


@explorer(
    passes=Slider(range(5), label="iterations"),
    run=Slider(range(1, 17), value=5, label="consecutive outliers"),
)
def robust_passes(passes: int, run: int) -> tuple[Panel, Panel, str]:
    """Local lines through a simulated wave with outliers, beside each point's robustness weight.

    `passes` is the number of robustness iterations, and `run` the number of consecutive outliers.
    With no iterations, five outliers raise the curve above the valley.
    """
    y, model = spoiled_fit(passes, run)
    fit, delta = model.predict(X), model.robustness_weights_
    is_outlier = y - WAVE > 1.5
    curve = _build_wave_panel(
        Points(X[~is_outlier], y[~is_outlier], size=2.3),
        Points(X[is_outlier], y[is_outlier], label="outliers", color=ACCENT),
        Line(X, fit, label="fit"),
        ylim=(-1.8, 4.3),
    )
    weights = Panel(
        Points(X[~is_outlier], delta[~is_outlier], label="other points", size=2.3),
        Points(X[is_outlier], delta[is_outlier], label="outliers", color=ACCENT),
        xlabel="x",
        ylabel="robustness weight δ",
        ylim=(-0.05, 1.05),
    )
    return curve, weights, f"RMSE against the true curve {sf.metrics.rmse(WAVE, fit):.3f}."


@cache
def _select_span(name: str, spans: tuple[float, ...]) -> tuple[Array, Array, sf.LocalRegression]:
    features, y = sf.datasets.load(name, as_frame=False)
    model = sf.LocalRegression("loo", spans=spans, normalize=False)
    return features, y, model.fit(features, y)


@explorer(span=Slider(CRASH_SPANS, value=0.38))
def choosing_the_span(span: float) -> tuple[Panel, Panel, str]:
    """Local quadratics through the crash data with a 95% band, beside the leave-one-out curve.

    The error is lowest near span 0.38. The readout gives the median width of the band.
    """
    x, y, tuned_model = _select_span("mcycle", CRASH_SPANS)
    times = np.linspace(x.min(), x.max(), 185)
    model = sf.LocalRegression(span).fit(x, y)
    low, high = model.confidence_interval(times)
    curve = Panel(
        Band(times, low, high, label="95% band"),
        Points(x[:, 0], y, label="data", size=2.3),
        Line(times, model.predict(times), label="fit"),
        xlabel="time after impact (ms)",
        ylabel="acceleration (g)",
        ylim=(-170, 120),
    )
    errors, rmse = _build_span_panel(tuned_model, span, "g")
    width = np.median(high - low)
    text = f"df {model.df_:.1f}. Leave-one-out RMSE {rmse:.1f} g. Median band width {width:.1f} g."
    return curve, errors, text


@cache
def _simulate_bands(span: float) -> tuple[Array, Array, Array]:
    """Return 1,000 noisy samples of the wave and their 95% confidence limits, one per column."""
    Y = WAVE[:, None] + np.random.default_rng(2).normal(0, 0.3, (len(X), 1000))
    return Y, *sf.LocalRegression(span, degree=1).fit(X, Y).confidence_interval(X)


def covered(span: float) -> Array:
    """Return whether the band covers the true value, at each x (row) in each sample (column)."""
    _, low, high = _simulate_bands(span)
    return (low <= WAVE[:, None]) & (WAVE[:, None] <= high)


@explorer(span=Slider([0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75], value=0.4))
def band_coverage(span: float) -> tuple[Panel, Panel, str]:
    """One 95% band for a simulated wave, beside the coverage of 1,000 such bands at each x.

    At narrow spans the coverage is near 95% at every x. At wide spans the band is below the peak
    and above the valley, and its coverage there is almost zero.
    """
    Y, low, high = _simulate_bands(span)
    is_covered = covered(span)
    sample = _build_wave_panel(
        Band(X, low[:, 0], high[:, 0], label="95% band", opacity=0.35),
        Points(X, Y[:, 0], size=2, opacity=0.6),
    )
    coverage = Panel(
        HLine(95, label="95%"),
        Line(X, 100 * is_covered.mean(axis=1), label="measured", color=ACCENT),
        xlabel="x",
        ylabel="coverage (%)",
        ylim=(0, 100),
    )
    simultaneous = is_covered.all(axis=0).mean()
    readout = f"Average coverage {is_covered.mean():.0%}. Whole curve inside: {simultaneous:.0%}."
    return sample, coverage, readout


@explorer(span=Slider(GROUND_SPANS, value=0.5))
def ground_surface(span: float) -> tuple[Panel, Panel, str]:
    """A contour map fitted to 52 measured heights, beside its leave-one-out error at each span.

    At span 0.5 there is a hill at the lower right. The error is lowest between 0.3 and 0.6.
    """
    locations, height, tuned_model = _select_span("topo", GROUND_SPANS)
    model = sf.LocalRegression(span, normalize=False).fit(locations, height)
    grid = np.linspace(0, 6.4, 41)
    z = model.predict(np.dstack(np.meshgrid(grid, grid)).reshape(-1, 2)).reshape(41, 41)
    feet = 50 * grid
    ground = Panel(
        Surface(feet, feet, z, limits=(680, 980), label="height (feet)"),
        Contours(feet, feet, z, np.arange(700, 976, 25), color="white", width=0.8),
        Points(*(50 * locations.T), color=ACCENT, opacity=1, label="data"),
        xlabel="x (feet)",
        ylabel="y (feet)",
        equal=True,
    )
    errors, rmse = _build_span_panel(tuned_model, span, "feet")
    training_rmse = sf.metrics.rmse(height, model.predict(locations))
    return (
        ground,
        errors,
        f"df {model.df_:.1f}. RMSE (feet): training {training_rmse:.1f}, leave-one-out {rmse:.1f}.",
    )


def drifting(correlation: float, count: int = 1) -> Array:
    """Return `count` samples of the wave, one per column, with AR(1) noise."""
    noise = np.random.default_rng(4).normal(0, 0.3, (count, len(X))).T
    for i in range(1, len(X)):
        noise[i] = correlation * noise[i - 1] + np.sqrt(1 - correlation**2) * noise[i]
    return WAVE[:, None] + noise


def series_errors(Y: Array) -> dict[str, Array]:
    """Return three RMSEs of LOESS, at each of `SERIES_SPANS` (rows) for each column of `Y`."""
    block = np.arange(len(X)) // 10
    errors = []
    for span in SERIES_SPANS:
        model = sf.LocalRegression(span)
        # The first and last blocks are never held out: predicting them would be extrapolation.
        by_block = [
            Y[block == b] - model.fit(X[block != b], Y[block != b]).predict(X[block == b])
            for b in range(1, 9)
        ]
        by_point = sf.validation.leave_one_out(model, X, Y)
        by_truth = WAVE[:, None] - model.fit(X, Y).predict(X)
        errors.append([np.mean(r**2, axis=0) for r in (by_point, np.vstack(by_block), by_truth)])
    names = "leave-one-out", "blocks", "truth"
    return dict(zip(names, np.sqrt(errors).swapaxes(0, 1), strict=True))


@cache
def _simulate_series() -> tuple[Array, dict[str, Array]]:
    Y = np.hstack([drifting(correlation) for correlation in CORRELATIONS])
    return Y, series_errors(Y)


@explorer(correlation=Slider(CORRELATIONS, value=0.8))
def correlated_errors(correlation: float) -> tuple[Panel, Panel, str]:
    """Fits to a simulated wave with autocorrelated errors, beside their cross-validation curves.

    At correlation 0.8, leave-one-out selects a narrow span, whose fit follows the noise. Blocked
    cross-validation selects a wide span.
    """
    Y, errors = _simulate_series()
    j = CORRELATIONS.index(correlation)
    fits, curves, minima, choices = [], [], [], []
    for name, color in (("leave-one-out", ACCENT), ("blocks", FIT)):
        rmse = errors[name][:, j]
        span = SERIES_SPANS[rmse.argmin()]
        fit = sf.LocalRegression(span).fit(X, Y[:, j]).predict(X)
        fits.append(Line(X, fit, label=name, color=color))
        curves.append(Line(SERIES_SPANS, rmse, label=name, color=color))
        minima.append(Points(span, rmse.min(), color=color, size=5))
        choices.append(f"{span:g} by {name}")
    scores = Panel(
        *curves,
        *minima,
        Line(SERIES_SPANS, errors["truth"][:, j], label="true error", color=PURPLE),
        xlabel="span",
        ylabel="RMSE",
        ylim=(0, 0.7),
    )
    series = _build_wave_panel(Points(X, Y[:, j], size=2.3), *fits)
    return series, scores, f"Chosen span: {', '.join(choices)}."
