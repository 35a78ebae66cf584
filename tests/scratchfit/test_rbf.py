import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

import scratchfit as sf
from scratchfit import kernels

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10_000)


def make_surface(seed, n=60, noise=0.1):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (n, 2))
    return X, np.sin(2 * X[:, 0]) * np.cos(X[:, 1]) + noise * rng.normal(size=n)


@given(seeds, st.floats(0.3, 2), st.floats(1e-4, 10), st.booleans())
def test_agrees_with_rbf_kernel_and_ridge(seed, width, alpha, fit_intercept):
    X, y = make_surface(seed)
    Y, w = np.column_stack([y, 5 + y**2]), np.random.default_rng(seed).integers(0, 4, 60)
    shared = {"alpha": alpha, "fit_intercept": fit_intercept}
    actual = sf.RBFNetwork(8, width, scaling="none", **shared).fit(X, Y, w)
    Phi = rbf_kernel(X, actual.centers_, gamma=0.5 / width**2)
    reference = Ridge(**shared).fit(Phi, Y, w)
    assert_allclose(actual.features(X), Phi, atol=1e-12)
    assert_allclose(actual.coef_, reference.coef_, atol=1e-6)
    assert_allclose(actual.predict(X), reference.predict(Phi), atol=1e-8)


@pytest.mark.parametrize(
    ("kernel", "name"),
    [("gaussian", "gaussian"), (lambda u: 1 / (1 + u**2 / 2), "inverse_quadratic")],
)
def test_a_centre_on_every_row_interpolates_as_scipy_does(kernel, name):
    (X, y), (new, _) = make_surface(0, 25), make_surface(1)
    actual = sf.RBFNetwork(
        centers=X, width=0.5, kernel=kernel, scaling="none", fit_intercept=False
    ).fit(X, y)
    reference = RBFInterpolator(X, y, kernel=name, epsilon=2**0.5, degree=-1)
    assert_allclose(actual.predict(new), reference(new), atol=1e-8)


@settings(max_examples=15)
@example(1700, 0.3, "columns")
@given(seeds, st.sampled_from([1e-150, 0.3, 1e150]), st.sampled_from(["columns", "aspect", "none"]))
def test_row_order_shift_and_scale_change_nothing(seed, unit, scaling):
    X, y = make_surface(seed)
    order = np.random.default_rng(seed).permutation(60)
    moved = (X + 1e4) * unit * ([1, 50] if scaling == "columns" else 1)
    first = sf.RBFNetwork(scaling=scaling).fit(X, y)
    second = sf.RBFNetwork(scaling=scaling).fit(moved[order], (y[order] + 1e4) / unit)
    # Wide basis functions have huge coefficients that cancel, and each brings its rounding error.
    tolerance = max(1e-6, 4 * np.finfo(float).eps * np.abs(first.coef_).sum())
    assert_allclose(second.predict(moved) * unit - 1e4, first.predict(X), atol=tolerance)


@given(seeds)
def test_weights_are_repeated_rows_at_a_given_width(seed):
    (X, y), w = make_surface(seed), np.random.default_rng(seed).integers(0, 4, 60)
    model = sf.RBFNetwork(6, width=0.8, alpha=0.1)
    repeated = model.fit(X.repeat(w, axis=0), y.repeat(w)).predict(X)
    assert_allclose(model.fit(X, y, w).predict(X), repeated, atol=1e-9)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("kernel", kernels.KERNELS)
def test_every_kernel_fits_and_its_basis_functions_add_up(kernel, normalized):
    x, far = np.linspace(0, 6, 80), [-1e6, 1.0, 1e200]
    model = sf.RBFNetwork(kernel=kernel, normalized=normalized).fit(x, np.sin(x))
    assert model.width_ > 0
    assert model.score(x, np.sin(x)) > 0.9
    assert np.isfinite(model.predict(far)).all()
    assert_allclose(model.weighted_bases(x).sum(axis=1) + model.intercept_, model.predict(x))


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_subsample_finds_as_good_a_width_as_the_full_search(noise):
    (X, y), test = make_surface(0, 3000, noise), make_surface(1, 3000, noise)
    accelerated, plain = (sf.RBFNetwork(25, method=m).fit(X, y) for m in ("auto", "plain"))
    assert_array_equal(accelerated.centers_, plain.centers_)
    assert 1 - accelerated.score(*test) < 1.02 * (1 - plain.score(*test))


