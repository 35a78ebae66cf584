"""Tests, intervals and diagnostics, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

import scratchfit as sf
from scratchfit.inference import f_test, vif

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 3)) + 2
    return X, X @ [1, 0.1, -2] + rng.normal(size=40), rng.uniform(0.2, 5, 40)


@pytest.fixture(params=["linear", "no intercept", "quadratic"])
def pair(request, data):
    """Our fit, statsmodels' fit, and the function that makes its design."""
    X, y, w = data
    model, features = {
        "linear": (sf.LinearRegression(), sf.PolynomialFeatures(1)),
        "no intercept": (sf.LinearRegression(False), sf.PolynomialFeatures(1, include_bias=False)),
        "quadratic": (sf.PolynomialRegression(2), sf.PolynomialFeatures(2)),
    }[request.param]
    return model.fit(X, y, w), sm.WLS(y, features.fit_transform(X), w).fit(), features.transform


def test_summary(pair):
    model, reference, _ = pair
    actual = model.summary(level=0.9)
    table = [
        reference.params,
        reference.bse,
        reference.tvalues,
        reference.pvalues,
        reference.conf_int(0.1),
    ]
    assert_allclose(actual.table, np.column_stack(table))
    assert_allclose(model.p_values_, reference.pvalues[-len(model.coef_) :])
    assert_allclose(
        [actual.r2, actual.adjusted_r2, actual.f_statistic, actual.f_p_value, actual.sigma**2],
        [
            reference.rsquared,
            reference.rsquared_adj,
            reference.fvalue,
            reference.f_pvalue,
            reference.scale,
        ],
    )


def test_intervals(pair, data):
    model, reference, design = pair
    new, w = 2 * data[0][:5], data[2][:5]
    expected = reference.get_prediction(design(new), weights=w)
    assert_allclose(model.predict(new, return_std=True)[1], expected.se_mean)
    assert_allclose(model.confidence_interval(new, 0.8), expected.conf_int(alpha=0.2).T)
    assert_allclose(model.prediction_interval(new, 0.8, w), expected.conf_int(True, 0.2).T)


def test_diagnostics(pair, data):
    model, reference, _ = pair
    influence = sm.OLS(reference.model.wendog, reference.model.wexog).fit().get_influence()
    expected = [
        reference.fittedvalues,
        reference.resid,
        influence.hat_matrix_diag,
        influence.resid_studentized_internal,
        influence.resid_studentized_external,
        influence.cooks_distance[0],
    ]
    assert_allclose(model.diagnostics(*data), np.column_stack(expected))
    with pytest.raises(ValueError, match="given to fit"):
        model.diagnostics(*data[:2])


def test_f_test(pair, data):
    X, y, w = data
    model, reference, _ = pair
    F, p, extra = reference.compare_f_test(sm.WLS(y, X[:, :1], w).fit())
    small = sf.LinearRegression(False).fit(X[:, :1], y, w)
    assert_allclose(f_test(small, model), [F, p, extra, reference.df_resid])


def test_f_test_rejects_what_it_cannot_compare(data):
    X, y, _ = data
    small, large = sf.LinearRegression().fit(X[:, 0], y), sf.LinearRegression().fit(X, y)
    with pytest.raises(ValueError, match="smaller model first"):
        f_test(large, small)
    with pytest.raises(ValueError, match="different y"):
        f_test(small, sf.LinearRegression().fit(X, 2 * y))
    with pytest.raises(ValueError, match="penalty"):
        f_test(small, sf.PolynomialRegression(alpha=1).fit(X, y))
    with pytest.raises(TypeError, match="large is a Ridge"):
        f_test(small, sf.Ridge().fit(X, y))


def test_vif(data):
    X = data[0]
    expected = [variance_inflation_factor(sm.add_constant(X), j) for j in (1, 2, 3)]
    assert_allclose(vif(X * [1e-150, 1, 1e150]), expected)
    frame = pd.DataFrame(X, columns=list("abc")).assign(copy=X[:, 0] + 273.15, one=1)
    assert_allclose(vif(frame)[["a", "b", "copy", "one"]], [np.inf, expected[1], np.inf, np.inf])


def test_each_output_is_its_own_fit(data):
    X, y, w = data
    Y = np.column_stack([1e100 * y, w])
    both, one = sf.LinearRegression().fit(X, Y), sf.LinearRegression().fit(X, w)
    assert_allclose(both.summary(output=1).table, one.summary().table)
    assert_allclose(both.diagnostics(X, Y, output=1), one.diagnostics(X, w))
    assert_allclose(both.prediction_interval(X)[0][:, 1], one.prediction_interval(X)[0])
    with pytest.raises(ValueError, match="output is 2"):
        both.summary(output=2)


def test_rows_without_weight_give_no_degrees_of_freedom(data):
    X, y, _ = data
    weighted = sf.LinearRegression().fit(X, y, np.arange(40) < 10)
    assert_allclose(
        weighted.summary().table, sf.LinearRegression().fit(X[:10], y[:10]).summary().table
    )


def test_an_exact_fit_claims_no_certainty():
    model = sf.LinearRegression().fit([0, 1], [1, 3])
    assert np.isnan([*model.stderr_, *model.p_values_, *model.prediction_interval(2)[0]]).all()
    assert model.diagnostics([0, 1], [1, 3])["cooks_distance"].isna().all()
    assert "fitted exactly" in str(model.summary())
    assert "tests mean nothing" in str(model.fit([0, 1, 2], [0.1, 0.2, 0.3]).summary())


def test_constant_y_has_the_r2_of_the_metric():
    model = sf.LinearRegression().fit([0, 1, 5], [0.1] * 3)
    assert model.summary().r2 == model.score([0, 1, 5], [0.1] * 3)


def test_column_names_stay_text_and_the_page_picks_the_colours(data):
    X, y, _ = data
    frame = pd.DataFrame(X, columns=["<b>size</b>", "$ & $", "intercept"])
    summary = sf.LinearRegression().fit(frame, y).summary()
    html = summary._repr_html_()
    assert "&lt;b&gt;size" in html and "<b>" not in html and "color" not in html
    assert "<b>size</b>" in str(summary)


@pytest.mark.parametrize("level", [95, 0, -1, "high"])
def test_a_level_is_a_fraction(data, level):
    with pytest.raises(ValueError, match="level"):
        sf.LinearRegression().fit(*data).confidence_interval(data[0], level)
