"""The cost that descent minimises, evaluated with the functions of `scratchfit.descent`."""

import numpy as np

from scratchfit import descent, losses, scaling
from scratchfit._checks import Array
from scratchfit.least_squares import weigh_rows


def rescale_loss(loss: losses.Loss, unit: float) -> losses.Loss:
    """The same loss, with the same curvature, for residuals measured in `unit`."""

    def rescaled_loss(r: Array) -> tuple[Array, Array]:
        values, slopes = loss(r * unit)
        return values / unit / unit, slopes / unit

    return rescaled_loss


class Objective:
    """The mean weighted loss of ``y - A @ beta``, plus ``penalty @ beta**2 / 2``."""

    def __init__(self, A: Array, y: Array, w: Array, penalty: Array, loss: losses.Loss) -> None:
        if loss is losses.squared:  # Weighted least squares is least squares on weighted rows.
            A, y, w = weigh_rows(A, w), weigh_rows(y, w), np.ones(len(y))
        self.A, self.y, self.w, self.penalty, self.loss = A, y, w, penalty, loss

    def evaluate_path(self, path: Array) -> tuple[Array, Array]:
        """The costs (m,) and gradients (d, m) at the m rows of `path`.

        Only the squared loss allows m > 1.
        """
        if self.loss is losses.squared:
            costs = descent.cost(self.A, self.y[:, None], path.T)
            gradients = descent.gradient(self.A, self.y[:, None], path.T)
        else:
            costs = descent.loss_cost(self.A, self.y, path[0], self.loss, self.w)
            gradients = descent.loss_gradient(self.A, self.y, path[0], self.loss, self.w)[:, None]
        return costs + path**2 @ self.penalty / 2, gradients + (path * self.penalty).T

    def compute_irls_weights(self, beta: Array) -> Array:
        """Each row's slope over its residual, which is 1 under the squared loss."""
        r = self.y - self.A @ beta
        r[r == 0] = scaling.EPS
        return np.abs(self.loss(r)[1] / r)

    def compress(self, irls_weights: Array | float = 1.0) -> "Objective":
        """The same data under the squared loss, as at most d + 1 rows that have the same cost.

        The rows are those of R in the QR factorisation of [A y], since Q preserves lengths.
        """
        rows = weigh_rows(np.column_stack([self.A, self.y]), self.w * irls_weights)
        R = np.asarray(np.linalg.qr(rows, mode="r"))
        w = np.full(len(R), len(R) / len(rows))
        return Objective(R[:, :-1], R[:, -1], w, self.penalty, losses.squared)

    def compute_curvatures(self) -> Array:
        """For the squared loss, the eigenvalues of the Hessian, largest first."""
        n, d = self.A.shape
        if d > max(n, 1000) and self.penalty.any():  # Bounds on both ends need no d × d matrix.
            largest = descent.curvatures(self.A)[0] + self.penalty.max()
            return np.array([largest, self.penalty[self.penalty > 0].min()])
        penalty_rows = np.diag(np.sqrt(n * self.penalty)) if self.penalty.any() else self.A[:0]
        return descent.curvatures(np.vstack([self.A, penalty_rows])) * (n + len(penalty_rows)) / n

    def compute_whitening(self, rounding_error: Array) -> Array:
        """For the squared loss, a (d, rank) basis in which the Hessian is the identity matrix.

        A direction is dropped if the columns' `rounding_error` could account for its curvature.
        """
        n, d = self.A.shape
        # At the optimum, penalty * beta is in the span of A's rows, which is small for wide data.
        rows = np.vstack([np.eye(1, d), self.A / np.maximum(self.penalty, 1e-150)])
        basis = np.linalg.qr(rows.T).Q if d > n else np.eye(d)
        root_penalty = np.sqrt(self.penalty)[:, None]
        stacked = np.vstack([self.A @ basis / np.sqrt(n), root_penalty * basis])
        _, singular_values, Vh = np.linalg.svd(stacked, full_matrices=False)
        basis = basis @ Vh.T * self.A.any(axis=0, keepdims=True).T
        is_kept = singular_values > np.maximum(rounding_error @ np.abs(basis), 4 * scaling.EPS)
        basis = basis[:, is_kept] / singular_values[is_kept]
        # Any rotation keeps the Hessian the identity, and this one keeps the penalty diagonal.
        return basis @ np.linalg.svd(root_penalty * basis, full_matrices=False).Vh.T
