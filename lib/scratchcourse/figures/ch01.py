"""Figures for linear regression: a manual fit, the cost function, resampling and leverage."""

from functools import cache

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import (
    Bars,
    Contours,
    Line,
    Panel,
    Points,
    Segments,
    Slider,
    Squares,
    Surface,
    VLine,
    explorer,
)
from scratchcourse.explorers.marks import Mark
from scratchcourse.style import ACCENT, DATA, FIT, TRUTH
from scratchfit._checks import Array
from scratchfit.least_squares import fit_line

INTERCEPT = Slider(range(-48, 43, 6), value=12, format="{} ft")
SLOPE = Slider(np.arange(0, 6.5, 0.5), value=1, format="{:.1f} ft per mph")
#: The line from which the simulated cars are drawn.
TRUE_INTERCEPT, TRUE_SLOPE = -18, 4


@cache
def _load_cars() -> tuple[Array, Array]:
    X, y = sf.datasets.load("cars", as_frame=False)
    return X[:, 0], y


def _build_cars_panel(
    *marks: Mark, title: str = "", max_speed: int = 27, max_distance: int = 130
) -> Panel:
    return Panel(
        *marks,
        title=title,
        xlabel="speed (mph)",
        ylabel="stopping distance (ft)",
        xlim=(0, max_speed),
        ylim=(-30, max_distance),
    )


def _build_line(intercept: float, slope: float, label: str, color: str = FIT) -> Line:
    """Return a line that spans any panel. It is dashed unless `color` is `FIT`."""
    x_limits = np.array([0, 50])
    return Line(
        x_limits, intercept + slope * x_limits, label=label, color=color, dashed=color != FIT
    )


@explorer(intercept=INTERCEPT, slope=SLOPE)
def by_hand(intercept: float, slope: float) -> tuple[Panel, str]:
    """Fifty stopping distances rise with speed. Two sliders set a straight line, and a vertical
    segment, the residual, joins each point to it.
    """
    x, y = _load_cars()
    y_hat = intercept + slope * x
    panel = _build_cars_panel(
        Segments(x, y, x, y_hat, label="residuals"),
        _build_line(intercept, slope, "your line"),
        Points(x, y, label="cars"),
    )
    return panel, (
        f"Mean absolute error {sf.metrics.mae(y, y_hat):.1f} ft. "
        f"At 21 mph your line predicts {intercept + slope * 21:.0f} ft."
    )


@cache
def _build_cost_marks() -> tuple[Surface, Contours]:
    x, y = _load_cars()
    slopes, intercepts = np.linspace(-0.3, 6.3, 70), np.linspace(-53, 47, 70)
    rss = ((y - intercepts[:, None, None] - slopes[:, None] * x) ** 2).sum(axis=2)
    levels = [12e3, 15e3, 25e3, 50e3, 100e3, 200e3]
    return (
        Surface(slopes, intercepts, rss, log=True, cmap="viridis_r", opacity=0.6, label="RSS"),
        Contours(slopes, intercepts, rss, levels, color="#39424e"),
    )


@explorer(intercept=INTERCEPT, slope=SLOPE)
def squares(intercept: float, slope: float) -> tuple[Panel, Panel, str]:
    """The cars with a square drawn on each residual, beside a contour plot of the residual sum of
    squares over all slopes and intercepts. The contours are long, diagonal ellipses, and a dot
    marks the current line.
    """
    x, y = _load_cars()
    y_hat = intercept + slope * x
    data = _build_cars_panel(
        Squares(x, y, y_hat, opacity=0.13, label="squared residuals"),
        _build_line(intercept, slope, "your line"),
        Points(x, y, size=2.5),
        title="One line",
    )
    cost = Panel(
        *_build_cost_marks(),
        Points(slope, intercept, color=FIT, size=6, opacity=1, label="your line"),
        title="Every line",
        xlabel="slope (ft per mph)",
        ylabel="intercept (ft)",
    )
    return data, cost, f"RSS {np.sum((y - y_hat) ** 2):,.0f} square feet"


@cache
def simulated_fits(noise: float, n: int) -> tuple[Array, Array, sf.LinearRegression]:
    """Return `n` speeds, 500 columns of simulated distances, and a model fitted to each column."""
    x = 4 + 21 * (np.arange(n) + 0.5) / n
    epsilon = noise * np.random.default_rng(1).normal(size=(n, 500))
    Y = (TRUE_INTERCEPT + TRUE_SLOPE * x)[:, None] + epsilon
    return x, Y, sf.LinearRegression().fit(x, Y)


@explorer(
    noise=Slider([1, 5, 10, 15, 20, 30], value=15, format="{} ft"),
    n=Slider([3, 5, 10, 20, 40, 80, 160], value=10, label="sample size", format="{} cars"),
)
def resampled(noise: float, n: int) -> tuple[Panel, Panel, str]:
    """Lines fitted to simulated samples vary around the true line, beside a histogram of their
    slopes, centred on the true slope of 4. Both narrow with less noise or with more cars.
    """
    x, Y, model = simulated_fits(noise, n)
    x_limits, slopes = np.array([0, 27]), model.coef_[:, 0]
    fits_panel = _build_cars_panel(
        Line(x_limits, model.predict(x_limits).T[:25], width=1, opacity=0.4, label="fits"),
        Points(x, Y[:, 0], size=2.5, label="one sample"),
        _build_line(TRUE_INTERCEPT, TRUE_SLOPE, "true line", TRUTH),
        title="25 simulated samples",
    )
    counts, edges = np.histogram(slopes, np.arange(-0.125, 8.2, 0.25))
    histogram_panel = Panel(
        Bars(edges[:-1] + 0.125, counts, width=0.22),
        VLine(TRUE_SLOPE, color=TRUTH, width=2.2, label="true slope"),
        title="The slopes of 500 samples",
        xlabel="fitted slope (ft per mph)",
        ylabel="samples",
        ylim=(0, max(100, 1.05 * counts.max())),
    )
    return (
        fits_panel,
        histogram_panel,
        f"Slopes: mean {slopes.mean():.2f}, standard deviation {slopes.std():.2f}",
    )


@explorer(
    speed=Slider(range(5, 46, 5), value=15, format="{} mph"),
    distance=Slider(range(0, 201, 20), value=40, format="{} ft"),
)
def one_more_car(speed: float, distance: float) -> tuple[Panel, str]:
    """The fifty cars and one invented car, with lines fitted with it and without it. Two sliders
    set the invented car's speed and stopping distance.
    """
    x, y = _load_cars()
    before, after = fit_line(x, y), fit_line(np.append(x, speed), np.append(y, distance))
    panel = _build_cars_panel(
        Points(x, y),
        _build_line(*before, "fit without it", DATA),
        _build_line(*after, "fit with it"),
        Points(speed, distance, color=ACCENT, size=6, opacity=1, label="invented car"),
        max_speed=48,
        max_distance=210,
    )
    return panel, f"Slope {after[1]:.2f} ft per mph with the invented car, {before[1]:.2f} without"
