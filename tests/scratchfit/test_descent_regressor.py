import warnings
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn import linear_model

import scratchfit as sf
from scratchfit import GradientDescentRegressor as Descent

pytestmark = pytest.mark.filterwarnings("error")

OPTIMIZERS = ["plain", "momentum", "nesterov", "adam"]
LINE = np.arange(1.0, 6), 1 + 2 * np.arange(1.0, 6)


def make_problem(seed=0, n=70, noise=0.4):
    """Three correlated columns in different units. A smaller `noise` makes them more correlated."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n, 1)) + noise * rng.normal(size=(n, 3))
    return Z * [1, 100, 0.1] + [0, 500, 3], 4 + Z @ [1, -2, 3] + rng.normal(size=n)


def compute_distance(model, expected, X, y):
    return np.linalg.norm((model.coef_ - expected.coef_) * X.std(axis=0)) / y.std()


@pytest.mark.parametrize("batch_size", [None, 1, 2, 16, 29, 1000])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_defaults_reach_the_optimum(optimizer, batch_size):
    X, y = make_problem(n=30, noise=0.7)
    model = Descent(optimizer=optimizer, batch_size=batch_size).fit(X, y)
    assert model.converged_
    assert (
        compute_distance(model, linear_model.LinearRegression().fit(X, y), X, y)
        <= model.distance_
        <= 1e-6
    )


@pytest.mark.parametrize("batch_size", [None, 1, 2])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("standardize", [True, False])
def test_alpha_means_what_it_does_in_ridge(standardize, optimizer, batch_size):
    model = Descent("auto", batch_size, optimizer, standardize, alpha=1).fit([-1, 0, 1], [-2, 0, 2])
    assert_allclose(model.coef_, 4 / 3, rtol=1e-5)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([0, 0.5, 300]), st.sampled_from([None, 1, 8]))
def test_weights_and_penalty_agree_with_scikit_learn(seed, alpha, batch_size):
    X, y = make_problem(seed, n=40)
    w = np.random.default_rng(seed).integers(0, 4, len(y))
    model = Descent(batch_size=batch_size, alpha=alpha).fit(X, y, w)
    expected = linear_model.Ridge(alpha).fit(X, y, w)
    assert_allclose(model.predict(X), expected.predict(X), atol=1e-4)
    J = (w @ (y - expected.predict(X)) ** 2 + alpha * expected.coef_ @ expected.coef_) / (
        2 * len(y)
    )
    assert_allclose(model.history_[-1], J, rtol=1e-9)


@pytest.mark.parametrize("noise", [1e-1, 1e-2, 1e-4, 1e-7])
@pytest.mark.parametrize("optimizer", ["plain", "nesterov"])
def test_distance_bounds_the_error_at_any_condition_number(optimizer, noise):
    X, y = make_problem(noise=noise)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = Descent(optimizer=optimizer, max_epochs=6000).fit(X, y)
    assert compute_distance(model, sf.LinearRegression().fit(X, y), X, y) <= model.distance_
    assert model.converged_ == (not caught)
    assert model.converged_ or noise < 1e-1


def test_a_flat_cost_curve_is_not_convergence():
    X, y = sf.datasets.load("advertising", as_frame=False)
    with pytest.warns(sf.ConvergenceWarning, match="standardize=True"):
        model = Descent(1e-5, standardize=False, max_epochs=4000).fit(X, y)
    assert model.history_[-1] > 0.9999 * model.history_[-2]
    assert not model.converged_


def test_defaults_fit_large_features():
    x = np.linspace(500, 3000, 20)
    model = Descent().fit(x, 50 + 0.1 * x)
    assert_allclose([model.intercept_, *model.coef_], [50, 0.1])


@pytest.mark.parametrize("rate", [0.2, 0.17])
def test_a_rate_past_the_limit_raises_and_names_it(rate):
    with pytest.raises(sf.DivergenceError, match=r"0\.169"):
        Descent(rate, standardize=False, max_epochs=3).fit(*LINE)


@pytest.mark.parametrize(
    ("optimizer", "factor"), [("plain", 1), ("momentum", 1.9), ("nesterov", 1.9 / 2.8)]
)
def test_each_limit_is_sharp(optimizer, factor):
    A = np.column_stack([np.ones(5), LINE[0]])
    limit = factor * sf.descent.stability_limit(A)
    assert Descent(0.99 * limit, None, optimizer, standardize=False).fit(*LINE).converged_
    with pytest.raises(sf.DivergenceError):
        Descent(1.01 * limit, None, optimizer, standardize=False).fit(*LINE)
    gradient = partial(sf.descent.gradient, A, LINE[1])
    assert abs(sf.optimizers.descend(gradient, [0, 0], 1.01 * limit, 2000, optimizer)[-1, 1]) > 1e6


@pytest.mark.parametrize(
    "params",
    [
        {"batch_size": 1},
        {"batch_size": 8, "max_epochs": 1},
        {"batch_size": 8, "optimizer": "momentum"},
        {"schedule": "cosine"},
        {"loss": "huber"},
        {"loss": sf.losses.squared},
    ],
)
def test_divergence_is_caught_while_running(params):
    with pytest.raises(sf.DivergenceError, match="learning_rate is 5"):
        Descent(5, **params).fit(*make_problem())


@pytest.mark.parametrize("scale", [1e2, 1e5, 1e30])
def test_one_sample_descent_on_large_raw_features_raises_divergence(scale):
    X, y = make_problem()
    with pytest.raises(sf.DivergenceError, match=r"standardize=True"):
        Descent(0.01, batch_size=1, standardize=False).fit(scale * X, y)


def test_history_and_path_are_the_textbook_loop():
    A, y = np.column_stack([np.ones(5), LINE[0]]), LINE[1]
    model = Descent(0.05, standardize=False, max_epochs=200, tol=None).fit(*LINE)
    path = sf.optimizers.descend(partial(sf.descent.gradient, A, y), [0, 0], 0.05, 200)
    assert_allclose(model.path_, path)
    assert_allclose(model.history_, [sf.descent.cost(A, y, beta) for beta in path])


def test_one_sample_steps_are_those_of_scikit_learn():
    X, y = np.random.default_rng(1).normal(size=(100, 3)), make_problem(n=100)[1]
    model = Descent(0.02, 1, standardize=False, max_epochs=1, tol=None, random_state=3).fit(X, y)
    order = np.random.default_rng(3).permutation(100)
    peer = linear_model.SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.02, max_iter=1, tol=None, shuffle=False
    ).fit(X[order], y[order])
    assert_allclose(model.predict(X), peer.predict(X))


def test_a_schedule_removes_the_noise_of_a_constant_rate():
    X, y = make_problem()
    best = Descent().fit(X, y).history_[-1]
    with pytest.warns(sf.ConvergenceWarning, match="noisy"):
        constant = Descent(0.05, 1, max_epochs=100).fit(X, y)
    decaying = Descent(0.05, 1, max_epochs=100, tol=None, schedule="cosine").fit(X, y)
    assert decaying.history_[-1] - best < (constant.history_[-20:].mean() - best) / 100


def test_early_stopping_keeps_the_best_epoch():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 40))
    y = 2 * X[:, 0] + rng.normal(size=60)
    model = Descent(early_stopping=True, patience=5).fit(X, y)
    assert model.n_iter_ - 5 == model.best_epoch_ == model.validation_history_.argmin()
    assert not model.converged_
    _, X_validation, _, y_validation = sf.validation.train_test_split(X, y, test_size=0.2)
    validation_cost = sf.metrics.mse(y_validation, model.predict(X_validation)) / 2
    assert_allclose(model.validation_history_.min(), validation_cost)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_early_stopping_does_not_take_an_overshoot_for_overfitting(optimizer):
    X, y = make_problem(n=1000, noise=1)
    model = Descent(optimizer=optimizer, early_stopping=True).fit(X, y)
    assert compute_distance(model, Descent().fit(X, y), X, y) < 0.05


@pytest.mark.parametrize("batch_size", [None, 1, 16])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_huber_agrees_with_scikit_learn(optimizer, batch_size):
    X, y = make_problem(n=30, noise=2)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y[::10] += 30
    model = Descent(optimizer=optimizer, batch_size=batch_size, loss="huber").fit(X, y)
    assert (
        compute_distance(model, linear_model.HuberRegressor(alpha=0, tol=1e-9).fit(X, y), X, y)
        < 1e-4
    )


@pytest.mark.parametrize("outlier", [40, 1e12])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_huber_ignores_an_outlier_from_an_exact_line(optimizer, outlier):
    x = np.arange(9.0)
    model = Descent(optimizer=optimizer, loss="huber").fit(x, 2 * x + 1 + outlier * (x == 4))
    assert_allclose([model.intercept_, *model.coef_], [1, 2], atol=1e-4)


def test_huber_does_not_stall_short_of_a_rare_group():
    x = (np.arange(200) < 3).astype(float)
    assert_allclose(Descent(loss="huber").fit(x, 5 * x).coef_, 5, rtol=1e-4)


def log_cosh(r):
    return np.logaddexp(r, -r) - np.log(2), np.tanh(r)


@pytest.mark.parametrize(("scale", "batch_size"), [(1, 10), (30, None)])
@pytest.mark.parametrize("loss", [log_cosh, sf.losses.huber, lambda r: (r**4, 4 * r**3)])
def test_any_smooth_loss_reaches_its_own_minimum(loss, scale, batch_size):
    X, y = make_problem(n=40, noise=2)
    X, y = (X - X.mean(axis=0)) / X.std(axis=0), y * scale
    model = Descent(loss=loss, batch_size=batch_size).fit(X, y)
    best = minimize(lambda b: loss(y - b[0] - X @ b[1:])[0].mean(), np.zeros(4), tol=1e-10)
    assert_allclose(model.path_[-1], best.x, atol=1e-3 * scale)
    assert_allclose(model.history_[-1], best.fun, rtol=1e-7)


def test_a_nonsmooth_loss_ends_near_its_optimum_and_warns():
    X, y = make_problem(noise=1)
    with pytest.warns(sf.ConvergenceWarning, match="corner"):
        model = Descent(loss=lambda r: (np.abs(r), np.sign(r)), max_epochs=600).fit(X, y)
    expected = linear_model.QuantileRegressor(alpha=0).fit(X, y)
    assert_allclose(model.history_[-1], sf.metrics.mae(y, expected.predict(X)), rtol=1e-3)


@pytest.mark.parametrize("alpha", [0, 1])
def test_more_columns_than_rows(alpha):
    X, y = np.random.default_rng(0).normal(size=(8, 30)), np.arange(8.0)
    expected = sf.Ridge(alpha).fit(X, y)
    assert_allclose(Descent(alpha=alpha).fit(X, y).predict(X), expected.predict(X), atol=1e-4)


def test_duplicate_columns_in_other_units_converge():
    celsius = np.random.default_rng(0).normal(20, 0.5, 50)
    X = np.column_stack([celsius, celsius + 273.15, 1.8 * celsius + 32])
    y = np.sin(celsius)
    expected = sf.LinearRegression().fit(celsius, y).predict(celsius)
    assert_allclose(Descent().fit(X, y).predict(X), expected, atol=1e-5)


def test_a_coarsely_rounded_column_does_not_hide_collinearity_in_the_others():
    u, v = np.random.default_rng(0).normal(size=(2, 100))
    X = np.column_stack([1.7e12 + np.arange(100), u, u + 1e-7 * v])
    with pytest.warns(sf.ConvergenceWarning):
        assert Descent(max_epochs=1000).fit(X, v).distance_ > 1e6


def test_no_intercept():
    model = Descent(fit_intercept=False).fit(*LINE)
    assert model.intercept_ == 0
    assert_allclose(model.coef_, 125 / 55)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("learning_rate", 0),
        ("learning_rate", "fast"),
        ("batch_size", 0),
        ("optimizer", "sgd"),
        ("schedule", "slow"),
        ("schedule", lambda t, T: -1),
        ("momentum", 1),
        ("max_epochs", 2.5),
        ("tol", -1),
        ("standardize", "no"),
        ("loss", "absolute"),
        ("loss", np.abs),
        ("loss", lambda r: (r**2, -2 * r)),
    ],
)
def test_an_invalid_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        Descent(**{name: value}).fit(*LINE)


def make_raw_powers(degree=4, low=1, high=5):
    """Raw powers of x, an orthonormal basis of their centred span, and a noisy target."""
    x = np.linspace(low, high, 40)
    z = np.linspace(-1, 1, 40)
    basis = np.linalg.qr(np.vander(z, degree + 1, increasing=True)).Q[:, 1:]
    y = np.sin(3 * z) + np.random.default_rng(0).normal(0, 0.2, 40)
    return np.vander(x, degree + 1, increasing=True)[:, 1:], basis, y


@pytest.mark.parametrize("powers", [(4, 0, 10), (4, 1990, 2020), (7, 50, 230)])
@pytest.mark.parametrize(
    "params", [{}, {"method": "plain"}, {"batch_size": 1}, {"batch_size": 8, "optimizer": "adam"}]
)
def test_raw_powers_give_the_least_squares_fit(params, powers):
    X, basis, y = make_raw_powers(*powers)
    model = Descent(**params).fit(X, y)
    assert model.converged_
    assert_allclose(model.predict(X), y.mean() + basis @ (y @ basis), atol=1e-5)
    assert_allclose(model.path_[-1], [model.intercept_, *model.coef_])
    assert_allclose(model.history_[[0, -1]], [y.var() / 2, np.var(y - model.predict(X)) / 2], 1e-5)


@pytest.mark.parametrize("alpha", [0, 1e-4])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("shape", ["tall", "dependent", "wide"])
def test_whitening_with_weights_and_a_penalty(shape, fit_intercept, alpha):
    X, _, y = make_raw_powers(5)
    rng = np.random.default_rng(0)
    if shape == "dependent":
        X = np.column_stack([X, X[:, 0] + X[:, 1], np.zeros(40)])
    elif shape == "wide":
        X = X[:, :1] + 1e-3 * rng.normal(size=(40, 1100))
    w = rng.integers(1, 4, 40)
    model = Descent(alpha=alpha, fit_intercept=fit_intercept).fit(X, y, w)
    expected = sf.Ridge(alpha, fit_intercept).fit(X, y, w)
    assert_allclose(model.predict(X), expected.predict(X), atol=1e-7)
    assert not model.coef_[~X.any(axis=0)].any()
    assert fit_intercept or model.intercept_ == 0


@pytest.mark.parametrize("loss", ["huber", log_cosh])
def test_whitening_under_other_losses(loss):
    X, basis, y = make_raw_powers()
    y[::9] += 5
    expected = Descent(loss=loss).fit(basis, y).predict(basis)
    assert_allclose(Descent(loss=loss).fit(X, y).predict(X), expected, atol=1e-5)


@pytest.mark.parametrize("params", [{"learning_rate": 0.2}, {"max_epochs": 5000}])
def test_an_explicit_rate_or_epoch_limit_disables_whitening(params):
    X, _, y = make_raw_powers()
    with pytest.warns(sf.ConvergenceWarning):
        assert not Descent(**params).fit(X, y).converged_


@pytest.mark.parametrize(
    ("noise", "params", "solver"),
    [
        (5, {}, "gradient_descent"),
        (0.4, {}, "matrix_powers"),
        (0.4, {"method": "plain"}, "gradient_descent"),
        (1e-4, {}, "whitened_gradient_descent"),
    ],
)
def test_the_fit_calls_the_printed_functions(noise, params, solver, trace_calls):
    model, (X, y) = Descent(**params), make_problem(noise=noise)
    printed = {f"descent.{name}" for name in ("cost", "gradient", "curvatures", "distance_bound")}
    assert printed | {"optimizers.plain"} <= trace_calls(lambda: model.fit(X, y)).functions
    assert model.solver_ == solver


@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
def test_mini_batch_huber_descent_calls_the_printed_functions(optimizer, trace_calls):
    model = Descent(batch_size=2, optimizer=optimizer, loss="huber", max_epochs=2, tol=None)
    printed = {
        "descent.batches",
        "descent.loss_gradient",
        "losses.huber",
        f"optimizers.{optimizer}",
    }
    assert printed <= trace_calls(lambda: model.fit(*LINE)).functions


def test_a_fit_that_diverges_leaves_the_previous_fit():
    model = Descent().fit(*LINE)
    with pytest.raises(sf.DivergenceError):
        model.set_params(learning_rate=5).fit(*make_problem())
    assert_allclose(model.predict([10]), 21)
