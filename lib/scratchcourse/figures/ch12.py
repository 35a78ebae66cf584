"""Explorers for the chapter that compares the methods."""

from functools import cache

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import HLine, Line, Panel, Points, Segments, Slider, VLine, explorer
from scratchcourse.style import ACCENT, DATA, FIT, GOLD, PURPLE, TRUTH
from scratchfit._checks import Array

COLORS = {"polynomial": ACCENT, "spline": PURPLE, "LOESS": FIT, "RBF": GOLD}
DEGREES_OF_FREEDOM = (4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20, 24)
#: Times at which the fits are drawn. The last few lie beyond the data.
GRID = np.arange(2.5, 62.5, 0.5)


@cache
def _load_crash_test() -> tuple[Array, Array]:
    """Return the times and accelerations of the crash test."""
    X, y = sf.datasets.load("mcycle", as_frame=False)
    return X[:, 0], y


@cache
def _tabulate_span_df() -> tuple[Array, Array]:
    """Return a grid of spans, and the degrees of freedom of LOESS at each."""
    spans = np.geomspace(0.1, 2, 90)
    return spans, np.array(
        [sf.LocalRegression(span).fit(*_load_crash_test()).df_ for span in spans]
    )


@cache
def weights(method: str, df: int) -> tuple[Array, Array]:
    """Return the smoother matrix L of `method` at `df` degrees of freedom, and its `GRID` rows."""
    x, _ = _load_crash_test()
    x_all = np.concatenate([x, GRID])
    # Each column of the identity is a target, and its fit is one column of L.
    identity = np.eye(len(x))
    if method == "LOESS":
        spans, dfs = _tabulate_span_df()
        model = sf.LocalRegression(spans[np.abs(dfs - df).argmin()])
        rows = model.fit(x, identity).predict(x_all)
    elif method == "polynomial":
        rows = sf.PolynomialRegression(df - 1).fit(x, identity).predict(x_all)
    elif method == "spline":
        basis = sf.SplineFeatures(n_knots=df - 2).fit(x)
        rows = (
            sf.LinearRegression().fit(basis.transform(x), identity).predict(basis.transform(x_all))
        )
    else:
        centers, spacing = np.linspace(x.min(), x.max(), df - 1, retstep=True)
        network = sf.RBFNetwork(centers=centers, width=float(spacing), scaling="none")
        rows = network.fit(x, identity).predict(x_all)
    return rows[: len(x)], rows[len(x) :]


@cache
def loo_rmse(method: str, df: int) -> float:
    """Return the leave-one-out RMSE, with the features or the windows fixed."""
    y, L = _load_crash_test()[1], weights(method, df)[0]
    r = (y - L @ y) / np.maximum(1 - np.diag(L), 1e-12)
    return float(np.sqrt(np.mean(r**2)))


@explorer(df=Slider(DEGREES_OF_FREEDOM, value=7, label="effective df"))
def equal_freedom(df: int) -> tuple[Panel, Panel, str]:
    """Four methods fitted to the crash test at equal degrees of freedom, beside their errors.

    At 7 degrees of freedom, LOESS follows the valley most closely and has the lowest error.
    """
    x, y = _load_crash_test()
    fits = Panel(
        Points(x, y, color=DATA, size=2),
        *(Line(GRID, weights(m, df)[1] @ y, label=m, color=c) for m, c in COLORS.items()),
        xlabel="time (ms)",
        ylabel="acceleration (g)",
        ylim=(-150, 100),
    )
    # The curves stop at the slider, so that the reader can predict the rest.
    dfs = [d for d in DEGREES_OF_FREEDOM if d <= df]
    errors = Panel(
        *(Line(dfs, [loo_rmse(m, d) for d in dfs], color=c) for m, c in COLORS.items()),
        *(Points(df, loo_rmse(m, df), label=m, color=c) for m, c in COLORS.items()),
        xlabel="effective degrees of freedom",
        xlim=(3, 25),
        ylabel="leave-one-out RMSE (g)",
        ylim=(20, 50),
    )
    scores = ", ".join(f"{m} {loo_rmse(m, df):,.1f}" for m in COLORS)
    return fits, errors, f"Leave-one-out RMSE (g): {scores}"


