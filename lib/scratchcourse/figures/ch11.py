"""The figures of the chapter on RBF networks."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import (
    Contours,
    HLine,
    Line,
    Panel,
    Points,
    Segments,
    Slider,
    Surface,
    explorer,
)
from scratchcourse.style import ACCENT, DATA, FIT, GOLD, PURPLE, TRUTH
from scratchfit._checks import Array
from scratchfit.metrics import rmse

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_X_GRID, _Y_GRID = np.arange(0, 861, 10.0), np.arange(0, 601, 10.0)
_WIDTHS = (10, 14, 20, 28, 40, 56, 80, 110, 160, 220, 320)


@cache
def _load_volcano() -> tuple[Array, Array]:
    X, y = sf.datasets.load("volcano", as_frame=False)
    return X, y


@cache
def survey() -> tuple[Array, ...]:
    """Split the volcano data into 300 training rows and the test rows."""
    X, y = _load_volcano()
    return tuple(sf.validation.train_test_split(X, y, test_size=len(y) - 300))


def _get_true_profile() -> Array:
    """Return the heights along the line y = 330 m, which crosses the crater."""
    return _load_volcano()[1].reshape(87, 61)[:, 33]


@cache
def walk() -> tuple[Array, Array]:
    """Return 30 positions on a line through the crater, and heights with 2 m of simulated noise."""
    rng = np.random.default_rng(1)
    rows = np.minimum(3 * np.arange(30) + rng.integers(0, 3, 30), 86)
    return _X_GRID[rows], _get_true_profile()[rows] + rng.normal(0, 2, 30)


def _build_profile_panel(model: sf.RBFNetwork, x: Array = _X_GRID) -> Panel:
    return Panel(
        Line(_X_GRID, _get_true_profile(), label="true height", color=TRUTH, dashed=True),
        Points(*walk(), label="data", color=DATA),
        Line(x, model.predict(x), label="fit", color=FIT),
        xlabel="position (m)",
        ylabel="height (m)",
        ylim=(80, 220),
    )


def _format_errors(model: sf.RBFNetwork) -> str:
    x, y = walk()
    return (
        f"Training RMSE {rmse(y, model.predict(x)):.1f} m. "
        f"RMSE against the true heights {rmse(_get_true_profile(), model.predict(_X_GRID)):.1f} m."
    )


@explorer(
    m=Slider((2, 4, 6, 8, 10, 12, 16, 20, 24, 28), value=16, label="centres"),
    h=Slider(_WIDTHS[:9], value=40, label="width", format="{} m"),
)
def bumps(m: int, h: float) -> tuple[Panel, Panel, str, str]:
    """A curve through thirty heights on a volcano, beside its weighted basis functions.

    The curve is the sum of the basis functions, plus an intercept.
    """
    model = sf.RBFNetwork(m, width=h, scaling="none").fit(*walk())
    x = np.linspace(0, 860, 173)
    bases = Panel(
        HLine(0, color=DATA, width=1),
        Line(x, model.weighted_bases(x).T, label="basis functions", color=PURPLE, width=1.3),
        Line(x, model.predict(x) - model.intercept_, label="their sum", color=FIT),
        Points(model.centers_[:, 0], np.zeros(m), label="centres", color=ACCENT),
        xlabel="position (m)",
        ylabel="height above the intercept (m)",
        ylim=(-150, 150),
    )
    # Wide basis functions exceed the axis limits, so the readout gives the coefficients' range.
    readout = f"Coefficients from {model.coef_.min():,.0f} to {model.coef_.max():,.0f} m."
    return _build_profile_panel(model, x), bases, _format_errors(model), readout.replace("-", "−")


def draw_network() -> "Axes":
    """Draw the diagram of an RBF network with two inputs and four hidden units."""
    # The explorers of this module also run in the page, which has no matplotlib.
    import matplotlib.pyplot as plt
    from matplotlib.patches import Circle

    ax = plt.subplots(figsize=(5.4, 3.9))[1]
    radius, output = 0.42, np.array([6.0, 0.0])
    centered: dict[str, Any] = {"ha": "center", "va": "center"}

    def draw_unit(position: Array, text: str, color: str) -> None:
        ax.add_patch(Circle(tuple(position), radius, fill=False, color=color, linewidth=2))
        ax.annotate(text, tuple(position), fontsize=14, **centered)

    def draw_arrow(start: Array, end: Array, color: str) -> None:
        margin = radius * (end - start) / np.linalg.norm(end - start)
        style = {"arrowstyle": "-|>", "color": color}
        ax.annotate("", tuple(end - margin), tuple(start + margin), arrowprops=style)

    inputs = np.array([[0, 0.7], [0, -0.7]])
    for position, name in zip(inputs, ("$x_1$", "$x_2$"), strict=True):
        draw_unit(position, name, DATA)
    u = np.linspace(-3, 3, 41)
    for j, height in enumerate((1.65, 0.55, -0.55, -1.65), start=1):
        unit = np.array([3, height])
        draw_unit(unit, "", PURPLE)
        ax.plot(3 + 0.1 * u, height - 0.15 + 0.4 * sf.kernels.gaussian(u), color=PURPLE)
        for position in inputs:
            draw_arrow(position, unit, DATA)
        draw_arrow(unit, output, FIT)
        ax.text(4.2, 0.6 * height + 0.26, rf"$\beta_{j}$", fontsize=13, **centered)
    draw_unit(output, r"$\hat y$", FIT)
    draw_arrow(np.array([6, -1.65]), output, FIT)
    ax.text(6, -1.5, r"bias $\beta_0$", fontsize=12, **centered)
    for x, title in ((0, "input layer"), (3, "hidden layer"), (6, "output")):
        ax.text(x, 2.45, title, fontsize=12, fontweight="bold", **centered)
    ax.text(3, -2.45, r"activations $\phi_j(x)$", fontsize=12, **centered)
    ax.text(5.2, 1.5, "output\nweights", fontsize=12, **centered)
    ax.set(xlim=(-0.9, 6.8), ylim=(-2.7, 2.7), aspect="equal")
    ax.set_axis_off()
    return ax


@cache
def lloyd_path(start: str) -> Array:
    """Return the eight centres of Lloyd's algorithm on `survey`, at every iteration from 0."""
    X = survey()[0]
    corner = X[np.argsort(X.sum(axis=1), kind="stable")[:8]]
    init = corner if start == "one corner" else None
    return sf.KMeans(8, init=init, n_init=1, tol=0).fit(X).history_


