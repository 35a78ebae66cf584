"""Figures for the chapter on local regression."""

from functools import cache
from typing import Any

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import (
    Band,
    HLine,
    Line,
    Panel,
    Points,
    Segments,
    Slider,
    VLine,
    explorer,
)
from scratchcourse.style import ACCENT, DATA, FIT, PURPLE, TRUTH
from scratchfit._checks import Array

TIMES = np.linspace(2.4, 57.6, 185)
SPANS = (0.05, 0.08, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.75, 0.9, 1.0)
KERNELS = ("rectangular", "triangular", "epanechnikov", "cosine", "tricube", "gaussian")
UNIT = np.linspace(0, 1, 101)
NOISE = 0.3


@cache
def _load_crash_test() -> tuple[Array, Array]:
    X, y = sf.datasets.load("mcycle", as_frame=False)
    return X[:, 0], y


def _build_crash_panel(*marks: Any) -> Panel:
    return Panel(
        *marks,
        xlabel="time after impact (ms)",
        ylabel="acceleration (g)",
        xlim=(0, 60),
        ylim=(-160, 110),
    )


def _evaluate_wave(x: Array) -> Array:
    return np.sin(2 * np.pi * x)


@cache
def crash_errors(degree: int) -> tuple[Array, Array]:
    """Return the training and leave-one-out RMSE on the crash data, at each of `SPANS`."""
    x, y = _load_crash_test()
    models = [sf.LocalRegression(span, degree=degree).fit(x, y) for span in SPANS]
    train = [sf.metrics.rmse(y, model.predict(x)) for model in models]
    loo_residuals = np.array([sf.validation.leave_one_out(model, x, y) for model in models])
    return np.array(train), np.sqrt(np.mean(loo_residuals**2, axis=1))


@explorer(span=Slider(SPANS, value=0.75), degree=Slider(range(3), value=1))
def span_and_degree(span: float, degree: int) -> tuple[Panel, Panel, str]:
    """A local regression through 133 accelerations, beside its errors at every span.

    Wide spans underfit the valley at 21 ms, and narrow spans follow the noise. The training error
    increases with the span, and the leave-one-out error has a minimum.
    """
    x, y = _load_crash_test()
    fit = sf.LocalRegression(span, degree=degree).fit(x, y).predict(TIMES)
    train, loo_rmse = crash_errors(degree)
    i = SPANS.index(span)
    errors = Panel(
        Line(SPANS, train, label="training"),
        Line(SPANS, loo_rmse, label="leave-one-out", color=ACCENT),
        VLine(span),
        Points(span, loo_rmse[i], color=ACCENT, size=5),
        xlabel="span",
        ylabel="RMSE (g)",
        xlim=(0, 1.03),
        ylim=(10, 50),
    )
    return (
        _build_crash_panel(Points(x, y, label="data", size=2.3), Line(TIMES, fit, label="fit")),
        errors,
        f"Minimum {fit.min():.0f} g. Leave-one-out RMSE {loo_rmse[i]:.1f} g.",
    )


@cache
def kernel_average(kernel: str, spread: float) -> tuple[float, Array]:
    """Return the bandwidth that gives `kernel` the standard deviation `spread`, and its fit."""
    u = np.linspace(-6, 6, 12001)
    h = spread / np.sqrt(np.average(u**2, weights=sf.kernels.get(kernel)(u)))
    model = sf.LocalRegression(bandwidth=h, degree=0, kernel=kernel)
    return h, model.fit(*_load_crash_test()).predict(TIMES)


@explorer(
    kernel=Slider(KERNELS),
    spread=Slider([0.7, 1, 1.5, 2, 3, 4, 6], value=1.5, format="{:g} ms"),
)
def kernel_shapes(kernel: str, spread: float) -> tuple[Panel, Panel, str]:
    """One of six kernels, beside the kernel smoother that it gives on the crash data.

    A dashed curve shows the tricube kernel's fit at a spread of 1.5 ms. The readout gives the
    largest difference between the two curves.
    """
    h, fit = kernel_average(kernel, spread)
    reference = kernel_average("tricube", 1.5)[1]
    offset = np.linspace(-16, 16, 641)
    shape = Panel(
        Line(offset, sf.kernels.get(kernel)(offset / h), label=kernel, color=PURPLE),
        xlabel="offset from the query point (ms)",
        ylabel="kernel weight",
        ylim=(0, 1.05),
    )
    average = _build_crash_panel(
        Points(*_load_crash_test(), size=2.3, opacity=0.5),
        Line(TIMES, reference, label="tricube, 1.5 ms", color=ACCENT, dashed=True),
        Line(TIMES, fit, label="this kernel", color=FIT),
    )
    max_difference = np.abs(fit - reference).max()
    return (
        shape,
        average,
        f"Bandwidth h = {h:.1f} ms. The curves differ by up to {max_difference:.1f} g.",
    )


@cache
def _fit_crash_test(degree: int) -> tuple[sf.LocalRegression, Array]:
    model = sf.LocalRegression(0.3, degree=degree).fit(*_load_crash_test())
    return model, model.predict(TIMES)


