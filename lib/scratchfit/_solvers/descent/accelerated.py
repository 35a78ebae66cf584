"""Many steps of plain descent on the squared loss, in one matrix operation.

The gradient of that loss is linear in the coefficients, so a sequence of steps is linear algebra.
These solvers start at zero, and visit the points that `optimizers.plain` visits.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from scratchfit import descent, optimizers
from scratchfit._checks import Array
from scratchfit._solvers.descent.learning_rate import LearningRate
from scratchfit._solvers.descent.monitor import Monitor
from scratchfit._solvers.descent.objective import Objective

#: The rows in one triangular system. Larger blocks save calls to NumPy, but add arithmetic.
BLOCK_SIZE = 48


def try_solvers(rate: LearningRate, monitor: Monitor) -> str | None:
    """If the steps are too many for a Python loop and a solver applies, run it and name it."""
    config, objective = monitor.config, monitor.problem.objective
    is_short = config.is_automatic and config.stops_at_tol and rate.estimated_epochs < 50
    if not (config.accelerate and config.is_squared and config.optimizer == "plain"):
        return None
    # iterate_blocks divides by powers of 1 - rate * penalty.
    if config.batch_size == 1 and rate.value * objective.penalty.max() < 0.5:
        name, epochs = "block_sgd", iterate_blocks(objective, rate)
    elif rate.has_exact_limit and not (is_short or monitor.validation) and len(monitor.beta) <= 200:
        name, epochs = "matrix_powers", iterate_matrix_powers(objective, rate.value)
    else:
        return None
    while not monitor.is_finished():
        monitor.record(next(epochs))
    return name


def iterate_matrix_powers(objective: Objective, eta: float) -> Iterator[Array]:
    """Yield the iterates of full-batch descent for ever, 512 at a time.

    Each step is the previous step times M = I - eta H, where H is the Hessian. So the k-th power
    of M, found by repeated squaring, turns k known steps into the next k.
    """
    A, y, penalty = objective.A, objective.y, objective.penalty

    def multiply_hessian(columns: Array) -> Array:
        return descent.gradient(A, np.zeros((len(y), 1)), columns) + penalty[:, None] * columns

    powers = [next(optimizers.plain(multiply_hessian, np.eye(len(penalty)), [eta]))]
    while len(powers) < 9:
        powers.append(powers[-1] @ powers[-1])
    path = np.zeros((1, len(penalty)))
    while True:
        steps = -eta * objective.evaluate_path(path[-1:])[1].T
        for power in powers:  # M is symmetric, so it can multiply rows.
            steps = np.vstack([steps, steps @ power])
        path = path[-1] + np.cumsum(steps, axis=0)
        yield path


def iterate_blocks(objective: Objective, rate: LearningRate) -> Iterator[Array]:
    """Yield the point after each epoch of one-sample descent, taking a block of rows at a time.

    A row's error depends on the earlier rows of its block only through their errors, so the errors
    solve a triangular system. Measured from its anchor, SVRG has targets of 0 and a constant drift.
    """
    A, y, beta = objective.A, objective.y, np.zeros(len(objective.penalty))
    svrg, is_earlier = rate.config.is_automatic, np.tri(BLOCK_SIZE, k=-1)
    for eta in islice(rate.iterate_schedule(0), 0, None, len(y)):
        # After i steps, the penalty has scaled the offset by decay[i], and drift[i] has been added.
        decay = (1 - eta * objective.penalty) ** np.arange(BLOCK_SIZE + 1)[:, None]
        anchor, gradient = svrg * beta, objective.evaluate_path(beta[None])[1].T
        drift, offset = -eta * svrg * gradient * (np.cumsum(decay, axis=0) - decay), beta - anchor
        for rows in descent.batches(len(y), BLOCK_SIZE, rate.config.rng):
            m, a = len(rows), A[rows]
            updates = eta * a / decay[1 : m + 1]
            system = np.eye(m) + is_earlier[:m, :m] * ((a * decay[:m]) @ updates.T)
            errors = np.vecdot(a, decay[:m] * offset + drift[:m]) - (0 if svrg else y[rows])
            # Reversed, the system is upper triangular, so that solve never exchanges its rows.
            errors = np.linalg.solve(system[::-1, ::-1], errors[::-1])[::-1]
            offset = decay[m] * (offset - errors @ updates) + drift[m]
        beta = anchor + offset
        yield beta[None]