@cache
def _compute_inertias(start: str) -> Array:
    return np.array([sf.kmeans.inertia(survey()[0], c) for c in lloyd_path(start)]) / 1e6


@explorer(
    step=Slider(range(13), value=0, label="iteration", play=True),
    start=Slider(("one corner", "k-means++")),
)
def lloyd(step: int, start: str) -> tuple[Panel, Panel, str]:
    """Eight centres among 300 training locations, each location joined to its nearest centre.

    Beside the map, a curve shows the inertia up to the current iteration.
    """
    X, path, inertias = survey()[0], lloyd_path(start), _compute_inertias(start)
    t = min(step, len(path) - 1)
    nearest_centers = path[t][sf.distances.nearest_center(X, path[t])]
    map_panel = Panel(
        Segments(
            X[:, 0],
            X[:, 1],
            nearest_centers[:, 0],
            nearest_centers[:, 1],
            color=FIT,
            width=0.7,
            opacity=0.5,
        ),
        Points(X[:, 0], X[:, 1], label="training set", color=DATA, size=2),
        Points(path[t, :, 0], path[t, :, 1], label="centres", color=ACCENT, size=5),
        xlabel="x (m)",
        ylabel="y (m)",
        equal=True,
    )
    inertia_panel = Panel(
        # The curve stops at the slider, so that the reader can predict the rest.
        Line(np.arange(t + 1), inertias[: t + 1], color=FIT),
        Points([t], [inertias[t]], color=ACCENT, size=5),
        xlabel="iteration",
        ylabel="inertia (km²)",
        xlim=(-0.5, 12.5),
        ylim=(2, 100),
        ylog=True,
    )
    status = " (converged)" if t == len(path) - 1 else ""
    return map_panel, inertia_panel, f"Inertia {inertias[t]:.2f} km² at iteration {t}{status}"


@cache
def wide_fit(h: float, alpha: float) -> sf.RBFNetwork:
    """Fit 20 basis functions of width `h` to `walk`, with the ridge penalty `alpha`."""
    return sf.RBFNetwork(20, width=h, alpha=alpha, scaling="none").fit(*walk())