@explorer(
    target=Slider(range(3, 58), value=21, label="query point", format="{} ms", play=True),
    degree=Slider(range(3), value=1),
)
def one_target(target: int, degree: int) -> tuple[Panel, Panel, str]:
    """One local fit to the crash data at span 0.3, beside the smoother weights of its prediction.

    The window follows the query point, `target`. The values of the local fits at their query
    points form the whole curve.
    """
    x, y = _load_crash_test()
    model, curve = _fit_crash_test(degree)
    h, w = model.window(target)
    in_window, ell = w > 0, model.smoother_weights(target)[0]
    window_grid = np.linspace(max(target - h, 0), min(target + h, 60), 15)
    window = Band([target - h, target + h], [-200, -200], [200, 200], color=PURPLE, opacity=0.1)
    fit = _build_crash_panel(
        window,
        Points(x, y, size=1.6, opacity=0.5),
        Points(
            x[in_window],
            y[in_window],
            size=1.6 + 2.4 * np.sqrt(w[in_window]),
            color=PURPLE,
            label="in window",
        ),
        Line(TIMES, curve, label="whole curve"),
        Line(
            window_grid,
            model.local_polynomial(target, window_grid),
            label="local fit",
            color=ACCENT,
        ),
        Points(target, ell @ y, color=ACCENT, size=5.5, opacity=1),
    )
    offset = (x[in_window] - target) / h
    weights_panel = Panel(
        HLine(0, dashed=False),
        VLine(0, label="query point", color=ACCENT),
        Segments(offset, 0, offset, ell[in_window], color=PURPLE),
        Points(offset, ell[in_window], color=PURPLE, size=2.3, label="observation"),
        xlabel="offset from the query point / radius",
        ylabel="smoother weight",
        xlim=(-1.05, 1.05),
        ylim=(-0.07, 0.38),
    )
    return fit, weights_panel, f"Radius {h:.1f} ms. Prediction {ell @ y:z.0f} g."


@explorer(
    degree=Slider(range(3)),
    bandwidth=Slider([0.04, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5], value=0.2),
)
def edges_and_hills(degree: int, bandwidth: float) -> tuple[Panel, Panel, str]:
    """The average fit to a simulated sine wave, beside its bias and standard deviation at each x.

    The readout gives the bias at the left end and at the peak.
    """
    truth = _evaluate_wave(UNIT)
    L = (
        sf.LocalRegression(bandwidth=bandwidth, degree=degree)
        .fit(UNIT, truth)
        .smoother_weights(UNIT)
    )
    mean, sd = L @ truth, NOISE * np.linalg.norm(L, axis=1)
    bias = mean - truth
    curves = Panel(
        Band(UNIT, mean - sd, mean + sd, label="± one s.d."),
        Line(UNIT, mean, label="average fit"),
        Line(UNIT, truth, label="true curve", color=TRUTH, dashed=True),
        xlabel="x",
        ylabel="y",
        ylim=(-1.3, 1.3),
    )
    errors = Panel(
        HLine(0),
        Line(UNIT, bias, label="bias", color=ACCENT),
        Line(UNIT, sd, label="standard deviation", color=PURPLE),
        xlabel="x",
        ylabel="error in y",
        ylim=(-0.75, 0.75),
    )
    return curves, errors, f"Bias {bias[0]:z.2f} at the left end, {bias[25]:z.2f} at the peak."


@explorer(crowding=Slider([1, 1.25, 1.5, 2, 2.5, 3, 4, 5], value=3, label="unevenness"))
def span_or_bandwidth(crowding: float) -> tuple[Panel, Panel, str]:
    """Local lines through 61 simulated points with a span and a bandwidth, beside their radii.

    A larger unevenness, `crowding`, moves the points to the left. The span's radius is then small
    on the left and large on the right.
    """
    x = np.linspace(0, 1, 61) ** crowding
    y = _evaluate_wave(x) + np.random.default_rng(3).normal(0, NOISE, len(x))
    by_span = sf.LocalRegression(span=13 / 61, degree=1).fit(x, y)
    by_bandwidth = sf.LocalRegression(bandwidth=0.1, degree=1).fit(x, y)
    radius = sf.local.radius_from_span(np.abs(UNIT[:, None] - x), 13 / 61)
    counts = (np.abs(UNIT[:, None] - x) <= 0.1 + 1e-9).sum(axis=1)
    fits = Panel(
        Points(x, y, size=2.3, color=DATA),
        Line(UNIT, _evaluate_wave(UNIT), label="true curve", color=TRUTH, dashed=True),
        Line(UNIT, by_span.predict(UNIT), label="span", color=FIT),
        Line(UNIT, by_bandwidth.predict(UNIT), label="bandwidth", color=ACCENT),
        xlabel="x",
        ylabel="y",
        ylim=(-2, 2),
    )
    radii = Panel(
        Line(UNIT, radius, label="span of 13 points"),
        HLine(0.1, label="bandwidth 0.1", color=ACCENT, dashed=False, width=2.2),
        xlabel="x",
        ylabel="radius h",
        ylim=(0, 0.7),
    )
    return fits, radii, f"The bandwidth covers {counts.min()} to {counts.max()} points."
