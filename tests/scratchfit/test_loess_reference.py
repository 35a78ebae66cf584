"""Local regression against R's loess, with every solver."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scratchfit import LocalRegression
from scratchfit._solvers.loess import windows

R = json.loads((Path(__file__).parents[1] / "reference/r_loess.json").read_text(encoding="utf-8"))


def get_cases(well_posed):
    return [pytest.param(c, id=c["id"]) for c in R["loess"] if c["well_posed"] == well_posed]


def fit_case(case):
    data, params = R["datasets"][case["dataset"]], case["params"]
    names = "span", "degree", "robust_iterations", "normalize"
    model = LocalRegression(**{name: params[name] for name in names})
    return model.fit(data["x"], data["y"], params["weights"]), data


@pytest.mark.parametrize("solver", ["direct", "shared_basis", "prefix_sums"])
@pytest.mark.parametrize("case", get_cases(well_posed=True))
def test_agrees_with_loess(case, solver, monkeypatch):
    monkeypatch.setattr(windows, "MAX_DIRECT_ROWS", np.inf if solver == "direct" else 0)
    if solver == "shared_basis":
        monkeypatch.setattr(windows, "POLYNOMIAL_KERNELS", [])
    model, data = fit_case(case)
    actual = {"trace_hat": model.df_, "residual_scale": model.sigma_}
    actual["one_delta"] = model.df_residual_
    actual["fitted"], actual["se_fitted"] = model.predict(data["x"], return_std=True)
    actual["pred_new"], actual["se_new"] = model.predict(data["x_new"], return_std=True)
    if model.robust_iterations:
        actual["robustness_weights"] = model.robustness_weights_
    for name, values in actual.items():
        assert_allclose(values, case["expected"][name], rtol=0, atol=1e-8, err_msg=name)


@pytest.mark.parametrize("case", get_cases(well_posed=False))
def test_is_finite_where_loess_warns(case):
    model, data = fit_case(case)
    assert np.isfinite(model.predict(data["x"] + data["x_new"], return_std=True)).all()
    assert model.score(data["x"], data["y"]) > 0.6
