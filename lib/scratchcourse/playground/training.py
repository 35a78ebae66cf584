"""Gradient descent on a polynomial, a few steps at a time, while the points may change."""

from functools import partial
from typing import Any

import numpy as np

import scratchfit as sf
from scratchcourse.playground.equations import describe_polynomial
from scratchcourse.playground.fits import format_training_rmse
from scratchcourse.playground.scene import Array, Scene

#: The cost history is downsampled to at most this many entries.
MAX_HISTORY = 400
#: Distances between the curve and the least-squares fit, in heights of the plot.
CONVERGED_DISTANCE, DIVERGED_DISTANCE = 1e-6, 1e3


class Training:
    """The features are powers of x, rescaled to run from −1 to 1 across the plot."""

    def __init__(self, scene: Scene, degree: int) -> None:
        self.scene, self.degree = scene, degree
        self.restart()

    def restart(self, reason: str = "") -> None:
        """Start from a horizontal line. A `reason` is shown to the reader."""
        self.beta: Array = np.zeros(self.degree + 1)
        self.beta[0] = (self.scene.box[2] + self.scene.box[3]) / 2
        self.step_count = 0
        self.history: list[tuple[int, float]] = []
        self.restart_message = reason and f"Descent restarted from step 0, because {reason}."
        self._update_problem()

    def set_degree(self, degree: int) -> None:
        """Restart with a polynomial of another degree."""
        self.degree = degree
        self.restart("the degree changed" if self.step_count else "")

    def set_scene(self, scene: Scene) -> None:
        """Continue from the same curve with other points, and possibly other axes."""
        previous, self.scene = self.scene, scene
        if self.step_count == 0:
            self.restart()
            return
        self.restart_message = ""
        if scene.box[:2] != previous.box[:2]:
            # Express the same curve in the features of the new x axis.
            x = np.linspace(scene.box[0], scene.box[1], self.degree + 1)
            with np.errstate(over="ignore", invalid="ignore"):
                curve = self._build_design(x, previous) @ self.beta
            self.beta = np.linalg.solve(self._build_design(x, scene), curve)
        distance = np.abs(self._build_design(scene.grid, scene) @ self.beta - scene.box[2]).max()
        if scene.box != previous.box and not distance < DIVERGED_DISTANCE * scene.height / 2:
            self.restart("its curve was far outside the new axes")
        else:
            self._update_problem()

    @property
    def state(self) -> str:
        """One of "empty", "diverged", "converged" and "running"."""
        if len(self.scene.x) == 0:
            return "empty"
        distance = np.abs(self.A @ (self.beta - self.optimum)).max() / self.scene.height
        if distance > DIVERGED_DISTANCE:
            return "diverged"
        return "converged" if distance < CONVERGED_DISTANCE else "running"

    def run_steps(self, learning_rate: float, step_count: int) -> None:
        """Take `step_count` steps, or fewer if descent converges or diverges."""
        gradient = partial(sf.descent.gradient, self.A, self.scene.y)
        for _ in range(step_count):
            if self.state != "running":
                break
            (self.beta,) = sf.optimizers.plain(gradient, self.beta, [learning_rate])
            self.step_count += 1
            self._record_cost()

    def compute_curve(self) -> Array:
        """Return the current predictions over `scene.grid`, or none if there are no points."""
        if len(self.scene.x) == 0:
            return np.empty(0)
        return self._build_design(self.scene.grid, self.scene) @ self.beta

    def get_report(self) -> dict[str, Any]:
        """Describe the current curve, in the form of `Fit.report`."""
        if len(curve := self.compute_curve()) == 0:
            return {"label": "Descent", "note": "Descent needs at least 1 point. Add one."}
        report = {"label": "Descent", "note": "", "rmse": format_training_rmse(self.scene, curve)}
        return report | describe_polynomial(self.scene, curve, self.degree)

    def get_progress(self, learning_rate: float) -> dict[str, Any]:
        """Return the state of the run, as text.

        `alert` explains an event that interrupted the run, and `note` is any other comment.
        """
        if self.state == "empty":
            return {"state": "empty", "text": "", "note": "", "alert": ""}
        text = f"Step {self.step_count:,}, cost {self.history[-1][1]:.4g}"
        return self._get_messages(learning_rate) | {"state": self.state, "text": text}

    def _get_messages(self, learning_rate: float) -> dict[str, Any]:
        note = f"For these points, descent is stable at learning rates below {self.max_rate:.3g}."
        if self.state == "diverged":
            cause = "Descent has diverged: each step overshot by more than the last."
            return {"note": "", "alert": f"{cause} {note} Choose one, and play again."}
        if self.state == "converged":
            note = "Descent has converged to the minimum cost. Add or move a point to continue."
        elif learning_rate >= self.max_rate:
            note += f" At {learning_rate:g}, the steps overshoot."
        return {"note": note, "alert": self.restart_message}

    def _update_problem(self) -> None:
        self.A = self._build_design(self.scene.x, self.scene)
        if len(self.scene.x):
            self.optimum = sf.least_squares.solve(self.A, self.scene.y)
            self.min_cost = self._compute_cost(self.optimum)
            self.max_rate = sf.descent.stability_limit(self.A)
            self._record_cost()

    def _build_design(self, x: Array, scene: Scene) -> Array:
        left, right = scene.box[:2]
        return np.vander(2 * (x - left) / (right - left) - 1, self.degree + 1, increasing=True)

    def _compute_cost(self, beta: Array) -> float:
        return float(sf.descent.cost(self.A, self.scene.y, beta))

    def _record_cost(self) -> None:
        """Append the current cost to the history, which stays short and evenly spaced."""
        history = self.history
        if len(history) > 1 and history[-1][0] - history[-2][0] <= self.step_count // MAX_HISTORY:
            history.pop()
        if len(history) >= MAX_HISTORY:
            del history[1::2]
        history.append((self.step_count, self._compute_cost(self.beta)))
