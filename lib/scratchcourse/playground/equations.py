"""Equations as text, with enough digits that evaluating the text gives the drawn curve.

The terms of a fit can cancel, so no fixed number of digits is enough. Each number is rounded
according to its effect on the curve, and the rounded equation is evaluated before it is printed.
"""

import math
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from typing import Any

import numpy as np

from scratchcourse.playground.scene import Array, Scene

#: The error that rounding the printed numbers may cause, as a fraction of the range of y.
TOLERANCE = 2e-4
#: The largest error of a printed equation, as a fraction of the plot's height: about one pixel.
#: Only an equation whose terms cancel to the limit of float64 needs more than `TOLERANCE`.
MAX_ERROR = 2e-3
MIN_DIGITS = 4
#: Plain powers of x are preferred while no coefficient needs more significant digits than this.
MAX_PLAIN_DIGITS = 8
NO_EQUATION = "No equation is shown, because its terms cancel beyond the precision of float64."

_EPSILON = float(np.finfo(float).eps)
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class _Candidate:
    """One candidate equation. `error` is its absolute error at each value of the grid."""

    text: str
    error: Array
    digit_count: int


@np.errstate(all="ignore")
def describe_polynomial(scene: Scene, curve: Array, degree: int) -> dict[str, str]:
    """Return the equation and the coefficients of the polynomial `curve` over `scene.grid`.

    The equation is in powers of x, in powers of (x − origin) if those need fewer digits, or in
    Newton's nested form if powers cancel too much.
    """
    tolerance = _compute_tolerance(scene, curve)
    indices = _select_leja_points(scene.grid, 1 / tolerance, degree + 1)
    nodes, values = scene.grid[indices], curve[indices]
    width = scene.box[1] - scene.box[0]
    # Without a scale, the coefficient of a high power of a tiny x overflows.
    scale = 1.0 if width > 1e-9 else float(f"1e{math.floor(math.log10(width))}")

    def create_candidate(centers: Array) -> _Candidate:
        coefficients = _interpolate(nodes, values, centers, scale)
        factors = (scene.grid[:, None] - centers) / scale
        basis = np.column_stack([np.ones(len(curve)), factors.cumprod(axis=1)])
        rounded = _round_parameters(coefficients, basis, tolerance)
        # The second term bounds the effect of the order in which a reader adds and multiplies.
        error = np.abs(basis @ rounded - curve) + 4 * _EPSILON * (np.abs(basis) @ np.abs(rounded))
        return _Candidate(
            _format_polynomial(rounded, centers, scale), error, _count_digits(rounded)
        )

    zeros = np.zeros(len(nodes) - 1)
    candidates = [create_candidate(zeros)]
    if candidates[0].digit_count > MAX_PLAIN_DIGITS or not _is_within(candidates[0], tolerance):
        candidates.append(create_candidate(zeros + choose_origin(scene)))
        candidates.sort(key=lambda candidate: candidate.digit_count)
    if not any(_is_within(candidate, tolerance) for candidate in candidates):
        candidates.append(create_candidate(nodes[:-1]))
    return _select_candidate(scene, curve, candidates, _interpolate(nodes, values, zeros, 1.0))


@np.errstate(all="ignore")
def describe_network(scene: Scene, curve: Array, model: Any, origin: float) -> dict[str, str]:
    """Return the equation and the coefficients of an `RBFNetwork` fitted to x − `origin`."""
    tolerance = _compute_tolerance(scene, curve)
    weights, count = model.coef_, len(model.coef_)
    width = float(model.width_ * model.scale_[0])

    def create_candidate(offset: float) -> _Candidate:
        x, centers = scene.grid[:, None] - offset, model.centers_[:, 0] + (origin - offset)
        z = ((x - centers) / width).clip(-40, 40)
        basis = np.exp(-0.5 * z**2)
        center_derivatives = weights * basis * z / width
        jacobian = np.column_stack(
            [np.ones(len(x)), basis, center_derivatives, (center_derivatives * z).sum(axis=1)]
        )
        parameters = np.concatenate([[model.intercept_], weights, centers, [width]])
        rounded = _round_parameters(parameters, jacobian, tolerance, keep_from=count + 1)
        beta, centers, h = rounded[: count + 1], rounded[count + 1 : -1], rounded[-1]
        values = beta[0] + np.exp(-0.5 * ((x - centers) / h) ** 2) @ beta[1:]
        terms = "".join(
            f"{_format_term(weight)} φ(x{_format_term(-offset)}{_format_term(-center)})"
            for weight, center in zip(beta[1:], centers, strict=True)
            if weight
        )
        definition = f", where φ(d) = exp(-½ (d / {_format_number(h)})²)" if terms else ""
        text = f"{_format_number(beta[0])}{terms}{definition}"
        # A decimal centre differs from the nearest float64 by up to half of its spacing.
        error = (
            np.abs(values - curve) + np.abs(center_derivatives) @ np.spacing(np.abs(centers)) / 2
        )
        return _Candidate(text, error, _count_digits(rounded))

    candidates = [create_candidate(0.0)]
    if not _is_within(candidates[0], tolerance):
        candidates.append(create_candidate(origin))
    return _select_candidate(scene, curve, candidates, np.append(model.intercept_, weights))


