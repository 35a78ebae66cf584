"""Rank-revealing least squares by QR, for ill-conditioned or dependent columns."""

import numpy as np

from scratchfit._checks import Array
from scratchfit._solvers.least_squares import gram
from scratchfit._solvers.least_squares.gram import Factorization
from scratchfit.least_squares import normal_equations, qr_solve
from scratchfit.scaling import EPS, compute_norms


def get_relative_error(offset: Array, size: Array) -> Array:
    """The rounding error that each centred column keeps from its `offset`, over its `size`."""
    error = np.divide(EPS * np.abs(offset), size, out=np.zeros(len(size)), where=size > 0)
    return np.minimum(error, 0.25)


def solve(
    A: Array, y: Array, relative_error: Array, equal_units: bool, method: str
) -> tuple[Array, Factorization]:
    """The minimum-norm least squares coefficients, and the factorisation of `A`."""
    order = np.argsort(-np.abs(A).sum(axis=1))  # QR keeps small rows' digits if large rows lead
    A, y = A[order], y[order]
    factor = factorize(A, relative_error, equal_units)
    is_orthonormal = method == "auto" and factor.inflation < gram.ILL_CONDITIONED
    solve_full_rank = normal_equations if is_orthonormal else qr_solve
    return factor.R_inv @ solve_full_rank(A @ factor.R_inv, y), factor


def factorize(A: Array, relative_error: Array, equal_units: bool) -> Factorization:
    """Find the rank of `A`, whose columns are known to `relative_error`, and factorise it.

    Among equally good coefficients, the result gives those of minimum norm. The norm is taken in
    the units of `A` or, with `equal_units`, after scaling the columns to equal length.
    """
    norms = compute_norms(A)
    used = norms > np.finfo(float).tiny
    if not used.any():
        return Factorization(np.zeros((A.shape[1], 0)), 0.0)
    R = np.linalg.qr(A[:, used] / norms[used], mode="r")
    # In units of each column's rounding error, a singular value below 1 is only rounding.
    error = relative_error[used] + EPS * max(*A.shape, 16)
    V, s, _ = np.linalg.svd((R / error).T, full_matrices=False)
    rank = max(1, int((s > 1).sum()))
    T, probe = np.zeros((A.shape[1], rank)), None
    if rank == len(error):
        T[used] = np.linalg.inv(R) / norms[used, None]
    else:
        V, unit = V[:, :rank], (norms[used] * (error / error.max()))[:, None]
        basis = V if equal_units else _minimize_norm(V, unit)
        T[used] = basis / (s[:rank] * error.max()) / unit
        # The discarded singular values are not exactly 0, so A @ T must be orthonormalised again.
        T = T @ np.linalg.inv(np.linalg.qr(R * norms[used] @ T[used], mode="r"))
        vector, probe = gram.make_probe(len(V)), np.zeros((len(T), 2))
        probe[used] = np.column_stack([vector, vector - V @ (V.T @ vector)]) / unit
    return Factorization(T, float(np.square(T * norms[:, None]).sum()), probe)


def _minimize_norm(V: Array, unit: Array) -> Array:
    """The solution `Z` of `V.T @ Z = I` for which `Z / unit` has the minimum norm."""
    is_dependent = np.square(V).sum(axis=1, keepdims=True) < 1 - 1e-12
    # A wider range of units would let rounding errors decide the solution.
    ratio = np.clip(unit / unit.max(where=is_dependent, initial=unit.min()), 1e-6, 1)
    ratio[~is_dependent] = 1
    Q, R = np.linalg.qr(ratio * V)
    return ratio * np.linalg.solve(R, Q.T).T
