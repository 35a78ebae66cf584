"""Schedules: the fraction of the initial learning rate to use in epoch t = 0, 1, ... of T."""

import numpy as np

__all__ = ["constant", "cosine", "exponential", "inverse", "inverse_sqrt"]


def constant(t: int, T: int) -> float:
    r"""Keep the rate. Mini-batches then fluctuate around the optimum.

    .. math:: \eta_t = \eta_0

    Examples
    --------
    >>> from scratchfit.schedules import constant
    >>> constant(3, 10)
    1.0
    """
    return 1.0


def inverse(t: int, T: int) -> float:
    r"""Divide the rate by the number of the epoch.

    .. math:: \eta_t = \eta_0 / (1 + t)

    Examples
    --------
    >>> from scratchfit.schedules import inverse
    >>> inverse(3, 10)
    0.25
    """
    return 1 / (1 + t)


def inverse_sqrt(t: int, T: int) -> float:
    r"""Divide the rate by the square root of the number of the epoch.

    .. math:: \eta_t = \eta_0 / \sqrt{1 + t}

    Examples
    --------
    >>> from scratchfit.schedules import inverse_sqrt
    >>> inverse_sqrt(3, 10)
    0.5
    """
    return (1 + t) ** -0.5


def exponential(t: int, T: int) -> float:
    r"""Shrink the rate by one factor each epoch, to a hundredth at the end.

    .. math:: \eta_t = \eta_0 \, 0.01^{t / T}

    Examples
    --------
    >>> from scratchfit.schedules import exponential
    >>> exponential(5, 10)
    0.1
    """
    return 0.01 ** (t / T)


def cosine(t: int, T: int) -> float:
    r"""Lower the rate to zero along half a cosine period (cosine annealing).

    .. math:: \eta_t = \eta_0 \, (1 + \cos(\pi t / T)) / 2

    Examples
    --------
    >>> from scratchfit.schedules import cosine
    >>> print(cosine(5, 10))
    0.5
    """
    return (1 + np.cos(np.pi * t / T)) / 2


SCHEDULES = {rule.__name__: rule for rule in (constant, inverse, inverse_sqrt, exponential, cosine)}
