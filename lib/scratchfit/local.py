"""The mathematics of local regression: one weighted least squares fit for each query point.

Start with `fit_loess`, which is the whole method. `local_fit` handles the single windows that it
cannot solve. The functions take arrays of floats and check nothing.
"""

from math import factorial, floor, perm, prod

import numpy as np

from scratchfit import kernels
from scratchfit._checks import Array
from scratchfit.distances import squared_distances
from scratchfit.features import count_terms, get_exponents, polynomial_features, terms

#: A distance within this relative tolerance of the radius equals it.
EDGE_TOLERANCE = 1e-9
#: Normal equations with a larger condition number would keep fewer than ten digits.
MAX_CONDITION = 1e6
#: A difference below this fraction of its operands counts as zero.
RANK_TOLERANCE = 1e-11
#: A smaller weight is subnormal: it has lost digits to underflow.
MIN_WEIGHT = np.finfo(float).tiny


def fit_loess(
    X: Array,
    y: Array,
    queries: Array,
    span: float,
    degree: int,
    K: kernels.Kernel = kernels.tricube,
    row_weights: float | Array = 1.0,
    bandwidth: float | None = None,
    term: int = 0,
) -> tuple[Array, Array]:
    r"""LOESS at m query points: the predictions, and the smoother weights L.

    .. math:: \ell^\top = a_0^\top (A^\top W A)^{-1} A^\top W, \qquad \hat y_0 = \ell^\top y

    `X` has shape (n, p), `y` (n,) or (n, k), and `queries` (m, p). L has shape (m, n): each row is
    one query's smoother weights :math:`\ell`. `row_weights` multiplies the kernel's weights, and
    `bandwidth` replaces the span. `term` selects a coefficient of the local polynomial: 0 is the
    prediction, and 1 the slope along the first column. An ill-conditioned window gives NaN: see
    `local_fit`.

    >>> import numpy as np
    >>> X, y = np.array([[0.0], [1.0], [2.0], [3.0]]), np.array([1.0, 3.0, 4.0, 8.0])
    >>> y_hat, L = fit_loess(X, y, np.array([[1.5]]), span=4, degree=1)
    >>> print(y_hat.round(2), L.round(2))
    [3.9] [[0.2 0.3 0.3 0.2]]
    """
    Z = X - queries[:, None]  # offsets, of shape (m, n, p)
    m, n, p = Z.shape
    d = np.linalg.norm(Z, axis=2)
    h = bandwidth or radius_from_span(d, span)[:, None]
    w = row_weights * kernel_weights(d, h, K)

    A = polynomial_features(Z.reshape(m * n, p), degree)
    A = A.reshape(m, n, -1)  # one design matrix per query point
    AtW = A.mT * w[:, None]
    a0 = np.eye(A.shape[2])[term]
    L = (solve_windows(AtW @ A, a0)[:, None] @ AtW)[:, 0]
    return L @ y, L


def solve_windows(G: Array, a0: Array) -> Array:
    r"""Solve G g = a0 for each window. Ill-conditioned ones give NaN.

    .. math:: g = (A^\top W A)^{-1} a_0

    `G` has shape (m, terms, terms), `a0` (terms,), and the result (m, terms). The condition number
    is that of `G` scaled to a unit diagonal, so the units of x do not affect it.

    >>> import numpy as np
    >>> solve_windows(np.array([[[2.0, 0], [0, 1]], [[1, 1], [1, 1]]]), np.array([1.0, 0]))
    array([[0.5, 0. ],
           [nan, nan]])
    """
    scale = np.sqrt(np.abs(np.linalg.diagonal(G)))
    scale[scale < 1e-100] = np.inf  # zero, or nearly underflowed
    scaled = G / scale[:, :, None] / scale[:, None]
    is_solvable = np.linalg.cond(scaled, 1) < MAX_CONDITION
    g = np.full(scale.shape, np.nan)
    g[is_solvable] = np.linalg.solve(G[is_solvable], a0)
    return g


