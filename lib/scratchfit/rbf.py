"""The RBF network: least squares on radial basis functions, with centres from k-means.

`fit` has two stages. `_choose_centers` runs `KMeans`, which repeats `kmeans.lloyd_step`. Then, for
each width that `bumps.tune_width` tries, `_tune_and_fit` builds the features with
`bumps.rbf_features`, and fits them by ridge regression with `bumps.fit_bumps`.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from scratchfit import _checks, bumps, kernels
from scratchfit._checks import Array, Data, split_rows
from scratchfit._solvers.rbf import tune_width_on_subsample
from scratchfit.base import Regressor
from scratchfit.kmeans import KMeans, get_distinct_rows, validate_centers
from scratchfit.scaling import center, root_mean_square, standardize

__all__ = ["RBFNetwork"]

#: The penalties that tuning tries, per unit of total weight, largest first.
_ALPHAS = np.append(10.0 ** np.arange(1, -25, -1), 0)


@dataclass(eq=False)
class RBFNetwork(Regressor):
    r"""A bias plus a weighted sum of radial basis functions, all of one width.

    .. math:: \hat y(x) = b + \sum_{j=1}^m \beta_j \, K(\lVert (x - c_j) / s \rVert / h)

    Here :math:`s` holds the scale of each column. `X` has shape (n, p) and `y` (n,) or (n, k);
    either may be complex. A column that was constant in `fit` adds nothing to any distance.

    Parameters
    ----------
    n_centers : int
        The number of k-means centres. If `X` has fewer distinct rows, each of them is one
        centre, and `centers_` is shorter.
    width : float or "auto"
        :math:`h`, in scaled units: standard deviations, unless ``scaling="none"``. "auto" takes
        the width with the least leave-one-out error, the centres being held fixed.
    kernel : str or function
        The basis function: a name from `scratchfit.kernels`, or a function of distance / width.
    relative : bool
        Fit, and tune on, the relative errors :math:`r_i / |y_i|`. No `y` may be 0.
    random_state : int
        The seed for k-means++.
    centers : array of shape (m, p), optional
        Your own centres, in the units of `X`. They replace `n_centers`.
    alpha : float, "auto" or None
        The ridge penalty on :math:`\beta`, as in `Ridge`. "auto" tunes it on leave-one-out error.
        None means "auto" when the width is tuned, and 0 when the width is given.
    normalized : bool
        Divide each basis function by the sum of them all.
    fit_intercept : bool
        Whether there is a bias. It is never penalised.
    scaling : {"columns", "aspect", "none"}
        Divide each column by its own standard deviation; or all by their root mean square, which
        keeps circles round; or by nothing, so that `width` is in the units of `X`.
    method : {"auto", "plain"}
        With many rows, "auto" searches the widths on a subsample, and then adjusts the best on all
        the rows.

    Attributes
    ----------
    centers_ : array of shape (m, p)
        In the units of `X`.
    width_, alpha_ : float
    scale_ : array of shape (p,)
        :math:`s`. Along column j, the width in the units of `X` is ``width_ * scale_[j]``.
    coef_ : array of shape (m,) or (k, m)
    intercept_ : float or array of shape (k,)
    solver_ : {"qr", "qr+subsample"}
        The coefficients come from QR, in `scratchfit.bumps.fit_bumps`. "+subsample" means that the
        search for the width began on a subsample of the rows.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchfit as sf
    >>> x = np.linspace(0, 6, 50)
    >>> sf.RBFNetwork().fit(x, np.sin(x)).predict([np.pi / 2, np.pi / 6]).round(3)
    array([1. , 0.5])
    """

    n_centers: int = 10
    width: float | str = "auto"
    kernel: str | kernels.Kernel = "gaussian"
    relative: bool = False
    random_state: int = 0
    centers: Any = None
    alpha: float | str | None = None
    normalized: bool = False
    fit_intercept: bool = True
    scaling: str = "columns"
    method: str = "auto"

    _allows_complex: ClassVar[bool] = True

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Choose the centres, tune what is "auto", and solve for the coefficients."""
        # Validate.
        width, alpha = self._validate_parameters()
        X, y, w, schema = self._validate_data(X, y, sample_weight)
        Y = y.reshape(len(y), -1)
        if self.relative and (is_zero := (Y == 0).any(axis=1) & (w > 0)).any():
            raise ValueError(
                f"y is 0 at row {is_zero.argmax()}, where a relative error is undefined. "
                "Use relative=False, or drop that row."
            )

        # Preprocess. Sorted rows give the same rounding and subsample for any input order.
        order, w_unit = np.lexsort((w, *Y.T, *X.T[::-1])), float(w.max())
        X, Y, w = _checks.drop_zero_weights(X[order], Y[order], w[order] / w_unit)
        Y, y_mean, y_scale = standardize(Y, w, self.fit_intercept and not self.relative)
        W = _compute_relative_weights(Y, w) if self.relative else w[:, None]
        alphas = _ALPHAS * w.sum() if alpha is None else np.array([alpha / w_unit])

        # Solve. The user's kernel can fail here, so a copy holds the state until it is complete.
        network = RBFNetwork(**self.get_params())
        network._choose_scaling(X, w)
        Z = network._scale_features(X)
        network._choose_centers(Z, w, schema["_column_types"])
        width, best, beta = network._tune_and_fit(Z, Y, W, width, alphas)

        # Store. The copy's attributes include `centers_`, `scale_` and `solver_`.
        self._store_schema(schema | vars(network))
        self.width_ = width
        self.alpha_ = float(alphas[best] * w_unit) if alpha is None else alpha
        self.coef_ = (beta[1:] * y_scale).T.reshape(*y.shape[1:], -1).copy()
        self.intercept_ = (beta[0] * y_scale + y_mean).reshape(y.shape[1:])[()]
        return self

    def predict(self, X: Data) -> Array:
        """Predictions for the rows of `X`, of shape (n,), or (n, k) for k outputs."""
        Z = self._scale_features(self._validate_new_features(X))
        blocks = split_rows(len(Z), self.coef_.size)
        sums = [self._weight_features(Z[rows]).sum(axis=1) for rows in blocks]
        return np.concatenate(sums) + self.intercept_

    def features(self, X: Data) -> Array:
        """The matrix `Phi` of shape (n, m): each basis function at each row of `X`."""
        Z = self._scale_features(self._validate_new_features(X))
        return self._build_features(Z, self.width_)

    def weighted_bases(self, X: Data) -> Array:
        """Each basis function times its coefficient: shape (n, m), or (n, m, k) for k outputs.

        Their sum over the second axis, plus `intercept_`, is the prediction.
        """
        return self._weight_features(self._scale_features(self._validate_new_features(X)))

    def _validate_parameters(self) -> tuple[float | None, float | None]:
        """Check the parameters. Return the width and alpha, each None if it is to be tuned."""
        _checks.check_choice(self.scaling, "scaling", ("columns", "aspect", "none"))
        width = _check_number_or_auto(self.width, "width", above=True)
        if self.alpha is None:
            return width, None if width is None else 0.0
        return width, _check_number_or_auto(self.alpha, "alpha")

    def _choose_scaling(self, X: Array, w: Array) -> None:
        """Set `scale_`, and the other attributes that `_scale_features` uses."""
        centered, self._mean = center(X, w)
        std = root_mean_square(centered, w)
        # A constant column says nothing about y, so distances ignore it.
        self._varies, self._complex = std > 0, np.iscomplexobj(X)
        common_std = float(root_mean_square(std[std > 0])) if std.any() else 1.0
        # Unscaled distances are still computed in units of the data's size, to prevent overflow.
        self._unit = common_std if self.scaling == "none" else 1.0
        has_own_scale = self._varies & (self.scaling == "columns")
        self.scale_ = np.where(has_own_scale, std, common_std / self._unit)

    def _choose_centers(self, Z: Array, w: Array, column_types: list[str]) -> None:
        """Set `centers_` in the units of X, and `_centers` in those of `Z`."""
        if self.centers is None:
            m = min(int(self.n_centers), len(get_distinct_rows(Z, w)[0]))
            _check_size(len(Z), m)
            kmeans = KMeans(m, self.random_state, n_init=1, tol=1e-3, method=self.method)
            centers = kmeans.fit(Z, sample_weight=w).cluster_centers_.view(self._mean.dtype)
            centers = np.sort(centers.T, axis=1).T if len(column_types) == 1 else centers
            self._centers = centers.view(float)
            self.centers_ = centers * self._unit * self.scale_ + self._mean
        else:
            self.centers_ = validate_centers(self.centers, "centers", column_types, True).copy()
            _check_size(len(Z), len(self.centers_))
            self._centers = self._scale_features(self.centers_, "centers")

    def _tune_and_fit(
        self, Z: Array, Y: Array, W: Array, width: float | None, alphas: Array
    ) -> tuple[float, int, Array]:
        """Return the best width, the index of the best penalty, and their coefficients.

        A `width` of None is tuned. `W` holds the weights: one column, or one for each output.
        """
        self._kernel, self._normalized = self.kernel, self.normalized
        self.solver_ = "qr"
        spacing = bumps.center_spacing(self._centers)
        # At this width, a basis function falls to about half its height at the next centre.
        default = (spacing if spacing < np.inf else 1.0) * self._unit
        default *= 2 if getattr(self.kernel, "__name__", self.kernel) in kernels.COMPACT else 1

        @cache
        def fit_width(width: float, stride: int) -> tuple[float, int, Array]:
            """Fit every `stride`-th row at each penalty. Return the best score, index and fit."""
            Phi = self._build_features(Z[::stride], width)
            # One call fits all the outputs, unless relative errors give each its own weights.
            fits = [
                bumps.fit_bumps(Phi, y, w, alphas / stride, self.fit_intercept)
                for y, w in zip(np.hsplit(Y[::stride], W.shape[1]), W[::stride].T, strict=True)
            ]
            betas, errors = (np.concatenate(parts, axis=-1) for parts in zip(*fits, strict=True))
            # Near ties go to the larger penalty and to the width nearer the default.
            tie_breaker = 0.01 * np.arange(len(alphas)) + 0.1 * abs(np.log(width / default))
            scores = np.log(errors.sum(axis=1) + 1e-22 * W[::stride].sum()) + tie_breaker / len(Phi)
            # Leave-one-out means nothing for two rows, so those are interpolated.
            best = int(scores.argmin()) if len(Phi) > 2 else len(alphas) - 1
            return scores[best], best, betas[best]

        # Choose the width. `stride` is above 1 only from 2,000 rows.
        low, high = default / 4, 10 * max(default, self._unit * Z.shape[1] ** 0.5)
        stride = len(Z) // max(10 * len(self._centers), 1000)
        if width is None and len(Z) <= 2:
            width = default
        elif width is None and self.method == "auto" and stride > 1:
            self.solver_ = "qr+subsample"
            width = tune_width_on_subsample(lambda h, k: fit_width(h, k)[0], low, high, stride)
        elif width is None:
            width = bumps.tune_width(lambda h: fit_width(h, 1)[0], low, high)
        return width, *fit_width(width, 1)[1:]

    def _scale_features(self, X: Array, name: str = "X") -> Array:
        """The rows of `X` in scaled units. A complex column becomes two real columns."""
        if np.iscomplexobj(X) and not self._complex:
            raise ValueError(f"{name} is complex, but the X of fit is real. Make both complex.")
        Z = (X - self._mean) * self._varies / (self.scale_ * self._unit)
        return np.ascontiguousarray(Z).view(float).clip(-1e100, 1e100)  # squares must not overflow

    def _build_features(self, Z: Array, width: float) -> Array:
        """`Phi`, of shape (n, m), built in blocks of rows that fit in the cache."""
        _checks.check_size(len(Z), len(self._centers), "The RBF features", "Pass fewer rows.")
        build = bumps.normalized_features if self._normalized else bumps.rbf_features
        K, Phi = kernels.get(self._kernel), np.empty((len(Z), len(self._centers)))
        for rows in split_rows(*Phi.shape):
            Phi[rows] = build(Z[rows], self._centers, width / self._unit, K)
        return Phi

    def _weight_features(self, Z: Array) -> Array:
        """Each basis function at each row of `Z`, times its coefficient."""
        Phi = self._build_features(Z, self.width_)
        return (Phi if self.coef_.ndim == 1 else Phi[:, :, None]) * self.coef_.T


def _check_number_or_auto(value: Any, name: str, above: bool = False) -> float | None:
    if isinstance(value, str) and value == "auto":
        return None
    return _checks.check_number(value, f'{name} (unless "auto")', above=above)


def _compute_relative_weights(Y: Array, w: Array) -> Array:
    """Weights w / |y|² for each output, with the total of `w`, so that alpha keeps its meaning."""
    size = np.abs(Y)
    W = w[:, None] * (size.min(axis=0) / size) ** 2
    return W * w.sum() / W.sum(axis=0)


def _check_size(n: int, m: int) -> None:
    # The factorisation keeps about five arrays the size of Phi.
    _checks.check_size(max(n, m), 5 * m, "An RBF fit", "Use fewer centres or fewer rows.")
