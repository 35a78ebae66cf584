"""A printed equation, evaluated as printed, gives the drawn curve."""

import re
from decimal import Context, Decimal, localcontext
from urllib.parse import urlencode

import numpy as np
import pytest

from scratchcourse.playground.equations import NO_EQUATION
from scratchcourse.playground.scene import DEFAULT_BOX, PRESETS, Scene
from scratchcourse.playground.session import Session
from scratchcourse.playground.settings import SLIDERS

YEARS = "x=2019,2020,2021,2022,2023&y=101.2,103.9,105.1,108.3,110.2"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
#: In the units of the SVG path, whose plot is 1000 high and about 400 pixels.
TOLERANCE, ONE_PIXEL = 0.35, 2.5


def evaluate_equation(equation, x, number=float):
    """Evaluate the text at the array `x`, in the arithmetic of the type `number`."""
    assert equation.startswith("y = "), equation
    code = equation.removeprefix("y = ").replace("−", "-").replace("½", "0.5")
    code = re.sub(r"(?<=[\dx)]) (?=[xφ(])", " * ", code)
    code = re.sub(r"\d[\d.]*(e[-+]\d+)?", r"number('\g<0>')", code)
    code = re.sub(f"[{SUPERSCRIPTS}]+", r"**\g<0>", code)
    code = code.translate(str.maketrans(SUPERSCRIPTS, "0123456789"))
    body, _, kernel = code.partition(", where φ(d) = ")
    names = {"number": number, "exp": np.exp, "x": np.array([number(value) for value in x])}
    names["φ"] = lambda d: eval(kernel, names | {"d": d})
    with localcontext(Context(prec=60, Emin=-(10**17))):
        return np.broadcast_to(eval(body, names), len(x)).astype(float)


def assert_equations_match_curves(session, tolerance=TOLERANCE, number=float, step=0):
    snapshot = session.respond({"step": True} if step else {"settings": {}})
    bottom, top = snapshot["scene"]["box"][2:]
    reports = [report for report in snapshot["fits"] if "rmse" in report]
    for report, curve in zip(reports, session.get_curves().values(), strict=True):
        y = evaluate_equation(report["equation"], session.scene.grid, number)
        printed, drawn = 1000 * ((np.array([y, curve]) - bottom) / (top - bottom)).clip(-1, 2)
        assert printed == pytest.approx(drawn, abs=tolerance), report["equation"]
    return reports


def test_network_equation_has_the_reported_rmse():
    session = Session.from_link("preset=mcycle&models=rbf&centres=10&width=1")
    (report,) = assert_equations_match_curves(session)
    residuals = session.scene.y - evaluate_equation(report["equation"], session.scene.x)
    assert np.sqrt(np.mean(residuals**2)) == pytest.approx(21.84, abs=0.005)


def test_cubic_through_years_equals_polyfit():
    session = Session.from_link(f"{YEARS}&models=polynomial")
    (report,) = assert_equations_match_curves(session)
    x, y = session.scene.x, session.scene.y
    expected = np.polynomial.Polynomial.fit(x, y, 3)(x)
    assert evaluate_equation(report["equation"], x) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("x=1,2,3,4&y=2,4,6,8&models=polynomial", "y = 2 x"),
        ("x=0,1,2,3&y=1,0,3,10&models=polynomial&degree=2", "y = 1 − 3 x + 2 x²"),
        ("x=1,2&y=0,0", "y = 0"),
        ("x=1,2&y=-1,-2", "y = −1 x"),
        (YEARS, "y = −4421.3 + 2.24 x"),
        (
            f"{YEARS}&models=polynomial&degree=2",
            "y = 105.683 + 2.24 (x − 2021) + 0.02857 (x − 2021)²",
        ),
    ],
)
def test_simple_fit_has_a_short_equation(link, expected):
    assert Session.from_link(link).respond({})["fits"][0]["equation"] == expected


@pytest.mark.parametrize("number", [float, Decimal])
@pytest.mark.parametrize("preset", PRESETS)
def test_ill_conditioned_fits_of_presets_match_within_a_pixel(preset, number):
    for center_count, width, degree in [(13, 2, 13), (20, 1, 15), (20, 2, 10)]:
        link = f"preset={preset}&models=rbf,polynomial&centres={center_count}&width={width}"
        session = Session.from_link(f"{link}&degree={degree}")
        assert_equations_match_curves(session, ONE_PIXEL, number)


def generate_coordinates(rng, count):
    """Return values with any offset and unit: uniform, clustered, skewed or with an outlier."""
    values = rng.uniform(0, 10, count).round(rng.choice([0, 2, 12]))
    distribution = rng.choice(["uniform", "clustered", "outlier", "skewed"])
    if distribution == "clustered":
        values = values.round(-1) + values / 1000
    elif distribution == "outlier":
        values[0] = 10.0 ** rng.integers(2, 7)
    elif distribution == "skewed":
        values = np.exp(values)
    offset, unit = rng.choice([0, 0, 2019, -1e5, 1.7e9]), rng.choice([1, 1, 1e-40, 1e-5, 500])
    return ",".join(map(repr, ((values + offset) * unit).tolist()))


@pytest.mark.parametrize("mode", ["fit", "train"])
@pytest.mark.parametrize("seed", range(50))
def test_equation_matches_curve_for_random_points(mode, seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 41)
    fields = {name: rng.choice(slider.values) for name, slider in SLIDERS.items()}
    fields |= {name: generate_coordinates(rng, count) for name in "xy"}
    fields |= {"mode": mode, "models": "line,polynomial,rbf,huber"}
    fields |= {"box": "0,10,0,10"} if seed % 2 else {}
    session = Session.from_link(urlencode(fields))
    assert_equations_match_curves(session, ONE_PIXEL, step=mode == "train")


def test_no_equation_is_printed_beyond_the_range_of_float64():
    x = np.array([1.7, 4.1, 27, 54.4, 60.7, 63.7, 72.9, 81.3, 91.3]) * 1e-41
    scene = Scene.create(x, [0, 0, 3, 5, 6, 6, 7, 8, 9], DEFAULT_BOX)
    (report,) = Session(scene, models="polynomial", degree=8).get_snapshot()["fits"]
    assert report["equation"] == NO_EQUATION
