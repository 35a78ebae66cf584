"""The parameters of `GradientDescentRegressor`, validated and with their defaults resolved."""

from typing import Any

import numpy as np

from scratchfit import _checks, optimizers, schedules
from scratchfit._checks import Array
from scratchfit.losses import Loss

DEFAULT_TOL = 1e-6


class DescentConfig:
    """The settings of `model` for the training data `X` and `y`."""

    def __init__(self, model: Any, X: Array, y: Array) -> None:
        n, p = X.shape
        self.standardize, self.fit_intercept = bool(model.standardize), bool(model.fit_intercept)
        self.epsilon = _checks.check_number(model.epsilon, "epsilon", low=1)
        self.custom_loss = _check_loss(model.loss, y)
        self.is_squared, self.is_huber = model.loss == "squared", model.loss == "huber"
        self.accelerate = model.method == "auto"
        self.rng = _checks.as_generator(model.random_state)

        self.optimizer = _checks.check_choice(model.optimizer, "optimizer", optimizers.OPTIMIZERS)
        momentum = _checks.check_number(model.momentum, "momentum", high=0.9999)
        self.mu = 0.0 if self.optimizer == "plain" else momentum
        rate = model.learning_rate
        is_auto = isinstance(rate, str) and rate == "auto"
        self.rate = None if is_auto else _checks.check_number(rate, "learning_rate", above=True)
        self.schedule = model.schedule
        if not callable(model.schedule):
            _checks.check_choice(model.schedule, "schedule", ["auto", *schedules.SCHEDULES])
            self.schedule = schedules.SCHEDULES.get(model.schedule, schedules.constant)
        self.is_automatic = is_auto and model.schedule == "auto"

        batch_size = n if model.batch_size is None else model.batch_size
        self.batch_size = min(_checks.check_count(batch_size, "batch_size"), n)
        self.steps_per_epoch = -(-n // self.batch_size)
        # path_ has a row for each epoch, so very many columns leave memory for fewer epochs.
        self.max_epochs = max(500, min(100_000, 300_000 // self.steps_per_epoch, 20_000_000 // p))
        if model.max_epochs is not None:
            self.max_epochs = _checks.check_count(model.max_epochs, "max_epochs")
        self.stops_at_tol = model.tol is not None
        self.tol = _checks.check_number(model.tol, "tol") if self.stops_at_tol else DEFAULT_TOL
        if not self.stops_at_tol:
            _checks.check_size(self.max_epochs, p + 1, "path_", "Lower max_epochs.")
        # Momentum overshoots the optimum, and a short patience would take that for overfitting.
        patience = max(10, round(10 / (1 - self.mu) / self.steps_per_epoch))
        patience = patience if model.patience is None else model.patience
        self.patience = _checks.check_count(patience, "patience")

        #: Whether every step uses the exact gradient of a quadratic cost.
        self.is_linear = self.is_squared and self.steps_per_epoch == 1
        #: The number of epochs whose convergence is tested in one vectorised call.
        self.check_interval = 32 if self.is_linear and not model.early_stopping else 1


def _check_loss(loss: str | Loss, y: Array) -> Loss | None:
    """Validate `loss`, and return it if it is a function."""
    if not callable(loss):
        _checks.check_choice(loss, "loss", ("squared", "huber"))
        return None
    r = y - np.median(y)
    result = loss(r)
    if not isinstance(result, tuple) or [np.shape(part) for part in result] != [r.shape] * 2:
        raise ValueError("loss must return two arrays shaped like r: (values, slopes).")
    _checks.as_numbers(np.column_stack(result), "The result of loss")
    if result[1] @ np.sign(r) < 0 and (result[1] * r <= 0).all():
        raise ValueError("loss has slopes of the wrong sign. Differentiate by r = y - y_hat.")
    return loss
