"""Polynomial features, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import clone, config_context, preprocessing
from sklearn.pipeline import make_pipeline

import scratchfit as sf

pytestmark = pytest.mark.filterwarnings("error")


@given(st.integers(1, 5), st.integers(1, 6), st.booleans(), st.booleans(), st.booleans())
def test_order_names_and_powers_are_scikit_learns(p, degree, interaction_only, bias, plain):
    X = pd.DataFrame(np.random.default_rng(p).normal(size=(4, p))).add_prefix("c")
    settings = {"degree": degree, "interaction_only": interaction_only, "include_bias": bias}
    actual = sf.PolynomialFeatures(**settings, method="plain" if plain else "auto")
    reference = preprocessing.PolynomialFeatures(**settings)
    assert_allclose(actual.fit_transform(X), reference.fit_transform(X))
    assert_array_equal(actual.get_feature_names_out(), reference.get_feature_names_out())
    assert_array_equal(actual.powers_, reference.powers_)


def test_integers_do_not_wrap_around():
    assert_allclose(sf.PolynomialFeatures(6).fit_transform([2024])[0, -1], float(2024**6))


def test_overflow_is_rejected():
    with pytest.raises(ValueError, match="overflows at degree 3"):
        sf.PolynomialFeatures(3).fit_transform([1e150])


@pytest.mark.parametrize("kind", [sf.PolynomialFeatures, sf.PolynomialRegression])
@pytest.mark.parametrize(("p", "degree"), [(20, 8), (1, 10**6), (3000, 10**9), (1, 1000)])
def test_too_much_work_is_rejected_with_the_limit(kind, p, degree):
    with pytest.raises(ValueError, match=r"degree.*limit is \d"):
        kind(degree).fit(np.ones((2, p)), [0, 1])


@pytest.mark.parametrize("cls", [sf.PolynomialFeatures, sf.SplineFeatures])
def test_set_output_carries_names_and_index_through_a_pipeline(cls):
    X = pd.DataFrame({"a": np.arange(30.0), "b": np.cos(np.arange(30))}, index=range(100, 130))
    pipeline = clone(make_pipeline(cls(), sf.Ridge()).set_output(transform="pandas")).fit(X, X.a)
    plain = cls().fit(X)
    expected = pd.DataFrame(plain.transform(X), X.index, plain.get_feature_names_out())
    pd.testing.assert_frame_equal(pipeline[0].transform(X), expected)
    assert_array_equal(pipeline[-1].feature_names_in_, expected.columns)
    with config_context(transform_output="pandas"):
        pd.testing.assert_frame_equal(plain.transform(X), expected)
        assert isinstance(plain.set_output(transform="default").transform(X), np.ndarray)


def test_every_interaction_of_very_many_features_is_counted_and_rejected():
    assert sf.features.count_terms(10_000, 10**6, interaction_only=True) == 2**10_000
    with pytest.raises(ValueError, match="about 1e3010 columns"):
        sf.PolynomialFeatures(10**6, interaction_only=True).fit(np.ones((1, 10_000)))
