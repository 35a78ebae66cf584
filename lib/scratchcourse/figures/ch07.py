"""Explorers for the chapter on choosing a model."""

from functools import cache

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import Bars, HLine, Line, Panel, Points, Slider, VLine, explorer
from scratchcourse.style import ACCENT, DATA, FIT, GOLD, PURPLE, TRUTH
from scratchfit._checks import Array
from scratchfit.metrics import r2, rmse
from scratchfit.validation import k_fold, train_test_split

SEEDS = range(100)
DEGREES = range(13)
#: Rows in each simulated sample of the bias and variance explorer.
ROWS = 25
NOISE = 0.3
SIZES = (12, 15, 20, 25, 30, 40, 60, 80, 120, 200, 400)
CANDIDATES = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)

FrameContent = tuple[Panel | str, ...]


@cache
def _load_diabetes() -> tuple[Array, Array]:
    X, y = sf.datasets.load("diabetes", as_frame=False)
    return X, y


@cache
def _predict_split(seed: int, test_rows: int) -> tuple[Array, Array, Array]:
    """Return the test targets of one split, and the linear and quadratic predictions of them."""
    X, X_test, y, y_test = train_test_split(
        *_load_diabetes(), test_size=test_rows, random_state=seed
    )
    linear, quadratic = sf.LinearRegression(), sf.PolynomialRegression(2)
    return y_test, linear.fit(X, y).predict(X_test), quadratic.fit(X, y).predict(X_test)


@cache
def split_scores(test_rows: int) -> Array:
    """Return the linear and the quadratic model's test R², with one row for each seed."""
    splits = (_predict_split(seed, test_rows) for seed in SEEDS)
    return np.array([[r2(y, linear), r2(y, quadratic)] for y, linear, quadratic in splits])


@explorer(
    seed=Slider(SEEDS, value=0, label="split seed", play=True),
    test_rows=Slider((20, 110), value=20, label="test rows"),
)
def luck(seed: int, test_rows: int) -> FrameContent:
    """Linear against quadratic test R² on a hundred splits of the diabetes data, and each test
    patient's contribution in one split. With 20 test rows, the scores vary widely.
    """
    scores = split_scores(test_rows)
    y, linear, quadratic = _predict_split(seed, test_rows)
    gain = 100 * np.sort((y - linear) ** 2 - (y - quadratic) ** 2) / np.sum((y - y.mean()) ** 2)
    rank, is_improved = np.arange(1, test_rows + 1), gain > 0
    limits, y_limit = (-0.5, 0.9), 1.1 * np.abs(gain).max()
    splits = Panel(
        Line(limits, limits, color=DATA, dashed=True, width=1.3, label="equal R²"),
        Points(*scores.T, size=2.5, opacity=0.55, label="splits"),
        Points(*scores[seed], color=ACCENT, size=6, opacity=1, label="this split"),
        title="One dot for each split",
        xlabel="test R², linear",
        ylabel="test R², quadratic",
        xlim=limits,
        ylim=limits,
    )
    patients = Panel(
        Bars(rank[~is_improved], gain[~is_improved], label="linear closer"),
        Bars(rank[is_improved], gain[is_improved], color=PURPLE, label="quadratic closer"),
        title="This split, patient by patient",
        xlabel="test patient, sorted",
        ylabel="gain in R² (hundredths)",
        xlim=(0, test_rows + 1),
        ylim=(-y_limit, y_limit),
    )
    quadratic_count = np.sum(scores[:, 1] > scores[:, 0])
    return (
        splits,
        patients,
        f"This split: R² {scores[seed, 0]:.3f} linear, {scores[seed, 1]:.3f} quadratic",
        f"The quadratic is better in {quadratic_count} of {len(SEEDS)} splits",
    )


def hill(x: Array) -> Array:
    """Evaluate the true function: a Lorentzian peak plus a linear trend, so not a polynomial."""
    return 1.5 / (1 + ((x - 0.3) / 0.2) ** 2) + x - 0.8


@cache
def _fit_samples(degree: int, noise: float) -> sf.PolynomialRegression:
    """Fit a polynomial to each of 1,000 simulated samples, as 1,000 outputs of one model."""
    x = np.linspace(0, 1, ROWS)
    Y = np.random.default_rng(0).normal(hill(x)[:, None], noise, (ROWS, 1000))
    return sf.PolynomialRegression(degree).fit(x, Y)


@cache
def decomposition(noise: float) -> tuple[Array, Array]:
    """Return squared bias and variance at each degree from 0, averaged over the sample's x."""
    x = np.linspace(0, 1, ROWS)
    fits = np.array([_fit_samples(degree, noise).predict(x) for degree in DEGREES])
    return np.mean((fits.mean(axis=2) - hill(x)) ** 2, axis=1), fits.var(axis=2).mean(axis=1)


@explorer(
    degree=Slider(DEGREES, value=2),
    noise=Slider((0.1, 0.3, 0.6, 1.0), value=NOISE, label="noise σ"),
)
def resamples(degree: int, noise: float) -> FrameContent:
    """Polynomials fitted to twenty simulated samples, beside squared bias and variance by degree.
    Low degrees have high bias and low variance. High degrees have low bias and high variance.
    """
    grid = np.linspace(0, 1, 81)
    curves = _fit_samples(degree, noise).predict(grid)
    bias2, variance = decomposition(noise)
    total = bias2 + variance + noise**2
    fits = Panel(
        Line(grid, curves.T[:20], width=1, opacity=0.35, label="one fit"),
        Line(grid, curves.mean(axis=1), color=PURPLE, width=3, label="average fit"),
        Line(grid, hill(grid), color=TRUTH, dashed=True, label="true function"),
        title="Fits to simulated samples",
        xlabel="x",
        ylabel="y",
        ylim=(-1.3, 1.9),
    )
    parts = Panel(
        VLine(degree, dashed=False, opacity=0.4),
        HLine(noise**2, label="σ²"),
        Line(DEGREES, bias2, color=PURPLE, label="bias²"),
        Line(DEGREES, variance, label="variance"),
        Line(DEGREES, total, color=ACCENT, label="total"),
        Points(degree, total[degree], color=ACCENT, size=5),
        title="Expected error on new targets",
        xlabel="degree",
        ylabel="mean squared error",
        ylim=(0, 1.05 * total.max()),
    )
    return (
        fits,
        parts,
        f"bias² {bias2[degree]:.3f} + variance {variance[degree]:.3f} "
        f"+ σ² {noise**2:.3f} = {total[degree]:.3f}",
        f"The total is lowest at degree {total.argmin()}",
    )


