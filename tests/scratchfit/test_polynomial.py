"""PolynomialRegression, and leave-one-out over its degrees."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model, preprocessing
from sklearn.datasets import load_diabetes
from sklearn.pipeline import make_pipeline

import scratchfit as sf
from scratchfit.polynomial import leave_one_out_degrees

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 2**32 - 1)


def fit_exactly(x, y, degree):
    """The fitted values in exact arithmetic, by the recurrence of orthogonal polynomials."""
    x, y = (np.frompyfunc(Fraction, 1, 1)(values) for values in (x, y))
    basis = [x**0]
    for _ in range(degree):
        q = x * basis[-1]
        basis.append(q - sum(b * (b @ q / (b @ b)) for b in basis[-2:]))
    return sum(b * (b @ y / (b @ b)) for b in basis).astype(float)


@given(seeds, st.integers(1, 3), st.integers(1, 4), st.sampled_from([0, 7, 300]))
def test_whole_coefficients_are_recovered_exactly(seed, p, degree, offset):
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (80, p)) + offset
    A = sf.PolynomialFeatures(degree).fit_transform(X)
    beta = rng.integers(-5, 6, A.shape[1])
    model = sf.PolynomialRegression(degree).fit(X, A @ beta)
    assert_allclose(np.append(model.intercept_, model.coef_), beta, atol=1e-9)


@given(seeds, st.integers(-150, 150), st.sampled_from([0, 1e9]), st.sampled_from([0, 2.5]))
def test_shift_scale_and_row_order_change_no_prediction(seed, exponent, offset, alpha):
    rng = np.random.default_rng(seed)
    X, y, rows = rng.integers(0, 50, (45, 2)), rng.normal(size=40), rng.permutation(40)
    moved = (X + offset) * 2.0 ** (3 * np.array([exponent, -exponent]))
    model = sf.PolynomialRegression(4, alpha)
    expected = model.fit(X[:40], y).predict(X)
    assert_allclose(model.fit(moved[rows], y[rows]).predict(moved), expected, atol=1e-7)


def test_row_order_does_not_choose_among_equally_good_surfaces():
    rng = np.random.default_rng(0)
    X, y = np.column_stack([np.arange(6), [2, 0, 5, 1, 4, 3]]), rng.normal(size=6)
    forward = sf.PolynomialRegression(3).fit(X, y).coef_
    assert_allclose(sf.PolynomialRegression(3).fit(X[::-1], y[::-1]).coef_, forward)


def test_years():
    x = np.arange(2000, 2021)
    model = sf.PolynomialRegression(2).fit(x, (x - 2010) ** 2)
    assert_allclose(model.predict([2000, 2010]), [100, 0], atol=1e-12)
    assert model.equation(digits=9) == "y = 4040100 - 4020 x + 1 x^2"


@pytest.mark.parametrize("layout", ["even", "skewed", "clustered"])
def test_degree_25_is_the_exact_least_squares_fit(layout):
    i = np.arange(40.0)
    x = {"even": i, "skewed": np.round(1.3**i + i), "clustered": i + 1e4 * (i % 2)}[layout]
    y = np.random.default_rng(0).integers(-9, 9, 40) * 1.0
    assert_allclose(
        sf.PolynomialRegression(25).fit(x, y).predict(x), fit_exactly(x, y, 25), atol=1e-9
    )


@pytest.mark.parametrize("x", [[1, 1, 2, 2, 3, 3], [0.3, 0.1 + 0.2, 2, 2, 3.7, 3.7]])
def test_too_few_distinct_points_give_the_lowest_degree_that_fits(x):
    model = sf.PolynomialRegression(5).fit(x, [0, 2, 3, 5, 8, 10])
    assert model.rank_ == 2
    assert_allclose(model.predict(x), [1, 1, 4, 4, 9, 9])
    assert not model.coef_[2:].any() and np.isnan(model.stderr_[2:]).all()


def test_a_binary_feature_has_no_square():
    X, y = load_diabetes(return_X_y=True)
    model, A = sf.PolynomialRegression(2).fit(X, y), sf.PolynomialFeatures(2).fit_transform(X)
    raw = sf.LinearRegression().fit(A, y)
    assert model.df_ == raw.df_ == 65
    assert_allclose(model.predict(X), raw.predict(A))
    assert_allclose(model.predict(X), model.intercept_ + A[:, 1:] @ model.coef_)


def test_one_quantity_in_two_units_counts_once():
    celsius, y = np.random.default_rng(0).normal(size=(2, 30))
    X = np.column_stack([celsius, celsius + 273.15])
    model, once = sf.PolynomialRegression(3).fit(X, y), sf.PolynomialRegression(3).fit(celsius, y)
    assert model.rank_ == 3
    assert_allclose(model.predict(X), once.predict(celsius), atol=1e-9)
    assert_allclose(leave_one_out_degrees(X, y, 3), leave_one_out_degrees(celsius, y, 3))


def test_alpha_is_that_of_the_documented_pipeline():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=30), np.arange(30) % 2 * 0.1 + 0.2, np.ones(30)])
    Y, new = rng.normal(size=(30, 2)), X[::-1] * [1.5, 1, 1]
    scaler = preprocessing.StandardScaler
    steps = scaler(), preprocessing.PolynomialFeatures(3), scaler(), linear_model.Ridge(2.0)
    model = sf.PolynomialRegression(3, alpha=2.0).fit(X, Y)
    assert_allclose(model.predict(new), make_pipeline(*steps).fit(X, Y).predict(new))
    A = sf.PolynomialFeatures(3, include_bias=False).fit_transform(new)
    assert_allclose(model.predict(new), model.intercept_ + A @ model.coef_.T)
    with pytest.raises(ValueError, match="penalty"):
        model.summary()


def test_degree_zero_is_the_mean():
    assert sf.PolynomialRegression(0).fit([1, 2, 3], [1, 2, 6]).equation() == "y = 3"


def test_the_equation_uses_the_column_names():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["tv", "radio"])
    model = sf.PolynomialRegression(2).fit(X, -2 * X.tv + 0.5 * X.tv * X.radio)
    assert model.equation(target="sales") == "sales = -2 tv + 0.5 tv radio"


def test_a_rejected_fit_preserves_the_previous_fit():
    model = sf.PolynomialRegression(2).fit([0, 1, 2], [0, 1, 4])
    with pytest.raises(ValueError, match="limit"):
        model.fit(np.ones((2, 500)), [0, 1])
    assert_allclose(model.predict([3]), [9])


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("layout", ["uniform", "skewed", "tied", "few", "surface"])
def test_leave_one_out_over_degrees_equals_refitting(layout, method):
    rng = np.random.default_rng(0)
    X, top = {
        "uniform": (rng.random(20), 8),
        "skewed": (rng.lognormal(size=20), 8),
        "tied": (np.append(np.arange(15) % 3, 7), 5),
        "few": (rng.random(5), 6),
        "surface": (rng.random((14, 2)), 4),
    }[layout]
    y, w = rng.normal(size=len(X)), rng.uniform(0.5, 2, len(X))
    expected = []
    for model in map(sf.PolynomialRegression, range(1, top + 1)):
        rests = enumerate(~np.eye(len(y), dtype=bool))
        y_hat = [model.fit(X[rest], y[rest], w[rest]).predict(X[[i]])[0] for i, rest in rests]
        expected.append(np.average((y - y_hat) ** 2, weights=w))
    assert_allclose(leave_one_out_degrees(X, y, top, w, method), expected, rtol=1e-7)


def test_descent_on_raw_powers_gives_the_polynomial_fit():
    x = np.linspace(0, 10, 50)
    A = sf.PolynomialFeatures(4).fit_transform(x)
    expected = sf.PolynomialRegression(4).fit(x, np.sin(x)).predict(x)
    assert_allclose(sf.GradientDescentRegressor().fit(A, np.sin(x)).predict(A), expected, atol=1e-5)
