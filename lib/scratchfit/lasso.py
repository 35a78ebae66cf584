"""The lasso and the elastic net, by coordinate descent."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from scratchfit import _checks
from scratchfit._checks import Array, Data
from scratchfit._solvers.lasso import active_set, collinear
from scratchfit._solvers.lasso.problem import Problem
from scratchfit.base import ConvergenceWarning, LinearModel
from scratchfit.coordinate import coordinate_descent

__all__ = ["ElasticNet", "Lasso", "lasso_path"]

#: The slopes, the number of iterations, whether they converged, and the name of the solver.
_Solution = tuple[Array, int, bool, str]


@dataclass(eq=False)
class ElasticNet(LinearModel):
    r"""Least squares with both the lasso's penalty and the ridge's.

    .. math::

        \min_{b, \beta} \frac{\sum_i w_i (y_i - b - x_i^\top \beta)^2}{2 \sum_i w_i}
        + \alpha \rho \lVert \beta \rVert_1 + \frac{\alpha (1 - \rho)}{2} \lVert \beta \rVert_2^2

    The penalty is on the coefficients in your units, as in scikit-learn: standardise the columns
    first if they should be treated alike.

    Parameters
    ----------
    alpha : float
        The size of the penalty.
    l1_ratio : float
        :math:`\rho`, the L1 fraction of the penalty, from 0 to 1.
    fit_intercept : bool
        The intercept is never penalised.
    max_iter : int
        The maximum number of sweeps. `fit` gives a `ConvergenceWarning` if they run out, or if the
        columns are too nearly collinear for an accurate fit.
    tol : float
        How nearly the conditions for a minimum must hold: see `coordinate.is_optimal`.
    method : {"auto", "plain"}
        "plain" is `coordinate.coordinate_descent`. "auto" sweeps only the columns that may be
        nonzero, and solves exactly for their coefficients.

    Attributes
    ----------
    coef_ : array of shape (p,), or (k, p) for k > 1 outputs
        As in scikit-learn, a `y` of shape (n, 1) gives shape (p,), and predictions of shape (m,).
    intercept_ : float, or array of shape (k,)
    n_iter_ : int
    converged_ : bool
    solver_ : {"coordinate_descent", "active_set", "qr"}
        What solved the last output: "coordinate_descent" under ``method="plain"``, and otherwise
        "active_set", or "qr" for nearly collinear columns.

    Examples
    --------
    >>> import scratchfit as sf
    >>> sf.ElasticNet(alpha=1, l1_ratio=0.5).fit([-1, 0, 1], [-2, 0, 2]).coef_.round(4)
    array([0.7143])
    """

    alpha: float = 1.0
    l1_ratio: float = 0.5
    fit_intercept: bool = True
    max_iter: int = 10_000
    tol: float = 1e-10
    method: str = "auto"

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to `X`, of shape (n, p), and `y`, (n,) or (n, k). Each output is fitted alone."""
        # Validate.
        X, y, w, schema = self._validate_data(X, y, sample_weight)

        # Preprocess: centre, so that the intercept needs no penalty.
        problem = Problem(X, y.reshape(len(y), -1), w, self.fit_intercept)

        # Solve.
        (beta,), n_iter, converged, solver = self._solve_path(problem, np.ones(1) * self.alpha)

        # Store.
        self._store_schema(schema)
        self.n_iter_, self.converged_, self.solver_ = n_iter, converged, solver
        y_mean = problem.y_mean
        if len(y_mean) == 1:  # scikit-learn keeps an axis of length 1 only in a fitted intercept_.
            beta, y_mean = beta[:, 0], y_mean if y.ndim == 2 and self.fit_intercept else y_mean[0]
        self._store_coefficients(beta, problem.x_mean, y_mean)
        return self

    def _solve_path(self, problem: Problem, alphas: Array) -> tuple[Array, int, bool, str]:
        """The slopes (a, p, k), the most iterations, whether all converged, and the last solver."""
        _checks.check_number(self.l1_ratio, "l1_ratio", 0, 1)
        betas = np.zeros((len(alphas), len(problem.x_unit), len(problem.y_unit)))
        order = np.argsort(-alphas)  # Each solution is the warm start for the next smaller penalty.
        n_iter, failed_alphas = 0, []
        for k, y_unit in enumerate(problem.y_unit):
            solutions = self._iterate_solutions(problem, k, alphas[order])
            for i in order:
                beta, iterations, converged, solver = next(solutions)
                betas[i, :, k], n_iter = beta * y_unit / problem.x_unit, max(n_iter, iterations)
                failed_alphas += [] if converged else [alphas[i]]
        if failed_alphas:
            message = (
                f"Coordinate descent did not converge in max_iter={self.max_iter} sweeps at "
                f"alpha={failed_alphas[0]:g}, so the coefficients may be inaccurate. Raise "
                "max_iter or alpha, drop nearly collinear columns, or centre any with a large mean."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return betas, n_iter, not failed_alphas, solver

    def _iterate_solutions(self, problem: Problem, k: int, alphas: Array) -> Iterator[_Solution]:
        """Solve for output `k` at each of the decreasing `alphas`."""
        X, y, tol, max_iter = problem.X, problem.Y[:, k], self.tol, int(self.max_iter)
        l1s, l2s = problem.scale_penalties(alphas, self.l1_ratio, k)
        beta = previous = qr_beta = np.zeros(X.shape[1])
        needs_qr = problem.offset > 1e3  # Columns with a large mean are nearly parallel.
        for i, (l1, l2) in enumerate(zip(l1s, l2s, strict=True)):
            if self.method == "plain":
                solver = "coordinate_descent"
                beta, n_iter, converged = coordinate_descent(X, y, l1, l2, beta, tol, max_iter)
            elif not needs_qr:
                start = active_set.extrapolate_path(alphas[: i + 1], previous, beta)
                solver, previous = "active_set", beta
                beta, n_iter, converged = active_set.solve(problem, y, l1, l2, start, tol, max_iter)
            needs_qr = needs_qr or collinear.is_near_collinear(problem, y, l1, l2, beta, tol)
            if needs_qr:  # The gradient does not bound the error, so QR gives the reference fit.
                qr_beta, qr_iter, is_solved = collinear.solve_by_qr(X, y, l1, l2, qr_beta, max_iter)
                if self.method == "auto":
                    solver, beta, n_iter, converged = "qr", qr_beta, qr_iter, True
                converged &= is_solved and collinear.is_accurate(problem, k, beta, qr_beta)
            yield beta, n_iter, converged, solver


@dataclass(eq=False)
class Lasso(ElasticNet):
    r"""Least squares with a penalty that sets some coefficients exactly to zero.

    .. math::

        \min_{b, \beta} \frac{\sum_i w_i (y_i - b - x_i^\top \beta)^2}{2 \sum_i w_i}
        + \alpha \lVert \beta \rVert_1

    This is `ElasticNet` with ``l1_ratio=1``, and has its other parameters and its attributes.
    `coef_` has shape (p,), or (k, p) for k > 1 outputs.

    Examples
    --------
    >>> import scratchfit as sf
    >>> sf.Lasso(alpha=1).fit([-1, 0, 1], [-2, 0, 2]).coef_.round(9)
    array([0.5])
    """

    l1_ratio: ClassVar[float] = 1.0  # type: ignore[misc]  # A ClassVar is not a parameter.


def lasso_path(
    X: Data,
    y: Data,
    alphas: Data = None,
    l1_ratio: float = 1.0,
    sample_weight: Data = None,
    fit_intercept: bool = True,
    max_iter: int = 10_000,
    tol: float = 1e-10,
    method: str = "auto",
) -> tuple[Array, Array, Array]:
    r"""The lasso, or the elastic net, for a whole sequence of penalties.

    .. math:: \alpha_{\max} = \max_j |x_j^\top y| / (n \rho)

    By default there are 100 penalties, falling from :math:`\alpha_{\max}`, where every coefficient
    is zero, to a thousandth of it. The other parameters are those of `ElasticNet`. `X` has shape
    (n, p) and `y` (n,). Returns the penalties (a,), coefficients (a, p) and intercepts (a,).

    Examples
    --------
    >>> alphas, coefs, intercepts = lasso_path([-1, 0, 1], [-2, 0, 2], [2, 1, 0])
    >>> coefs.round(9).ravel().tolist()
    [0.0, 0.5, 2.0]
    """
    model = ElasticNet(1.0, l1_ratio, fit_intercept, max_iter, tol, method)
    X, y, w, _ = model._validate_data(X, y, sample_weight)
    problem = Problem(X, _checks.as_target(y, multi_output=False)[:, None], w, fit_intercept)
    if alphas is None:
        covariances = problem.Y[:, 0] @ problem.X / len(X) * problem.x_unit * problem.y_unit
        # A pure ridge penalty never gives zeros, so its path starts at a large finite value.
        max_alpha = (np.abs(covariances).max() or 1) / max(l1_ratio, 1e-3)
        alphas = max_alpha * np.geomspace(1, 1e-3, 100)
    alphas = _checks.as_target(np.atleast_1d(alphas), "alphas", multi_output=False).copy()
    _checks.check_number(float(alphas.min()), "Each of alphas")
    coefs = model._solve_path(problem, alphas)[0][:, :, 0]
    return alphas, coefs, problem.y_mean - coefs @ problem.x_mean
