"""Linear regression by gradient descent.

Read `GradientDescentRegressor.fit`, and then `_run_descent`, the loop that gives `descent.gradient`
to `optimizers.plain`. With ``method="plain"`` that loop always runs. By default a solver can
replace it, and visits the same points. `fit` builds four objects for the loop:

- `config`: the parameters, with their defaults resolved.
- `problem`: the standardised data. Its `objective` holds the design matrix A and the target y.
- `rate`: the learning rate, `rate.value`, and its stability limit.
- `monitor`: the coefficients and the cost after each epoch, and the rules for stopping.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np

from scratchfit import _checks, descent, optimizers, validation
from scratchfit._checks import Array, Data
from scratchfit._solvers.descent import accelerated
from scratchfit._solvers.descent.config import DEFAULT_TOL, DescentConfig
from scratchfit._solvers.descent.learning_rate import LearningRate
from scratchfit._solvers.descent.monitor import Monitor
from scratchfit._solvers.descent.problem import Problem
from scratchfit.base import ConvergenceWarning, LinearModel
from scratchfit.losses import Loss

__all__ = ["DivergenceError", "GradientDescentRegressor"]


class DivergenceError(ArithmeticError, ValueError):
    r"""The learning rate is so high that descent moves away from the optimum.

    For plain, full-batch descent that is when

    .. math:: \eta \ge 2 / \lambda_{\max}

    Examples
    --------
    >>> import scratchfit as sf
    >>> model = sf.GradientDescentRegressor(learning_rate=0.2, standardize=False)
    >>> try:
    ...     model.fit([1, 2, 3, 4, 5], [3, 5, 7, 9, 11])
    ... except sf.DivergenceError as error:
    ...     print(str(error).split(". ")[0])
    Descent diverges: learning_rate is 0.2, and the limit for these data is 0.169
    """


@dataclass(eq=False)
class GradientDescentRegressor(LinearModel):
    r"""A linear model with one output, fitted by stepping down the gradient of its cost.

    .. math:: J(\beta) = \frac{1}{n} \sum_i w_i \, \ell(y_i - \beta_0 - x_i^\top \beta)
        + \frac{\alpha}{2n} \lVert \beta \rVert^2

    With the squared loss, :math:`\ell(r) = r^2 / 2`, the optimum is that of `Ridge`.

    Parameters
    ----------
    learning_rate : float or "auto"
        A number is used as it is. "auto" is a safe rate for these data and this batch size:
        :math:`1 / \lambda_{\max}` for a full batch.
    batch_size : int or None
        Rows per step. None takes them all.
    optimizer : {"plain", "momentum", "nesterov", "adam"}
    standardize : bool
        Descend with `X` and `y` centred and scaled. Otherwise descend on them as they are,
        from zero. Results are in the user's units either way. If the standardised features are
        too correlated to converge in time, they are also whitened: replaced by uncorrelated
        linear combinations. That needs the default `learning_rate` and `max_epochs`, and no
        early stopping.
    max_epochs : int or None
        The most passes over the data. None allows 300,000 steps, but from 500 to 100,000 epochs.
    tol : float or None
        Stop once the gradient shows that the standardised (or whitened) coefficients are this close
        to the optimum (see `descent.distance_bound`). None runs every epoch, and never warns.
    random_state : int
        The seed for shuffling, and for the rows that early stopping holds out.
    schedule : "auto", a name in `schedules`, or a function ``(t, T) -> factor``
        How the rate falls from epoch to epoch. "auto" keeps it constant. If the rate is "auto"
        too, the noise of mini-batches is cancelled (see `descent.anchored`), so that they reach
        the optimum. Give a rate or a schedule for textbook SGD, whose noise remains.
    momentum : float
        The fraction of the last step that momentum and Nesterov keep, and Adam's first decay.
    alpha : float
        The ridge penalty, as in `Ridge`.
    loss : "squared", "huber", or a function ``r -> (values, slopes)``
        See `losses`. At a corner the gradient never vanishes, so a loss with one, such as the
        absolute loss, ends near its optimum without being able to show that it converged.
    epsilon : float
        For "huber", where the loss becomes linear, in units of a scale that is updated each
        epoch. With no penalty the optimum is that of `HuberRegression`.
    early_stopping : bool
        Hold out `validation_fraction` of the rows, stop after `patience` epochs without a new
        lowest cost on them, and keep the epoch that had it. A `patience` of None is 10 epochs,
        or longer if momentum needs longer to converge.
    fit_intercept : bool
    method : {"auto", "plain"}
        "plain" takes one step at a time, on the rows as they are. "auto" visits the same points,
        but can compress the rows by QR and take many steps in one matrix operation.

    Attributes
    ----------
    coef_ : array of shape (p,)
    intercept_ : float
    converged_ : bool
        Whether they are within `tol` of the optimum. Running out of epochs first also warns.
    distance_ : float
        The bound that was compared with `tol`.
    n_iter_ : int
        The number of epochs taken.
    history_ : array of shape (epochs + 1,)
        The cost J at the start, and after each epoch.
    path_ : array of shape (epochs + 1, 1 + p)
        The intercept and coefficients at the same moments.
    validation_history_ : array of shape (epochs + 1,)
        The mean loss on the held-out rows. Empty without early stopping.
    best_epoch_ : int
        The row of `path_` that was kept: the last, without early stopping.
    learning_rate_ : float
        The rate used, before any schedule.
    solver_ : {"gradient_descent", "matrix_powers", "block_sgd"}
        The loop of single steps, or what replaced it for the plain optimizer and the squared loss:
        "block_sgd" for ``batch_size=1``, or "matrix_powers" for full batches at a constant rate.
        Full batches keep the loop under early stopping, with more than 200 coefficients, or if the
        automatic rate needs few epochs. The prefix "whitened\_" marks whitened features.

    Raises
    ------
    DivergenceError
        From `fit`, if the learning rate is too high.

    Examples
    --------
    >>> import scratchfit as sf
    >>> model = sf.GradientDescentRegressor().fit([500, 1000, 3000], [100, 150, 350])
    >>> model.converged_, round(float(model.intercept_), 6), model.coef_.round(6)
    (True, 50.0, array([0.1]))
    """

    learning_rate: float | str = "auto"
    batch_size: int | None = None
    optimizer: str = "plain"
    standardize: bool = True
    max_epochs: int | None = None
    tol: float | None = DEFAULT_TOL
    random_state: int = 0
    schedule: str | Callable[[int, int], float] = "auto"
    momentum: float = 0.9
    alpha: float = 0.0
    loss: str | Loss = "squared"
    epsilon: float = 1.35
    early_stopping: bool = False
    validation_fraction: float = 0.2
    patience: int | None = None
    fit_intercept: bool = True
    method: str = "auto"

    _multi_output: ClassVar[bool] = False

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Descend on `X`, of shape (n, p), and `y`, of shape (n,)."""
        # Validate.
        X, y, w, schema = self._validate_data(X, y, sample_weight)
        (X, y, w), held_out, alpha = self._split_rows(X, y, w)
        config = DescentConfig(self, X, y)

        # Preprocess: standardise, and whiten if descent would otherwise run out of epochs.
        # Early stopping relies on the slow directions, which whitening removes.
        problem = Problem(X, y, w, alpha, config)
        rate = LearningRate(problem)
        has_defaults = config.rate is None and self.max_epochs is None and config.standardize
        if has_defaults and not held_out and rate.estimated_epochs > config.max_epochs:
            problem.whiten()
            rate = LearningRate(problem)

        # Solve. `try_solvers` returns None unless it replaces the loop in `_run_descent`.
        monitor = Monitor(problem, held_out)
        if rate.has_exact_limit and rate.value >= rate.limit:
            raise _make_divergence_error(rate, monitor)
        solver = accelerated.try_solvers(rate, monitor) or _run_descent(rate, monitor)
        # A stable rate can overshoot, but otherwise a cost far above its start is divergence.
        if monitor.has_cost_grown(1e8 if config.is_automatic or rate.has_exact_limit else 10):
            raise _make_divergence_error(rate, monitor)

        # Store.
        self._store_schema(schema)
        self._store_history(monitor)
        self.learning_rate_ = float(rate.value)
        self.solver_ = f"whitened_{solver}" if problem.is_whitened else solver
        is_last_best = monitor.best_epoch == monitor.epoch  # False if stopped early
        self.converged_ = is_last_best and monitor.distance <= config.tol
        if is_last_best and config.stops_at_tol and not self.converged_:
            warnings.warn(_explain_nonconvergence(monitor), ConvergenceWarning, stacklevel=3)
        return self

    def _split_rows(self, X: Array, y: Array, w: Array) -> tuple[list[Array], list[Array], float]:
        """The training and validation rows of nonzero weight, each as [X, y, w], and `alpha`."""
        # J divides by all n rows, so dropping some must scale the weights and the penalty.
        kept_fraction = np.count_nonzero(w) / len(w)
        rows = list(_checks.drop_zero_weights(X, y, w * kept_fraction))
        alpha, size = float(self.alpha) * kept_fraction, self.validation_fraction
        _checks.check_number(size, "validation_fraction", 0, 1, above=True)
        if not self.early_stopping:
            return rows, [], alpha
        if np.ceil(size * len(rows[0])) >= len(rows[0]):
            raise ValueError(f"validation_fraction={size} leaves no rows to train on. Lower it.")
        parts = validation.train_test_split(*rows, test_size=size, random_state=self.random_state)
        return parts[::2], parts[1::2], alpha

    def _store_history(self, monitor: Monitor) -> None:
        problem, best = monitor.problem, monitor.best_epoch
        self.path_, y_at_mean = problem.to_user_path(np.vstack(monitor.path))
        self._store_coefficients(self.path_[best, 1:], problem.x_mean, y_at_mean[best])
        self.history_ = problem.to_user_costs(monitor.costs)
        self.validation_history_ = problem.to_user_costs(monitor.validation_costs)
        self.n_iter_, self.best_epoch_, self.distance_ = monitor.epoch, best, monitor.distance