@explorer(
    time=Slider(range(4, 62, 3), value=22, label="query point", format="{} ms"),
    method=Slider(tuple(COLORS)),
)
def equivalent_kernels(time: int, method: str) -> tuple[Panel, Panel, str]:
    """One method's fit at 12 degrees of freedom, beside its smoother weights at one query point.

    The polynomial's weights are largest near the query point, and oscillate out to both ends.
    """
    x, y = _load_crash_test()
    rows = weights(method, 12)[1]
    ell = rows[GRID.searchsorted(time)]
    fit = Panel(
        Points(x, y, color=DATA, size=2),
        Line(GRID, rows @ y, label=method, color=COLORS[method]),
        Points([time], [ell @ y], color=COLORS[method], size=6),
        xlabel="time (ms)",
        ylabel="acceleration (g)",
        ylim=(-150, 100),
    )
    kernel = Panel(
        VLine(time, label="query point", color=DATA, width=1, dashed=True),
        Segments(x, np.zeros(len(x)), x, ell, color=COLORS[method], width=1),
        Points(x, ell, label="one observation", color=COLORS[method], size=2),
        xlabel="time (ms)",
        ylabel="smoother weight",
        xlim=(0, 63),
        ylim=(-0.1, 0.25),
    )
    distant_weight = np.abs(ell[np.abs(x - time) > 12]).sum()
    return (
        fit,
        kernel,
        f"Sum {ell.sum():.2f}, norm {np.linalg.norm(ell):.2f}, "
        f"absolute weight over 12 ms away {distant_weight:.2f}",
    )


CANDIDATE_COUNTS = (1, 2, 5, 10, 20, 50, 100, 200)


@cache
def _simulate_candidates() -> tuple[Array, Array]:
    """Return the leave-one-out and true RMSE of lines on 200 noise columns, in 60 studies.

    Each study has 20 rows. The target is also noise, with a standard deviation of 1.
    """
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 200, 20)), rng.normal(size=(60, 1, 20))
    # The formulas are vectorised, because 12,000 estimator calls would be slow.
    centered = X - X.mean(axis=2, keepdims=True)
    sum_of_squares = (centered**2).sum(axis=2, keepdims=True)
    slope = (centered * y).sum(axis=2, keepdims=True) / sum_of_squares
    intercept = (y - slope * X).mean(axis=2, keepdims=True)
    r = (y - intercept - slope * X) / (1 - 1 / 20 - centered**2 / sum_of_squares)
    return np.sqrt((r**2).mean(axis=2)), np.sqrt(1 + intercept**2 + slope**2)[:, :, 0]


@cache
def winners(count: int) -> tuple[Array, Array]:
    """Return each study's best score among the first `count` lines, and that line's true RMSE."""
    scores, true_rmses = _simulate_candidates()
    best = np.arange(len(scores)), scores[:, :count].argmin(axis=1)
    return scores[best], true_rmses[best]


@explorer(count=Slider(CANDIDATE_COUNTS, value=1, label="candidates"))
def winners_curse(count: int) -> tuple[Panel, Panel, str]:
    """The selected model's validation RMSE against its true RMSE, in 60 simulated studies.

    With one candidate, the two are about equal on average.
    """
    score, truth = winners(count)
    studies = Panel(
        Line([0.3, 1.7], [0.3, 1.7], label="equal", color=DATA, dashed=True, width=1),
        Points(score, truth, label="selected model", color=FIT),
        xlabel="leave-one-out RMSE",
        ylabel="true RMSE",
        xlim=(0.3, 1.7),
        ylim=(0.8, 1.7),
    )
    counts = [c for c in CANDIDATE_COUNTS if c <= count]
    means = np.array([np.mean(winners(c), axis=1) for c in counts])
    averages = Panel(
        HLine(1, label="irreducible error", color=TRUTH, dashed=True),
        Line(counts, means[:, 0], color=FIT),
        Line(counts, means[:, 1], color=ACCENT),
        Points(counts, means[:, 0], label="leave-one-out", color=FIT),
        Points(counts, means[:, 1], label="true", color=ACCENT),
        xlabel="candidates tried",
        ylabel="mean RMSE",
        xlim=(0.8, 250),
        ylim=(0.75, 1.3),
        xlog=True,
    )
    return (
        studies,
        averages,
        f"Mean RMSE: leave-one-out {score.mean():.2f}, true {truth.mean():.2f}",
    )
