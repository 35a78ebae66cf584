import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn.linear_model import HuberRegressor

import scratchfit as sf
from scratchfit.huber import huber_loss

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10_000)
both_methods = pytest.mark.parametrize("method", ["auto", "plain"])


def make_problem(seed, n=80, p=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, 1 + X @ rng.normal(size=p) + rng.standard_t(2, n), rng.integers(0, 4, n)


def compute_objective(model, X, y, w=1):
    z = (y - model.predict(X)) / model.scale_
    return model.scale_ * np.sum(w * (1 + huber_loss(z, model.epsilon)))


@both_methods
@settings(max_examples=12)
@given(seeds, st.floats(1.2, 3), st.booleans())
def test_agrees_with_scikit_learn(method, seed, epsilon, fit_intercept):
    X, y, w = make_problem(seed)
    params = {"epsilon": epsilon, "fit_intercept": fit_intercept}
    actual = sf.HuberRegression(**params, method=method).fit(X, y, w)
    expected = HuberRegressor(**params, alpha=0, tol=1e-10, max_iter=1000).fit(X, y, w)
    assert_allclose(actual.predict(X), expected.predict(X), atol=2e-3)
    assert_allclose(actual.scale_, expected.scale_, rtol=2e-3)
    assert compute_objective(actual, X, y, w) <= compute_objective(expected, X, y, w) * (1 + 1e-13)
    assert_array_equal(actual.outliers_, abs(y - actual.predict(X)) > epsilon * actual.scale_)


@settings(max_examples=12)
@given(seeds, st.integers(3, 40), st.integers(1, 8))
def test_epsilon_one_is_least_absolute_deviation(seed, n, p):
    X, y, _ = make_problem(seed, n, p)
    dual = linprog(-y, A_eq=np.vstack([np.ones(n), X.T]), b_eq=np.zeros(p + 1), bounds=(-1, 1))
    model = sf.HuberRegression(1).fit(X, y)
    assert abs(y - model.predict(X)).sum() == pytest.approx(-dual.fun, abs=1e-7)


@settings(max_examples=12)
@given(seeds, st.sampled_from([1e-150, 1e-3, 1e150]), st.sampled_from([1e-150, -7, 1e150]))
def test_shift_scale_row_order_and_repeated_rows(seed, x_unit, y_unit):
    X, y, w = make_problem(seed)
    rows = np.random.default_rng(seed).permutation(np.arange(80).repeat(w))
    transformed = sf.HuberRegression().fit((X[rows] + 1e4) * x_unit, (y[rows] + 1e4) * y_unit)
    model = sf.HuberRegression().fit(X, y, w)
    assert_allclose(transformed.coef_ * x_unit / y_unit, model.coef_, atol=1e-7)
    assert_allclose(transformed.scale_ / abs(y_unit), model.scale_, rtol=1e-7)


@both_methods
@pytest.mark.parametrize("outlier", [40, -1e-3, 1e15, 1e200])
@pytest.mark.parametrize("row", [4, 7])
def test_an_exact_line_survives_one_outlier(method, outlier, row):
    x = np.arange(9.0)
    model = sf.HuberRegression(method=method).fit(x, 2 * x + 1 + outlier * (x == row))
    assert_allclose([model.intercept_, *model.coef_], [1, 2], rtol=1e-10)
    assert_array_equal(model.outliers_, x == row)


@both_methods
def test_hard_columns(method):
    i, model = np.arange(8.0), sf.HuberRegression(method=method)
    model.fit(np.column_stack([1e6 * i, i % 2, np.ones(8)]), 1 + 2 * i + 5 * (i % 2))
    assert_allclose([model.intercept_, *model.coef_], [1, 2e-6, 5, 0], rtol=1e-10)
    assert_allclose(model.fit(1.7e9 + i, 3 + 2 * i).predict(1.7e9 + i), 3 + 2 * i)
    assert_allclose(
        model.fit(np.datetime64("2024-01-01") + np.arange(8).astype("m8[D]"), 3 + 2 * i).coef_, 2
    )
    assert_allclose(model.fit(np.column_stack([i, i]), 2 * i).coef_, [1, 1])
    assert model.fit([0.1, 0.1, 0.1], [1, 2, 7.3]).coef_ == 0
    assert_array_equal(model.fit(i, np.full(8, 0.1)).predict(i), 0.1)
    assert model.fit([[1, 2]], [5]).predict([[3, 4]]) == 5
    assert model.set_params(fit_intercept=False).fit(0 * i, i).coef_ == 0


@both_methods
def test_reaching_max_iter_warns(method):
    with pytest.warns(sf.ConvergenceWarning, match="max_iter=1"):
        model = sf.HuberRegression(max_iter=1, method=method).fit(*make_problem(0))
    assert not model.converged_


@pytest.mark.parametrize("params", [{"epsilon": 0.5}, {"max_iter": 0}, {"tol": np.nan}])
def test_invalid_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        sf.HuberRegression(**params).fit([1, 2], [1, 2])


@both_methods
@pytest.mark.parametrize("offset", [273.15, 1e6, 1.7e9])
def test_a_column_that_is_another_plus_an_offset_adds_nothing(method, offset):
    X, y, _ = make_problem(0, p=1)
    both = np.hstack([X, X + offset])
    model = sf.HuberRegression(method=method).fit(both, y)
    assert_allclose(model.predict(both), sf.HuberRegression().fit(X, y).predict(X), atol=1e-5)
    assert np.abs(model.coef_).max() < 10


@pytest.mark.parametrize(("method", "solver"), [("auto", "newton"), ("plain", "irls")])
def test_the_fit_calls_the_printed_functions(method, solver, trace_calls):
    model = sf.HuberRegression(method=method)
    calls = trace_calls(lambda: model.fit(*make_problem(0, 300)))
    assert {"huber.reweighting_steps", "huber.huber_weights", "losses.huber"} <= calls.functions
    assert model.solver_ == solver


def test_an_extreme_outlier_in_the_first_row_is_ignored():
    X, y, _ = make_problem(0)
    y[0] = 1e3
    expected = sf.HuberRegression().fit(X, y).coef_
    y[0] = 1e37
    assert_allclose(sf.HuberRegression().fit(X, y).coef_, expected, rtol=1e-7)
