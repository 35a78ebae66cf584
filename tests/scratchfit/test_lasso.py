import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

import scratchfit as sf

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10_000)
both_methods = pytest.mark.parametrize("method", ["auto", "plain"])
EXACT = {"tol": 1e-13, "max_iter": 1_000_000}


def make_problem(seed, n=40, p=6):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))) * rng.uniform(0.3, 3, p)
    return X, 4 + X[:, :3] @ [2, -1, 0.5] + rng.normal(size=n), rng.integers(0, 4, n)


@both_methods
@settings(max_examples=10)
@given(seeds, st.floats(1e-3, 3), st.sampled_from([0.1, 0.5, 1.0]), st.booleans())
def test_agrees_with_scikit_learn(method, seed, alpha, l1_ratio, fit_intercept):
    X, y, w = make_problem(seed)
    params = {"alpha": alpha, "l1_ratio": l1_ratio, "fit_intercept": fit_intercept}
    actual = sf.ElasticNet(**params, method=method).fit(X, y, w)
    expected = linear_model.ElasticNet(**params, **EXACT).fit(X, y, w)
    assert_allclose(actual.coef_, expected.coef_, atol=1e-7)
    assert_allclose(actual.intercept_, expected.intercept_, atol=1e-7)
    assert_array_equal(actual.coef_ == 0, expected.coef_ == 0)


@pytest.mark.parametrize("l1_ratio", [0.5, 1])
@pytest.mark.parametrize(("n", "p"), [(10, 60), (150, 60)])
def test_paths_agree_with_scikit_learn(n, p, l1_ratio):
    X, y, _ = make_problem(0, n, p)
    alphas, coefs, intercepts = sf.lasso_path(X, y, l1_ratio=l1_ratio)
    expected = linear_model.enet_path(X - X.mean(0), y - y.mean(), l1_ratio=l1_ratio, **EXACT)
    assert_allclose(alphas, expected[0])
    assert_allclose(coefs, expected[1].T, atol=1e-6)
    assert_allclose(intercepts, y.mean() - coefs @ X.mean(0))
    assert not coefs[0].any()


def test_a_path_keeps_the_order_of_its_penalties():
    X, y, w = make_problem(1)
    _, coefs, _ = sf.lasso_path(X, y, [0.1, 2, 0.5], sample_weight=w)
    assert_allclose(coefs, [sf.Lasso(a).fit(X, y, w).coef_ for a in (0.1, 2, 0.5)], atol=1e-9)


@settings(max_examples=10)
@given(seeds, st.sampled_from([1e-200, 1e-150, 1e-3, 1e150, 1e200]), st.sampled_from([1e-90, 1e90]))
def test_shift_scale_row_order_and_repeated_rows(seed, x_unit, y_unit):
    X, y, w = make_problem(seed)
    rows = np.random.default_rng(seed).permutation(np.arange(40).repeat(w))
    transformed = sf.Lasso(0.2 * x_unit * y_unit).fit(
        (X[rows] + 1e4) * x_unit, (y[rows] + 1e4) * y_unit
    )
    assert_allclose(
        transformed.coef_ * x_unit / y_unit, sf.Lasso(0.2).fit(X, y, w).coef_, atol=1e-8
    )


@both_methods
def test_alpha_means_what_it_means_elsewhere(method):
    x = np.array([-1, 0, 1])
    assert_allclose(sf.Lasso(1, method=method).fit(x, 2 * x).coef_, 0.5)
    assert_allclose(sf.ElasticNet(1 / 3, 0, method=method).fit(x, 2 * x).coef_, 4 / 3)


@pytest.mark.parametrize(("gap", "alpha"), [(1e-2, 1e-8), (1e-4, 1e-12), (1e-5, 0)])
def test_nearly_equal_columns_are_solved_or_reported(gap, alpha):
    x = np.arange(1.0, 11)
    X = np.column_stack([x, x + gap * (-1) ** x])
    assert_allclose(sf.Lasso(alpha).fit(X, X.sum(axis=1)).coef_, [1, 1], atol=1e-3)
    with pytest.warns(sf.ConvergenceWarning, match="did not converge"):
        model = sf.Lasso(alpha, max_iter=300, method="plain").fit(X, X.sum(axis=1))
    assert not model.converged_


