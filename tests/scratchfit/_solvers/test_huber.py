"""Newton's method for Huber regression, against IRLS."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scratchfit as sf

pytestmark = pytest.mark.filterwarnings("error")


def make_problem(seed, n=80, p=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, 1 + X @ rng.normal(size=p) + rng.standard_t(2, n), rng.integers(0, 4, n)


@pytest.mark.parametrize("shape", [(80, 3), (300, 25), (700, 45)])
@pytest.mark.parametrize("seed", range(3))
def test_newton_steps_reach_the_minimum_of_irls(seed, shape):
    X, y, w = make_problem(seed, *shape)
    actual, expected = (sf.HuberRegression(method=m).fit(X, y, w) for m in ("auto", "plain"))
    assert_allclose(actual.coef_, expected.coef_, atol=1e-7)
    assert_allclose(actual.weights_, expected.weights_, atol=1e-6)
    assert actual.n_iter_ < expected.n_iter_


def test_irls_takes_over_when_the_newton_system_is_singular(monkeypatch):
    X, y, _ = make_problem(0)
    expected, solve = sf.HuberRegression().fit(X, y).coef_, np.linalg.solve
    # Real data give a singular system only by a chance of rounding, under very uneven weights.
    monkeypatch.setattr(np.linalg, "solve", lambda G, b: solve(G * (b.ndim == 1), b))
    model = sf.HuberRegression().fit(X, y)
    assert (model.converged_, model.solver_) == (True, "irls")
    assert_allclose(model.coef_, expected, rtol=1e-6)
