r"""Coordinate descent, which solves the lasso and the elastic net one coefficient at a time.

The cost is :math:`\text{RSS} / (2n) + \sum_j (l_1 |\beta_j| + l_2 \beta_j^2 / 2)`. Each penalty is
a number, or one number per column. There is no intercept: centre `X` and `y` first.
"""

import numpy as np

from scratchfit._checks import Array, Data


def soft_threshold(z: Data, t: Data) -> Data:
    r"""Move z towards zero by t, and stop at zero.

    .. math:: S(z, t) = \operatorname{sign}(z) \max(|z| - t, 0)

    `z` is a number or an array, and the result has its shape.

    Examples
    --------
    >>> import numpy as np
    >>> soft_threshold(np.array([-3.0, -0.5, 0.5, 3.0]), 1.0).tolist()
    [-2.0, 0.0, 0.0, 2.0]
    """
    return np.maximum(z - t, 0) + np.minimum(z + t, 0)


def coordinate_sweep(
    X: Array,
    y: Array,
    beta: Array,
    l1: Data,
    l2: Data = 0.0,
) -> Array:
    r"""Give each coefficient in turn its best value, with the others fixed.

    .. math::

        \beta_j \leftarrow \frac{S(x_j^\top (r + x_j \beta_j) / n, \; l_1)}{x_j^\top x_j / n + l_2}

    `X` has shape (n, p), `y` (n,), and `beta` and the result (p,).

    Examples
    --------
    >>> import numpy as np
    >>> X = np.array([[-1.0], [0.0], [1.0]])
    >>> coordinate_sweep(X, 2 * X[:, 0], np.zeros(1), 1.0).round(9)
    array([0.5])
    """
    n, p = X.shape
    l1, l2 = np.full(p, l1), np.full(p, l2)
    beta = beta.astype(float)  # a copy
    r = y - X @ beta
    for j, x in enumerate(X.T):
        r += x * beta[j]  # the residuals without column j
        curvature = x @ x / n + l2[j]
        shrunk = soft_threshold(x @ r / n, l1[j])
        beta[j] = shrunk / curvature if curvature > 0 else 0.0
        r -= x * beta[j]
    return beta


def kkt_violation(pull: Array, beta: Array, l1: Data, l2: Data = 0.0) -> Array:
    r"""How far each coefficient is from the optimality conditions.

    .. math::

        x_j^\top r / n = l_1 \operatorname{sign} \beta_j + l_2 \beta_j
        \text{ if } \beta_j \ne 0, \qquad |x_j^\top r / n| \le l_1 \text{ otherwise}

    These Karush–Kuhn–Tucker conditions hold at the minimum, and only there. `pull` is the
    covariances :math:`X^\top r / n`. It, `beta` and the result have shape (p,).

    Examples
    --------
    >>> import numpy as np
    >>> kkt_violation(np.array([1.0, 0.5, 3.0]), np.array([2.0, 0.0, 0.0]), 1.0)
    array([0., 0., 2.])
    """
    if_nonzero = pull - l1 * np.sign(beta) - l2 * beta
    if_zero = soft_threshold(pull, l1)
    return np.abs(np.where(beta != 0, if_nonzero, if_zero))


def estimate_rounding_error(x_rms: Array, r_rms: float, beta: Array) -> float:
    """The rounding error in a residual, from the root mean squares of the columns and residuals.

    :meta private:
    """
    return 2e-15 * (r_rms + x_rms @ np.abs(beta))


def is_optimal(X: Array, y: Array, beta: Array, l1: Data, l2: Data, tol: float) -> bool:
    r"""Whether every coefficient meets the conditions for a minimum.

    .. math:: \text{violation}_j \le \text{tol} \, \lVert x_j \rVert \lVert r \rVert / n

    Small steps do not imply convergence, since descent is slow on correlated columns. The bound is
    relative to the residuals, with a floor at their rounding error. Shapes are as in
    `coordinate_sweep`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.array([[-1.0], [0.0], [1.0]])
    >>> [is_optimal(X, 2 * X[:, 0], np.array([b]), 1.0, 0.0, 1e-10) for b in (0.4, 0.5)]
    [False, True]
    """
    r = y - X @ beta
    violation = kkt_violation(X.T @ r / len(y), beta, l1, l2)
    x_rms, r_rms = np.sqrt(np.mean(X**2, axis=0)), np.sqrt(np.mean(r**2))
    allowed = x_rms * (tol * r_rms + estimate_rounding_error(x_rms, r_rms, beta))
    return bool(np.all(violation <= allowed))


def coordinate_descent(
    X: Array,
    y: Array,
    l1: Data,
    l2: Data = 0.0,
    start: Array | None = None,
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> tuple[Array, int, bool]:
    r"""Sweep over the coefficients until they are at the minimum.

    .. math:: \beta^{(t+1)} = \operatorname{sweep}(\beta^{(t)})

    `X` has shape (n, p) and `y` (n,). Returns the coefficients (p,), the number of sweeps, and
    whether they converged.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.array([[-1.0], [0.0], [1.0]])
    >>> coordinate_descent(X, 2 * X[:, 0], 2.0)
    (array([0.]), 1, True)
    """
    beta = np.zeros(X.shape[1]) if start is None else start
    for sweeps in range(1, max_iter + 1):
        beta = coordinate_sweep(X, y, beta, l1, l2)
        if is_optimal(X, y, beta, l1, l2, tol):
            return beta, sweeps, True
    return beta, max_iter, False
