"""Least squares as plain functions, from one straight line to any design matrix."""

import numpy as np

from scratchfit._checks import Array, check_size

#: Below this value of 1 - leverage, the leave-one-out formula is too close to 0 / 0.
MIN_ONE_MINUS_LEVERAGE = 1e-5


def fit_line(x: Array, y: Array) -> tuple[float, float]:
    r"""The intercept and slope of the least squares line.

    .. math::

        \beta_1 = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{\sum_i (x_i - \bar x)^2},
        \qquad \beta_0 = \bar y - \beta_1 \bar x

    `x` and `y` have shape (n,). If `x` never changes, the slope is 0.

    Examples
    --------
    >>> import numpy as np
    >>> fit_line(np.array([0.0, 1.0, 2.0]), np.array([1.0, 3.0, 5.0]))
    (1.0, 2.0)
    """
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx @ dy) / (dx @ dx) if x.max() > x.min() else 0.0
    intercept = y.mean() - slope * x.mean()
    return float(intercept), float(slope)


def design_matrix(X: Array) -> Array:
    r"""Put a column of ones, for the intercept, in front of the features.

    .. math:: A = [\,\mathbf 1 \;\; X\,]

    `X` has shape (n, p) or (n,), and the result (n, p + 1).

    Examples
    --------
    >>> import numpy as np
    >>> design_matrix(np.array([5.0, 7.0]))
    array([[1., 5.],
           [1., 7.]])
    """
    return np.column_stack([np.ones(len(X)), X])


def weigh_rows(A: Array, w: Array) -> Array:
    r"""Multiply each row by the square root of its weight.

    .. math:: \sum_i w_i r_i^2 = \lVert W^{1/2} y - W^{1/2} A \beta \rVert^2

    So weighted least squares is ordinary least squares on the scaled rows.
    `A` has shape (n, m) or (n,), and `w` (n,).

    Examples
    --------
    >>> import numpy as np
    >>> weigh_rows(np.array([5.0, 7.0]), np.array([1.0, 4.0]))
    array([ 5., 14.])
    """
    return (A.T * np.sqrt(w)).T


def normal_equations(A: Array, y: Array) -> Array:
    r"""Least squares by the normal equations: fast, but fragile.

    .. math:: A^\top A \, \beta = A^\top y

    `A` has shape (n, m) and independent columns. `y` is (n,) or (n, k), and the result (m,) or
    (m, k). Forming :math:`A^\top A` squares the condition number.

    Examples
    --------
    >>> import numpy as np
    >>> normal_equations(design_matrix(np.arange(3.0)), np.array([1.0, 3.0, 5.0])).round(9)
    array([1., 2.])
    """
    return np.linalg.solve(A.T @ A, A.T @ y)


def qr_solve(A: Array, y: Array) -> Array:
    r"""Least squares by the QR factorisation, which never squares A.

    .. math:: A = QR, \qquad R \beta = Q^\top y

    `A` has shape (n, m) and independent columns. `y` is (n,) or (n, k), and the result (m,) or
    (m, k).

    Examples
    --------
    >>> import numpy as np
    >>> qr_solve(design_matrix(np.arange(3.0)), np.array([1.0, 3.0, 5.0])).round(9)
    array([1., 2.])
    """
    Q, R = np.linalg.qr(A)
    return np.linalg.solve(R, Q.T @ y)


def solve(A: Array, y: Array, w: Array | None = None) -> Array:
    r"""Weighted least squares for any A, whatever its rank and its units.

    .. math:: \hat\beta = \arg\min_\beta \sum_i w_i \, |y_i - a_i^\top \beta|^2

    `A` has shape (n, m), real or complex, and `w` (n,). `y` is (n,) or (n, k), and the result
    (m,) or (m, k). No intercept is added. Of several solutions it gives the one of minimum norm,
    once the columns are scaled to a largest entry of 1.

    Examples
    --------
    >>> import numpy as np
    >>> A = design_matrix(np.arange(3.0))
    >>> (7 * solve(A, np.array([0.0, 0.0, 3.0]), np.array([1.0, 1.0, 4.0]))).round(9)
    array([-4., 12.])
    """
    if w is not None:
        A, y = weigh_rows(A, w / w.max()), weigh_rows(y, w / w.max())
    size = np.abs(A).max(axis=0)
    if not (np.isfinite(size).all() and np.isfinite(y).all()):
        raise ValueError("A or y holds NaN or infinity. Rescale the data.")
    size[size < np.finfo(float).tiny] = np.inf  # a column of zeros gets the coefficient 0
    beta = np.linalg.lstsq(A / size, y)[0]
    return (beta.T / size).T


