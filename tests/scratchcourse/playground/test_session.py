import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import HuberRegressor, LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from scratchcourse.playground import Playground
from scratchcourse.playground.fits import create_model
from scratchcourse.playground.scene import DEFAULT_BOX, PRESETS, Scene, load_preset
from scratchcourse.playground.session import Session
from scratchcourse.playground.settings import DEFAULTS, MODELS, SLIDERS

SETTINGS = st.fixed_dictionaries({k: st.sampled_from(s.values) for k, s in SLIDERS.items()})
CLICKED = st.integers(0, 1000).map(lambda k: k / 100) | st.sampled_from([2.0, 5.0])
RELEASED_LINKS = Path(__file__).parent / "fixtures" / "links-2da2e66.json"
ANY = st.floats(-1e12, 1e12)


def finish_leave_one_out(session):
    snapshot = session.get_snapshot()
    while snapshot["unfinished"]:
        snapshot = session.respond({})
    return snapshot


def get_coefficients(report):
    return np.array(report["coefficients"].split(), dtype=float)


def create_scene(points, box=None):
    return Scene.create(*np.reshape(points, (-1, 2)).T, box)


def test_the_fits_equal_those_of_other_libraries():
    scene = load_preset("outliers")
    X, y = scene.x[:, None], scene.y
    line, cubic, huber = finish_leave_one_out(
        Session(scene, models=["huber", "line", "polynomial"])
    )["fits"]
    assert get_coefficients(line) == pytest.approx(np.polyfit(scene.x, y, 1)[::-1])
    assert get_coefficients(cubic) == pytest.approx(np.polyfit(scene.x, y, 3)[::-1])
    reference = HuberRegressor(alpha=0, tol=1e-10).fit(X, y)
    assert get_coefficients(huber) == pytest.approx(
        [reference.intercept_, *reference.coef_], rel=1e-3
    )
    r = y - LinearRegression().fit(X, y).predict(X)
    assert float(line["rmse"]) == pytest.approx(np.sqrt(np.mean(r**2)), rel=1e-3)


@pytest.mark.parametrize("passes", [0, 2])
def test_leave_one_out_is_that_of_refitting(passes):
    session = Session(load_preset("line"), models=list(MODELS), robust_passes=passes)
    X, y = session.scene.x[:, None], session.scene.y
    for name, report in zip(MODELS, finish_leave_one_out(session)["fits"], strict=True):
        r = y - cross_val_predict(create_model(name, session.settings), X, y, cv=LeaveOneOut())
        assert float(report["loo"]) == pytest.approx(np.sqrt(np.mean(r**2)), rel=1e-3)


@pytest.mark.parametrize(
    ("x", "settings", "expected"),
    [
        ([], {}, "A line needs at least 2 points. Add 2 more."),
        ([1, 2, 3], {"models": "polynomial"}, "degree 3 needs at least 4 points"),
        ([4, 4, 4], {"models": "huber"}, "tied"),
        ([1, 2, 3], {"models": "rbf"}, "5 basis functions and a constant needs at least 6"),
        (range(9), {"models": "loess", "span": 0.2}, "widen the span"),
        ([1, 1, 2], {}, "no leave-one-out error"),
    ],
)
def test_points_that_cannot_be_fitted_are_explained(x, settings, expected):
    scene = Scene.create(x, np.arange(len(x)) ** 2)
    assert expected in finish_leave_one_out(Session(scene, **settings))["fits"][0]["note"]


@given(
    st.lists(st.tuples(CLICKED, CLICKED), max_size=12) | st.lists(st.tuples(ANY, ANY), max_size=8),
    SETTINGS,
    st.sampled_from(["fit", "train"]),
)
@pytest.mark.filterwarnings("error")
def test_any_points_give_a_curve_or_a_message(points, settings, mode):
    settings |= {"leverage": True, "window": True}
    session = Session(create_scene(points, DEFAULT_BOX), models=list(MODELS), mode=mode, **settings)
    assert session.respond({"step": True})["error"] == ""
    snapshot = finish_leave_one_out(session)
    json.dumps(snapshot, allow_nan=False)
    assert all("rmse" in report or report["note"] for report in snapshot["fits"])
    assert not re.search(r"\b(nan|inf)\b", "".join(snapshot["panels"]))


