"""Ridge and its paths, against scikit-learn, exact arithmetic and refitting."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model

import scratchfit as sf
from scratchfit.ridge import leave_one_out_path, ridge_path

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 2**32 - 1)
methods = st.sampled_from(["auto", "plain"])


def make_problem(seed, n, p):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)) + 3, rng.normal(size=(n, 2)), rng.uniform(0.1, 3, n)


def solve_ridge_exactly(X, y, alpha):
    X, y = (np.frompyfunc(Fraction, 1, 1)(values) for values in (X, y))
    X = X - X.sum(axis=0) / len(X)
    system = np.column_stack([X.T @ X + Fraction(alpha) * np.eye(X.shape[1], dtype=int), X.T @ y])
    for j in range(len(system)):
        row = system[j] / system[j, j]
        system -= np.outer(system[:, j], row)
        system[j] = row
    return system[:, -1].astype(float)


@given(seeds, st.integers(1, 20), st.integers(1, 20), st.floats(1e-3, 1e4), st.booleans(), methods)
def test_agrees_with_scikit_learn(seed, n, p, alpha, intercept, method):
    data = make_problem(seed, n, p)
    actual = sf.Ridge(alpha, intercept, method).fit(*data)
    reference = linear_model.Ridge(alpha, fit_intercept=intercept).fit(*data)
    assert_allclose(actual.coef_, reference.coef_, atol=1e-8)
    assert_allclose(actual.intercept_, reference.intercept_, atol=1e-8)


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("alpha", [1e-30, 1e-12, 1e-3, 1e9, 1e40])
@pytest.mark.parametrize("n", [4, 12])
@pytest.mark.parametrize("units", [1, 10.0 ** np.array([-6, 0, 9, 3, -2, 0])])
def test_agrees_with_exact_arithmetic(method, alpha, n, units):
    X, Y, _ = make_problem(0, n, 6)
    actual = sf.Ridge(alpha, method=method).fit(X * units, Y[:, 0]).coef_
    assert_allclose(actual, solve_ridge_exactly(X * units, Y[:, 0], alpha), rtol=1e-8)


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("unit", [1, 1e-150, 1e150])
def test_alpha_has_the_units_of_x_squared(method, unit):
    x = unit * np.array([-1, 0, 1])
    assert_allclose(sf.Ridge(unit**2, method=method).fit(x, 2 * x).coef_, [4 / 3])


@given(seeds, st.integers(2, 9), st.integers(1, 9), st.booleans(), methods)
def test_the_leave_one_out_path_equals_refitting(seed, n, p, intercept, method):
    X, Y, w = make_problem(seed, n, p)
    alphas = [0, 1e-9, 0.3, 1e5]
    squares = [
        [
            (Y[i] - sf.Ridge(a, intercept).fit(X[rest], Y[rest], w[rest]).predict(X[[i]])[0]) ** 2
            for i, rest in enumerate(~np.eye(n, dtype=bool))
        ]
        for a in alphas
    ]
    expected = np.average(squares, axis=1, weights=w).mean(axis=1)
    assert_allclose(leave_one_out_path(X, Y, alphas, w, intercept, method), expected, rtol=1e-6)


@pytest.mark.parametrize("kind", ["offset", "constant", "collinear", "huge"])
def test_the_solver_for_many_rows_matches_the_plain(kind):
    X, Y, _ = make_problem(0, 51_000, 10)
    X[:, 0] = {
        "offset": X[:, 0] + 1e9,
        "constant": 0.1,
        "collinear": X[:, 1] + 1e-4 * X[:, 0],
        "huge": X[:, 0] * 1e200,
    }[kind]
    for y in (Y, Y[:, 0]):
        accelerated, plain = (sf.Ridge(1e-3, method=m).fit(X, y) for m in ("auto", "plain"))
        assert_allclose(accelerated.coef_, plain.coef_, rtol=1e-8, strict=True)
        assert_allclose(accelerated.intercept_, plain.intercept_, rtol=1e-8, strict=True)


def test_leave_one_out_residuals_do_not_depend_on_an_offset():
    x = np.arange(11.0) ** 2 / 8
    y, model = 3 * x + 1e-6 * np.cos(x), sf.Ridge(1e-9)
    expected = sf.validation.leave_one_out(model, x, y)
    assert_allclose(sf.validation.leave_one_out(model, x + 1e9 + 1 / 1024, y), expected, atol=1e-12)


def test_the_paths_agree_with_scikit_learn():
    X, Y, _ = make_problem(0, 60, 5)
    y, alphas = Y[:, 0], np.logspace(-2, 3, 6)
    reference = linear_model.RidgeCV(alphas, store_cv_results=True).fit(X, y)
    errors = leave_one_out_path(X, y, alphas)
    assert_allclose(errors, reference.cv_results_.mean(axis=0))
    assert_allclose(ridge_path(X, y, alphas)[errors.argmin()], reference.coef_)


@pytest.mark.parametrize("alpha", [-1, np.nan, np.inf, "1"])
def test_an_invalid_alpha_is_rejected(alpha):
    with pytest.raises(ValueError, match="alpha"):
        sf.Ridge(alpha).fit([0, 1], [0, 1])
    with pytest.raises(ValueError, match="alphas"):
        leave_one_out_path([0, 1], [0, 1], [alpha])


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("output_shape", [(), (1,), (2,)])
@pytest.mark.parametrize("name", ["LinearRegression", "Ridge"])
def test_shapes_are_those_of_scikit_learn(name, output_shape, fit_intercept):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9, 3)), rng.normal(size=(9, *output_shape))
    actual, expected = (
        getattr(library, name)(fit_intercept=fit_intercept).fit(X, y)
        for library in (sf, linear_model)
    )
    assert_allclose(actual.coef_, expected.coef_, strict=True)
    assert_allclose(actual.intercept_, expected.intercept_, strict=fit_intercept)
    assert_allclose(actual.predict(X), expected.predict(X), strict=True)