def hat_matrix(A: Array) -> Array:
    r"""The matrix that turns y into the fitted values.

    .. math:: H = A (A^\top A)^{-1} A^\top = Q Q^\top

    `A` has shape (n, m) and independent columns. The result is (n, n).

    Examples
    --------
    >>> import numpy as np
    >>> hat_matrix(np.ones((2, 1))).round(9)
    array([[0.5, 0.5],
           [0.5, 0.5]])
    """
    check_size(len(A), len(A), "The hat matrix", "Use leverage(A).")
    Q, _ = np.linalg.qr(A)
    return Q @ Q.T


def leverage(A: Array) -> Array:
    r"""The diagonal of the hat matrix: the weight of y[i] in its own fit.

    .. math:: H_{ii} = \sum_j Q_{ij}^2

    `A` has shape (n, m) and independent columns. The result has shape (n,).

    Examples
    --------
    >>> import numpy as np
    >>> leverage(design_matrix(np.arange(4.0))).round(9)
    array([0.7, 0.3, 0.3, 0.7])
    """
    Q, _ = np.linalg.qr(A)
    return (Q**2).sum(axis=1)


def compute_loo_residuals(
    r: Array, one_minus_leverage: Array, minimum: float = MIN_ONE_MINUS_LEVERAGE
) -> Array:
    r"""Leave-one-out residuals from the residuals `r`, of shape (..., n, k), of a single fit.

    .. math:: r_{(i)} = r_i / (1 - H_{ii})

    `one_minus_leverage` has shape (..., n). Where it is not above `minimum`, the result is NaN, and
    that row needs a refit. Lower `minimum` only if it was computed without cancellation.

    Examples
    --------
    >>> import numpy as np
    >>> compute_loo_residuals(np.array([[1.0], [0.0]]), np.array([0.5, 0.0])).tolist()
    [[2.0], [nan]]
    """
    return r / np.where(one_minus_leverage > minimum, one_minus_leverage, np.nan)[..., None]


def solve_ridge_path(
    Q: Array, R: Array, y: Array, alphas: Array, has_intercept: bool, minimum: float = 0.0
) -> tuple[Array, Array]:
    """Ridge for every one of `alphas`, from the singular value decomposition of A = QR.

    With `has_intercept`, the first column of A is not penalised. `y` has shape (n, k). Returns the
    coefficients, (alphas, 1 + p, k) with the intercept or 0 first, and the leave-one-out residuals,
    (alphas, n, k), for which `minimum` goes to `compute_loo_residuals`.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.array([[-1.0], [0.0], [1.0]])
    >>> beta, _ = solve_ridge_path(*np.linalg.qr(x), 2 * x, np.array([0.0, 2.0]), False)
    >>> beta[:, 1, 0].round(9).tolist()
    [2.0, 1.0]
    """
    first = int(has_intercept)
    Qy = Q.T @ y
    # After the intercept's column, the rest of Q spans the centred features.
    U, s, Vt = np.linalg.svd(R[first:, first:], full_matrices=False)
    rounding_error = max(1e-13 * float(np.linalg.norm(R[:, first:])), 1e-100)
    s[s < rounding_error] = 0
    # A penalty far below the rounding error changes no fit, but prevents a division by zero.
    penalty = np.maximum(alphas, (1e-8 * rounding_error) ** 2)[:, None]
    Uy = U.T @ Qy[first:]
    slopes = Vt.T @ ((s / (s**2 + penalty))[:, :, None] * Uy)
    intercepts = (Qy[:1] - R[:1, 1:] @ slopes) / R[0, 0] if first else np.zeros_like(slopes[:, :1])

    # Both r and 1 - leverage are a part outside the column space of A, plus the part that the
    # penalty leaves unfitted. Summing them this way avoids cancellation.
    outside = 1 - np.einsum("ij,ij->i", Q, Q)
    outside[outside < 1e-10] = 0
    U, unfitted = Q[:, first:] @ U, penalty / (s**2 + penalty)
    r = np.tensordot(unfitted[:, :, None] * Uy, U, (1, 1)).transpose(0, 2, 1)
    r += (y - Q @ Qy) * (outside > 0)[:, None]
    loo_residuals = compute_loo_residuals(r, outside + unfitted @ np.square(U).T, minimum)
    return np.concatenate([intercepts, slopes], axis=1), loo_residuals
