"""Polynomial regression: least squares on powers and products of the features.

`fit` is that of `LinearRegression` with another design matrix, which `_build_design` gets from
`features.polynomial_features`. Predictions and intervals are in `linear.LeastSquaresModel`.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from scratchfit import _checks, features, scaling
from scratchfit._checks import Array, Data
from scratchfit._solvers import polynomial as newton
from scratchfit._solvers.least_squares import gram
from scratchfit.base import Schema
from scratchfit.least_squares import weigh_rows
from scratchfit.linear import LeastSquaresModel, solve_design
from scratchfit.ridge import Ridge
from scratchfit.validation import leave_one_out

__all__ = ["PolynomialRegression", "leave_one_out_degrees"]

#: The most terms in one fit.
MAX_TERMS = 5_000


@dataclass(eq=False)
class PolynomialRegression(LeastSquaresModel):
    r"""A polynomial in one or several features, fitted by least squares.

    .. math:: \hat y = \beta_0 + \beta_1 x + \beta_2 x^2 + \dots + \beta_d x^d

    The fit uses powers of the standardised features or, if those are ill-conditioned, the Newton
    basis, so offsets, units and high degrees cost no accuracy.
    Only the reported coefficients are multiplied out into raw powers.
    A feature with d distinct values gets powers up to d − 1, and 0 for the rest.
    Without a penalty, the tests, intervals and attributes of `LinearRegression` all apply.
    More than 5,000 terms are refused.

    Parameters
    ----------
    degree : int
        The most factors in a term. At 0 the fit is the mean.
    alpha : float
        A ridge penalty that does not depend on units. It is the `alpha` of the pipeline
        `StandardScaler`, `PolynomialFeatures`, `StandardScaler`, `Ridge`.
    method : {"auto", "plain"}
        As in `LinearRegression`.

    Attributes
    ----------
    intercept_ : float, or array of shape (k,)
        The value at zero.
    coef_, stderr_ : array of shape (terms,), or (k, terms) for k outputs
        The coefficients in the user's units, from the first power upward in the order of
        `PolynomialFeatures`, and their standard errors (NaN with a penalty).
    powers_ : array of shape (terms, p)
        The power of each feature in each term.
    solver_ : str
        As in `LinearRegression` or, with a penalty, `Ridge`. It begins with "newton_basis+" if
        that basis was used.

    Examples
    --------
    >>> model = PolynomialRegression(degree=2).fit([0, 1, 2, 3], [1, 0, 3, 10])
    >>> model.equation()
    'y = 1 - 3 x + 2 x^2'
    >>> model.predict([4]).round(9)
    array([21.])
    """

    degree: int = 2
    alpha: float = 0.0
    method: str = "auto"

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit `X`, of shape (n, p) or (n,), to `y`, of shape (n,) or (n, k)."""
        # Validate.
        X, y, w, schema = self._validate_problem(X, y, sample_weight)

        # Preprocess: standardise the features, and take their powers and products.
        self._store_schema(schema)
        self._degree, self._has_intercept = int(self.degree), True
        self._penalized = bool(self.alpha > 0 and self.degree > 0)
        self.powers_ = features.get_exponents(X.shape[1], self._degree)[1:]
        A, offsets = self._choose_basis(X, w)

        # Solve, as `LinearRegression` or `Ridge` does, and store. Each branch sets `solver_`.
        if self._penalized:
            self._fit_ridge(A, y, w)
        else:
            solution = solve_design(A, y, w, offsets, True, self.method, min_norm=False)
            self._store_solution(solution, X, y, w)
        self.solver_ = "newton_basis+" * self._is_newton + self.solver_
        return self

    def _validate_problem(self, X: Data, y: Data, w: Data) -> tuple[Array, Array, Array, Schema]:
        degree = _checks.check_count(self.degree, "degree", 0)
        X, y, w, schema = self._validate_data(X, y, w)
        term_count = features.check_terms(X.shape[1], degree, MAX_TERMS)
        _checks.check_size(len(X), term_count, "The polynomial's design", "Lower the degree.")
        return *_checks.drop_zero_weights(X, y, w), schema

    def _choose_basis(self, X: Array, w: Array) -> tuple[Array, Array]:
        """Choose powers of z = (x - mean) / scale or, if ill-conditioned, the Newton basis.

        Returns the design matrix, and the `offsets` of `solve_design`. Both bases are stored in one
        form: factor k of feature j is (x / 2**shift[j] - nodes[j, k]) * gains[j, k]. For powers,
        every node is the mean and every gain is 1 / scale.
        """
        self._shift = np.frexp(np.abs(X).max(axis=0))[1]  # so that no power can overflow
        shifted = np.ldexp(X, -self._shift)
        Z, mean, scale = scaling.standardize(shifted, w)
        # A power of two adds no rounding error, but a penalty is defined by the exact scale.
        gain = Z.any(axis=0) / (scale if self._penalized else scaling.power_of_two(scale))
        self._nodes, self._gains = np.multiply.outer([mean, gain], np.ones(self._degree))
        self._is_newton = False
        A, offsets = self._build_design(X), np.append(0, self.powers_ @ np.abs(mean * gain))

        # A is the result, unless `gram.factorize` finds it ill-conditioned and returns None.
        B = weigh_rows(A, scaling.normalize_weights(w, len(w)))
        rounding_error = 2 * scaling.EPS * offsets
        if not (self._penalized or gram.factorize(B, rounding_error, gram.WELL_CONDITIONED)):
            self._is_newton = True
            self._nodes, self._gains = newton.choose_nodes(shifted, w, self._degree)
            A = self._build_design(X)
            offsets[1:] = self.powers_ @ np.abs(self._nodes[:, 0] * self._gains[:, 0])
        return A, offsets * (X.shape[1] > 1)  # a single feature cannot depend on another

    def _fit_ridge(self, A: Array, y: Array, w: Array) -> None:
        """Fit `Ridge` to the standardised columns of the design `A`, and store the result."""
        # A term that is constant in exact arithmetic must not have its rounding error scaled up.
        varies = np.ptp(A[:, 1:], axis=0) > 1e-9 * np.abs(A[:, 1:]).max(axis=0)
        Z, mean, scale = scaling.standardize(A[:, 1:] * varies, w)
        ridge = Ridge(self.alpha, method=self.method).fit(Z, y.reshape(len(y), -1), w)
        slopes = (np.atleast_2d(ridge.coef_) / scale).T
        beta = np.vstack([ridge.intercept_ - mean @ slopes, slopes])
        coef = self._convert_coefficients(beta, 0 * beta)
        self._store_coefficients(y, beta, coef, np.full(beta.shape, np.nan))
        self._resolution, self.solver_ = np.zeros(beta.shape), ridge.solver_

    def _build_design(self, X: Array, is_exact: bool = False) -> Any:
        """The design matrix: 1, z, z², ... for the standardised features z, or the Newton basis."""
        _checks.check_size(len(X), len(self.powers_), "The polynomial's design", "Pass fewer rows.")
        X = np.ldexp(X, -self._shift)
        if self._is_newton or is_exact or self._degree == 0:
            return newton.build_design(X, self._nodes, self._gains, is_exact)
        Z = (X - self._nodes[:, 0]) * self._gains[:, 0]  # (x - mean) / scale
        return features.polynomial_features(Z, self._degree)

    @np.errstate(over="ignore", invalid="ignore")
    def _convert_coefficients(self, beta: Array, beta_error: Array | None = None) -> Array:
        """Multiply out to raw powers by Horner's rule; to 60 digits, if given `beta_error`."""
        import decimal

        coef, nodes, gains = beta.copy(), self._nodes, self._gains
        with decimal.localcontext(decimal.Context(prec=60)):
            if beta_error is not None:
                to_decimal: Any = np.frompyfunc(decimal.Decimal, 1, 1)
                nodes, gains = to_decimal(nodes), to_decimal(gains)
                coef = to_decimal(beta) + to_decimal(beta_error)
            for factor, upper, lower in _list_horner_steps(*nodes.shape):
                coef[upper] = scaled = coef[upper] * gains[factor]
                coef[lower] -= nodes[factor] * scaled
        exponents = np.append(0, self.powers_ @ self._shift).astype(np.intc)
        return np.ldexp(coef.astype(float), -exponents[:, None])

    def _get_term_names(self) -> list[str]:
        is_unnamed = self.n_features_in_ == 1 and not hasattr(self, "feature_names_in_")
        names = ["x"] if is_unnamed else self._get_feature_names()
        return features.get_term_names(names, self._degree)[1:]

    def _compute_loo_residuals(self, X: Data, y: Data, sample_weight: Data) -> Array | None:
        # A penalty depends on the scaling, which changes with each row left out.
        return None if self.alpha else super()._compute_loo_residuals(X, y, sample_weight)

    def equation(self, digits: int = 4, target: str = "y", output: int = 0) -> str:
        """The polynomial as text, without the terms that are zero but for rounding.

        Far from the origin the terms nearly cancel, so ask for many `digits` before computing
        with them. `output` chooses one of several columns of `y`.

        Examples
        --------
        >>> PolynomialRegression(2).fit([1, 2, 3], [0.5, 2, 4.5]).equation(target="energy")
        'energy = 0.5 x^2'
        """
        self._check_fitted()
        digits, j = _checks.check_count(digits, "digits"), self._check_output(output)
        coef, names = self._join_terms(self.intercept_, self.coef_, j), self._get_term_names()
        parts = [
            f"{'-' if value < 0 else '+'} {abs(value):.{digits}g} {name}".rstrip()
            for value, name, floor in zip(coef, ["", *names], self._resolution[:, j], strict=True)
            if not abs(value) <= floor < np.inf
        ] or ["+ 0"]
        return f"{target} = {parts[0][0].strip('+')}{' '.join(parts)[2:]}"