@pytest.mark.parametrize("seed", range(5))
def test_convergence_is_not_reported_while_the_cost_still_falls(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(1, 5, 9), rng.normal(size=9)
    X = np.vander(x, 8)[:, :-1]
    best = np.polynomial.Polynomial.fit(x, y, 7)(x)
    with warnings.catch_warnings(action="ignore", category=sf.ConvergenceWarning):
        model = sf.Lasso(0).fit(X, y)
    assert not model.converged_ or abs(model.predict(X) - best).max() < 0.02


@both_methods
def test_hard_columns(method):
    i, model = np.arange(8.0), sf.Lasso(1e-12, method=method)
    model.fit(np.column_stack([1e6 * i, i % 2, np.ones(8)]), 1 + 2 * i + 5 * (i % 2))
    assert_allclose([model.intercept_, *model.coef_], [1, 2e-6, 5, 0], rtol=1e-8)
    assert_allclose(model.fit(1.7e9 + i, 3 + 2 * i).predict(1.7e9 + i), 3 + 2 * i)
    assert_allclose(
        model.fit(np.datetime64("2024-01-01") + np.arange(8).astype("m8[D]"), 3 + 2 * i).coef_, 2
    )
    model.fit([0.1, 0.1, 0.1], [1, 2, 7.3])
    assert_allclose([model.intercept_, *model.coef_], [10.3 / 3, 0])
    model.fit([0, 1, 2], [0, 0, 3], [1, 1, 4])
    assert_allclose([model.intercept_, *model.coef_], [-4 / 7, 12 / 7])
    assert model.fit([[1, 2]], [5]).predict([[3, 4]]) == 5


@pytest.mark.parametrize("alpha", [0, 1e-6, 0.3])
def test_repeated_columns_share_one_coefficient(alpha):
    X, y, _ = make_problem(2)
    doubled = sf.Lasso(alpha).fit(np.hstack([X, X]), y).coef_
    assert_allclose(doubled[:6] + doubled[6:], sf.Lasso(alpha).fit(X, y).coef_, atol=1e-8)


def test_outputs_are_fitted_alone():
    X, y, _ = make_problem(3)
    Y = np.column_stack([y, y**2])
    separate = [sf.Lasso(0.1).fit(X, column).predict(X) for column in Y.T]
    assert_allclose(sf.Lasso(0.1).fit(X, Y).predict(X), np.transpose(separate))


@pytest.mark.parametrize("name", ["Lasso", "ElasticNet"])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("feature_count", [1, 6, 40])
def test_a_column_vector_y_gives_the_shapes_of_scikit_learn(feature_count, fit_intercept, name):
    X = np.random.default_rng(0).normal(size=(200, feature_count))
    y = 3 + X[:, :1] + np.sin(X[:, -1:])
    actual = getattr(sf, name)(0.1, fit_intercept=fit_intercept).fit(X, y)
    expected = getattr(linear_model, name)(0.1, fit_intercept=fit_intercept, **EXACT).fit(X, y)
    assert_allclose(actual.coef_, expected.coef_, atol=1e-8, strict=True)
    assert_allclose(actual.intercept_, expected.intercept_, atol=1e-8, strict=True)
    assert_allclose(actual.predict(X), expected.predict(X), atol=1e-8, strict=True)
    assert actual.score(X, y) == pytest.approx(expected.score(X, y))


@pytest.mark.parametrize(
    "params", [{"alpha": -1}, {"l1_ratio": 2}, {"max_iter": 0}, {"method": "fast"}]
)
def test_invalid_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        sf.ElasticNet(**params).fit([1, 2], [1, 2])


def test_negative_penalties_on_a_path_are_refused():
    with pytest.raises(ValueError, match="alphas"):
        sf.lasso_path([1, 2], [1, 2], [1, -1])


@pytest.mark.parametrize("shape", [(60, 8), (30, 90), (12, 12)])
@pytest.mark.parametrize(
    "kind", ["as drawn", "copied column", "constant column", "0 or 1", "exact"]
)
@pytest.mark.parametrize("seed", range(2))
def test_every_point_of_a_path_is_a_minimum(shape, kind, seed):
    X, y, _ = make_problem(seed, *shape)
    if kind == "copied column":
        X[:, 4] = X[:, 0]
    elif kind == "constant column":
        X[:, 4] = 7
    elif kind == "0 or 1":  # several columns then join the path at the same penalty
        X, y = 1.0 * (X > 0), y.round()
    elif kind == "exact":
        y = X[:, 0] - X[:, 1]
    alphas, coefs, _ = sf.lasso_path(X, y)
    X, y = X - X.mean(0), y - y.mean()
    for alpha, beta in zip(alphas[::9], coefs[::9], strict=True):
        assert sf.coordinate.is_optimal(X, y, beta, alpha, 0, 1e-9)


@pytest.mark.parametrize("l1_ratio", [0.5, 1])
@pytest.mark.parametrize(
    ("n", "p", "shared"),
    [(600, 200, 0), (600, 200, 0.3), (900, 60, 0), (900, 60, 0.3), (30, 90, 0)],
)
def test_answers_with_many_coefficients_agree_with_scikit_learn(n, p, shared, l1_ratio):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(n, p)) + shared * rng.normal(size=(n, 1))) * rng.uniform(0.3, 3, p)
    X[:, -1] = 5
    y = X @ rng.normal(size=p) + rng.normal(size=n)
    actual = sf.ElasticNet(0.02, l1_ratio).fit(X, y)
    expected = linear_model.ElasticNet(0.02, l1_ratio=l1_ratio, **EXACT).fit(X, y)
    assert_allclose(actual.coef_, expected.coef_, atol=1e-8)
    assert_array_equal(actual.coef_ == 0, expected.coef_ == 0)


