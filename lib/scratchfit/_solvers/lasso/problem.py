"""The data of a lasso fit, preprocessed once for any number of penalties and outputs."""

from functools import cached_property

import numpy as np

from scratchfit import scaling
from scratchfit._checks import Array


class Problem:
    """`X` (n, p) and `Y` (n, k), centred, weighted, and divided by `x_unit` and `y_unit`."""

    def __init__(self, X: Array, Y: Array, w: Array, fit_intercept: bool) -> None:
        #: With no intercept, the largest ratio of a column's mean to its standard deviation.
        self.offset, w = 0.0, w / w.max()
        if not fit_intercept and X.shape[1] > 1:
            Z, mean, std = scaling.standardize(X, w)
            self.offset = np.abs(mean / std).max(where=Z.any(axis=0), initial=0)
        A, B, self.x_mean, self.y_mean = scaling.center_data(X, Y, w / w.mean(), fit_intercept)
        self.X, self.x_unit, self.x_rms = _rescale_columns(A)
        self.Y, self.y_unit, _ = _rescale_columns(np.asfortranarray(B))
        self.raw_Y, self.w = Y, w
        #: Whether the whole Gram matrix costs less than a part of it in each iteration.
        self.is_tall = X.shape[1] <= min(len(X), 500)

    @cached_property
    def gram(self) -> Array:
        return self.X.T @ self.X / len(self.X)

    def get_gram(self, columns: Array) -> Array:
        """A new array with the Gram matrix, over n, of the `columns`."""
        if self.is_tall:
            return self.gram.take(columns, axis=0).take(columns, axis=1)
        selected = self.X.take(columns, axis=1)
        return selected.T @ selected / len(selected)

    @np.errstate(over="ignore")
    def scale_penalties(self, alphas: Array, l1_ratio: float, output: int) -> tuple[Array, Array]:
        """`l1` and `l2`, of shape (a, p), that give the user's solution on the rescaled columns."""
        l1 = alphas[:, None] * l1_ratio / self.x_unit / self.y_unit[output]
        l2 = alphas[:, None] * (1 - l1_ratio) / self.x_unit / self.x_unit
        return np.minimum(l1, 1e300), np.minimum(l2, 1e300)


def _rescale_columns(X: Array) -> tuple[Array, Array, Array]:
    """Columns that can be squared without overflow or underflow, their divisors and their RMS."""
    rms = scaling.compute_norms(X) / np.sqrt(len(X))
    if rms.max() < 1e30 and rms.min(where=rms > 0, initial=1) > 1e-30:
        return X, np.ones(len(rms)), rms
    unit = scaling.power_of_two(rms)
    return X / unit, unit, rms / unit
