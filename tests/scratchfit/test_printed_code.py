"""On data of the course's size, a default fit runs the functions that the chapters print."""

import re
from pathlib import Path

import numpy as np
import pytest

import scratchfit as sf

CHAPTERS = Path(__file__).parents[2] / "chapters"
LEAST_SQUARES = {"least_squares.normal_equations", "inference.standard_errors"}
KMEANS = {"kmeans.lloyd_step"}
LOESS = {
    "kernels.tricube",
    *(
        f"local.{name}"
        for name in ("fit_loess", "kernel_weights", "radius_from_span", "solve_windows")
    ),
}
#: The chapters write these calculations out in a visible cell, in place of a listing.
WRITTEN_OUT = {
    "inference.standard_errors",
    "features.terms",
    "features.polynomial_features",
    "kmeans.lloyd_step",
    "local.compute_variances",
}
#: An estimator, its default `solver_`, and the printed functions that it must call.
CASES = [
    (sf.LinearRegression(), "normal_equations", {"least_squares.design_matrix", *LEAST_SQUARES}),
    (sf.Ridge(), "qr", {"ridge.ridge_solve", "least_squares.qr_solve"}),
    (
        sf.PolynomialRegression(),
        "normal_equations",
        {"features.terms", "features.polynomial_features", *LEAST_SQUARES},
    ),
    (sf.LocalRegression(), "direct", LOESS),
    (sf.LocalRegression(0.1, robust_iterations=1), "direct", {"local.robustness_weights", *LOESS}),
    (sf.KMeans(), "lloyd", KMEANS),
    (sf.RBFNetwork(), "qr", {"bumps.rbf_features", "bumps.tune_width", *KMEANS}),
]


@pytest.fixture(scope="module")
def printed_functions():
    text = "".join(path.read_text(encoding="utf-8") for path in CHAPTERS.glob("*.md"))
    return WRITTEN_OUT | set(
        re.findall(r"sf\.([\w.]+)", " ".join(re.findall(r"show_source\([^)]*", text)))
    )


@pytest.mark.parametrize(
    ("name", "features"),
    [("cars", None), ("auto", ["weight", "year"]), ("advertising", None), ("mcycle", None)],
)
@pytest.mark.parametrize(
    ("model", "solver", "expected"), CASES, ids=[type(case[0]).__name__ for case in CASES]
)
def test_the_default_fit_runs_the_printed_functions(
    trace_calls, printed_functions, model, solver, expected, name, features
):
    X, y = sf.datasets.load(name, as_frame=False, features=features)
    calls = trace_calls(lambda: model.fit(X, y).predict(X))
    assert expected <= calls.functions & printed_functions
    assert model.solver_ == solver
    assert len(calls.files) <= 9


def test_loess_standard_errors_use_the_printed_formula(trace_calls, printed_functions):
    X, y = sf.datasets.load("mcycle", as_frame=False)
    calls = trace_calls(lambda: sf.LocalRegression().fit(X, y).predict(X, return_std=True))
    assert {"local.compute_variances", *LOESS} <= calls.functions & printed_functions


def test_plain_kmeans_predicts_and_scores_without_a_solver(trace_calls):
    X, model = np.random.default_rng(0).normal(size=(3000, 3)), sf.KMeans(n_init=1, method="plain")
    calls = trace_calls(lambda: (model.fit(X).predict(X), model.score(X)))
    assert not any(name.startswith("_solvers") for name in calls.functions)


def test_weights_and_tests_use_the_printed_functions(trace_calls):
    X, y = sf.datasets.load("cars", as_frame=False)
    model, w = sf.LinearRegression(), 1 / X[:, 0]
    calls = trace_calls(lambda: (model.fit(X, y, w).summary(), model.diagnostics(X, y, w)))
    names = ["t_interval", "p_values", "f_statistic", "studentize", "cooks_distance"]
    assert {"least_squares.weigh_rows", *(f"inference.{name}" for name in names)} <= calls.functions


@pytest.mark.parametrize(
    ("model", "shape", "gap", "solver"),
    [
        (sf.LinearRegression(), (9000, 3), 1e-4, "normal_equations"),
        (sf.LinearRegression(), (50, 3), 1e-7, "qr+refinement"),
        (sf.LinearRegression(), (100, 400), 1, "minimum_norm"),
        (sf.PolynomialRegression(12), (2000, 1), 1, "newton_basis+normal_equations"),
        (sf.Ridge(), (9000, 3), 1, "cholesky"),
        (sf.Ridge(1e-20), (50, 3), 0, "reduced_qr"),
        (sf.KMeans(n_init=1), (3000, 3), 1, "lloyd+matrix_products"),
        (sf.RBFNetwork(5), (2000, 1), 1, "qr+subsample"),
    ],
)
def test_size_or_conditioning_selects_the_solver(model, shape, gap, solver):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    X[:, -1] = X[:, 0] + gap * X[:, -1]
    assert model.set_params(method="auto").fit(X, y).solver_ == solver
    plain_solvers = {"qr", "reduced_qr", "refinement", "newton_basis", "lloyd"}
    assert set(model.set_params(method="plain").fit(X, y).solver_.split("+")) <= plain_solvers