def leave_one_out_degrees(
    X: Data, y: Data, max_degree: int, sample_weight: Data = None, method: str = "auto"
) -> Array:
    r"""The exact leave-one-out mean squared error at each degree from 1 to `max_degree`.

    .. math::

        \operatorname{CV}(d) = \sum_i w_i \left(\frac{r_i}{1 - H_{ii}}\right)^2 \Big/ \sum_i w_i

    `X` has shape (n, p) or (n,), and `y` (n,) or (n, k). The result has shape (`max_degree`,),
    averaged over the outputs. Each degree's terms begin with those of the last, so one QR
    factorisation serves them all. With `method="plain"`, each degree is fitted separately.

    Examples
    --------
    >>> leave_one_out_degrees([0, 1, 2, 3, 4], [0, 2, 3, 9, 17], max_degree=2).round(2)
    array([17.34,  4.34])
    """
    max_degree = _checks.check_count(max_degree, "max_degree")
    model = PolynomialRegression(max_degree, method=method)
    X, y, w, _ = model._validate_problem(X, y, sample_weight)
    w, errors = scaling.normalize_weights(w, len(w)), []
    y = scaling.center(y.reshape(len(y), -1), w)[0]
    if method == "auto" and len(X) > 1:
        counts = [features.count_terms(X.shape[1], d) for d in range(1, max_degree + 1)]
        Z = X / scaling.power_of_two(np.abs(X).max(axis=0))
        A = newton.build_design(Z, *newton.choose_nodes(Z, w, max_degree))
        errors = newton.compute_nested_loo_errors(A, y, w, np.array(counts))
    for degree in range(len(errors) + 1, max_degree + 1):
        errors.append(np.mean(w @ leave_one_out(model.set_params(degree=degree), X, y, w) ** 2))
    return np.array(errors)


@lru_cache(32)
def _list_horner_steps(p: int, degree: int) -> list[tuple[tuple[int, int], Array, Array]]:
    """Each factor from the innermost, the terms that contain it, and the terms one power lower."""
    steps = []
    for j, power in enumerate(features.get_exponents(p, degree).T):
        # Multiplying by a feature preserves the order of the terms, so these pair up.
        upper = np.flatnonzero(power)
        for k in reversed(range(degree)):
            lower = np.flatnonzero(power[upper] > k)
            steps.append(((j, k), upper[lower], lower))
    return steps
