import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster

import scratchfit as sf
from scratchfit import distances, kmeans
from scratchfit._solvers.kmeans import find_nearest_by_products

seeds = st.integers(0, 10_000)


def make_grid(side):
    return np.indices((side, side)).reshape(2, -1).T.astype(float)


@given(seeds, st.sampled_from(["auto", "plain"]))
def test_agrees_with_scikit_learn_from_the_same_start(seed, method):
    rng = np.random.default_rng(seed)
    X, w = rng.normal(size=(600, 3)) * [1, 2, 5], rng.uniform(0.5, 2, 600)
    actual = sf.KMeans(6, init=X[:6], tol=0, method=method).fit(X, sample_weight=w)
    reference = cluster.KMeans(6, init=X[:6], n_init=1, tol=0).fit(X, sample_weight=w)
    assert_allclose(actual.cluster_centers_, reference.cluster_centers_, atol=1e-10)
    assert_array_equal(actual.labels_, reference.labels_)
    assert_allclose([actual.inertia_, -actual.score(X, sample_weight=w)], reference.inertia_)


@given(seeds, st.integers(1, 9), st.sampled_from([1e-150, 0.1, 3.7, 1e150]), st.booleans())
def test_row_order_shift_and_scale_change_nothing_even_with_ties(seed, m, scale, tied):
    rng = np.random.default_rng(seed)
    X = make_grid(6) if tied else rng.normal(size=(36, 2))
    order = rng.permutation(36)
    first = sf.KMeans(m, seed, n_init=3).fit(X)
    second = sf.KMeans(m, seed, n_init=3).fit((X[order] + 1e6) * scale)
    assert_allclose(second.cluster_centers_ / scale - 1e6, first.cluster_centers_, atol=1e-8)
    assert_array_equal(second.labels_, first.labels_[order])


@given(seeds)
def test_weights_are_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X, w = rng.normal(size=(30, 2)), rng.integers(0, 4, 30)
    weighted = sf.KMeans(3, n_init=2).fit(X, sample_weight=w)
    repeated = sf.KMeans(3, n_init=2).fit(X.repeat(w, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, atol=1e-12)


@given(seeds)
def test_no_step_raises_the_inertia(seed):
    X = np.random.default_rng(seed).lognormal(size=(80, 2))
    model = sf.KMeans(5, n_init=1).fit(X)
    costs = [kmeans.inertia(X, centers) for centers in model.history_]
    assert np.all(np.diff(costs) <= 1e-9)
    assert_allclose(costs[-1], model.inertia_)


def test_seeding_draws_in_proportion_to_squared_distance():
    X, w, rng = np.array([[0.0], [1], [3]]), np.array([1e9, 1, 1]), np.random.default_rng(0)
    second = [kmeans.kmeans_plus_plus(X, 2, rng, w)[1, 0] for _ in range(1000)]
    assert np.mean(np.equal(second, 3)) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_accelerated_labels_are_the_plain_labels(offset):
    X = make_grid(60) / 10 + offset
    assert_array_equal(find_nearest_by_products(X, X[::74]), distances.nearest_center(X, X[::74]))


def test_more_clusters_than_distinct_points_is_rejected():
    with pytest.raises(ValueError, match=r"is 4, but X has only 3 distinct"):
        sf.KMeans(4).fit([1, 1, 2, 2, 3, 3])


def test_empty_clusters_are_refilled():
    model = sf.KMeans(3, init=[0, 0, 1000]).fit([0, 0, 5, 5, 9, 9])
    assert_allclose(np.sort(model.cluster_centers_.ravel()), [0, 5, 9], atol=1e-12)


def test_reaching_max_iter_warns():
    with pytest.warns(sf.ConvergenceWarning, match="max_iter=1"):
        model = sf.KMeans(2, init=[0, 1], max_iter=1).fit(np.arange(50))
    assert not model.converged_


def test_one_point_and_named_columns():
    frame = pd.DataFrame({"a": [0.1], "b": [7]})
    model = sf.KMeans(1).fit(frame)
    assert_array_equal(model.cluster_centers_, [[0.1, 7]])
    with pytest.raises(ValueError, match="columns"):
        model.predict(frame[["b", "a"]])


@pytest.mark.parametrize(
    "parameter", [{"n_clusters": 0}, {"init": [[1, 2]]}, {"init": [1, 2, 3]}, {"tol": -1}]
)
def test_invalid_parameters_are_named(parameter):
    with pytest.raises(ValueError, match=next(iter(parameter))):
        sf.KMeans(**{"n_clusters": 2, **parameter}).fit([1, 2, 3])