def neighbor_count(n: int, span: float) -> int:
    r"""How many of n points a span covers.

    .. math:: q = \min(n, \lfloor n \cdot \text{span} + 10^{-5} \rfloor), \text{ and at least 1}

    >>> neighbor_count(21, 1 / 3)
    7
    """
    return max(1, floor(n * min(span, 1) + 1e-5))


def radius_from_span(d: Array, span: float) -> Array:
    r"""The distance to the farthest of the neighbours that the span covers.

    .. math:: h = d_{(q)} \sqrt{\max(1, \text{span})}

    Distances `d` of shape (n,) give one radius, and (m, n) give m.

    >>> import numpy as np
    >>> print(radius_from_span(np.array([7.0, 1.0, 4.0, 2.0]), span=0.75))
    4.0
    """
    q = neighbor_count(d.shape[-1], span)
    farthest = np.partition(d, q - 1)[..., q - 1]
    return farthest * np.sqrt(max(span, 1))


def kernel_weights(d: Array, h: float | Array, K: kernels.Kernel) -> Array:
    r"""The weight of each point, from its distance d and the radius h.

    .. math:: w_i = K(d_i / h)

    `h` broadcasts against `d`, whose shape the result has. A radius of zero
    keeps the points at distance zero.

    >>> import numpy as np
    >>> from scratchfit import kernels
    >>> kernel_weights(np.array([0.0, 1.0, 2.0]), 2.0, kernels.triangular)
    array([1. , 0.5, 0. ])
    """
    u = d / np.where(h > 0, h, np.inf)
    # Rounding must not break a tie at the edge of the window.
    u[(u > 1 - EDGE_TOLERANCE) & (u < 1 + EDGE_TOLERANCE)] = 1
    return K(u) if np.all(h) else K(u) * ((h > 0) | (d == 0))


def compute_variances(L: Array, w: Array) -> Array:
    r"""The variance of each prediction L @ y, in units of σ².

    .. math:: \operatorname{Var}(\hat y_0) / \sigma^2 = \sum_i \ell_i^2 / w_i

    `L` has shape (m, n), the sample weights `w` (n,), and the result (m,). A row of weight 0 adds
    nothing.

    >>> import numpy as np
    >>> compute_variances(np.array([[0.5, 0.5], [1.0, 0.0]]), np.ones(2))
    array([0.5, 1. ])
    """
    return L**2 @ (1 / np.where(w > 0, w, np.inf))


def robustness_weights(r: Array, y: Array) -> Array:
    r"""Weights that fall to zero at six times the median residual.

    .. math:: \delta_i = \left(1 - (r_i / s)^2\right)^2, \qquad s = 6 \operatorname{median} |r|

    Residuals `r`, targets `y` and the result have shape (n,). As in R, the weight is 1 up to
    0.001 s and 0 beyond 0.999 s.

    >>> import numpy as np
    >>> r = np.array([0.0, 1.0, -1.0, 3.0, 50.0])
    >>> robustness_weights(r, y=r).round(3)
    array([1.   , 0.945, 0.945, 0.562, 0.   ])
    """
    # If most points fit exactly, the median residual is only rounding.
    deviation = np.abs(y - np.median(y))
    y_scale = np.median(deviation) or deviation.mean()
    s = max(6 * np.median(np.abs(r)), 1e-7 * y_scale)
    if s == 0:
        return np.ones(len(r))
    u = np.abs(r) / s
    u[u <= 0.001] = 0
    u[u > 0.999] = 1
    return kernels.biweight(u)


