"""Polynomials of high degree: the Newton basis, and leave-one-out for every degree from one QR.

The powers 1, x, x², ... become nearly collinear as the degree grows, even when x is centred. The
Newton basis 1, (x − z₁), (x − z₁)(x − z₂), ... spans the same curves, and stays well conditioned
when each node z is the data point where the product so far is largest (Leja ordering).
"""

from typing import Any

import numpy as np

from scratchfit import scaling
from scratchfit._checks import Array
from scratchfit._solvers.least_squares import double_double
from scratchfit.features import terms
from scratchfit.least_squares import compute_loo_residuals, weigh_rows


def choose_nodes(X: Array, w: Array, degree: int) -> tuple[Array, Array]:
    """Nodes and gains, each (p, degree): factor k of feature j is (x - nodes[j, k]) * gains[j, k].

    A feature with d distinct values has gains of 0 beyond power d − 1.
    """
    nodes, gains = np.zeros((2, X.shape[1], degree))
    for j, column in enumerate(X.T):
        # Rows with equal values are merged, so neither their order nor repeats affect the choice.
        x, group = np.unique(column, return_inverse=True)
        weights = np.bincount(group, scaling.normalize_weights(w, len(w)))
        node, product = x[np.abs(x - weights @ x).argmin()], np.sqrt(weights / weights.max())
        for k in range(degree):
            product *= np.abs(x - node)
            product[scaling.is_close(x, node)] = 0
            row = product.argmax()
            if product[row] == 0:
                break
            nodes[j, k], gains[j, k] = node, 1 / scaling.power_of_two(product[row])
            product *= gains[j, k]
            node = x[row]
    return nodes, gains


def build_design(X: Array, nodes: Array, gains: Array, is_exact: bool = False) -> Any:
    """The Newton basis at the rows of `X`, (n, terms); with `is_exact`, as a double-double pair."""
    multiply = double_double.multiply if is_exact else np.multiply
    ones = np.ones(len(X))
    columns: dict[tuple[int, ...], Any] = {(): (ones, 0 * ones) if is_exact else ones}
    for term in terms(*nodes.shape)[1:]:
        j, k = term[-1], term.count(term[-1]) - 1
        factor = double_double.two_sum(X[:, j], -nodes[j, k]) if is_exact else X[:, j] - nodes[j, k]
        columns[term] = multiply(columns[term[:-1]], np.multiply(factor, gains[j, k]))
    return np.moveaxis(np.array(list(columns.values())), 0, -1)


def compute_nested_loo_errors(A: Array, y: Array, w: Array, column_counts: Array) -> list[float]:
    """The leave-one-out error of the leading columns of `A`, for each of `column_counts`.

    The weights `w` sum to 1. Columns of zeros are skipped, and the list ends at the first count
    whose columns are dependent.
    """
    used = A.any(axis=0)
    A, y, counts = weigh_rows(A[:, used], w), weigh_rows(y, w), used.cumsum()[column_counts - 1]
    Q, R = np.linalg.qr(A)
    counts = counts[counts <= _count_independent(R)]
    # The first columns of Q span the first columns of A, so each fit extends the one before.
    is_included = 1.0 * (np.arange(Q.shape[1]) < counts[:, None])
    r = y - Q @ (is_included[:, :, None] * (Q.T @ y))
    r = compute_loo_residuals(r, 1 - is_included @ np.square(Q).T)
    # A row that needs a refit gets one factorisation without it, which serves every count.
    for i in np.flatnonzero(np.isnan(r).any(axis=(0, 2))):
        m = int(counts.max(initial=1))
        R = np.asarray(np.linalg.qr(np.delete(np.hstack([A[:, :m], y]), i, axis=0), mode="r"))
        m = _count_independent(R[:, :m])
        counts = counts[counts <= m]
        steps = np.linalg.solve(R[:m, :m].T, A[i, :m])[:, None] * R[:m, -y.shape[1] :]
        r[: len(counts), i] = y[i] - steps.cumsum(axis=0)[counts - 1]
    return list(np.square(r[: len(counts)]).sum(axis=1).mean(axis=1))


def _count_independent(R: Array) -> int:
    """The number of columns before the first that nearly depends on those before it."""
    is_independent = np.abs(R.diagonal()) > 1e-7 * np.linalg.norm(R, axis=0)[: len(R)]
    return int(is_independent.cumprod().sum())
