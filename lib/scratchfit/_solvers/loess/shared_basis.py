"""Local regression in batches of nearby query points, with any kernel and any number of predictors.

`local.fit_loess` builds a design matrix for each query. Here a batch shares one, so that all its
normal equations come from one matrix product. The columns are orthonormal under the batch's
weights, which keeps those equations well conditioned.
"""

from itertools import islice

import numpy as np

from scratchfit import kernels, local
from scratchfit._checks import Array, split_rows
from scratchfit._solvers.loess.windows import Problem, split_queries

#: The largest condition number of the shared design. Each solve magnifies its rounding again.
MAX_BASIS_CONDITION = 1e5
#: A smaller weighted sum may depend on weights whose squares underflow.
MIN_SUM = 1e-65


def smooth_queries(problem: Problem, queries: Array, by: tuple[int, ...], w2: Array) -> Array:
    """The results of `solve_moments` at the queries, for the weights `w2` (c, n) of its `G2`."""
    results = np.empty((len(queries), problem.Y.shape[1] + 2))
    batches = split_queries(problem, queries, max_pairs=2**22)
    # One solve for several batches saves NumPy calls. Their number limits the memory.
    while group := list(islice(batches, 16)):
        sums = [_sum_batch(problem.select_rows(r), queries[i], by, w2[:, r]) for i, r in group]
        moments = (np.concatenate(parts, axis=-1) for parts in zip(*sums, strict=True))
        results[np.concatenate([i for i, _ in group])] = solve_moments(*moments)
    results[:, -2] *= kernels.get(problem.kernel)(np.zeros(1))
    return results


def _sum_batch(problem: Problem, queries: Array, by: tuple[int, ...], w2: Array) -> tuple:
    """The arguments of `solve_moments` for one batch of query points."""
    K, w, center = kernels.get(problem.kernel), problem.w * problem.delta, queries.mean(axis=0)
    X, W = np.asfortranarray(problem.X), np.empty((len(queries), len(w)))
    for chunk in split_rows(*W.shape):
        d = local.distances(X, queries[chunk])
        W[chunk] = local.kernel_weights(d, problem.compute_radii(d)[:, None], K)
    A = local.monomials(X - center, problem.degree)
    transform = _orthonormalize_columns(A, np.abs(W.sum(axis=0)) * w)
    P, a0 = transform.T @ A.T, transform.T @ local.monomials(queries - center, problem.degree, by).T

    G = _sum_products(P, w, W)
    G2 = np.array([_sum_products(P, v, W**2) for v in w2]).reshape(-1, *G.shape)
    b = np.array([P * (w * y) @ W.T for y in problem.Y.T])
    return G, b, G2, a0, np.abs(G).trace()[None], np.einsum("ciim->m", G2)


def _sum_products(P: Array, w: Array, W: Array) -> Array:
    """P diag(w W[k]) Pᵀ for each row k of `W`, in shape (t, t, m), from one matrix product."""
    (i, j), G = np.nonzero(np.tri(len(P))), np.empty((len(P), len(P), len(W)))
    G[i, j] = G[j, i] = (P * w)[i] * P[j] @ W.T
    return G


def _orthonormalize_columns(A: Array, w: Array) -> Array:
    """The matrix C that makes A @ C orthonormal under `w`, or NaN if `A` is ill-conditioned."""
    gram = A.T * w @ A
    scale = np.sqrt(np.where(gram.diagonal() > MIN_SUM, gram.diagonal(), np.nan))[:, None]
    eigenvalues, vectors = np.linalg.eigh(np.nan_to_num(gram / scale / scale.T))
    eigenvalues[eigenvalues < MAX_BASIS_CONDITION**-2] = np.nan
    return vectors / np.sqrt(eigenvalues) / scale


def solve_moments(G: Array, b: Array, G2: Array, a0: Array, bound: Array, bound2: Array) -> Array:
    """One row for each of m query points: the k fits, a0ᵀG⁻¹a0 and the variance. NaN if inaccurate.

    With t terms, `G` (t, t, m) holds AᵀWA, `b` (k, t, m) holds AᵀWY, and `a0` has shape (t, m).
    `G2` (c, t, t, m) holds AᵀW²A over the rows' precisions, with c = 0 to skip the variance. The
    rounding error in `G[i, j]` is about eps √(bound[i] bound[j]), and `bound2` is that of `G2`.
    """
    scale = np.sqrt(np.where(bound > MIN_SUM, bound, np.nan))
    inverse, pivots = G / scale / scale[:, None], np.zeros(G.shape[-1])
    # Gauss-Jordan elimination on all the systems at once: LAPACK would take them one at a time.
    for j in range(len(G)):
        pivot = 1 / inverse[j, j]
        column, row = inverse[:, j].copy(), inverse[j] * pivot
        inverse -= column[:, None] * row
        inverse[j], inverse[:, j], inverse[j, j] = row, -column * pivot, pivot
        pivots += np.abs(pivot)
    condition = np.maximum(pivots, np.abs(inverse).sum(axis=0).max(axis=0))
    g = np.einsum("ijm,jm->im", inverse, a0 / scale) / scale
    variances = np.einsum("cijm,im,jm->m", G2, g, g)  # `local.compute_variances`, with ℓ = WAg
    error_bound = (np.abs(g) * np.sqrt(bound2)).sum(axis=0) ** 2  # eight digits suffice here
    g[:, ~((condition < local.MAX_CONDITION) & (error_bound <= 1e8 * variances))] = np.nan
    return np.column_stack([np.einsum("kim,im->mk", b, g), (a0 * g).sum(axis=0), variances])