def pseudovalues(y_hat: Array, r: Array, w: Array, delta: Array) -> Array:
    r"""Targets with outliers shrunk towards the fit, to estimate a robust fit's noise.

    .. math:: \tilde y_i = \hat y_i + \delta_i r_i \big/ \operatorname{mean}(\psi'), \qquad
        \psi'_i = \sqrt{\delta_i} \, (1 - 5 w_i r_i^2 / s^2)

    Here s is six times the median of :math:`\sqrt w |r|`, and `delta` holds the robustness
    weights. All have shape (n,).

    >>> import numpy as np
    >>> r, delta = np.array([1.0, -1.0, 50.0]), np.array([0.95, 0.95, 0.0])
    >>> pseudovalues(np.zeros(3), r, np.ones(3), delta).round(2)
    array([ 1.7, -1.7,  0. ])
    """
    magnitude = np.sqrt(w) * np.abs(r)
    s = 6 * np.median(magnitude)
    u = magnitude / s if s > 0 else 0
    slope = np.mean(np.sqrt(delta) * (1 - 5 * u**2))
    # Very uneven weights can make this estimate of the mean slope negative.
    return y_hat + delta * r / (slope if slope > 0 else 1)


def gcv_score(r: Array, w: Array, df: float) -> float:
    r"""The mean squared residual, inflated for the fit's flexibility.

    .. math:: \text{GCV} = \frac{\sum_i w_i r_i^2 / \sum_i w_i}{(1 - \text{df} / n)^2}

    `r` and `w` have shape (n,), and n counts the rows that have weight.

    >>> import numpy as np
    >>> gcv_score(np.array([1.0, -1.0, 1.0, -1.0]), np.ones(4), df=2)
    4.0
    """
    residual_fraction = 1 - df / np.count_nonzero(w)
    if residual_fraction < 1e-9:  # the fit passes through every point
        return np.inf
    return float(np.average(r**2, weights=w) / residual_fraction**2)


