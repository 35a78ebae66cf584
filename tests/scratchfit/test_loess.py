"""Properties of local regression, and its statistics."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor

from scratchfit import LocalRegression, kernels, validation
from scratchfit._solvers.loess import windows

pytestmark = pytest.mark.filterwarnings("error")

seeds, degrees, predictors = st.integers(0, 10**6), st.integers(0, 2), st.integers(1, 3)
SPACINGS = {
    "even": lambda rng, size: rng.uniform(0, 10, size),
    "skewed": lambda rng, size: rng.lognormal(0, 2, size),
    "clustered": lambda rng, size: rng.integers(0, 5, size) ** 1.5 + rng.normal(0, 1e-4, size),
    "tied": lambda rng, size: rng.integers(0, 60, size) * 0.1,
}


def make_data(seed, n=60, p=1, spacing="even"):
    rng = np.random.default_rng(seed)
    X = SPACINGS[spacing](rng, (n, p))
    return X, np.sin(X).sum(axis=1) + rng.normal(0, 0.3, n), rng.uniform(0.2, 3, n)


@settings(max_examples=20)
@given(seeds, degrees, predictors, st.sampled_from([1e-150, 0.3, 1e150]), st.sampled_from([0, 2]))
def test_shift_scale_and_row_order(seed, degree, p, scale, passes):
    X, y, w = make_data(seed, 40, p, spacing="tied")
    model = LocalRegression(degree=degree, robust_iterations=passes)
    expected = model.fit(X, y, w).predict(X, return_std=True)
    shifted = (X + 1000) * scale
    model.fit(shifted[::-1], (y[::-1] - 50) / scale, w[::-1] * scale)
    y_hat, std = model.predict(shifted, return_std=True)
    assert_allclose((y_hat * scale + 50, std * scale), expected, atol=1e-8)


@settings(max_examples=20)
@given(seeds, degrees, predictors)
def test_weights_are_repeated_rows_under_a_bandwidth(seed, degree, p):
    X, y, w = make_data(seed, p=p)
    counts, model = w.astype(int), LocalRegression(bandwidth=9, degree=degree, normalize=False)
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).predict(X)
    assert_allclose(model.fit(X, y, counts).predict(X), repeated, atol=1e-8)


@settings(max_examples=20)
@given(seeds, st.integers(1, 8), st.sampled_from(list(kernels.KERNELS)))
def test_polynomials_and_their_derivatives_are_recovered(seed, degree, kernel):
    rng = np.random.default_rng(seed)
    x, f = rng.uniform(-1, 1, 100), np.polynomial.Polynomial(rng.normal(size=degree + 1))
    model = LocalRegression(0.5, degree=degree, kernel=kernel).fit(x, f(x))
    targets = np.linspace(-1.1, 1.1, 12)
    assert_allclose(model.predict(targets), f(targets), atol=1e-8)
    for order in range(1, min(degree, 2) + 1):
        assert_allclose(model.derivative(targets, order), f.deriv(order)(targets), atol=1e-6)


@pytest.mark.parametrize("passes", [0, 3])
def test_agrees_with_statsmodels(passes):
    X, y, _ = make_data(0, 600)
    expected = sm.nonparametric.lowess(y, X[:, 0], 0.3, passes, return_sorted=False)
    model = LocalRegression(0.3, degree=1, robust_iterations=passes).fit(X, y)
    # R, and so we, round robustness weights near 0 and 1. statsmodels does not.
    assert_allclose(model.predict(X), expected, atol=1e-6 if passes else 1e-11)


@pytest.mark.parametrize("max_rows", [0, 500])
@pytest.mark.parametrize("p", [1, 2])
def test_far_from_the_data_the_standard_error_is_the_nearest_points(p, max_rows, monkeypatch):
    monkeypatch.setattr(windows, "MAX_DIRECT_ROWS", max_rows)
    X = np.arange(12.0)[:, None] * np.eye(p)[0] + np.arange(12)[:, None] % 2 * 0.1
    model = LocalRegression(bandwidth=1, degree=0, kernel="gaussian", normalize=False)
    model.fit(X, np.sin(X[:, 0]))
    # The weights there are 1e-130 to 1e-280, and the squares of most underflow.
    for x0 in np.linspace(36, 47, 12):
        assert_allclose(model.predict(x0 * np.eye(p)[:1], True)[1], model.sigma_, rtol=1e-6)


@pytest.mark.parametrize("max_rows", [0, 500])
@pytest.mark.parametrize("bandwidth", [0.04, 0.07, 0.1])
def test_a_narrow_gaussian_interpolates_the_means_of_tied_points(max_rows, bandwidth, monkeypatch):
    monkeypatch.setattr(windows, "MAX_DIRECT_ROWS", max_rows)
    rng = np.random.default_rng(0)
    x, y = np.arange(24) % 6, rng.normal(size=24)
    targets = rng.integers(0, 5, 40) + rng.uniform(0.2, 0.8, 40)
    model = LocalRegression(bandwidth=bandwidth, degree=1, kernel="gaussian")
    # The farther of the two neighbouring values has as little as 1e-81 of the nearer's weight.
    expected = np.interp(targets, np.arange(6), y.reshape(4, 6).mean(axis=0))
    assert_allclose(model.fit(x, y).predict(targets), expected, atol=1e-7)


def test_agrees_with_nearest_neighbours():
    X, y, _ = make_data(0, 100, 2)
    model = LocalRegression(0.1, degree=0, kernel="rectangular", normalize=False).fit(X, y)
    assert_allclose(model.predict(X), KNeighborsRegressor(10).fit(X, y).predict(X))


def test_a_rectangular_window_over_all_rows_is_least_squares():
    X, y, _ = make_data(0, 40, 2)
    model = LocalRegression(1, degree=1, kernel="rectangular").fit(X, y)
    table = sm.OLS(y, sm.add_constant(X)).fit().get_prediction()
    assert_allclose(np.transpose(model.confidence_interval(X, 0.9)), table.conf_int(alpha=0.1))
    assert_allclose(np.transpose(model.prediction_interval(X)), table.conf_int(obs=True))


@pytest.mark.parametrize("passes", [0, 2])
@pytest.mark.parametrize("n", [50, 600])
def test_several_outputs_are_separate_fits(passes, n):
    X, y, w = make_data(0, n)
    Y, model = np.column_stack([y, 1e9 * y**3]), LocalRegression(robust_iterations=passes)
    expected = np.stack([model.fit(X, y, w).predict(X, True) for y in Y.T], axis=-1)
    assert_allclose(model.fit(X, Y, w).predict(X, True), expected)
    assert model.fit(X, Y[:, :1]).predict(X).shape == (n, 1)


def test_smoother_weights_window_and_local_polynomial():
    X, y, w = make_data(0)
    model = LocalRegression(0.4).fit(X, y, w)
    L = model.smoother_weights(X)
    assert_allclose(L @ y, model.predict(X))
    assert_allclose(np.trace(L), model.df_)
    h, weights = model.window(4.0)
    assert_allclose(h, np.sort(np.abs(X[:, 0] - 4))[23])
    assert_allclose(weights, w * kernels.tricube((X[:, 0] - 4) / h), atol=1e-14)
    expected = np.polyval(np.polyfit(X[:, 0], y, 2, w=np.sqrt(weights)), [3, 4, 9])
    assert_allclose(model.local_polynomial(4.0, [3, 4, 9]), expected)


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("degree", [0, 2])
@pytest.mark.parametrize(
    "window", [{"span": 0.08}, {"span": 0.4}, {"span": 1}, {"span": 2}, {"bandwidth": 900}]
)
def test_leave_one_out_equals_refitting(spacing, degree, window):
    X, y, w = make_data(3, 26, 1, spacing)
    model = LocalRegression(degree=degree, **window)
    refits = [
        model.fit(np.delete(X, i), np.delete(y, i), np.delete(w, i)).predict(X[i])[0]
        for i in range(len(y))
    ]
    assert_allclose(model._compute_loo_residuals(X, y, w), y - refits, rtol=1e-6, atol=1e-9)


def test_span_scores():
    X, y, _ = make_data(0, 120)
    model = LocalRegression("loo", spans=[0.9, 0.3]).fit(X, y)
    r = validation.leave_one_out(LocalRegression(0.3), X, y)
    assert model.span_ == 0.3
    assert_allclose(model.span_scores_[0], np.mean(r**2))
    model.set_params(span="gcv").fit(X, y)
    gcv = np.mean((y - model.predict(X)) ** 2) / (1 - model.df_ / 120) ** 2
    assert_allclose(model.span_scores_[0], gcv)
    assert not hasattr(model.set_params(span=0.5).fit(X, y), "spans_")


@pytest.mark.parametrize("criterion", ["loo", "gcv"])
def test_a_chosen_span_finds_the_curve_despite_outliers(criterion):
    X, y, _ = make_data(0, 200)
    y[::20] += 40
    model = LocalRegression(criterion, robust_iterations=3).fit(X, y)
    assert np.std(model.predict(X) - np.sin(X[:, 0])) < 0.1
    assert LocalRegression(criterion).fit(X, 2 * X[:, 0]).span_ == 1
