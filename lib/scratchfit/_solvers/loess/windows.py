"""The choice of solver, the rows that a batch of query points needs, and degenerate windows."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from scratchfit import kernels, local
from scratchfit._checks import Array
from scratchfit.features import count_terms

#: Up to this many rows, no accelerated solver is selected.
MAX_DIRECT_ROWS = 500
#: Prefix sums need a kernel that is a polynomial in |u| inside the window, and a low degree.
POLYNOMIAL_KERNELS = [name for name in kernels.COMPACT if name != "cosine"]
MAX_PREFIX_DEGREE = 4
#: The most queries in a batch. Smaller batches use fewer rows, and larger ones fewer NumPy calls.
MAX_QUERIES = 128


class Problem(NamedTuple):
    """A local regression in scaled units. `w` and `delta` are sample and robustness weights."""

    X: Array
    Y: Array
    w: Array
    delta: Array
    span: float
    bandwidth: float | None
    degree: int
    kernel: str | kernels.Kernel
    is_plain: bool

    @property
    def solver(self) -> str:
        """The name of the solver for this size, kernel and degree."""
        n, p = self.X.shape
        if self.is_plain or n <= MAX_DIRECT_ROWS:
            return "direct"
        if p == 1 and self.kernel in POLYNOMIAL_KERNELS and self.degree <= MAX_PREFIX_DEGREE:
            return "prefix_sums"
        # A shared basis stores the product of every two terms at every row. With more than about
        # 50 terms it is no faster.
        term_count = count_terms(p, self.degree)
        return "shared_basis" if term_count <= 50 and term_count**2 * n < 6e7 else "direct"

    def compute_radii(self, d: Array) -> Array:
        """The radius for each row of distances to all of `X`."""
        if self.bandwidth is None:
            return local.radius_from_span(d, self.span)
        return np.full(d.shape[:-1], self.bandwidth)

    def select_rows(self, rows: Array) -> Self:
        """The same windows on a subset of the rows, which must contain those windows."""
        span = max(self.span, local.neighbor_count(len(self.X), self.span) / len(rows))
        arrays = {name: getattr(self, name).take(rows, axis=0) for name in ("X", "Y", "w", "delta")}
        return self._replace(span=span, **arrays)


def split_queries(problem: Problem, queries: Array, max_pairs: int) -> Iterator[tuple[Array, ...]]:
    """Split the queries as a k-d tree does. Yield each leaf's indices, and the rows it may use."""
    can_filter = problem.solver != "direct" and problem.kernel in kernels.COMPACT
    pending = [(np.arange(len(queries)), np.arange(len(problem.X)))]
    while pending and len(queries):
        indices, rows = pending.pop()
        points = queries[indices]
        is_leaf = len(indices) <= min(MAX_QUERIES, max_pairs // len(rows) + 1)
        # Filtering at the upper levels too keeps the total cost from being quadratic.
        if can_filter and (is_leaf or len(indices) > 16 * MAX_QUERIES):
            rows = rows[_filter_rows(problem.select_rows(rows), points)]
        if is_leaf:
            yield indices, rows
        else:
            order = points[:, np.ptp(points, axis=0).argmax()].argsort()
            pending += [(half, rows) for half in np.array_split(indices[order], 2)]


def _filter_rows(problem: Problem, queries: Array) -> Array:
    """Select the rows in a bounding box of the query points' windows, and at least one."""
    X, samples = np.asfortranarray(problem.X), queries[:: len(queries) // 20 + 1]
    d = local.distances(X, samples)
    # A radius changes no faster than its query point moves, so the samples bound all the radii.
    bounds = local.distances(queries, samples) + problem.compute_radii(d)[:, None]
    h = (1 + 1e-6) * bounds.min(axis=0)[:, None]
    in_box = ((queries - h).min(axis=0) <= X) & ((queries + h).max(axis=0) >= X)
    return in_box.all(axis=1) | (d[0] == d[0].min())


def fit_window(
    problem: Problem, x0: Array, by: tuple[int, ...] = ()
) -> tuple[float, Array, Array, float]:
    """Fit one query at the highest degree that its window supports, widening it if there is none.

    Returns the radius, the row weights, the smoother weights, and the degree used if underflow
    lowered it (else inf). The smoother weights are NaN if there is no fit, or no weighted row
    within the bandwidth.
    """
    K, d = kernels.get(problem.kernel), local.distances(problem.X, x0)
    h = float(problem.compute_radii(d))
    w = local.kernel_weights(d, h, K) * problem.w
    while problem.bandwidth is None or np.abs(w).max() >= local.MIN_WEIGHT:
        w *= problem.delta
        if result := local.fit_highest_degree(problem.X, x0, w, problem.degree, by):
            degree, ell = result
            is_lowered = h > 0 and _has_underflow(problem, x0, d.max() / h, degree)
            return h, w, ell, degree if is_lowered else np.inf
        if not d.any() or h > 1e6 * d.max():
            break
        h = 2 * (h or d[d > 0].min())
        w = local.kernel_weights(d, h, K) * problem.w
    return problem.bandwidth or np.nan, np.zeros(len(d)), np.full(len(d), np.nan), np.inf


def _has_underflow(problem: Problem, x0: Array, max_u: float, degree: int) -> bool:
    """Whether the rows would support more than `degree` if no kernel weight underflowed."""
    if degree == problem.degree or problem.kernel in kernels.COMPACT:
        return False
    # A kernel that underflows passes through tiny values, and one with bounded support does not.
    tail = np.abs(kernels.get(problem.kernel)(np.geomspace(1e-3, max(max_u, 1), 2000)))
    if not ((tail > 0) & (tail < 1e-200)).any():
        return False
    equal_weights = np.sign(problem.w * problem.delta)
    result = local.fit_highest_degree(problem.X, x0, equal_weights, problem.degree)
    return result is not None and result[0] > degree