def trimmed_std(X: Array) -> Array:
    r"""Each column's standard deviation, less a tenth from each end.

    .. math:: s = \operatorname{sd}(x_{(t+1)}, \dots, x_{(n-t)}), \qquad t = \lceil n / 10 \rceil

    `X` has shape (n, p), and the result (p,). A column that trimming would leave constant is not
    trimmed.

    >>> import numpy as np
    >>> trimmed_std(np.array([[-90.0], [1.0], [2.0], [3.0], [500.0]]))
    array([1.])
    """
    t = -(-len(X) // 10)
    stds = []
    for x in np.sort(X.T):
        middle = x[t:-t]
        varies = len(middle) > 1 and middle[0] < middle[-1]
        stds.append(np.std(middle if varies else x, ddof=1))
    return np.array(stds)


def moving_average(y: Array, weights: Array) -> Array:
    r"""Slide a window of weights along an evenly spaced series.

    .. math:: \hat y_i = \sum_{j=-k}^{k} w_j y_{i+j} \Big/ \sum_{j=-k}^{k} w_j

    `y` and the result have shape (n,), and `weights` (2k + 1,). Near the ends both sums cover
    only the values that exist.

    >>> import numpy as np
    >>> moving_average(np.array([3.0, 0.0, 6.0, 3.0]), np.ones(3))
    array([1.5, 3. , 3. , 4.5])
    """
    if len(weights) % 2 == 0:
        raise ValueError(f"weights needs an odd length, not {len(weights)}.")
    k = len(weights) // 2
    total = np.correlate(np.pad(y, k), weights)
    total_weight = np.correlate(np.pad(np.ones(len(y)), k), weights)
    return total / total_weight


def distances(X: Array, x0: Array) -> Array:
    r"""The distance from each row of X to the query point x0.

    .. math:: d_i = \lVert x_i - x_0 \rVert

    `X` has shape (n, p). `x0` of shape (p,) gives (n,), and (m, p) gives (m, n).

    >>> import numpy as np
    >>> distances(np.array([[3.0, 4.0], [0.0, 1.0]]), np.zeros(2))
    array([5., 1.])
    """
    d = np.sqrt(squared_distances(np.atleast_2d(x0), np.asfortranarray(X)))
    return d.reshape(*x0.shape[:-1], len(X))


def monomials(Z: Array, degree: int, by: tuple[int, ...] = ()) -> Array:
    r"""Every product of at most `degree` columns of Z, starting with 1.

    .. math:: 1,\; z_1,\; z_2,\; z_1^2,\; z_1 z_2,\; z_2^2,\; \dots

    `Z` of shape (n, p) gives (n, terms), and (p,) gives (terms,). Each term is differentiated by
    each column that `by` lists: (0, 0) is the second derivative by the first.

    >>> import numpy as np
    >>> monomials(np.array([3.0]), 2), monomials(np.array([3.0]), 2, by=(0,))
    (array([1., 3., 9.]), array([0., 1., 6.]))
    """
    p = Z.shape[-1]
    A = polynomial_features(Z.reshape(-1, p), degree)
    if by:
        index, derivatives = {term: i for i, term in enumerate(terms(p, degree))}, np.zeros_like(A)
        for term in terms(p, degree - len(by)):  # the derivative of term × by is a multiple of term
            product = tuple(sorted(term + by))
            multiple = prod(perm(product.count(j), by.count(j)) for j in set(by))
            derivatives[:, index[product]] = multiple * A[:, index[term]]
        A = derivatives
    return A.reshape(*Z.shape[:-1], -1)


def smoother_weights(A: Array, w: Array, a0: Array, rank: int) -> Array | None:
    r"""The weight of each y in a weighted fit's prediction at the features a0.

    .. math:: \ell^\top = a_0^\top (A^\top W A)^{-1} A^\top W, \qquad \hat y_0 = \ell^\top y

    `A` has shape (n, terms), `a0` (terms,), and `w` and the result (n,). Weights may be negative.
    The result is `None` if the weighted `A` has a rank below `rank`, or does not determine the
    prediction.

    The weights may span hundreds of powers of ten, as a Gaussian's do. In a factorisation, rounding
    errors in rows of large weight would exceed the contribution of rows of small weight. So the
    basis is first changed by Gaussian elimination (the Peters-Wilkinson method), which makes each
    term exactly zero at the pivot rows of the terms before it. The normal equations are then well
    conditioned.

    >>> import numpy as np
    >>> A = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    >>> smoother_weights(A, np.ones(3), A[0], rank=2).round(3)
    array([ 0.833,  0.333, -0.167])
    """
    root, basis = np.sqrt(np.abs(w)), []
    reduced = np.column_stack([A.T * (w != 0), a0])  # one row for each term, with a0 last
    subtracted = np.zeros_like(reduced)
    while (weighted := np.abs(reduced[:, :-1]) * root).any():
        term, row = divmod(weighted.argmax(), len(w))
        if abs(w[row]) < MIN_WEIGHT:
            return None
        pivot = reduced[term] / reduced[term, row]
        basis.append(pivot / root[row])
        update = np.outer(reduced[:, row], pivot)
        reduced -= update
        subtracted += np.abs(update)
        reduced[np.abs(reduced) <= RANK_TOLERANCE * subtracted] = 0
        error_bound = RANK_TOLERANCE * subtracted[:, :-1].max(axis=1)
        reduced[np.abs(reduced[:, :-1]).max(axis=1) <= error_bound, :-1] = 0  # dependent terms
    if len(basis) < max(rank, 1) or (np.abs(reduced[:, -1]) > 1e-8 * subtracted.max(axis=1)).any():
        return None
    B, b0 = np.array(basis)[:, :-1] * root, np.array(basis)[:, -1]
    try:
        return np.sign(w) * root * (np.linalg.solve(B * np.sign(w) @ B.T, b0) @ B)
    except np.linalg.LinAlgError:  # weights of opposite signs cancel
        return None


def local_shares(
    X: Array, x0: Array, w: Array, degree: int, by: tuple[int, ...] = ()
) -> Array | None:
    r"""The smoother weights of a weighted polynomial fit at x0.

    .. math:: \ell^\top = a_0^\top (A^\top W A)^{-1} A^\top W

    `X` has shape (n, p), `x0` (p,), and `w`, which has no zeros, and the result (n,). `by` asks
    for a derivative, as in `monomials`. The result is `None` if the points cannot support the
    degree in the directions in which they vary.

    >>> import numpy as np
    >>> X = np.array([[0.0], [1.0], [2.0]])
    >>> local_shares(X, np.array([1.5]), np.ones(3), degree=1).round(3)
    array([0.083, 0.333, 0.583])
    """
    p = len(x0)
    design = np.ones((len(X) + 1, count_terms(p, degree)))  # A, with a0 as its last row
    for j, powers in enumerate(get_exponents(p, degree).T):
        design *= _build_newton_basis(X[:, j], x0[j], w, degree, by.count(j))[:, powers]
    dimension = int(np.linalg.matrix_rank(X - X[0], rtol=RANK_TOLERANCE))  # 1 on a line
    return smoother_weights(design[:-1], w, design[-1], count_terms(dimension, degree))


def local_fit(
    X: Array, y: Array, x0: Array, w: Array, degree: int, by: tuple[int, ...] = ()
) -> tuple[Array, Array] | None:
    r"""A weighted polynomial fit's value at x0, and its smoother weights.

    .. math:: \hat y_0 = \beta_0, \quad \beta = \arg\min \sum_i w_i
        \left(y_i - \beta_0 - \beta_1 (x_i - x_0) - \dots \right)^2

    `X` has shape (n, p), `x0` (p,), `w` (n,), and `y` (n,) or (n, k). The degree is the highest,
    up to `degree`, that the weighted points support in the directions in which they vary. `by`
    asks for a derivative, as in `monomials`. The result is `None` if they support no such fit.

    >>> import numpy as np
    >>> X, y = np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 3.0, 5.0])
    >>> y_hat, ell = local_fit(X, y, np.array([1.5]), np.ones(3), degree=1)
    >>> print(y_hat.round(9), ell.round(3))
    4.0 [0.083 0.333 0.583]
    """
    result = fit_highest_degree(X, x0, w, degree, by)
    return None if result is None else (result[1] @ y, result[1])


def fit_highest_degree(
    X: Array, x0: Array, w: Array, max_degree: int, by: tuple[int, ...] = ()
) -> tuple[int, Array] | None:
    """The degree that `local_fit` uses, and the smoother weights at that degree.

    :meta private:
    """
    rows, ell = np.flatnonzero(w), np.zeros(len(w))
    # A column with k + 1 distinct values supports degree k at most, unless it is constant.
    k = np.count_nonzero(np.diff(np.sort(X[rows], axis=0), axis=0), axis=0)
    for degree in range(int(k.min(where=k > 0, initial=max_degree)), len(by) - 1, -1):
        if len(rows) >= count_terms(len(x0), degree):
            weights = local_shares(X[rows], x0, w[rows], degree, by)
            if weights is not None:
                ell[rows] = weights
                return degree, ell
    return None


def _build_newton_basis(x: Array, x0: float, w: Array, degree: int, order: int) -> Array:
    """The polynomials 1, (x - c₁), (x - c₁)(x - c₂), ... as columns, of shape (n + 1, degree + 1).

    The last row is their derivative of that `order` at `x0`. The nodes c are weighted Leja points
    of `x`. Products of differences keep the digits that powers lose across a wide gap.
    """
    root, scale = np.sqrt(np.abs(w)), np.ptp(x) or 1.0
    tolerance = RANK_TOLERANCE * np.ptp(x) + 2 * np.spacing(np.abs(x).max())
    values, taylor, columns = np.ones(len(x)), np.eye(order + 1)[0], []
    for _ in range(degree + 1):
        columns.append(np.append(values, taylor[order] * factorial(order)))
        offsets = np.append(x, x0) - x[np.argmax(np.abs(values) * root)]
        offsets[np.abs(offsets) <= tolerance] = 0
        values = values * (offsets[:-1] / scale)
        taylor = np.convolve(taylor, [offsets[-1] / scale, 1 / scale])[: order + 1]
    return np.column_stack(columns)
