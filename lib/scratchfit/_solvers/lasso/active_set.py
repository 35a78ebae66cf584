"""An active-set method: coordinate descent on a subset of the columns, with exact solves.

Sweeps quickly find which coefficients are nonzero, but converge slowly to their values. For fixed
signs the cost is quadratic, and one Newton step reaches its minimum.

Below, `G` is the Hessian of the smooth part of the cost, scaled to a unit diagonal. `b` holds the
coefficients in that scale, and `slope` is minus the gradient of the smooth part.
"""

import numpy as np

from scratchfit import coordinate
from scratchfit._checks import Array
from scratchfit._solvers.lasso import collinear
from scratchfit._solvers.lasso.problem import Problem
from scratchfit.coordinate import coordinate_sweep, soft_threshold

#: A sweep is a Python loop. With more entries in X than this, or from a warm start, it runs only
#: when a Newton step fails.
MAX_SWEEP_SIZE = 20_000


def solve(
    problem: Problem, y: Array, l1: Array, l2: Array, start: Array, tol: float, max_iter: int
) -> tuple[Array, int, bool]:
    """What `coordinate.coordinate_descent` returns, by a convergence test at least as strict."""
    X, x_rms, beta, cost = problem.X, problem.x_rms, start.copy(), np.inf
    for iteration in range(max_iter + 1):
        r = y - X @ beta if beta.any() else y
        covariance, r_rms = r @ X / len(y), (r @ r / len(y)) ** 0.5
        violation = coordinate.kkt_violation(covariance, beta, l1, l2)
        is_violated = violation > tol * r_rms * x_rms
        converged = not is_violated.any()
        if not converged:  # Once the cost stops falling, the tolerance includes rounding error.
            previous_cost, cost = cost, r_rms**2 / 2 + l1 @ np.abs(beta) + l2 @ beta**2 / 2
            allowed = (tol * r_rms + coordinate.estimate_rounding_error(x_rms, r_rms, beta)) * x_rms
            converged = cost >= previous_cost * (1 - 1e-12) and (violation <= allowed).all()
        if converged or iteration == max_iter:
            break
        if iteration % 20 == 19 and collinear.is_near_collinear(problem, y, l1, l2, beta, tol):
            break  # The damped steps below would need thousands of iterations.

        active = _select_columns(problem, beta, violation * is_violated, bool(l2.any()))
        scale = np.sqrt(x_rms[active] ** 2 + l2[active])
        G = problem.get_gram(active) / (scale * scale[:, None])
        # Damping turns a flat direction into a long step, which ends where a sign changes.
        np.fill_diagonal(G, 1 + (1e-12 if iteration < 8 else 1e-14))
        b, slope = beta[active] * scale, (covariance - l2 * beta)[active] / scale
        step = _try_newton_step(G, slope, b, l1[active] / scale) if iteration < 20 else 0 * b
        beta[active] = (b + step) / scale
        if (X.size <= MAX_SWEEP_SIZE and not start.any()) or not step.any():
            swept = coordinate_sweep(X[:, active], y, beta[active], l1[active], l2[active])
            slope -= G @ (swept * scale - b)
            beta[active] = _solve_for_signs(G, slope, swept * scale, l1[active] / scale) / scale
    return beta, max(iteration, 1), bool(converged)


def extrapolate_path(alphas: Array, previous: Array, last: Array) -> Array:
    """A starting point for `alphas[-1]`, from the solutions for the two penalties before it.

    While no sign changes, the lasso's coefficients are linear in the penalty.
    """
    if len(alphas) < 3 or alphas[-3] == alphas[-2]:
        return last
    start = last + (last - previous) * (alphas[-1] - alphas[-2]) / (alphas[-2] - alphas[-3])
    return np.where(start * last > 0, start, 0)


def _select_columns(problem: Problem, beta: Array, violation: Array, has_l2: bool) -> Array:
    """The columns with nonzero coefficients, and the others with the largest violations."""
    (n, p), active = problem.X.shape, beta.nonzero()[0]
    candidates = ((violation > 0) & (beta == 0)).nonzero()[0]
    # A lasso has at most n nonzero coefficients, so it approaches that number gradually.
    count = min(max(2 * len(active), 50), p if has_l2 else max((n - len(active)) // 2, 8))
    order = np.argsort(-violation[candidates] / problem.x_rms[candidates])
    return np.sort(np.append(active, candidates[order[: p if problem.is_tall else count]]))


def _try_newton_step(G: Array, slope: Array, b: Array, l1: Array) -> Array:
    """A step for guessed signs, setting to 0 the coefficients that contradict them.

    It is all zeros if it would not lower the cost.
    """
    sign = np.sign(np.where(b, b, soft_threshold(slope, l1)))
    negative_gradient, kept = slope - l1 * sign, np.ones(len(b), dtype=bool)
    step = np.linalg.solve(G, negative_gradient)
    while (changes_sign := (b + step) * sign * l1 < 0).any():
        kept &= ~changes_sign
        step, rows = -b * ~kept, G[kept]
        step[kept] = np.linalg.solve(rows[:, kept], negative_gradient[kept] - rows @ step)
    lowers_cost = (kept != (b != 0)).any() and step @ (G @ step / 2 - negative_gradient) < 0
    return step if kept.all() or lowers_cost else 0 * b


def _solve_for_signs(G: Array, slope: Array, b: Array, l1: Array) -> Array:
    """The minimum for the signs of `b`. A coefficient that reaches 0 on the way stays there."""
    while len(active := b.nonzero()[0]):
        rows, old = G[active], b[active]
        step = np.linalg.solve(rows[:, active], slope[active] - l1[active] * np.sign(old))
        changes_sign = ((old + step) * old < 0) & (l1[active] > 0)
        step = collinear.truncate_step(old, step, changes_sign)
        b[active] += step
        slope -= step @ rows
        if not changes_sign.any():
            break
    return b