@cache
def _compute_max_coefficients(alpha: float) -> Array:
    return np.array([np.abs(wide_fit(h, alpha).coef_).max() for h in _WIDTHS])


@explorer(
    h=Slider(_WIDTHS, value=110, label="width", format="{} m"),
    alpha=Slider((0, 1e-6, 1e-4, 0.01, 0.1, 1, 10), format="{:g}"),
)
def conditioning(h: float, alpha: float) -> tuple[Panel, Panel, str, str]:
    """A fit of twenty basis functions, beside its largest coefficient at each width.

    With no penalty, the coefficients of wide basis functions exceed a million metres.
    """
    model = wide_fit(h, alpha)
    max_coefficient = np.abs(model.coef_).max()
    sizes = Panel(
        Line(_WIDTHS, _compute_max_coefficients(0), label="no penalty", color=DATA, dashed=True),
        Line(_WIDTHS, _compute_max_coefficients(alpha), label="this penalty", color=ACCENT),
        Points([h], [max_coefficient], label="this fit", color=FIT, size=5),
        xlabel="width (m)",
        ylabel="largest coefficient (m)",
        xlog=True,
        ylog=True,
        ylim=(1, 1e14),
    )
    return (
        _build_profile_panel(model),
        sizes,
        _format_errors(model),
        f"Largest coefficient {max_coefficient:,.0f} m",
    )


@explorer(
    h=Slider(_WIDTHS[:7], value=20, label="width", format="{} m"),
    bumps=Slider(("plain", "normalised"), label="features"),
)
def normalizing(h: float, bumps: str) -> tuple[Panel, Panel, str]:
    """A fit of ten basis functions, beside the ten features, which are plain or normalised.

    With narrow plain features, the fit returns to the intercept between the centres.
    """
    model = sf.RBFNetwork(10, width=h, normalized=bumps == "normalised", scaling="none")
    model.fit(*walk())
    x = np.linspace(-100, 960, 266)
    Phi = model.features(x)
    features = Panel(
        Line(x, Phi.T, label="features", color=PURPLE, width=1.8),
        Line(x, Phi.sum(axis=1), label="their sum", color=GOLD, width=1.5, dashed=True),
        xlabel="position (m)",
        ylabel="value of feature",
        ylim=(0, 3),
    )
    return _build_profile_panel(model, x), features, _format_errors(model)


@cache
def survey_centers(m: int) -> Array:
    """Return the `m` k-means centres of the training positions of `survey`."""
    return sf.KMeans(m, n_init=1).fit(survey()[0]).cluster_centers_


@explorer(
    m=Slider((5, 10, 20, 40, 80, 160), value=20, label="centres"),
    h=Slider((20, 40, 80, 160), value=80, label="width", format="{} m"),
)
def surface(m: int, h: float) -> tuple[Panel, Panel, str]:
    """A map of the volcano fitted to 300 heights, beside a map of its errors.

    Few centres give a hill with no crater, and narrow basis functions give isolated peaks.
    """
    X, _, y, _ = survey()
    centers = survey_centers(m)
    model = sf.RBFNetwork(centers=centers, width=h, scaling="none").fit(X, y)
    # Subsampling the grid by 2 keeps the page small.
    x_grid, y_grid = _X_GRID[::2], _Y_GRID[::2]
    grid = _load_volcano()[0].reshape(87, 61, 2)[::2, ::2]
    truth = _load_volcano()[1].reshape(87, 61)[::2, ::2].T
    fit = model.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2]).T
    heights = Panel(
        Surface(x_grid, y_grid, fit, limits=(90, 200), label="fitted height (m)"),
        Points(centers[:, 0], centers[:, 1], label="centres", color=ACCENT, size=2),
        xlabel="x (m)",
        ylabel="y (m)",
        equal=True,
    )
    errors = Panel(
        Surface(x_grid, y_grid, fit - truth, limits=(-20, 20), cmap="RdBu_r", label="error (m)"),
        Contours(x_grid, y_grid, truth, [120, 140, 160, 180], label="true contours"),
        xlabel="x (m)",
        ylabel="y (m)",
        equal=True,
    )
    training_rmse, grid_rmse = rmse(y, model.predict(X)), rmse(truth.ravel(), fit.ravel())
    return (
        heights,
        errors,
        f"Training RMSE {training_rmse:.1f} m. RMSE over the whole map {grid_rmse:.1f} m.",
    )
