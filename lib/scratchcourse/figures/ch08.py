"""Figures for the chapter on penalties and outliers."""

from functools import cache

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import (
    Band,
    HLine,
    Line,
    Panel,
    Points,
    Polygon,
    Slider,
    VLine,
    explorer,
)
from scratchcourse.style import ACCENT, DATA, FIT, PURPLE, TRUTH
from scratchfit._checks import Array

RIDGE_ALPHAS = [m * 10.0**k for k in range(-2, 4) for m in (1, 2, 5)] + [1e4]
NET_ALPHAS = [k / 25 for k in range(21)]
SIZES = list(range(0, 41, 4))
OUTLIER_POSITIONS = {"in the middle": 5.0, "at the edge": 10.0, "far out": 60.0}


def _split_sales(X: Array, prices: Array) -> list[Array]:
    """Return training and test features, then training and test log prices. 80 rows train."""
    return sf.validation.train_test_split(X, np.log(prices), test_size=len(X) - 80)


@cache
def houses() -> tuple[Array, Array, Array, Array, list[str]]:
    """Return 80 training sales and the test sales, standardised, and the column names."""
    import pandas as pd

    ames = sf.datasets.load("ames")
    X = pd.get_dummies(ames.drop(columns="sale_price"), drop_first=True)
    train, test, y, y_test = _split_sales(X.to_numpy(float), ames["sale_price"].to_numpy())
    Z, mean, scale = sf.scaling.standardize(train)
    return Z, (test - mean) / scale, y, y_test, list(X.columns)


@cache
def ridge_curves() -> tuple[Array, Array, Array]:
    """Return the slopes, training RMSE and test RMSE at each of `RIDGE_ALPHAS`."""
    Z, Z_test, y, y_test, _ = houses()
    models = [sf.Ridge(alpha).fit(Z, y) for alpha in RIDGE_ALPHAS]
    return (
        np.array([model.coef_ for model in models]),
        np.array([sf.metrics.rmse(y, model.predict(Z)) for model in models]),
        np.array([sf.metrics.rmse(y_test, model.predict(Z_test)) for model in models]),
    )


@explorer(alpha=Slider(RIDGE_ALPHAS, value=0.1, format="{:,g}"))
def ridge_alpha(alpha: float) -> tuple[Panel, Panel, str]:
    """As alpha grows, 65 ridge coefficients shrink towards zero. The predictions for the test set
    first get closer to the sale prices, and then all approach the mean.
    """
    Z, Z_test, y, y_test, names = houses()
    slopes, train, test = ridge_curves()
    k = RIDGE_ALPHAS.index(alpha)
    paths = Panel(
        Line(RIDGE_ALPHAS, slopes.T, color=DATA, width=1, opacity=0.45),
        Line(RIDGE_ALPHAS, slopes[:, names.index("living_area")], label="living area"),
        Line(
            RIDGE_ALPHAS,
            slopes[:, names.index("first_floor_area")],
            color=PURPLE,
            label="first floor",
        ),
        VLine(alpha),
        xlabel="alpha",
        ylabel="coefficient (log price per s.d.)",
        xlog=True,
        xticks={0.01: "0.01", 1: "1", 100: "100", 1e4: "10,000"},
    )
    model, limits = sf.Ridge(alpha).fit(Z, y), (np.log(30e3), np.log(800e3))
    ticks = {float(np.log(1000 * price)): str(price) for price in (50, 100, 200, 400)}
    predictions = Panel(
        Line(limits, limits, color=DATA, width=1, label="no error"),
        Points(y_test[:300], model.predict(Z_test[:300]), color=ACCENT, size=2, label="test"),
        Points(y, model.predict(Z), color=FIT, size=2.4, label="training"),
        xlabel="sale price ($1,000, log scale)",
        ylabel="prediction ($1,000, log scale)",
        xlim=limits,
        ylim=limits,
        xticks=ticks,
        yticks=ticks,
    )
    df = 1 + sf.ridge.ridge_leverage(Z, alpha).sum()
    return (
        paths,
        predictions,
        f"{df:.1f} degrees of freedom. Training RMSE {train[k]:.3f}, test RMSE {test[k]:.3f}.",
    )


@cache
def two_feature_path(l1_ratio: float) -> tuple[Array, Array]:
    """Return the slopes of living area and full baths at each of `NET_ALPHAS`, and the Hessian."""
    areas_and_baths, prices = sf.datasets.load(
        "ames", as_frame=False, features=["living_area", "full_baths"]
    )
    train, _, y, _ = _split_sales(areas_and_baths, prices)
    X = sf.scaling.standardize(train)[0]
    return sf.lasso_path(X, y / y.std(), NET_ALPHAS, l1_ratio)[1], X.T @ X / len(X)


def _compute_penalty_contour(beta: Array, rho: float, u: Array) -> Array:
    """Return the points along unit directions `u` with the same elastic net penalty as `beta`."""
    penalty = rho * np.abs(beta).sum() + (1 - rho) / 2 * beta @ beta
    b = rho * np.abs(u).sum(axis=0)
    # The positive root of (1 - rho) t² / 2 + b t = penalty, in a form that holds at rho = 1.
    return u * 2 * penalty / (b + np.sqrt(b**2 + 2 * (1 - rho) * penalty))


