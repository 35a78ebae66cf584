from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from scratchfit import descent, losses, optimizers


@given(st.integers(0, 1000), st.sampled_from([losses.squared, losses.huber]))
def test_gradients_match_finite_differences(seed, loss):
    rng = np.random.default_rng(seed)
    A, y, beta, w = rng.normal(size=(9, 3)), rng.normal(size=9), rng.normal(size=3), rng.random(9)
    plain = partial(descent.cost, A, y), partial(descent.gradient, A, y)
    general = (partial(f, A, y, loss=loss, w=w) for f in (descent.loss_cost, descent.loss_gradient))
    assert optimizers.check_gradient(*plain, beta) < 1e-7
    assert optimizers.check_gradient(*general, beta) < 1e-6


def test_finite_differences_match_a_known_gradient():
    point = [-1.2, 1000, 0]
    measured = optimizers.finite_difference(optimize.rosen, point)
    assert_allclose(measured, optimize.rosen_der(point), rtol=1e-2, atol=1)


def test_huber_matches_scipy():
    r = np.linspace(-5, 5, 41)
    assert_allclose(losses.huber(r, 1.5)[0], special.huber(1.5, r))


@pytest.mark.parametrize("name", ["momentum", "nesterov", "adam"])
def test_update_rules_match_scikit_learn(name):
    beta = np.array([-1.2, 1.0])
    path = optimizers.descend(optimize.rosen_der, beta, 1e-4, 50, name)
    if name == "adam":
        peer = AdamOptimizer([beta], 1e-4)
    else:
        peer = SGDOptimizer([beta], 1e-4, nesterov=name == "nesterov")
    for _ in range(50):
        peer.update_params([beta], [optimize.rosen_der(beta)])
    # scikit-learn keeps Nesterov's look-ahead point, where we keep the point itself.
    ahead = 0.9 * (path[-1] - path[-2]) if name == "nesterov" else 0
    assert_allclose(path[-1] + ahead, beta, rtol=1e-7)


@pytest.mark.filterwarnings("error")
def test_a_diverging_path_comes_back_whole():
    path = optimizers.descend(lambda beta: 2 * beta, [1, 1], 50, 400)
    assert path.shape == (401, 2)
    assert_allclose(path[:3, 0], [1, -99, 9801])
    assert not np.isfinite(path[-1]).any()


@given(st.integers(1, 40), st.integers(1, 50))
def test_each_row_is_used_once_an_epoch(n, batch_size):
    seen = []

    def gradient_on(rows, beta):
        seen.extend(rows)
        return np.mean(rows)

    batch_gradient = descent.stochastic(gradient_on, n, batch_size, np.random.default_rng(0))
    for _ in range(2):
        total = sum(batch_gradient(0) for _ in range(0, n, batch_size))
        assert sorted(seen) == list(range(n))
        assert_allclose(total * min(batch_size, n), sum(range(n)))
        seen.clear()
