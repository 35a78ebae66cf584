"""Ridge fits to basis functions, against refitting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scratchfit.bumps import fit_bumps

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("m", [4, 12, 20])
def test_leave_one_out_errors_are_those_of_refitting(m, bias):
    rng = np.random.default_rng(m)
    Phi, y, w = rng.random((12, m)), rng.normal(size=(12, 1)), rng.uniform(0.5, 2, 12)
    alphas, expected = np.array([0, 1e-3, 1]), np.zeros((3, 1))
    for i, rest in enumerate(~np.eye(12, dtype=bool)):
        beta = fit_bumps(Phi[rest], y[rest], w[rest], alphas, bias)[0]
        expected += w[i] * (y[i] - np.append(1, Phi[i]) @ beta) ** 2
    assert_allclose(fit_bumps(Phi, y, w, alphas, bias)[1], expected, rtol=1e-8)
