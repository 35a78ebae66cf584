import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics as peer

from scratchfit import metrics

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@given(st.integers(0, 1000), st.sampled_from([(12,), (12, 1), (12, 3)]))
def test_agreement_with_scikit_learn(seed, shape):
    rng = np.random.default_rng(seed)
    y, y_hat, w = rng.normal(size=shape), rng.normal(size=shape), rng.random(12)
    for metric, reference in [
        (metrics.mse, peer.mean_squared_error),
        (metrics.rmse, peer.root_mean_squared_error),
        (metrics.mae, peer.mean_absolute_error),
        (metrics.r2, peer.r2_score),
    ]:
        assert_allclose(metric(y, y_hat, w), reference(y, y_hat, sample_weight=w))
        each = reference(y, y_hat, multioutput="raw_values")
        assert_allclose(metric(y, y_hat, per_output=True), each)
    percentage = peer.mean_absolute_percentage_error(y, y_hat)
    assert_allclose(metrics.mae(y, y_hat, relative=True), percentage)
    assert metrics.max_error(y, y_hat) == peer.max_error(y.ravel(), y_hat.ravel())


@given(st.integers(0, 1000), st.booleans())
def test_bias_and_variance_sum_to_the_mse_of_complex_data(seed, relative):
    y, y_hat = np.random.default_rng(seed).normal(size=(2, 9, 2)) @ [1, 1j]
    bias, std, mse = (
        f(y, y_hat, relative=relative) for f in (metrics.bias, metrics.error_spread, metrics.mse)
    )
    assert_allclose(abs(bias) ** 2 + std**2, mse)
    assert_allclose(mse, np.mean(np.abs((y_hat - y) / (y if relative else 1)) ** 2))


def test_small_integers_do_not_wrap():
    assert metrics.mse(np.uint8([10, 200]), np.uint8([30, 100])) == 5200


@pytest.mark.parametrize("constant", [0, 0.1, 1 / 3, -7, 1e-200, 1e200])
def test_r2_has_one_value_for_every_constant(constant):
    y = np.full(3, constant)
    assert metrics.r2(y, y + np.array([0, 1, 2]) * (constant or 1)) == 0
    assert metrics.r2(y, y * (1 + 2e-16)) == 1


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_scales(scale):
    y, y_hat = np.array([0, 0, 4, 4]) * scale, np.array([1, 1, 3, 3]) * scale
    assert_allclose([metrics.rmse(y, y_hat), metrics.r2(y, y_hat)], [scale, 0.75])


def test_a_true_zero_has_no_relative_error_unless_its_weight_is_zero():
    with pytest.raises(ValueError, match="y is 0 at row 2"):
        metrics.mae([0, 2, 0], [1, 1, 1], [0, 1, 1], relative=True)
    assert metrics.max_error([0, 2], [9, 1], [0, 1], relative=True) == 0.5


def test_outputs_in_another_order_are_rejected():
    y = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    with pytest.raises(ValueError, match="one order"):
        metrics.mse(y, y[["b", "a"]])
