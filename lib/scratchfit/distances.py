"""Euclidean distances from rows to centres."""

import numpy as np

from scratchfit._checks import Array

__all__ = ["nearest_center", "squared_distances"]

#: Squared distances within this ratio count as equal, so that rounding never breaks a tie.
TIE_RATIO = 1 + 1e-6


def squared_distances(X: Array, centers: Array) -> Array:
    r"""The squared distance from every row to every centre.

    .. math:: D_{ij} = \lVert x_i - c_j \rVert^2

    `X` has shape (n, p), `centers` (m, p), and the result (n, m).

    Examples
    --------
    >>> import numpy as np
    >>> squared_distances(np.array([[3.0, 4.0]]), np.array([[0.0, 0.0], [3.0, 3.0]]))
    array([[25.,  1.]])
    """
    D = np.zeros((len(X), len(centers)))
    for x, c in zip(X.T, centers.T, strict=True):  # one feature at a time
        difference = x[:, None] - c
        D += np.square(difference, out=difference)
    return D


def nearest_center(X: Array, centers: Array) -> Array:
    r"""The index of each row's nearest centre. A tie goes to the first.

    .. math:: \ell_i = \arg\min_j \lVert x_i - c_j \rVert^2

    `X` has shape (n, p), `centers` (m, p), and the result (n,).

    Examples
    --------
    >>> import numpy as np
    >>> nearest_center(np.array([[0.0], [2.0], [3.0]]), np.array([[1.0], [3.0]])).tolist()
    [0, 0, 1]
    """
    D = squared_distances(X, centers)
    minimum = D.min(axis=1, keepdims=True)
    return np.argmax(minimum * TIE_RATIO >= D, axis=1)
