"""Exact local regression on one predictor in linear time, from prefix sums.

A kernel such as the tricube is a polynomial on each side of its query point. So each entry of the
normal equations is a combination of the sums of w zᵏ and w y zᵏ over a range of the sorted rows,
and prefix sums give those for every range at once.

Powers of z lose digits far from z = 0. Queries are therefore grouped in blocks less than a radius
wide, and each side of a window is split into two segments: one with its origin near the query,
and one with its origin near the edge. The sums start at the split and run outwards, so that no
prefix sum is subtracted from another.
"""

from functools import cache
from itertools import pairwise, product
from math import comb

import numpy as np

from scratchfit import kernels, local
from scratchfit._checks import Array
from scratchfit._solvers.loess.shared_basis import solve_moments
from scratchfit._solvers.loess.windows import Problem

#: In radii. Below log 2, a block's query points all lie inside each other's windows. The squared
#: kernel has twice the degree, and so its blocks are half as wide.
BLOCK_WIDTH = 0.65


def smooth_queries(problem: Problem, queries: Array, by: tuple[int, ...], w2: Array) -> Array:
    """The results of `solve_moments` at sorted queries, for the weights `w2` (c, n) of its `G2`."""
    order, degree, results = problem.X[:, 0].argsort(), problem.degree, []
    x, w = problem.X[order, 0], problem.w * problem.delta
    starts = np.flatnonzero(np.append(True, x[1:] != x[:-1]))  # tied rows are summed first
    z, columns = x[starts], np.vstack([w, problem.Y.T * w])
    columns, w2 = (np.add.reduceat(v.take(order, axis=1), starts, axis=1) for v in (columns, w2))
    hankel = np.add.outer(np.arange(degree + 1), np.arange(degree + 1))
    # Chunks of query points limit the memory. Each can read all n rows, so there are at most 16.
    for t in np.array_split(queries[:, 0], min(len(queries) // 4000 + 1, 16)):
        h = _compute_radii(problem, x, t)
        M, bound = _compute_moments(problem, z, columns, t, h, power=1)
        M2, bound2 = _compute_moments(problem, z, w2, t, h, 2) if len(w2) else (M[:0], 0 * h)
        a0 = local.monomials(np.zeros((1, 1)), degree, by).T / h ** len(by)
        G, b, G2 = M[0, hankel], M[1:, : degree + 1], M2[:, hankel]
        # The worst-case bound exceeds the actual rounding error about a hundredfold.
        results.append(solve_moments(G, b, G2, a0, bound / 100, bound2))
    return np.vstack(results)


def _compute_radii(problem: Problem, x: Array, t: Array) -> Array:
    """Each query's radius. Its q nearest rows are consecutive, so one search finds their ends."""
    if problem.bandwidth is not None:
        return np.full(len(t), problem.bandwidth)
    q = local.neighbor_count(len(x), problem.span)
    first = ((x[:-q] + x[q:]) / 2).searchsorted(t)
    farthest = np.maximum(t - x[first], x[first + q - 1] - t)
    return local.radius_from_span(farthest[:, None], problem.span)


def _compute_moments(
    problem: Problem, x: Array, columns: Array, t: Array, h: Array, power: int
) -> tuple[Array, Array]:
    """Each window's sums of K(u)^power · column · u^j, for j up to twice the degree.

    Here u = (x - t) / h. `columns` (c, n) gives the shape (c, 2 degree + 1, m), in which later
    columns stop at j = degree. The second result, for the first column and each even j, sums the
    terms' absolute values, to bound the rounding.
    """
    kernel, count = str(problem.kernel), 2 * problem.degree + 1
    includes_edge = kernels.get(kernel)(1.0) > 0
    limit = h * (1 + local.EDGE_TOLERANCE if includes_edge else 1 - local.EDGE_TOLERANCE)
    ends = x.searchsorted(t - limit), x.searchsorted(t), x.searchsorted(t + limit, "right")
    gaps = np.fmin(np.diff(t) / np.minimum(h[1:], h[:-1]) * power / BLOCK_WIDTH, 2)
    labels = np.append(0, gaps.cumsum()).astype(int)
    _, starts, block, sizes = np.unique_all(labels)
    block_t, block_h = ((v[starts] + v[starts + sizes - 1]) / 2 for v in (t, h))  # the midpoints
    ratios = _compute_powers(block_h[block] / h, 9 * power + count)

    moments = np.zeros((len(columns) + 1, count, len(t)))  # the last is for the absolute values
    for side, from_edge in product((1, -1), (False, True)):
        # The split lies beyond each of the block's query points, and inside each of their windows.
        inner = np.maximum.reduceat(side * t, starts)
        split = x.searchsorted(side * (inner + np.minimum.reduceat(side * t + h, starts)) / 2)
        step, stop = (side, ends[1 + side]) if from_edge else (-side, ends[1])
        row_counts = step * (stop - split[block])
        origin = block_t + from_edge * side * block_h
        offset = np.where(row_counts < 0, np.nan, (origin[block] - t) / h)

        # Concatenate the blocks' rows. Each block starts with an entry for the empty sum.
        lengths = np.maximum.reduceat(row_counts, starts).clip(0) + 1
        bounds = np.append(0, lengths.cumsum())
        first_rows = split - (step > 0) - step * bounds[:-1]
        rows = (first_rows.repeat(lengths) + step * np.arange(bounds[-1])).clip(0, len(x) - 1)
        z = (x[rows] - origin.repeat(lengths)) / (-step * block_h).repeat(lengths)

        # The kernel's argument, |u| or 1 - |u|, is v + ratio · z.
        taylor = _build_taylor_matrix(kernel, power, from_edge)
        v = 1 - side * offset if from_edge else side * offset
        coefficients = taylor @ _compute_powers(v, len(taylor))
        signs = (-step) ** np.arange(count)[:, None]
        for c, column in enumerate(columns):
            size = problem.degree + 1 if c else count  # only the first column needs every moment
            terms = _compute_powers(z, len(taylor) + size - 1, column[rows])
            terms[:, bounds[:-1]] = 0
            for start, end in pairwise(bounds.tolist()):
                terms[:, start:end].cumsum(axis=1, out=terms[:, start:end])
            S = terms.take(bounds[block] + row_counts, axis=1, mode="clip")
            S *= ratios[: len(S)]
            moments[c, :size] += _combine_sums(S, coefficients, signs[:size], offset)
            if c == 0:
                moments[-1] += _combine_sums(abs(S), abs(coefficients), abs(signs), abs(offset))
    return moments[:-1], moments[-1, ::2]


def _combine_sums(S: Array, coefficients: Array, signs: Array, offset: Array) -> Array:
    """Convert one segment's sums of powers to its kernel-weighted moments about the queries."""
    windows = (S[j : j + len(coefficients)] for j in range(len(signs)))
    moments = signs * np.array([np.einsum("km,km->m", sums, coefficients) for sums in windows])
    for j in range(1, len(moments)):  # the binomial theorem moves the origin to the query point
        moments[j:] += offset * moments[j - 1 : -1]
    return moments


@cache
def _build_taylor_matrix(kernel: str, power: int, from_edge: bool) -> Array:
    """The matrix that maps the powers of v to the Taylor coefficients of K^power at v.

    v is |u|, or 1 - |u| if `from_edge`. The kernels have integer coefficients and a degree of at
    most 9, so interpolation at ten points and rounding recover them exactly.
    """
    v = np.linspace(0, 1, 10)
    values = kernels.get(kernel)(1 - v if from_edge else v)
    c = np.trim_zeros(np.polyfit(v, values, 9).round(), "f")[::-1]
    c = np.convolve(c, c) if power == 2 else c
    padded, indices = np.pad(c, (0, len(c))), range(len(c))
    return np.array([[padded[i + k] * comb(i + k, k) for i in indices] for k in indices])


def _compute_powers(v: Array, count: int, factor: float | Array = 1.0) -> Array:
    """`factor` times v^k for k < count, of shape (count, len(v))."""
    powers = np.empty((count, len(v)))
    powers[0] = factor
    for k in range(1, count):
        np.multiply(powers[k - 1], v, out=powers[k])
    return powers
