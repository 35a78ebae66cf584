import numpy as np
import pytest
import statsmodels.api as sm

from scratchcourse.playground.scene import Scene, load_preset
from scratchcourse.playground.session import Session


def get_marks(session):
    return {mark.label: mark for mark in session.build_content()[0].marks}


@pytest.mark.parametrize(("selected", "index"), [(-1, 10), (3, 3), (99, 10)])
def test_leverage_and_the_line_without_the_point_equal_statsmodels(selected, index):
    session = Session(load_preset("leverage"), leverage=True)
    readout = session.respond({"selected": selected})["readout"]
    results = sm.OLS(session.scene.y, sm.add_constant(session.scene.x)).fit()
    influence = results.get_influence()
    intercept, slope = influence.params_not_obsi[index]
    assert readout == [
        f"leverage h = {influence.hat_matrix_diag[index]:.2f}; the average is 2/n = 0.18",
        f"slope {results.params[1]:.3g} with it, {slope:.3g} without it",
    ]
    assert get_marks(session)["fit without it"].y == pytest.approx(
        [intercept, intercept + 10 * slope]
    )


def test_a_point_that_alone_determines_the_slope_has_leverage_1():
    readout = Session(Scene.create([2, 2, 8], [1, 3, 5]), leverage=True).get_snapshot()["readout"]
    assert "h = 1.00" in readout[0] and "do not determine a line" in readout[1]


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize(("query", "x0"), [(0.1, 0.1), (4, 4), (None, 5), (2020, 5)])
def test_the_local_fit_equals_a_weighted_polyfit(degree, query, x0):
    settings = {"models": "loess", "span": 0.3, "local_degree": degree, "query": query}
    session = Session(load_preset("wave"), window=True, **settings)
    x, y, marks = session.scene.x, session.scene.y, get_marks(session)
    radius = np.sort(np.abs(x - x0))[11]
    weights = np.clip(1 - np.abs((x - x0) / radius) ** 3, 0, None) ** 3
    coefficients = np.polyfit(x, y, degree, w=np.sqrt(weights))
    assert marks["window"].x == pytest.approx([x0 - radius, x0 + radius])
    assert marks["local fit"].y == pytest.approx(np.polyval(coefficients, marks["local fit"].x))
    assert marks["prediction"].y == pytest.approx(np.polyval(coefficients, x0))
    areas = marks["weight (area)"].size ** 2
    assert areas / areas.max() == pytest.approx(weights[weights > 0] / weights.max())


@pytest.mark.parametrize("link", ["models=huber", "mode=train", "models=line,loess&x=1&y=1"])
def test_an_overlay_is_hidden_without_its_fit(link):
    snapshot = Session.from_link(f"{link}&leverage=1&window=1").get_snapshot()
    assert (snapshot["readout"], snapshot["query"]) == ([], None)