def _run_descent(rate: LearningRate, monitor: Monitor) -> str:
    """The descent loop. It records its epochs in `monitor`, and returns the solver's name.

    For the squared loss on a full batch, ``method="auto"`` has compressed `A` and `y` to a few rows
    that give the same cost and gradient: see `Objective.compress`.
    """
    config, objective = monitor.config, monitor.problem.objective
    A, y, w, loss = objective.A, objective.y, objective.w, objective.loss

    def gradient_on(rows: Any, beta: Array) -> Array:
        if config.is_squared:  # A and y already include the weights.
            return descent.gradient(A[rows], y[rows], beta) + objective.penalty * beta
        gradient = descent.loss_gradient(A[rows], y[rows], beta, loss, w[rows])
        return gradient + objective.penalty * beta

    # gradient(beta) uses all the rows or, with mini-batches, the next batch.
    gradient: optimizers.Gradient = partial(gradient_on, slice(None))
    if config.steps_per_epoch > 1:
        sample = descent.anchored if config.is_automatic else descent.stochastic
        gradient = sample(gradient_on, len(y), config.batch_size, config.rng)
    optimizer = optimizers.OPTIMIZERS[config.optimizer]  # plain: beta - eta * gradient(beta)

    for _ in range(50):  # It runs once, unless backtracking restarts it at half the rate.
        # These three are lazy iterators: a step is taken only when `monitor` records its epoch.
        rates = rate.iterate_schedule(monitor.epoch)
        steps = optimizer(gradient, monitor.beta, rates, **rate.optimizer_options)
        epochs = islice(steps, config.steps_per_epoch - 1, None, config.steps_per_epoch)
        while not monitor.is_finished():
            monitor.record(np.array(list(islice(epochs, config.check_interval))))
            # A user's loss has no known bound on its curvature, so no rate is known to be safe.
            if config.custom_loss and config.is_automatic and monitor.backtrack():
                rate.value /= 2
                break
    return "gradient_descent"


