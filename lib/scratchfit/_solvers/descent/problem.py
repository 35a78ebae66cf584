"""The data of one fit in standardised units, and the conversion back to the user's units."""

import numpy as np

from scratchfit import losses, scaling
from scratchfit._checks import Array, Data
from scratchfit._solvers.descent.config import DescentConfig
from scratchfit._solvers.descent.objective import Objective, rescale_loss
from scratchfit.least_squares import design_matrix


class Problem:
    """The preprocessed training data. A path has one row, [intercept, *coef], for each point.

    Descent takes its steps on `objective`. Convergence is tested on `check_objective`, which is
    always standardised or whitened, so that `tol` has no units.
    """

    def __init__(self, X: Array, y: Array, w: Array, alpha: float, config: DescentConfig) -> None:
        self.config, self.is_whitened, self.huber_scale = config, False, 1.0
        self._fit_scales(X, y, w, alpha)
        loss: losses.Loss = losses.squared if config.is_squared else self._compute_huber_loss
        loss = rescale_loss(config.custom_loss, self.y_scale) if config.custom_loss else loss
        self.standard = objective = Objective(*self.standardize(X, y, w), self.penalty, loss)
        if not config.standardize:
            penalty = np.append(0, self.is_fitted[1:] * alpha / len(y))
            loss = loss if config.is_squared else rescale_loss(loss, 1 / self.y_scale)
            objective = Objective(design_matrix(X) * self.is_fitted, y, w, penalty, loss)
        self._set_objectives(objective, self.standard, self.rounding_error)

    def standardize(self, X: Array, y: Array, w: Array) -> tuple[Array, Array, Array]:
        """The design matrix, target and weights in standardised units."""
        A = np.where(self.is_fitted, design_matrix((X - self.x_mean) / self.x_scale), 0)
        return A, (y - self.y_mean) / self.y_scale, w / self.w_scale

    def whiten(self) -> None:
        """Change to variables whose Hessian is the identity, so that the condition number is 1."""
        old, self.is_whitened = self.standard, True
        self.basis = old.compress().compute_whitening(self.rounding_error)
        A, penalty = old.A @ self.basis, old.penalty @ self.basis**2
        whitened = Objective(A, old.y, old.w, penalty, old.loss)
        self._set_objectives(whitened, whitened, np.zeros(len(penalty)))

    def to_check_path(self, path: Array) -> Array:
        """Convert points of `objective` to points of `check_objective`."""
        if self.config.standardize:
            return path
        intercept = path[:, 0] + path[:, 1:] @ self.x_mean - self.y_mean
        return np.column_stack([intercept, path[:, 1:] * self.x_scale]) / self.y_scale

    def to_user_path(self, path: Array) -> tuple[Array, Array]:
        """Convert points of `objective` to the user's units. Also predict at `x_mean` from each."""
        standard = path @ self.basis.T if self.is_whitened else self.to_check_path(path)
        y_at_mean = self.y_mean + standard[:, 0] * self.y_scale
        coef = standard[:, 1:] * self.y_scale / self.x_scale
        user_path = np.column_stack([y_at_mean - coef @ self.x_mean, coef])
        return user_path if self.config.standardize else path, y_at_mean

    def to_user_costs(self, costs: Data) -> Array:
        return np.asarray(costs) * self.w_scale * self.y_scale * self.y_scale

    def _fit_scales(self, X: Array, y: Array, w: Array, alpha: float) -> None:
        centered, self.x_mean = scaling.center(X, w, self.config.fit_intercept)
        residuals, y_mean = scaling.center(y, w, self.config.fit_intercept)
        x_rms, y_scale = (scaling.root_mean_square(data, w) for data in (centered, residuals))
        if y_scale and not self.config.is_squared:  # An outlier must not set the unit of tol.
            y_mean = np.median(y) * self.config.fit_intercept
            y_scale = np.median(np.abs(y - y_mean)[y != y_mean])
        self.y_mean, self.y_scale = y_mean, float(y_scale or abs(y_mean) or 1)
        self.w_scale = w.max() * np.mean(w / w.max())
        # With the penalty included in x_scale, every coefficient has curvature 1.
        root_penalty = np.sqrt(alpha / len(y)) / np.sqrt(self.w_scale)
        self.x_scale = np.where(x_rms > 0, np.hypot(x_rms, root_penalty), 1)
        # A coefficient that is not fitted gets a column of zeros, so it stays at 0.
        self.is_fitted = np.append(self.config.fit_intercept, x_rms > 0)
        self.penalty = np.append(0, (x_rms > 0) * root_penalty / self.x_scale) ** 2
        # Each column keeps the rounding error of its mean, and factorising adds to it.
        offset = np.append(0, (x_rms > 0) * np.abs(self.x_mean) / self.x_scale)
        self.rounding_error = scaling.EPS * (offset + 4 * np.sqrt(sum(X.shape)))

    def _compute_huber_loss(self, r: Array) -> tuple[Array, Array]:
        return losses.huber(r, self.config.epsilon * self.huber_scale)

    def _set_objectives(self, objective: Objective, check: Objective, error: Array) -> None:
        """Compress both where that is allowed, and find the rank and the extreme curvatures."""
        config, compressed = self.config, check.compress()
        self.check_objective = compressed if config.is_squared else check
        curvatures = compressed.compute_curvatures()
        self.max_curvature = curvatures[0] or 1.0
        if curvatures[-1] <= error @ error:  # Some columns may be dependent to rounding error.
            curvatures = np.linalg.svdvals(compressed.compute_whitening(error)) ** -2
        self.rank, self.min_curvature = len(curvatures), curvatures.min(initial=self.max_curvature)
        if objective is not check and self.rank:
            compressed = objective.compress()
            self.max_curvature = compressed.compute_curvatures()[0]
            if not 1e-300 < self.max_curvature * (1 + objective.y @ objective.y) < 1e300:
                raise ValueError("The squares of X or y are out of range. Use standardize=True.")
        self.objective = compressed if config.accelerate and config.is_linear else objective