def choose_origin(scene: Scene) -> float:
    """Return a round number near the median of x."""
    spread = float(np.ptp(scene.x)) or scene.box[1] - scene.box[0]
    return round(float(np.median(scene.x)), -math.floor(math.log10(spread) - math.log10(2)))


def _select_candidate(
    scene: Scene, curve: Array, candidates: list[_Candidate], coefficients: Array
) -> dict[str, str]:
    """Describe the first candidate within the tolerance, or else the most accurate one."""
    tolerance = _compute_tolerance(scene, curve)
    best = min(
        candidates, key=lambda c: max(np.nan_to_num(c.error / tolerance, nan=np.inf).max(), 1)
    )
    is_accurate = _is_within(best, MAX_ERROR * _get_magnitude(scene, curve, scene.height))
    return {
        "equation": f"y = {best.text}".replace("-", "−") if is_accurate else NO_EQUATION,
        "coefficients": " ".join(map(str, coefficients)),
    }


def _is_within(candidate: _Candidate, tolerance: Array) -> bool:
    return bool(np.all(candidate.error <= tolerance))


def _compute_tolerance(scene: Scene, curve: Array) -> Array:
    y_range = max(float(np.ptp(scene.y)), 0.01 * scene.height)
    return TOLERANCE * _get_magnitude(scene, curve, y_range)


def _get_magnitude(scene: Scene, curve: Array, minimum: float) -> Array:
    """Errors are relative to `minimum`, or to the curve's distance from the plot if greater."""
    bottom, top = scene.box[2:]
    return np.maximum(minimum, np.abs(curve - curve.clip(bottom, top)))


def _select_leja_points(x: Array, weights: Array, count: int) -> list[int]:
    """Return the indices of weighted Leja points, at which interpolation is well conditioned."""
    log_products = np.log(weights)
    indices: list[int] = []
    while len(indices) < count and log_products.max() > -np.inf:
        indices.append(int(log_products.argmax()))
        log_products = log_products + np.log(np.abs(x - x[indices[-1]]))
    return indices


def _interpolate(nodes: Array, values: Array, centers: Array, scale: float) -> Array:
    """Return the interpolating polynomial's coefficients in a Newton basis.

    Basis function k is the product of (x − center) / `scale` over the first k `centers`.
    """
    with localcontext(Context(prec=120)):
        x, c = [Decimal(node) for node in nodes], [Decimal(value) for value in values]
        for order in range(1, len(x)):  # divided differences
            for i in reversed(range(order, len(x))):
                c[i] = (c[i] - c[i - 1]) / (x[i] - x[i - order])
        # Each pass of Horner's rule fixes one coefficient and replaces one node by a centre.
        for k, center in enumerate(map(Decimal, centers)):
            for i in reversed(range(k, len(x) - 1)):
                c[i] += (center - x[i - k]) * c[i + 1]
        return np.array([float(value * Decimal(scale) ** k) for k, value in enumerate(c)])


def _round_parameters(
    parameters: Array, jacobian: Array, tolerance: Array, keep_from: int | None = None
) -> Array:
    """Round `parameters` so that, to first order, the curve moves by less than `tolerance`.

    `jacobian` holds the derivative of the curve by each parameter. A coefficient that is only
    rounding error becomes 0. Parameters from index `keep_from` on are not coefficients.
    """
    effects = np.abs(parameters) * (np.abs(jacobian) / tolerance[:, None]).max(axis=0)
    # Rounding to d significant digits has a relative error of at most 5 × 10⁻ᵈ.
    leading = 10 ** (np.log10(np.abs(parameters)) % 1)
    digits = np.ceil(np.log10(6 * len(parameters) * effects / leading))
    digits = np.nan_to_num(digits, nan=17).clip(MIN_DIGITS, 17).astype(int)
    rounded = np.array([float(f"{p:.{d}g}") for p, d in zip(parameters, digits, strict=True)])
    rounded[:keep_from][effects[:keep_from] < 1e-6] = 0
    return rounded


def _count_digits(values: Array) -> int:
    return max(len(Decimal(repr(value)).normalize().as_tuple().digits) for value in values.tolist())


def _format_polynomial(coefficients: Array, centers: Array, scale: float) -> str:
    factors = [f"(x{_format_term(-center)})" if center else "x" for center in centers]
    if scale != 1:
        factors = [f"({factor} / {_format_number(scale)})" for factor in factors]
    if len(set(factors)) > 1:
        pairs = zip(coefficients, factors, strict=False)
        opening = "".join(f"{_format_number(value)} + {factor} (" for value, factor in pairs)
        return f"{opening}{_format_number(coefficients[-1])}{')' * len(factors)}"
    terms = [_format_term(coefficients[0])]
    for power, (value, factor) in enumerate(zip(coefficients[1:], factors, strict=True), 1):
        exponent = str(power).translate(_SUPERSCRIPTS) if power > 1 else ""
        terms.append(f"{_format_term(value)} {factor}{exponent}" if value else "")
    text = "".join(terms) or " + 0"
    return ("-" if text.startswith(" -") else "") + text[3:]


def _format_term(value: float) -> str:
    """Format `value` as a term that follows another: " + 2", " - 2", or nothing for 0."""
    return f" {'-' if value < 0 else '+'} {_format_number(abs(value))}" if value else ""


def _format_number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
