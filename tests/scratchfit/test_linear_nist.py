"""NIST's certified values for linear least squares."""

import json

import numpy as np
import pytest

import scratchfit as sf

POLYNOMIAL = ["Norris", "Pontius", "Filip", *(f"Wampler{k}" for k in range(1, 6))]
LINEAR = ["Norris", "NoInt1", "NoInt2", "Longley"]


@pytest.fixture
def load(reference):
    def read(name):
        text = (reference / "nist" / "certified.json").read_text(encoding="utf-8")
        case = json.loads(text)["datasets"][name]
        table = np.loadtxt(reference / "nist" / case["file"], delimiter=",", skiprows=1)
        return case, table[:, 1:], table[:, 0]

    return read


def assert_digits(actual, certified, digits):
    """As NIST counts them: relative error, or absolute where the certified value is 0."""
    error = np.abs(actual - np.array(certified)) / np.where(certified, np.abs(certified), 1)
    assert error.max() <= 10.0**-digits


def assert_certified(model, case):
    first = 0 if case["intercept"] else 1
    assert_digits(np.append(model.intercept_, model.coef_)[first:], case["coefficients"], 13)
    stderr = np.append(model.intercept_stderr_, model.stderr_)[first:]
    assert_digits(stderr, case["standard_errors"], 10)
    assert_digits(model.sigma_, case["residual_sd"], 10)
    assert_digits(model.summary().r2, case["r_squared"], 10)


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("name", POLYNOMIAL)
def test_polynomial_sets_in_any_row_order(load, name, method):
    case, X, y = load(name)
    model = sf.PolynomialRegression(case["degree"], method=method)
    for rows in (slice(None), np.random.default_rng(0).permutation(len(y))):
        assert_certified(model.fit(X[rows], y[rows]), case)


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("name", LINEAR)
def test_linear_sets(load, name, method):
    case, X, y = load(name)
    assert_certified(sf.LinearRegression(case["intercept"], method).fit(X, y), case)


@pytest.mark.parametrize("name", [name for name in POLYNOMIAL if name != "Filip"])
def test_raw_powers_where_floats_hold_them_exactly(load, name):
    case, X, y = load(name)
    powers = sf.PolynomialFeatures(case["degree"], include_bias=False).fit_transform(X)
    assert_certified(sf.LinearRegression().fit(powers, y), case)


def test_filip_keeps_its_rank_on_rounded_raw_powers(load):
    case, X, y = load("Filip")
    model = sf.LinearRegression().fit(X ** np.arange(1, 11), y)
    assert model.rank_ == 10
    assert_digits(model.coef_, case["coefficients"][1:], 7)


def test_weights_and_outputs_keep_the_digits(load):
    case, X, y = load("Wampler5")
    model = sf.PolynomialRegression(5).fit(X, np.column_stack([y, -2 * y]), np.full(len(y), 0.3))
    assert_digits(model.coef_, np.outer([1, -2], case["coefficients"][1:]), 13)


def test_gradient_descent_with_default_parameters_on_longley(load):
    case, X, y = load("Longley")
    model = sf.GradientDescentRegressor().fit(X, y)
    assert model.converged_
    assert_digits(np.append(model.intercept_, model.coef_), case["coefficients"], 9)