def _make_divergence_error(rate: LearningRate, monitor: Monitor) -> DivergenceError:
    evidence = f"the limit for these data is {rate.limit:.4g}"
    if not rate.has_exact_limit:
        first, last = monitor.problem.to_user_costs([monitor.costs[0], monitor.costs[-1]])
        evidence = f"the cost grew from {first:.3g} to {last:.3g} by epoch {monitor.epoch}"
        if monitor.config.optimizer != "adam":
            evidence += f" (the limit for squared loss on a full batch is {rate.limit:.4g})"
    alternative = "" if monitor.config.standardize else ", or use standardize=True"
    return DivergenceError(
        f"Descent diverges: learning_rate is {rate.value:.4g}, and {evidence}. "
        f"Lower the rate or leave it 'auto'{alternative}."
    )


def _explain_nonconvergence(monitor: Monitor) -> str:
    config = monitor.config
    remedy = "Raise max_epochs, or leave it, learning_rate and schedule at their defaults"
    if not config.standardize:
        remedy = "Use standardize=True, or raise max_epochs"
    elif config.steps_per_epoch > 1 and not config.is_automatic:
        remedy = "Mini-batches are noisy: leave learning_rate and schedule 'auto', or raise tol"
    elif config.custom_loss:
        remedy += ". If the loss has a corner, inspect history_ and use tol=None"
    return (
        f"Descent has not converged after {monitor.epoch} epochs: the standardised coefficients "
        f"may be {monitor.distance:.2g} from the optimum, and tol is {config.tol:g}. {remedy}."
    )
