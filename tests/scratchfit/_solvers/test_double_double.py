"""Double-double arithmetic, against fractions."""

from fractions import Fraction

import numpy as np

from scratchfit._solvers.least_squares import double_double


def test_the_double_double_product_matches_fractions():
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(4, 30)) * 10.0 ** rng.integers(-5, 5, 30), rng.normal(size=(30, 2))
    high, low = double_double.matmul((A, 0 * A), (B, 0 * B))
    fraction = np.frompyfunc(Fraction, 1, 1)
    error = fraction(high) + fraction(low) - fraction(A) @ fraction(B)
    assert (np.abs(error.astype(float)) < 1e-28 * (np.abs(A) @ np.abs(B))).all()
