r"""Kernels: the weight :math:`K(u)` of a point at :math:`u` = distance / radius.

Each takes a number or an array and returns the same shape. Each has :math:`K(0) = 1`: a constant
factor would cancel in a weighted fit, so they are not scaled to be densities. The first seven are
zero beyond :math:`|u| = 1`; the other four have unbounded support.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from scratchfit import _checks
from scratchfit._checks import Array, Data

#: A function from an array of u to an array of weights, of the same shape.
Kernel: TypeAlias = Callable[[Data], Array]


def rectangular(u: Data) -> Array:
    r"""Equal weight for every point in the window, its edge included.

    .. math:: K(u) = 1 \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.rectangular([0, 1, 1.5])
    array([1., 1., 0.])
    """
    return np.where(np.abs(u) <= 1, 1.0, 0.0)


def triangular(u: Data) -> Array:
    r"""Weight that falls in a straight line to the edge of the window.

    .. math:: K(u) = 1 - |u| \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.triangular([0, 0.5, 2])
    array([1. , 0.5, 0. ])
    """
    return 1 - np.abs(u, dtype=float).clip(0, 1)


def epanechnikov(u: Data) -> Array:
    r"""The cap of a parabola.

    .. math:: K(u) = 1 - u^2 \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.epanechnikov([0, 0.5, 2])
    array([1.  , 0.75, 0.  ])
    """
    return 1 - np.abs(u, dtype=float).clip(0, 1) ** 2


def biweight(u: Data) -> Array:
    r"""Tukey's bisquare, which meets zero with zero slope.

    .. math:: K(u) = (1 - u^2)^2 \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.biweight([0, 0.5, 2])
    array([1.    , 0.5625, 0.    ])
    """
    return epanechnikov(u) ** 2


def triweight(u: Data) -> Array:
    r"""A narrower bell, which meets zero with zero slope and curvature.

    .. math:: K(u) = (1 - u^2)^3 \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.triweight([0, 0.5, 2])
    array([1.      , 0.421875, 0.      ])
    """
    return epanechnikov(u) ** 3


def tricube(u: Data) -> Array:
    r"""The kernel of LOESS: flat on top, and smooth where it meets zero.

    .. math:: K(u) = (1 - |u|^3)^3 \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.tricube([0, 0.5, 2]).round(4)
    array([1.    , 0.6699, 0.    ])
    """
    u = np.abs(u, dtype=float).clip(0, 1)
    v = 1 - u * u * u  # products are much faster than powers
    return v * v * v


def cosine(u: Data) -> Array:
    r"""One arch of a cosine: the weights of a sine-weighted moving average.

    .. math:: K(u) = \cos(\pi u / 2) \quad \text{for } |u| \le 1

    >>> from scratchfit import kernels
    >>> kernels.cosine([0, 2 / 3, 1])
    array([1. , 0.5, 0. ])
    """
    # Written as a sine, since cos(pi / 2) is not exactly 0 in floats.
    return np.sin(np.pi / 2 * triangular(u))


def gaussian(u: Data) -> Array:
    r"""The bell curve, whose standard deviation is the radius.

    .. math:: K(u) = e^{-u^2 / 2}

    >>> from scratchfit import kernels
    >>> kernels.gaussian([0, 1, 2]).round(4)
    array([1.    , 0.6065, 0.1353])
    """
    return np.exp(-0.5 * np.square(u, dtype=float))


def logistic(u: Data) -> Array:
    r"""The slope of the logistic curve: a bell with long tails.

    .. math:: K(u) = \frac{4}{e^u + 2 + e^{-u}}

    >>> from scratchfit import kernels
    >>> kernels.logistic([0, 1, 2]).round(4)
    array([1.    , 0.7864, 0.42  ])
    """
    e = np.exp(-np.abs(u, dtype=float))  # cannot overflow
    return 4 * e / (1 + e) ** 2


def sigmoid(u: Data) -> Array:
    r"""The hyperbolic secant: a bell with long tails and a sharper top.

    .. math:: K(u) = \frac{2}{e^u + e^{-u}}

    >>> from scratchfit import kernels
    >>> kernels.sigmoid([0, 1, 2]).round(4)
    array([1.    , 0.6481, 0.2658])
    """
    e = np.exp(-np.abs(u, dtype=float))  # cannot overflow
    return 2 * e / (1 + e**2)


def silverman(u: Data) -> Array:
    r"""The kernel that mimics a smoothing spline. It dips below zero.

    .. math:: K(u) = e^{-t} (\cos t + \sin t), \quad t = |u| / \sqrt 2

    >>> from scratchfit import kernels
    >>> kernels.silverman([0, 1, 4]).round(4)
    array([ 1.    ,  0.6952, -0.038 ])
    """
    t = np.abs(u) / np.sqrt(2)
    return np.exp(-t) * (np.cos(t) + np.sin(t))


_COMPACT = (rectangular, triangular, epanechnikov, biweight, triweight, tricube, cosine)

#: The names of the kernels that are zero beyond one radius.
COMPACT = tuple(K.__name__ for K in _COMPACT)

#: All eleven kernels, by name.
KERNELS = {K.__name__: K for K in (*_COMPACT, gaussian, logistic, sigmoid, silverman)}

__all__ = ["COMPACT", "KERNELS", "Kernel", "get", *KERNELS]


def get(kernel: str | Kernel) -> Kernel:
    """The kernel of that name, or your own function with a check on what it returns.

    Your function is given an array of u, none negative, and returns one finite weight for each.

    >>> from scratchfit import kernels
    >>> kernels.get("tricube") is kernels.tricube
    True
    >>> kernels.get(lambda u: 1 / (1 + u**2))([0, 1])
    array([1. , 0.5])
    """
    if not callable(kernel):
        return KERNELS[_checks.check_choice(kernel, "kernel (unless a function)", KERNELS)]
    if kernel in KERNELS.values():
        return kernel

    def call_kernel(u: Data) -> Array:
        u = np.abs(u, dtype=float)
        w = _checks.as_numbers(kernel(u), "The result of kernel")
        if w.shape != u.shape:
            raise ValueError(
                f"kernel returned shape {w.shape} for u of shape {u.shape}. It must return one "
                "weight for each element of u."
            )
        return w

    return call_kernel
