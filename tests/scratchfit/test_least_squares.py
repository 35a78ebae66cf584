"""The printed least squares functions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scratchfit as sf
from scratchfit import least_squares as ls


def test_the_printed_functions_agree_with_the_estimator():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    model, A = sf.LinearRegression().fit(x, y), ls.design_matrix(x)
    for beta in (ls.fit_line(x, y), ls.normal_equations(A, y), ls.qr_solve(A, y), ls.solve(A, y)):
        assert_allclose(beta, [model.intercept_, *model.coef_])
    assert_allclose(ls.hat_matrix(A) @ y, model.predict(x))
    assert_allclose(ls.leverage(A), model.leverage(x))
    stderr = sf.inference.standard_errors(A, y - model.predict(x))
    assert_allclose(stderr, [model.intercept_stderr_, *model.stderr_])


def test_a_line_through_constant_x_is_flat():
    assert ls.fit_line(np.full(3, 0.1), np.array([1.0, 2.0, 6.0])) == (3.0, 0.0)


def test_solve_recovers_complex_coefficients_in_any_units():
    rng = np.random.default_rng(0)
    units = np.array([1e-150, 1, 1e150])
    A = rng.normal(size=(9, 3)) + 1j * rng.normal(size=(9, 3))
    beta = rng.normal(size=(3, 2)) + 1j
    assert_allclose(ls.solve(A * units, A @ beta, rng.random(9)) * units[:, None], beta)


def test_solve_shares_between_copies_and_ignores_an_empty_column():
    x = np.arange(5.0)
    assert_allclose(ls.solve(np.column_stack([x, x, 0 * x]), 4 * x), [2, 2, 0])


def test_solve_keeps_infinity_from_lapack():
    with pytest.raises(ValueError, match="infinity"):
        ls.solve(np.array([[np.inf], [1.0]]), np.ones(2))
