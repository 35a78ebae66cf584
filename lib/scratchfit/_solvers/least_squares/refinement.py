"""Iterative refinement of a least squares solution, with residuals in double-double arithmetic."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from scratchfit._checks import Array, split_rows
from scratchfit._solvers.least_squares import double_double as dd
from scratchfit._solvers.least_squares.gram import Factorization
from scratchfit.scaling import EPS, power_of_two


@np.errstate(over="ignore", invalid="ignore")
def refine(
    build_design: Callable, X: Array, y: Array, w: Array, start: Array, factor: Factorization
) -> tuple[Array, Array, Array] | None:
    """Correct the coefficients `start`. `build_design(X, is_exact=True)` gives the exact design.

    Returns the coefficients, their rounding errors and the weighted residuals, or `None` if the
    values are too near the limits of floating point for double-double arithmetic.
    """
    y_unit, w_unit = power_of_two(np.abs(y).max(axis=0)), power_of_two(w.max())
    y, w, T = y / y_unit, w / w_unit, factor.R_inv * np.sqrt(w_unit)
    beta, result, last_size = (start / y_unit, np.zeros_like(start)), None, np.inf
    for _ in range(8):
        r, blocks, gradients = np.empty_like(y), [], []
        for rows in split_rows(len(y), start.size):
            A = build_design(X[rows], is_exact=True)
            blocks.append((rows, A[0]))
            exact_r = dd.add((y[rows], 0.0), dd.matmul(A, (-beta[0], -beta[1])))
            r[rows] = exact_r[0]
            weighted_r = dd.multiply(exact_r, (w[rows, None], 0.0))
            gradients.append(dd.matmul((A[0].T, A[1].T), weighted_r))
        correction = T.T @ reduce(dd.add, gradients)[0]
        size = np.abs(correction).max(initial=0.0)
        if not size < last_size / 2:
            break
        step = T @ correction
        for rows, block in blocks:
            r[rows] -= block @ step
        beta, last_size = dd.add(beta, (step, 0.0)), size
        result = beta[0] * y_unit, beta[1] * y_unit, r * np.sqrt(w * w_unit)[:, None] * y_unit
        # The next correction would be smaller than this one by at least this factor.
        if size * EPS * factor.inflation < 1e-27:
            break
    return result