@pytest.mark.parametrize("n", [3, 5, 8, 10, 11, 12, 20])
def test_defaults_are_sensible_on_few_rows(n):
    x, between = np.linspace(0, 3, n), np.linspace(0, 3, 50)
    model = sf.RBFNetwork().fit(x, 2 * x + np.random.default_rng(n).normal(0, 0.1, n))
    assert len(model.centers_) == min(n, 10)
    assert abs(model.predict(between) - 2 * between).max() < 0.4


def test_degenerate_data_still_fit():
    x, model = np.linspace(0, 6, 40), sf.RBFNetwork()
    alone = model.fit(x, np.sin(x)).predict(x)
    frame = pd.DataFrame({"x": x, "constant": 0.1})
    assert_allclose(model.fit(frame, np.sin(x)).predict(frame), alone, atol=1e-5)
    with pytest.raises(ValueError, match="columns"):
        model.predict(frame[["constant", "x"]])
    assert_array_equal(model.fit(x, np.full(40, 0.1)).predict(x), 0.1)
    assert_allclose(model.fit([0.1, 0.1, 0.1], [1, 2, 7.3]).predict([0.1, 9]), 10.3 / 3)
    assert_allclose(model.fit([4], [7]).predict([0, 4]), 7)
    assert_allclose(model.fit([0, 1], [3, 5]).predict([0, 0.5, 1]), [3, 4, 5])
    model.fit(np.repeat([1, 2, 3], 4), np.repeat([3, 11, 3], 4))
    assert_allclose(model.predict([1, 2, 3]), [3, 11, 3])
    assert 5 < model.predict([1.5]) < 10
    days = np.datetime64("2024-01-01") + np.arange(40).astype("m8[D]")
    assert model.fit(days, np.sin(x)).score(days, np.sin(x)) > 0.9999


def test_relative_errors_are_weighted_least_squares_for_each_output():
    x = np.linspace(0, 5, 50)
    Y = np.column_stack([np.exp(x), -np.exp(-x)])
    model = sf.RBFNetwork(6, width=0.6, relative=True).fit(x, Y)
    A = np.column_stack([np.ones(50), model.features(x)])
    for y, y_hat in zip(Y.T, model.predict(x).T, strict=True):
        assert_allclose(y_hat, A @ np.linalg.lstsq(A / y[:, None], np.ones(50))[0])


def test_a_zero_has_no_relative_error_and_preserves_the_previous_fit():
    model = sf.RBFNetwork(relative=True).fit([1, 2, 3], [1, 2, 3])
    before = model.predict([1.5])
    with pytest.raises(ValueError, match="y is 0 at row 1"):
        model.fit([[1, 1], [2, 4]], [1, 0])
    assert model.predict([1.5]) == before


def test_complex_numbers_are_points_in_a_plane():
    X, _ = make_surface(0, 200)
    z = X @ [1, 1j]
    Y = np.column_stack([(z**2).real, (z**2).imag])
    model = sf.RBFNetwork(20, width=1).fit(z, z**2)
    real = sf.RBFNetwork(20, width=2**0.5, scaling="aspect").fit(X, Y)
    assert_allclose(model.centers_[:, 0], np.sort(real.centers_ @ [1, 1j]))
    assert_allclose(model.predict(z), real.predict(X) @ [1, 1j], atol=1e-8)
    assert_allclose(sf.RBFNetwork(20).fit(z, z**2).predict([1, 1j]), [1, -1], atol=1e-3)
    with pytest.raises(ValueError, match="complex"):
        real.predict(X + 1j)


def test_too_large_a_fit_is_rejected_at_once():
    with pytest.raises(ValueError, match="limit"):
        sf.RBFNetwork(50_000).fit(np.arange(50_000), np.arange(50_000))


@pytest.mark.parametrize(
    "parameter",
    [
        {"width": 0},
        {"width": "wide"},
        {"alpha": -1},
        {"n_centers": 0},
        {"centers": [[1, 2]]},
        {"kernel": "bell"},
        {"scaling": None},
        {"relative": "yes"},
    ],
)
def test_invalid_parameters_are_named(parameter):
    with pytest.raises(ValueError, match=next(iter(parameter))):
        sf.RBFNetwork(**parameter).fit([1, 2, 3], [1, 2, 3])
