"""The lasso on columns that differ by too little for a gradient to show.

If the normalised columns have a singular value s, a gradient of size g can hide an error of g / s
in the fit. A singular value of 0, as in duplicate columns or wide data, cannot change the fit.
"""

import numpy as np

from scratchfit import scaling
from scratchfit._checks import Array
from scratchfit._solvers.lasso.problem import Problem
from scratchfit.coordinate import estimate_rounding_error

#: Columns are nearly collinear if their correlation matrix has a smaller nonzero eigenvalue.
MIN_EIGENVALUE = 1e-8


def is_near_collinear(
    problem: Problem, y: Array, l1: Array, l2: Array, beta: Array, tol: float
) -> bool:
    """Whether `beta`, which has a small gradient, may still be far from the best fit."""
    X, n, x_rms = problem.X, len(problem.X), problem.x_rms
    max_covariance = (y @ y / n) ** 0.5 * x_rms
    if not ((l1 < 1e-5 * max_covariance) & (l2 < MIN_EIGENVALUE * x_rms**2)).any():
        return False  # Moving along a flat direction would cost more in penalty than it gains.
    covariance = (y - X @ beta) @ X / n
    may_enter = np.abs(covariance) > l1 - max(tol, 1e-9) * max_covariance
    active = (((beta != 0) | may_enter) & (x_rms > 0)).nonzero()[0]
    rms = x_rms[active]
    if len(active) <= n:  # This test is cheaper, but cannot tell a small eigenvalue from 0.
        correlation = problem.get_gram(active) / (rms * rms[:, None])
        if (np.linalg.eigvalsh(correlation) > MIN_EIGENVALUE).all():
            return False
    R = np.linalg.qr(X[:, active] / (rms * n**0.5), mode="r")
    _, singular_values, Vh = np.linalg.svd(R, full_matrices=False)
    # Centring keeps the rounding error of a column's mean, and adds that of a sum.
    rounding_error = 2e-16 * (10 + n**0.5 + np.abs(problem.x_mean / problem.x_unit)[active] / rms)
    is_nonzero = singular_values > np.abs(Vh) @ rounding_error
    return bool((is_nonzero & (singular_values**2 < MIN_EIGENVALUE)).any())


def is_accurate(problem: Problem, output: int, beta: Array, qr_beta: Array) -> bool:
    """Whether the fitted values of `beta` are right to 1e-4 of the standard deviation of y."""
    error = np.abs(problem.X @ (beta - qr_beta)).max()
    error += estimate_rounding_error(problem.x_rms, 0, beta)
    y_std = scaling.standardize(problem.raw_Y, problem.w)[2] / problem.y_unit
    return bool(error / y_std[output] + 1e-15 * problem.offset <= 1e-4)


def solve_by_qr(
    X: Array, y: Array, l1: Array, l2: Array, start: Array, max_iter: int
) -> tuple[Array, int, bool]:
    """Feature-sign search: solve for the current signs, then revise them. It never squares `X`.

    `start` is zero or an earlier result of this function.
    """
    n, norms = len(y), np.linalg.norm(X, axis=0)
    if n > X.shape[1]:  # The triangular factor has the same cost as all the rows.
        X, y = np.hsplit(np.linalg.qr(np.column_stack([X, y]), mode="r"), [-1])
    # The ridge penalty is extra rows. Its floor keeps duplicate columns solvable.
    ridge = np.hypot(np.sqrt(n * l2), 1e-16 * norms)
    beta, sign, visited = start.copy(), np.sign(start), set()
    for iteration in range(1, max_iter + 1):
        while True:
            active = sign.nonzero()[0]
            Q, R = np.linalg.qr(np.vstack([X[:, active], np.diag(ridge[active])]))
            shrinkage = np.linalg.solve(R.T, n * l1[active] * sign[active])
            r = np.append(y, np.zeros(len(active)))
            z = Q.T @ r - shrinkage
            best, r = np.linalg.solve(R, z), r - Q @ z
            if not (changes_sign := best * sign[active] < 0).any():
                break
            beta[active] += truncate_step(beta[active], best - beta[active], changes_sign)
            sign[active[changes_sign & (beta[active] * sign[active] <= 0)]] = 0
        beta[active] = best
        r -= Q @ (Q.T @ r - shrinkage)  # Rounding error along Q would hide a small covariance.
        covariance = r[: len(X)] @ X
        excess = np.abs(covariance) - n * l1 - 1e-15 * norms * np.linalg.norm(r)
        candidates = ((excess > 0) & (sign == 0)).nonzero()[0]
        # The cost never rises, so signs recur only when rounding error is all that is left.
        if not len(candidates) or sign.tobytes() in visited:
            return beta, iteration, True
        visited.add(sign.tobytes())
        count = max(n - len(active), len(active) // 2, 1)
        entering = candidates[np.argsort(-excess[candidates])[:count]]
        sign[entering] = np.sign(covariance[entering])
    return beta, max_iter, False


def truncate_step(b: Array, step: Array, changes_sign: Array) -> Array:
    """Shorten `step` to the point where the first coefficient that changes sign reaches 0."""
    fraction = np.divide(-b, step, out=np.ones(len(b)), where=changes_sign)
    return np.where(changes_sign & (fraction == fraction.min()), -b, step * fraction.min())
