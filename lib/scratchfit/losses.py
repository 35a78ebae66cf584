"""Losses: what each residual costs.

A loss takes the residuals ``r = y - y_hat``, of shape (n,), and returns two arrays of that shape:
the cost of each, and that cost's derivative. Write your own in the same way.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from scratchfit._checks import Array

__all__ = ["huber", "squared"]

Loss: TypeAlias = Callable[[Array], tuple[Array, Array]]


def squared(r: Array) -> tuple[Array, Array]:
    r"""Half the squared residual, and its slope, which is the residual.

    .. math:: \ell(r) = r^2 / 2, \qquad \ell'(r) = r

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.losses import squared
    >>> squared(np.array([1.0, -4.0]))
    (array([0.5, 8. ]), array([ 1., -4.]))
    """
    return r**2 / 2, r


def huber(r: Array, delta: float = 1.0) -> tuple[Array, Array]:
    r"""Quadratic up to delta, then linear, so no slope exceeds delta.

    .. math:: \ell(r) = \begin{cases} r^2 / 2 & |r| \le \delta \\
        \delta (|r| - \delta / 2) & |r| > \delta \end{cases}

    Examples
    --------
    >>> import numpy as np
    >>> from scratchfit.losses import huber
    >>> huber(np.array([1.0, -4.0]), delta=2)
    (array([0.5, 6. ]), array([ 1., -2.]))
    """
    slope = np.clip(r, -delta, delta)
    return slope * (r - slope / 2), slope
