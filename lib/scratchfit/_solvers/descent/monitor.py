"""The history of a fit, and the tests for convergence, divergence, early stopping and stalling."""

from functools import partial

import numpy as np

from scratchfit import descent, losses, scaling
from scratchfit._checks import Array
from scratchfit._solvers.descent.problem import Problem


class Monitor:
    """Records each epoch, from a start at zero. `validation` is [X, y, w], or empty."""

    def __init__(self, problem: Problem, validation: list[Array]) -> None:
        self.problem, self.config = problem, problem.config
        self.validation = problem.standardize(*validation) if validation else None
        self.path: list[Array] = []
        self.costs: list[float] = []
        self.validation_costs: list[float] = []
        self.best_epoch, self.distance = 0, np.inf
        self.beta = np.zeros(len(problem.objective.penalty))
        self.record(self.beta[None])
        self.checkpoint = self.beta, self.costs[0], self.distance, 0

    def record(self, points: Array) -> None:
        """Add the rows of `points` as the next epochs, up to the first that has converged."""
        points = points[: self.config.max_epochs + 1 - len(self.costs)]
        checked = self.problem.to_check_path(points)
        costs, gradients = self.problem.check_objective.evaluate_path(checked)
        distances = descent.distance_bound(gradients, self.problem.min_curvature)
        if not self.config.is_squared and np.isfinite(costs[0]):
            distances[0] = self._correct_distance(checked[0], distances[0])
        is_converged = (distances <= self.config.tol) & self.config.stops_at_tol
        count = int(is_converged.argmax()) + 1 if is_converged.any() else len(points)
        self.path.append(points[:count])
        self.costs += costs[:count].tolist()
        self.beta, self.distance = points[count - 1], float(distances[count - 1])
        self.epoch = len(self.costs) - 1
        scores, loss = self.validation_costs, self.problem.standard.loss
        if self.validation:  # Huber's scale is fixed here, so that epochs can be compared.
            if self.config.is_huber:
                loss = partial(losses.huber, delta=self.config.epsilon)
            A, y, w = self.validation
            scores.append(descent.loss_cost(A, y, checked[0], loss, w))
        if not scores or scores[-1] < scores[self.best_epoch]:
            self.best_epoch = self.epoch

    def has_cost_grown(self, factor: float) -> bool:
        """Whether the cost is NaN, or has risen by more than `factor` times its initial value."""
        return not self.costs[-1] - self.costs[0] <= factor * abs(self.costs[0])

    def is_finished(self) -> bool:
        has_converged = self.config.stops_at_tol and self.distance <= self.config.tol
        stops_early = self.epoch - self.best_epoch >= self.config.patience
        is_last_epoch = self.epoch >= self.config.max_epochs
        return has_converged or stops_early or is_last_epoch or self.has_cost_grown(1e8)

    def backtrack(self) -> bool:
        """If the cost has grown or stalled, end this epoch at the best point, and return True."""
        beta, cost, distance, epoch = self.checkpoint
        gain = np.divide(cost - self.costs[-1], abs(self.costs[0] - cost or cost))
        max_wait = max(3, 60 // self.config.steps_per_epoch)
        if gain > 1e-7 or (gain > -1e-9 and self.distance < distance):
            self.checkpoint = self.beta, self.costs[-1], self.distance, self.epoch
        elif self.epoch - epoch > max_wait or self.has_cost_grown(10):
            del self.path[-1], self.costs[-1], self.validation_costs[-1:]
            self.record(beta[None])
            self.checkpoint = beta, cost, distance, self.epoch
            return True
        return False

    def _correct_distance(self, beta: Array, distance: float) -> float:
        """Adapt a bound for the squared loss to a flatter loss, and update Huber's scale."""
        problem, objective = self.problem, self.problem.check_objective
        gradient_norm, old_scale = distance * problem.min_curvature, problem.huber_scale
        if self.config.is_huber:
            _, clipped = objective.loss(objective.y - objective.A @ beta)
            scale = max(float(scaling.root_mean_square(clipped, objective.w)), scaling.EPS)
            # The steps are proportional to the scale, so shrinking it too soon would stall them.
            if not (self.config.is_automatic and distance > 0.1 * old_scale > 0.1 * scale):
                problem.huber_scale = scale
            distance = max(distance, 10 * abs(scale - old_scale))
        elif distance:
            distance /= np.median(objective.compute_irls_weights(beta))
        if distance > self.config.tol or not gradient_norm:
            return distance
        curvatures = objective.compress(objective.compute_irls_weights(beta)).compute_curvatures()
        return max(distance, gradient_norm / curvatures[problem.rank - 1])