@cache
def _fit_samples_of_size(rows: int, degree: int) -> tuple[Array, Array, sf.PolynomialRegression]:
    x = np.linspace(0, 1, rows)
    Y = np.random.default_rng(rows).normal(hill(x)[:, None], NOISE, (rows, 200))
    return x, Y, sf.PolynomialRegression(degree).fit(x, Y)


@cache
def learning_errors(degree: int) -> tuple[Array, Array]:
    """Return the training and test RMSE at each of `SIZES`, over 200 simulated samples."""
    grid = np.linspace(0, 1, 201)
    train, test = [], []
    for rows in SIZES:
        x, Y, model = _fit_samples_of_size(rows, degree)
        train.append(rmse(Y, model.predict(x)))
        errors = model.predict(grid) - hill(grid)[:, None]
        test.append(np.sqrt(np.mean(errors**2) + NOISE**2))
    return np.array(train), np.array(test)


@explorer(rows=Slider(SIZES, value=12, label="training size", play=True))
def learning(rows: int) -> FrameContent:
    """Polynomials of degree 2 and 10 on a growing simulated sample, beside their learning curves.
    On 12 rows, degree 10 has the lower training error and the higher test error.
    """
    grid, index = np.linspace(0, 1, 121), SIZES.index(rows)
    fits, readout = [], []
    curves: list[Line | Points] = []
    for degree, color in ((2, GOLD), (10, FIT)):
        x, Y, model = _fit_samples_of_size(rows, degree)
        train, test = learning_errors(degree)
        fits.append(Line(grid, model.predict(grid)[:, 0], color=color, label=f"degree {degree}"))
        # The curves stop at the slider, so that the reader can predict the rest.
        curves.append(Line(SIZES[: index + 1], test[: index + 1], color=color))
        curves.append(Line(SIZES[: index + 1], train[: index + 1], color=color, dashed=True))
        curves.append(Points(rows, test[index], color=color, size=4.5))
        curves.append(Points(rows, train[index], color=color, size=4.5, hollow=True))
        readout.append(f"{test[index]:.2f} at degree {degree}")
    sample = Panel(
        Points(x, Y[:, 0], size=3.5 if rows < 50 else 2.2, opacity=0.7),
        Line(grid, hill(grid), color=TRUTH, dashed=True, label="true function"),
        *fits,
        title="One simulated sample",
        xlabel="x",
        ylabel="y",
        ylim=(-1.3, 1.9),
    )
    errors = Panel(
        HLine(NOISE, label="irreducible error"),
        *curves,
        title="Test (solid) and training (hollow)",
        xlabel="training rows (log scale)",
        ylabel="RMSE, over 200 samples",
        xlim=(10.5, 450),
        xlog=True,
        xticks={size: str(size) for size in (12, 25, 60, 120, 400)},
        ylim=(0, 0.7),
    )
    return sample, errors, "Test RMSE " + ", ".join(readout)


def select_correlated_columns(X: Array, y: Array, column_count: int) -> Array:
    """Return the indices of the `column_count` columns of `X` most correlated with `y`."""
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    return np.argsort(-np.abs(y @ Z))[:column_count]


@cache
def noise_predictions(candidates: int) -> tuple[Array, Array, Array]:
    """Return a target of pure noise, and its held-out predictions with and without leakage."""
    rng = np.random.default_rng(1)
    y = rng.normal(size=50)
    X = rng.normal(size=(max(CANDIDATES), len(y)))[:candidates].T
    leaky, leak_free = np.empty((2, len(y)))
    for train, test in k_fold(len(y), 10):
        for y_hat, selection_rows in ((leaky, np.arange(len(y))), (leak_free, train)):
            X_selected = X[:, select_correlated_columns(X[selection_rows], y[selection_rows], 5)]
            y_hat[test] = (
                sf.LinearRegression().fit(X_selected[train], y[train]).predict(X_selected[test])
            )
    return y, leaky, leak_free


@explorer(candidates=Slider(CANDIDATES, value=5, label="candidate features", format="{:,}"))
def leak(candidates: int) -> FrameContent:
    """Cross-validated predictions of pure noise from five noise features, selected either on all
    the rows or inside each fold. With only five candidates, the two panels are identical.
    """
    y, leaky, leak_free = noise_predictions(candidates)
    limits = (-3, 3)
    panels = (
        Panel(
            Line(limits, limits, color=DATA, dashed=True, width=1.3, label="perfect"),
            Points(y_hat, y, color=color, label="simulated rows"),
            title=f"Selected {where}: R² {r2(y, y_hat):.2f}".replace("-", "−"),
            xlabel="held-out prediction",
            ylabel="target (pure noise)",
            xlim=limits,
            ylim=limits,
        )
        for where, y_hat, color in (("first", leaky, ACCENT), ("in each fold", leak_free, FIT))
    )
    return tuple(panels)