def test_a_path_treats_copied_columns_as_a_single_fit_does():
    X, y, _ = make_problem(0)
    X = X[:, [0, 0, 1]]
    alphas, coefs, _ = sf.lasso_path(X, y)
    assert_allclose(coefs[-1], sf.Lasso(alphas[-1]).fit(X, y).coef_, atol=1e-2)


def make_offset_problem(seed, offset, n=30, p=4):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n, p))
    return Z + offset * rng.uniform(0.5, 2, p), 5 + Z @ rng.normal(size=p) + rng.normal(size=n)


def solve_exactly(X, y, l1, l2, sign, fit_intercept=False):
    """Solve for these signs in exact arithmetic, and prove that the answer is the minimum."""
    exact = np.vectorize(Fraction, otypes=[object])
    X, y, l1, l2, sign = map(exact, (X, y, len(y) * l1, len(y) * l2, sign))
    mean = fit_intercept * y.sum() / len(y)
    X, y, active = X - fit_intercept * X.sum(0) / len(y), y - mean, sign != 0
    G = X[:, active].T @ X[:, active] + l2 * exact(np.eye(active.sum()))
    rows = np.column_stack([G, y @ X[:, active] - l1 * sign[active]])
    for j in range(len(rows)):
        pivot = rows[j] / rows[j, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[j] = pivot
    fitted = X[:, active] @ rows[:, -1]
    assert l1 == 0 or all(rows[:, -1] * sign[active] > 0)
    assert all(abs((y - fitted) @ X[:, ~active]) <= l1)
    return (mean + fitted).astype(float)


@pytest.mark.parametrize("offset", [1e4, 1e6, 1e8, 1e9])
@pytest.mark.parametrize("l1_ratio", [0.5, 1])
@pytest.mark.parametrize("shape", [(30, 4), (6, 9)])
@pytest.mark.parametrize("seed", range(3))
def test_large_offsets_with_no_intercept(seed, shape, l1_ratio, offset):
    X, y = make_offset_problem(seed, offset, *shape)
    model = sf.ElasticNet(0.05, l1_ratio, fit_intercept=False).fit(X, y)
    best = solve_exactly(X, y, 0.05 * l1_ratio, 0.05 * (1 - l1_ratio), np.sign(model.coef_))
    assert_allclose(model.predict(X), best, rtol=0, atol=1e-14 * offset * y.std())


def test_large_offsets_with_weights_copied_columns_and_a_path():
    X, y = make_offset_problem(0, 1e8)
    w, alphas = np.arange(30) % 3, [1e9, 0.3, 0.01, 0]
    doubled = sf.lasso_path(np.hstack([X, X]), y, alphas, sample_weight=w, fit_intercept=False)[1]
    separate = [sf.Lasso(a, False).fit(X.repeat(w, 0), y.repeat(w)).coef_ for a in alphas]
    assert_allclose(doubled[:, :4] + doubled[:, 4:], separate, atol=1e-5)


@pytest.mark.parametrize(("method", "offset"), [("plain", 1e8), ("plain", 1e10), ("auto", 1e14)])
def test_offsets_too_large_to_solve_are_reported(method, offset):
    model = sf.Lasso(0.05, fit_intercept=False, max_iter=50, method=method)
    with pytest.warns(sf.ConvergenceWarning, match="centre"):
        assert not model.fit(*make_offset_problem(0, offset)).converged_


def make_parallel_problem(seed, gap, n=20, p=4):
    """All columns but the last differ by `gap`, and y depends on their differences."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n, p))
    X = np.column_stack([rng.normal(size=(n, 1)) + gap * Z[:, :-1], Z[:, -1]])
    return X, 3 + X[:, 0] + Z @ rng.normal(size=p) + rng.normal(size=n)


@pytest.mark.parametrize("gap", [1e-5, 1e-6, 1e-8, 1e-9])
@pytest.mark.parametrize(
    ("shape", "relative_alpha", "l1_ratio"),
    [((20, 4), 0, 1), ((20, 4), 0.01, 1), ((20, 4), 0.01, 0.5), ((6, 9), 0.1, 1)],
)
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_nearly_parallel_columns(fit_intercept, shape, relative_alpha, l1_ratio, gap):
    X, y = make_parallel_problem(1, gap, *shape)
    alpha = relative_alpha * gap
    model = sf.ElasticNet(alpha, l1_ratio, fit_intercept).fit(X, y)
    penalties = alpha * l1_ratio, alpha * (1 - l1_ratio)
    best = solve_exactly(X, y, *penalties, np.sign(model.coef_), fit_intercept)
    assert_allclose(model.predict(X), best, rtol=0, atol=max(1e-7, 1e-14 / gap) * y.std())


def test_a_difference_in_the_tenth_digit_is_found():
    X, y = make_parallel_problem(1, 1e-10)
    best = solve_exactly(X, y, 0, 0, np.ones(4), True)
    assert_allclose(sf.Lasso(0).fit(X, y).predict(X), best, rtol=0, atol=1e-4 * y.std())


def test_nearly_parallel_columns_with_weights_copies_and_a_path():
    X, y = make_parallel_problem(0, 1e-9)
    w, alphas = np.arange(20) % 3, [0.3, 1e-3, 1e-7, 1e-11, 0]
    _, coefs, intercepts = sf.lasso_path(np.hstack([X, X]), y, alphas, sample_weight=w)
    separate = [sf.Lasso(a).fit(X.repeat(w, 0), y.repeat(w)).predict(X) for a in alphas]
    assert_allclose(coefs @ np.hstack([X, X]).T + intercepts[:, None], separate, atol=1e-4)
    best = solve_exactly(X.repeat(w, 0), y.repeat(w), 0, 0, np.ones(4), True)
    assert_allclose(separate[-1].repeat(w), best, atol=1e-5)


def test_nearly_parallel_columns_that_outnumber_the_rows():
    X, y = make_parallel_problem(0, 1e-10, 6, 30)
    assert_allclose(sf.Lasso(0).fit(X, y).predict(X), y, atol=1e-4)


@pytest.mark.parametrize(("method", "gap"), [("plain", 1e-8), ("plain", 1e-11), ("auto", 1e-13)])
def test_columns_too_nearly_parallel_to_solve_are_reported(method, gap):
    with pytest.warns(sf.ConvergenceWarning, match="nearly collinear"):
        assert (
            not sf.Lasso(0, max_iter=50, method=method)
            .fit(*make_parallel_problem(0, gap))
            .converged_
        )


@pytest.mark.parametrize("alpha", [0, 1e-10, 1e-6])
@pytest.mark.parametrize("kind", ["copies", "other units", "dummies", "wide"])
def test_columns_that_are_dependent_to_rounding_need_no_qr(kind, alpha):
    X, y, _ = make_problem(0, *((20, 100) if kind == "wide" else (3000, 6)))
    X += 2000
    more = {"copies": X, "other units": 1.8 * X + 32, "dummies": np.eye(3)[np.arange(len(X)) % 3]}
    model = sf.Lasso(alpha).fit(np.hstack([X, more.get(kind, X[:, :0])]), y)
    assert model.converged_
    assert model.solver_ != "qr"


@pytest.mark.parametrize("estimator_class", [sf.Lasso, sf.ElasticNet])
@pytest.mark.parametrize(
    ("method", "solver"), [("auto", "active_set"), ("plain", "coordinate_descent")]
)
def test_the_fit_calls_the_printed_functions(method, solver, estimator_class, trace_calls):
    model = estimator_class(method=method)
    calls = trace_calls(lambda: model.fit(*make_problem(0, 300)))
    assert {"coordinate.coordinate_sweep", "coordinate.soft_threshold"} <= calls.functions
    assert model.solver_ == solver


def test_lasso_has_no_l1_ratio_parameter():
    assert list(sf.Lasso().get_params()) == ["alpha", "fit_intercept", "max_iter", "tol", "method"]
