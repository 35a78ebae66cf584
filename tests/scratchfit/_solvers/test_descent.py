"""The accelerated descent solvers, against the loop of single steps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scratchfit as sf

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("n", "p"), [(5, 3), (48, 3), (77, 70), (300, 3)])
@pytest.mark.parametrize(
    ("params", "solver"),
    [
        ({"max_epochs": 600}, "matrix_powers"),
        ({"max_epochs": 40, "alpha": 2, "standardize": False}, "matrix_powers"),
        ({"max_epochs": 40, "optimizer": "adam", "alpha": 2}, "gradient_descent"),
        ({"max_epochs": 40, "schedule": "inverse", "standardize": False}, "gradient_descent"),
        ({"batch_size": 1}, "block_sgd"),
        ({"batch_size": 1, "alpha": 30}, "block_sgd"),
        ({"batch_size": 1, "alpha": 1, "schedule": "cosine"}, "block_sgd"),
    ],
)
def test_accelerated_solvers_visit_the_points_of_the_plain_loop(params, solver, n, p):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(n, 1)) + 0.4 * rng.normal(size=(n, p))
    X, y = (Z + 3) * np.geomspace(0.1, 100, p), 4 + Z[:, :3] @ [1, -2, 3] + rng.normal(size=n)
    params, w = {"max_epochs": 3, "tol": None} | params, np.linspace(0.5, 2, n)
    actual = sf.GradientDescentRegressor(**params).fit(X, y, w)
    expected = sf.GradientDescentRegressor(**params, method="plain").fit(X, y, w)
    assert (actual.solver_, expected.solver_) == (solver, "gradient_descent")
    assert_allclose(actual.path_, expected.path_, rtol=1e-8, atol=1e-10)
    assert_allclose(actual.history_, expected.history_, rtol=1e-8)