@given(st.lists(st.tuples(ANY, ANY), max_size=5), SETTINGS, st.text(max_size=20), ANY)
def test_a_link_round_trips(points, settings, label, query):
    scene = Scene.create(*np.reshape(points, (-1, 2)).T, None, label)
    session = Session(scene, models=[], residuals=False, window=True, query=query, **settings)
    copy = Session.from_link(f"book/playground.html#{session.link}")
    assert (copy.scene.to_json(), copy.settings) == (scene.to_json(), session.settings)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("x=1,2&y=1", "one y for each x"),
        ("x=1,nan&y=1,2", "x holds nan"),
        ("x=1+1&y=2", "not a number"),
        ("x=1&y=1&box=1,2", "box has 2"),
        ("degree=100000", "must be one of"),
        ("query=nan", "must be a number"),
        ("query=left", "must be a number"),
        ("models=print", "must be one of"),
        ("preset=../ames", "must be one of"),
        ("y=1&x=" + "1," * 600 + "1", "holds 500 points"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_link_is_explained_and_changes_nothing(link, expected):
    session = Session()
    before = session.link
    assert expected in session.respond({"link": link})["error"]
    assert session.link == before


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_suits_every_model(name):
    snapshot = Session(load_preset(name), models=list(MODELS)).get_snapshot()
    assert snapshot["panels"][0].count('stroke-width="2.5"') == len(MODELS)
    assert [report["note"] for report in snapshot["fits"]] == [""] * len(MODELS)


def test_the_drawn_path_follows_the_fit():
    session = Session(load_preset("wave"), models="polynomial", degree=5, residuals=False)
    pattern = r'viewBox="0 0 (\d+) (\d+)"[^>]*><path d="M([^"]*)" fill="none" stroke="#'
    width, height, path = re.search(pattern, session.get_snapshot()["panels"][0]).groups()
    steps = np.array(re.findall(r"-?\d+", path), dtype=float).reshape(-1, 2)
    x, distance_from_top = 10 * (steps.cumsum(axis=0) / [int(width), int(height)]).T
    expected = np.polyval(np.polyfit(session.scene.x, session.scene.y, 5), x)
    assert 10 - distance_from_top == pytest.approx(expected, abs=0.02)


def run_descent(session):
    while (snapshot := session.respond({"step": True}))["training"]["state"] == "running":
        pass
    return snapshot


def test_descent_converges_to_least_squares_and_follows_a_new_point():
    session = Session(mode="train", train_degree=2, learning_rate=1, speed=100)
    descent = run_descent(session)["fits"][0]
    x, y = session.scene.x, session.scene.y
    assert get_coefficients(descent) == pytest.approx(np.polyfit(x, y, 2)[::-1], abs=1e-4)
    x, y = np.append(x, 5), np.append(y, 1)
    session.update(Scene.create(x, y, DEFAULT_BOX))
    assert get_coefficients(session.get_snapshot()["fits"][0]) == pytest.approx(
        get_coefficients(descent)
    )
    descent = run_descent(session)["fits"][0]
    assert get_coefficients(descent) == pytest.approx(np.polyfit(x, y, 2)[::-1], abs=1e-4)


def test_divergence_is_explained_with_the_true_limit():
    session = Session(mode="train", learning_rate=2.5, speed=100)
    training = run_descent(session)["training"]
    A = np.vander(session.scene.x / 5 - 1, 2)
    limit = 2 / np.linalg.eigvalsh(A.T @ A / len(A)).max()
    assert training["state"] == "diverged"
    assert f"below {limit:.3g}" in training["alert"]


def test_a_long_run_keeps_a_short_history():
    session = Session(mode="train", train_degree=7, learning_rate=0.003)
    session.training.run_steps(0.003, 5000)
    steps = [step for step, _ in session.training.history]
    assert (steps[0], steps[-1]) == (0, 5000)
    assert len(steps) <= 400


def test_the_widget_takes_columns_and_gives_arrays():
    table = pd.DataFrame({"load": [1, 2, 4], "stretch": [0.1, 0.25, 1 / 3]})
    copy = Playground(link=Playground(table["load"], table["stretch"], models="huber").link)
    assert (copy.x.tolist(), copy.y.tolist()) == ([1, 2, 4], [0.1, 0.25, 1 / 3])
    assert "xlabel=load" in copy.link
    assert "models=huber" in copy.link
    with pytest.raises(ValueError, match="y is missing"):
        Playground([1, 2])
    with pytest.raises(ValueError, match="'spam', but must be one of"):
        Playground(spam=0.5)
    with pytest.raises(ValueError, match="A control is 'spam', but must be one of"):
        Playground(controls=["spam"])


@pytest.mark.parametrize("saved", json.loads(RELEASED_LINKS.read_text(encoding="utf-8")))
def test_a_link_from_the_first_release_opens_unchanged(saved):
    snapshot = Session().respond({"link": f"#{saved['link']}"})
    assert {name: snapshot[name] for name in ("link", "scene", "settings")} | {
        "rmse": [report.get("rmse") for report in snapshot["fits"]]
    } == saved | {"settings": DEFAULTS | saved["settings"]}


@given(st.lists(st.tuples(ANY, ANY), min_size=2, max_size=5), st.booleans())
def test_rescaled_axes_depend_only_on_the_points(points, is_first_removed):
    previous = create_scene(points)
    x, y = previous.x[is_first_removed:], previous.y[is_first_removed:]
    box = Scene.create(x, y, previous.box, autoscale=[True, True]).box
    assert box == Scene.create(x, y, DEFAULT_BOX, autoscale=[True, True]).box
    for values, (low, high) in [(x, box[:2]), (y, box[2:])]:
        assert low <= values.min() <= values.max() <= high
        if np.ptp(values) > max(1e-10 * np.abs(values).max(), 1e-90):
            assert np.ptp(values) >= 0.0999 * (high - low)


@pytest.mark.parametrize("point", [(14, 9), (5, -20), (-3, 30)])
def test_descent_continues_from_the_same_curve_on_new_axes(point):
    session = Session(mode="train", train_degree=3, speed=30)
    before = session.respond({"step": True})
    scene = before["scene"]
    scene |= {"x": [*scene["x"], point[0]], "y": [*scene["y"], point[1]]}
    after = session.respond({"scene": scene})
    assert after["scene"]["box"] != list(DEFAULT_BOX)
    assert after["training"]["text"].startswith("Step 30,")
    assert get_coefficients(after["fits"][0]) == pytest.approx(get_coefficients(before["fits"][0]))


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"scene": {"x": [2019, 2020], "y": [1, 2]}}, "far outside the new axes"),
        ({"settings": {"train_degree": 2}}, "the degree changed"),
    ],
)
def test_descent_explains_a_restart(edit, reason):
    session = Session(mode="train", train_degree=3, speed=30)
    session.respond({"step": True})
    training = session.respond(edit)["training"]
    assert training["text"].startswith("Step 0,")
    assert reason in training["alert"]
    assert session.respond({"restart": True})["training"]["alert"] == ""
