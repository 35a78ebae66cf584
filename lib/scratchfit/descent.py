"""The cost that descent lowers, its gradient, its mini-batches, and its stable learning rates.

`A` has shape (n, d), `y` (n,) and `beta` (d,). The update rules are in
:mod:`scratchfit.optimizers`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from scratchfit._checks import Array
from scratchfit.losses import Loss


def cost(A: Array, y: Array, beta: Array) -> Any:
    r"""Half the mean squared residual.

    .. math:: J(\beta) = \frac{1}{2n} \lVert y - A \beta \rVert^2

    With `y` of shape (n, 1) and `beta` (d, m), it gives the costs of m candidates at once.

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.descent import cost
    >>> print(cost(np.eye(2), np.array([2, 4]), np.zeros(2)))
    5.0
    """
    r = y - A @ beta
    return np.sum(r**2, axis=0) / (2 * len(y))


def gradient(A: Array, y: Array, beta: Array) -> Array:
    r"""The slope of the cost along each coefficient.

    .. math:: \nabla J(\beta) = -\frac{1}{n} A^\top (y - A \beta)

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.descent import gradient
    >>> gradient(np.eye(2), np.array([2, 4]), np.zeros(2))
    array([-1., -2.])
    """
    r = y - A @ beta
    return -(A.T @ r) / len(y)


def loss_cost(A: Array, y: Array, beta: Array, loss: Loss, w: Array | float = 1.0) -> float:
    r"""The cost under any loss: its weighted sum over the rows, over n.

    .. math:: J(\beta) = \frac{1}{n} \sum_i w_i \, \ell(r_i)

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit import descent, losses
    >>> descent.loss_cost(np.eye(2), np.array([2, 4]), np.zeros(2), losses.huber)
    2.5
    """
    values, _ = loss(y - A @ beta)
    return float(np.mean(w * values))


def loss_gradient(
    A: Array,
    y: Array,
    beta: Array,
    loss: Loss,
    w: Array | float = 1.0,
) -> Array:
    r"""The gradient under any loss, whose slopes replace the residuals.

    .. math:: \nabla J(\beta) = -\frac{1}{n} \sum_i w_i \, \ell'(r_i) \, a_i

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit import descent, losses
    >>> descent.loss_gradient(np.eye(2), np.array([2, 4]), np.zeros(2), losses.huber)
    array([-0.5, -0.5])
    """
    _, slopes = loss(y - A @ beta)
    return -(A.T @ (w * slopes)) / len(y)


def curvatures(A: Array) -> Array:
    r"""The eigenvalues of the cost's Hessian, largest first.

    .. math:: \lambda_j = \sigma_j(A)^2 / n, \qquad \text{the eigenvalues of } A^\top A / n

    The result has shape (min(n, d),).

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.descent import curvatures
    >>> curvatures(np.diag([2, 4]))
    array([8., 2.])
    """
    # Forming the Hessian first would round its small eigenvalues away.
    return np.linalg.svd(A, compute_uv=False) ** 2 / len(A)


def stability_limit(A: Array) -> float:
    r"""The learning rate at which plain descent stops converging.

    .. math:: \eta_{\max} = 2 / \lambda_{\max}

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.descent import stability_limit
    >>> round(stability_limit(np.column_stack([np.ones(5), [1, 2, 3, 4, 5]])), 3)
    0.169
    """
    return float(2 / curvatures(A).max())


def distance_bound(g: Array, least_curvature: float) -> Any:
    r"""The farthest that the optimum can be from a point with gradient g.

    .. math:: \lVert \beta - \hat\beta \rVert \le \lVert \nabla J(\beta) \rVert / \lambda_{\min}

    When the smallest curvature is tiny, the gradient can be small while this bound is large.

    Examples
    --------
    >>> from scratchfit.descent import distance_bound
    >>> print(distance_bound([3e-3, 4e-3], least_curvature=1e-4))
    50.0
    """
    return np.linalg.norm(g, axis=0) / least_curvature


def batches(
    n: int,
    batch_size: int,
    rng: "np.random.Generator",
) -> list[Array]:
    """One epoch: every row once, shuffled, and cut into batches.

    The last batch is short if `batch_size` does not divide n.

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.descent import batches
    >>> [len(rows) for rows in batches(5, 2, np.random.default_rng(0))]
    [2, 2, 1]
    """
    order = rng.permutation(n)
    return [order[i : i + batch_size] for i in range(0, n, batch_size)]


def stochastic(
    gradient_on: Callable[[Any, Array], Array], n: int, batch_size: int, rng: "np.random.Generator"
) -> Callable[[Array], Array]:
    r"""A gradient function that uses the next batch on every call.

    .. math:: g = \nabla J_B(\beta) \, |B| / b

    `gradient_on(rows, beta)` is the gradient of the mean cost over those rows.

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit import descent, optimizers
    >>> A, y = np.ones((4, 1)), np.array([1.0, 2.0, 3.0, 6.0])
    >>> def gradient_on(rows, beta):
    ...     return descent.gradient(A[rows], y[rows], beta)
    >>> sgd = descent.stochastic(gradient_on, 4, 1, np.random.default_rng(0))
    >>> optimizers.descend(sgd, [0], eta=[1, 1 / 2, 1 / 3, 1 / 4], steps=4)[-1]
    array([3.])
    """
    size, queue = min(batch_size, n), list[Array]()

    def estimate_gradient(beta: Array) -> Array:
        if not queue:
            queue.extend(reversed(batches(n, size, rng)))
        rows = queue.pop()
        # A short batch takes a short step, so that all rows count alike.
        return gradient_on(rows, beta) * (len(rows) / size)

    return estimate_gradient


def anchored(
    gradient_on: Callable[[Any, Array], Array], n: int, batch_size: int, rng: "np.random.Generator"
) -> Callable[[Array], Array]:
    r"""Batch gradients, less the error that each had as the epoch began.

    .. math:: g = \nabla J_B(\beta) - \nabla J_B(\tilde\beta) + \nabla J(\tilde\beta)

    This is known as variance reduction, or SVRG. The noise shrinks with the steps, so descent
    reaches the optimum at a constant rate. The arguments are those of `stochastic`.

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit import descent, optimizers
    >>> A, y = np.ones((4, 1)), np.array([1.0, 2.0, 3.0, 6.0])
    >>> def gradient_on(rows, beta):
    ...     return descent.gradient(A[rows], y[rows], beta)
    >>> svrg = descent.anchored(gradient_on, 4, 1, np.random.default_rng(0))
    >>> optimizers.descend(svrg, [0], eta=0.5, steps=40)[-1].round(6)
    array([3.])
    """
    calls, steps_per_epoch = 0, -(-n // batch_size)
    anchor = full_gradient = np.empty(0)

    def correct_gradient(rows: Array, beta: Array) -> Array:
        nonlocal calls, anchor, full_gradient
        if calls % steps_per_epoch == 0:
            anchor, full_gradient = beta, gradient_on(slice(None), beta)
        calls += 1
        return gradient_on(rows, beta) - gradient_on(rows, anchor) + full_gradient

    return stochastic(correct_gradient, n, batch_size, rng)