@explorer(
    alpha=Slider(NET_ALPHAS, value=0.2, format="{:.2f}"),
    l1_ratio=Slider([0, 0.25, 0.5, 0.75, 1], value=1, label="l1_ratio"),
)
def lasso_geometry(alpha: float, l1_ratio: float) -> tuple[Panel, Panel, str]:
    """An elliptical contour of the RSS touches the lasso's diamond-shaped constraint region. As
    alpha grows, the solution moves to a corner, where one coefficient is zero. For ridge regression
    the region is a disc, which has no corners.
    """
    path, hessian = two_feature_path(l1_ratio)
    beta_ols, beta = path[0], path[NET_ALPHAS.index(alpha)]
    angle = np.linspace(0, 2 * np.pi, 97)
    u = np.array([np.cos(angle), np.sin(angle)])
    excess = (beta - beta_ols) @ hessian @ (beta - beta_ols)
    ellipse = beta_ols[:, None] + u * np.sqrt(excess / np.sum(u * (hessian @ u), axis=0))
    region = _compute_penalty_contour(beta, l1_ratio, u)
    plane = Panel(
        HLine(0, dashed=False, width=0.8),
        VLine(0, dashed=False, width=0.8),
        Polygon(region[0], region[1], opacity=0.3, label="constraint region"),
        Line(ellipse[0], ellipse[1], color=ACCENT, label="RSS contour"),
        Points(beta_ols[0], beta_ols[1], color=ACCENT, size=4, hollow=True, label="least squares"),
        Points(beta[0], beta[1], color=FIT, size=5, opacity=1, label="fit"),
        xlabel="β₁, living area (s.d. per s.d.)",
        ylabel="β₂, full baths (s.d. per s.d.)",
        xlim=(-0.65, 1.1),
        ylim=(-0.65, 0.8),
        equal=True,
    )
    paths = Panel(
        Line(NET_ALPHAS, path[:, 0], label="β₁, living area"),
        Line(NET_ALPHAS, path[:, 1], color=PURPLE, label="β₂, full baths"),
        VLine(alpha),
        xlabel="alpha",
        ylabel="coefficient (s.d. per s.d.)",
    )
    labels = [f"{b:.3f}" if b else "exactly 0" for b in beta]
    return plane, paths, f"β₁ is {labels[0]} and β₂ is {labels[1]}."


def _simulate_outlier(size: float, position: str) -> tuple[Array, Array]:
    """Return 20 noisy points on y = x, and an outlier `size` below that line at `position`."""
    x = np.append(np.linspace(0, 10, 20), OUTLIER_POSITIONS[position])
    noise = np.random.default_rng(4).normal(size=20)
    return x, x + np.append(noise, -size)


@cache
def outlier_fits(
    size: float, epsilon: float, position: str
) -> tuple[sf.LinearRegression, sf.HuberRegression]:
    """Return the least squares and Huber fits to the data with one outlier."""
    x, y = _simulate_outlier(size, position)
    return sf.LinearRegression().fit(x, y), sf.HuberRegression(epsilon).fit(x, y)


@explorer(
    size=Slider(SIZES, value=20, label="outlier size"),
    epsilon=Slider([1.05, 1.35, 2, 3, 4, 5], value=1.35),
    position=Slider(list(OUTLIER_POSITIONS), value="at the edge", label="outlier's position"),
)
def outlier(size: float, epsilon: float, position: str) -> tuple[Panel, Panel, str]:
    """One outlier changes the least-squares line, while the Huber fit follows the other twenty
    points. As the outlier grows, the least-squares slope falls and the Huber slope levels off.
    """
    x, y = _simulate_outlier(size, position)
    least_squares, huber = outlier_fits(size, epsilon, position)
    limits = np.array([0, x.max()])
    line, threshold = huber.predict(limits), epsilon * huber.scale_
    fits = Panel(
        Band(limits, line - threshold, line + threshold, label="weight 1"),
        Points(x[:-1], y[:-1]),
        Points(x[-1], y[-1], color=ACCENT, size=5, label="outlier"),
        Line(limits, limits, color=TRUTH, dashed=True, width=1.5, label="truth"),
        Line(limits, least_squares.predict(limits), color=PURPLE, label="least squares"),
        Line(limits, line, label="Huber"),
        xlabel="x (simulated)",
        ylabel="y (simulated)",
        xlim=(-0.04 * x.max(), 1.04 * x.max()),
        ylim=(min(x[-1] - 43, -5), x.max() + 5),
    )
    slopes = np.array([[m.coef_[0] for m in outlier_fits(s, epsilon, position)] for s in SIZES])
    slopes_panel = Panel(
        HLine(1, color=TRUTH, width=2, label="truth"),
        Line(SIZES, slopes[:, 0], color=PURPLE, width=3.5, label="least squares"),
        Line(SIZES, slopes[:, 1], label="Huber"),
        VLine(size),
        xlabel="outlier size (s.d. of the noise)",
        ylabel="fitted slope",
        ylim=(0, 1.1),
    )
    return (
        fits,
        slopes_panel,
        f"Slope {least_squares.coef_[0]:.2f} by least squares and {huber.coef_[0]:.2f} by Huber, "
        f"which gives the outlier a weight of {huber.weights_[-1]:.2f}.",
    )
