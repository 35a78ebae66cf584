"""The accelerated solvers of local regression, against the printed function."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scratchfit import LocalRegression, kernels, local
from scratchfit._solvers.loess import prefix_sums, shared_basis, windows

pytestmark = pytest.mark.filterwarnings("error")

SPACINGS = {
    "even": lambda rng, size: rng.uniform(0, 10, size),
    "skewed": lambda rng, size: rng.lognormal(0, 2, size),
    "clustered": lambda rng, size: rng.integers(0, 5, size) ** 1.5 + rng.normal(0, 1e-4, size),
    "tied": lambda rng, size: rng.integers(0, 60, size) * 0.1,
}


def make_data(seed, n, p=1, spacing="even"):
    rng = np.random.default_rng(seed)
    X = SPACINGS[spacing](rng, (n, p))
    return X, np.sin(X).sum(axis=1) + rng.normal(0, 0.3, n), rng.uniform(0.2, 3, n)


@pytest.fixture
def accelerate(monkeypatch):
    """Select an accelerated solver at any size."""
    monkeypatch.setattr(windows, "MAX_DIRECT_ROWS", 0)


@pytest.mark.parametrize(
    ("shape", "parameters", "expected"),
    [
        ((500, 1), {}, "direct"),
        ((501, 1), {"method": "plain"}, "direct"),
        ((501, 1), {}, "prefix_sums"),
        ((501, 1), {"kernel": kernels.biweight}, "prefix_sums"),
        ((501, 1), {"kernel": "gaussian"}, "shared_basis"),
        ((501, 1), {"degree": 5}, "shared_basis"),
        ((501, 2), {}, "shared_basis"),
        ((501, 9), {}, "direct"),
    ],
)
def test_solver_selection(shape, parameters, expected):
    assert LocalRegression(**parameters).fit(*make_data(0, *shape)).solver_ == expected


@pytest.mark.parametrize("kernel", [*kernels.KERNELS, lambda u: 3 / (1 + u**2)])
@pytest.mark.parametrize("spacing", SPACINGS)
def test_predictions_equal_the_printed_function(accelerate, kernel, spacing):
    for p, degree in [(1, 0), (1, 1), (1, 2), (2, 1)]:
        X, y, w = make_data(degree, 300, p, spacing)
        actual, expected = (
            LocalRegression(0.3, degree=degree, kernel=kernel, method=method)
            .fit(X, y, w)
            .predict(X[:25])
            for method in ("auto", "plain")
        )
        assert_allclose(actual, expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("window", [{"span": 0.35}, {"span": 3}, {"bandwidth": 2.5}])
@pytest.mark.parametrize("kernel", ["tricube", lambda u: 2 * kernels.cosine(u)])
def test_statistics_equal_the_printed_function(accelerate, spacing, window, kernel):
    X, y, w = make_data(1, 70, 1, spacing)
    results = []
    for method in ("auto", "plain"):
        model = LocalRegression(**window, kernel=kernel, method=method)
        model.fit(X, np.column_stack([y, y**2]), w)
        arrays = *model.predict(X[:10], True), model.smoother_weights(X[:3]), model.df_
        results.append(np.concatenate([np.ravel(array) for array in arrays]))
    assert_allclose(*results, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize(("solver", "p"), [(prefix_sums, 1), (shared_basis, 1), (shared_basis, 2)])
@pytest.mark.parametrize("by", [(), (0,), (0, 0)])
def test_a_well_conditioned_problem_needs_no_fallback(solver, p, by):
    X, y, w = make_data(0, 600, p)
    problem = windows.Problem(X, y[:, None], w, np.ones(600), 0.2, None, 2, "tricube", False)
    queries = np.sort(X[:30], axis=0)
    actual = solver.smooth_queries(problem, queries, by, w[None])
    term, factor = {(): (0, 1), (0,): (1, 1), (0, 0): (1 + p, 2)}[by]
    y_hat, L = local.fit_loess(X, y, queries, 0.2, 2, row_weights=w, term=term)
    assert_allclose(actual[:, 0], factor * y_hat, atol=1e-9)
    assert_allclose(actual[:, -1], local.compute_variances(factor * L, w), rtol=1e-7)


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("p", [1, 2, 4])
@pytest.mark.parametrize(("span", "bandwidth"), [(0.01, None), (0.2, None), (2, None), (1, 0.5)])
def test_batches_keep_every_row_in_their_windows(accelerate, spacing, p, span, bandwidth):
    X, y, w = make_data(p, 300, p, spacing)
    problem = windows.Problem(X, y[:, None], w, w, span, bandwidth, 1, "tricube", False)
    d = local.distances(X, X)
    h = problem.compute_radii(d)
    batches = list(windows.split_queries(problem, X, max_pairs=15_000))
    assert sorted(np.concatenate([indices for indices, _ in batches])) == list(range(300))
    for indices, rows in batches:
        assert set((d[indices] <= h[indices, None]).any(axis=0).nonzero()[0]) <= set(rows)
        assert_allclose(problem.select_rows(rows).compute_radii(d[indices][:, rows]), h[indices])


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("degree", [0, 1, 2])
def test_work_and_memory_are_linear_for_one_predictor(spacing, degree, monkeypatch):
    n, fallback_counts, smooth_queries = 4000, [], shared_basis.smooth_queries

    def count_queries(problem, queries, *arguments):
        fallback_counts.append(len(queries))
        return smooth_queries(problem, queries, *arguments)

    monkeypatch.setattr(shared_basis, "smooth_queries", count_queries)
    X, y, w = make_data(0, n, 1, spacing)
    tracemalloc.start()
    LocalRegression(0.3, degree=degree, robust_iterations=1).fit(X, y, w).predict(X, True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(fallback_counts) < n / 5
    assert peak < 3000 * n


def test_tight_clusters_cost_no_digits(accelerate):
    rng = np.random.default_rng(1138)  # a rare case, whose batch has a nearly singular basis
    x = np.repeat([0, 1, 50.0], [7, 13, 5]) + rng.normal(0, 1e-4, 25)
    y = rng.normal(size=25)
    queries = np.append(x[rng.permutation(20)[:8]], [0.05, 25, 27, 29])
    actual, expected = (
        LocalRegression(0.75, degree=3, method=method).fit(x, y).predict(queries)
        for method in ("auto", "plain")
    )
    assert_allclose(actual, expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize(("p", "window"), [(1, {"span": 0.1}), (2, {"bandwidth": 0.3})])
def test_many_queries_equal_the_printed_function(p, window):
    X, y, w = make_data(0, 4500, p)
    model = LocalRegression(**window).fit(X, y, w)
    expected = LocalRegression(**window, method="plain").fit(X, y, w).predict(X[::150])
    assert_allclose(model.predict(X)[::150], expected, atol=1e-8)
