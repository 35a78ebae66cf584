"""One model fitted to the points, with its curve, equation and errors."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

import scratchfit as sf
from scratchcourse.playground import equations
from scratchcourse.playground.scene import Array, Scene
from scratchcourse.playground.settings import MODELS, Settings

LOCAL_SHAPES = ("average", "line", "parabola")
#: Shown in place of a leave-one-out error that is still being computed.
PENDING = "…"


def create_model(name: str, settings: Settings) -> Any:
    """Create the library's estimator for one of the `MODELS`."""
    match name:
        case "line":
            return sf.PolynomialRegression(1)
        case "polynomial":
            return sf.PolynomialRegression(settings["degree"])
        case "loess":
            degree, passes = settings["local_degree"], settings["robust_passes"]
            return sf.LocalRegression(settings["span"], degree=degree, robust_iterations=passes)
        case "rbf":
            return sf.RBFNetwork(settings["centres"], width=settings["width"])
    return sf.HuberRegression(settings["epsilon"])


def get_fit_error(model: Any, x: Array) -> str:
    """Return why the values `x` do not determine the model's curve, or "" if they do."""
    match model:
        case sf.RBFNetwork(n_centers=m):
            required, subject = (
                m + 1,
                f"A network of {_pluralize(m, 'basis function')} and a constant",
            )
        case sf.LocalRegression(degree=degree):
            required, subject = degree + 1, f"A local {LOCAL_SHAPES[degree]}"
        case sf.PolynomialRegression(degree=degree) if degree != 1:
            required, subject = degree + 1, f"A polynomial of degree {degree}"
        case _:
            required, subject = 2, "A line"
    if len(x) < required:
        minimum = _pluralize(required, "point")
        return f"{subject} needs at least {minimum}. Add {required - len(x)} more."
    if (distinct_count := len(set(x.tolist()))) < required:
        return (
            f"{subject} needs points at {required} different values of x. Some of these are tied, "
            f"which leaves {distinct_count}. Move one sideways, or add more."
        )
    # The farthest point of a window has weight 0, so a window needs one extra point.
    if isinstance(model, sf.LocalRegression) and (size := _get_window_size(model, x)) <= required:
        return (
            f"A span of {model.span:g} puts {_pluralize(size, 'point')} in each window. "
            f"{subject} needs {required + 1}, since the farthest has no weight. "
            "Add points, or widen the span."
        )
    return ""


class Fit:
    """A fitted model. Exhausting `pending_steps` adds the leave-one-out error to `report`."""

    def __init__(self, name: str, model: Any, scene: Scene) -> None:
        self.name, self.model, self.scene = name, model, scene
        #: The predictions over `scene.grid`, or none if the points do not determine them.
        self.curve: Array = np.empty(0)
        self.report: dict[str, Any] = {"label": MODELS[name], "note": get_fit_error(model, scene.x)}
        self.pending_steps: Iterator[None] = iter(())
        if self.report["note"]:
            return
        # Far from 0, a network's `centers_` would lose digits that its equation needs.
        needs_offset = isinstance(model, sf.RBFNetwork) and abs(scene.x[0]) > 5 * np.ptp(scene.x)
        self._origin = equations.choose_origin(scene) if needs_offset else 0.0
        with warnings.catch_warnings(record=True) as caught_warnings:
            warnings.simplefilter("always")
            self.curve = model.fit(scene.x - self._origin, scene.y).predict(
                scene.grid - self._origin
            )
        self.report |= self._describe_equation()
        self.report |= {"rmse": format_training_rmse(scene, self.curve), "loo": PENDING}
        if caught_warnings:
            self.report["note"] = (
                "This fit is ill-conditioned for these points, so it is unreliable."
            )
        self.pending_steps = self._compute_leave_one_out()

    def _describe_equation(self) -> dict[str, str]:
        model, scene = self.model, self.scene
        if isinstance(model, sf.LocalRegression):
            shape, size = LOCAL_SHAPES[model.degree], _get_window_size(model, scene.x)
            return {"equation": f"At each x, a weighted {shape} through the nearest {size} points"}
        if isinstance(model, sf.RBFNetwork):
            return equations.describe_network(scene, self.curve, model, self._origin)
        return equations.describe_polynomial(scene, self.curve, getattr(model, "degree", 1))

    def _compute_leave_one_out(self) -> Iterator[None]:
        """Yield between refits, so that an edit never waits for all of them."""
        x, y, model = self.scene.x - self._origin, self.scene.y, self.model
        values, counts = np.unique(x, return_counts=True)
        # Removing the point with the fewest ties is the worst case for the fit.
        if get_fit_error(model, np.delete(x, np.argmax(x == values[counts.argmin()]))):
            self.report["loo"] = "none"
            self.report["note"] += (
                " With one point left out, the rest do not determine this fit, "
                "so it has no leave-one-out error."
            )
            return
        residuals = np.empty(len(x))
        if isinstance(model, sf.PolynomialRegression) or not getattr(model, "robust_iterations", 1):
            with warnings.catch_warnings(action="ignore"):
                residuals = sf.validation.leave_one_out(model, x, y)  # in closed form
        else:
            for i in range(len(x)):
                yield
                with warnings.catch_warnings(action="ignore"):
                    refit = sf.validation.clone(model).fit(np.delete(x, i), np.delete(y, i))
                    residuals[i] = y[i] - refit.predict(x[[i]])[0]
        self.report["loo"] = _format_rmse(residuals, self.scene)


def get_fitted_values(scene: Scene, curve: Array) -> Array:
    """Return the value at each point's x of `curve`, which is over `scene.grid`."""
    return curve[scene.grid.searchsorted(scene.x)]


def format_training_rmse(scene: Scene, curve: Array) -> str:
    """Format the RMSE at the points of `curve`, which is over `scene.grid`."""
    return _format_rmse(scene.y - get_fitted_values(scene, curve), scene)


def _format_rmse(residuals: Array, scene: Scene) -> str:
    if not np.isfinite(residuals).all():
        return "none"
    value = sf.metrics.rmse(residuals, np.zeros(len(residuals)))
    # An exact fit is shown as 0, and not as its rounding error.
    return f"{value:.4g}" if value > 1e-11 * scene.height else "0"


def _get_window_size(model: sf.LocalRegression, x: Array) -> int:
    return sf.local.neighbor_count(len(x), float(model.span))


def _pluralize(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
