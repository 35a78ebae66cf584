"""The learning rate: its automatic value, its stability limit and its schedule."""

from collections.abc import Iterator

import numpy as np

from scratchfit import _checks, scaling, schedules
from scratchfit._solvers.descent.problem import Problem


class LearningRate:
    """The rate for `problem`, and what the curvatures imply about descent at that rate."""

    def __init__(self, problem: Problem) -> None:
        self.config = config = problem.config
        objective, mu = problem.objective, config.mu
        batch_curvature, loss_curvature = 0.0, 1.0
        if config.steps_per_epoch > 1:  # A batch of unusual rows has more curvature than the mean.
            squared_norms = np.einsum("ij,ij,i->i", objective.A, objective.A, objective.w)
            batch_curvature = (squared_norms.max() + 2 * squared_norms.mean()) / config.batch_size
        if config.custom_loss:
            weights = objective.compute_irls_weights(np.zeros(len(objective.penalty)))
            loss_curvature = float(np.median(weights)) or 1.0
        curvature = problem.max_curvature + batch_curvature / (1 - mu)
        safe_rate = 1 / (loss_curvature * curvature)

        self.value = config.rate or safe_rate
        self.optimizer_options = {} if config.optimizer == "plain" else {"mu": mu}
        if config.optimizer == "adam" and config.rate is None:
            # Adam's steps do not shrink with the gradient until it falls below epsilon.
            # With this epsilon they then become the steps of momentum at the safe rate.
            self.value = 0.1 * (1 if config.standardize else problem.y_scale)
            self.optimizer_options["epsilon"] = self.value * (1 - mu) / safe_rate

        factor = {"momentum": 1 + mu, "nesterov": (1 + mu) / (1 + 2 * mu)}.get(config.optimizer, 1)
        self.limit = 2 / problem.max_curvature * factor
        is_stationary = config.schedule is schedules.constant and config.optimizer != "adam"
        #: Whether descent converges at every rate below `limit`, and at no other.
        self.has_exact_limit = config.is_linear and is_stationary

        # A step at the safe rate multiplies the error by 1 - contraction. Another loss can be much
        # flatter at its optimum than the squared loss, so it gets a margin of 30.
        contraction = min(problem.min_curvature / curvature / (1 - mu), 1)
        reduction = curvature / problem.min_curvature / max(config.tol, scaling.EPS)
        step_count = np.log(reduction) / contraction * (1 if config.is_squared else 30)
        self.estimated_epochs = step_count / config.steps_per_epoch

    def iterate_schedule(self, first_epoch: int) -> Iterator[float]:
        """The rate for each step, from `first_epoch` to the last epoch."""
        for epoch in range(first_epoch, self.config.max_epochs):
            factor = self.config.schedule(epoch, self.config.max_epochs)
            factor = _checks.check_number(factor, "The result of schedule")
            yield from [self.value * factor] * self.config.steps_per_epoch
