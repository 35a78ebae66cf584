"""Models saved by version 0.1.0, in format 1, open and give the results that it gave.

`models.zip` holds each model's skops file, and beside it a JSON file with the `trusted=` list and
the output of `get_results`. It stands for the files that users keep: never regenerate it.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import skops.io
from numpy.testing import assert_allclose
from sklearn.base import clone

ARCHIVE = Path(__file__).with_name("models.zip")


def make_data(feature_count, output_count, is_weighted):
    index = np.arange(30.0)
    X = pd.DataFrame({"a": 1.5 + 1.5 * np.sin(index**2), "b": 2000 + index % 7})
    y = np.sin(2 * X.a) + X.a * (X.b - 2000) + 0.2 * np.cos(index**3) + 9 * (index == 4) + 3
    y = y if output_count == 0 else pd.DataFrame({"u": y, "v": 1 / y}).iloc[:, :output_count]
    return X.iloc[:, :feature_count], y, index % 4 / 2 if is_weighted else None


def get_results(model, X, y, w):
    """The output of each public attribute and method that `model` supports."""
    new = X[:5] + 0.05
    calls = {name: lambda name=name: getattr(model, name) for name in dir(model)}
    calls = {name: call for name, call in calls.items() if name[-1] == "_" and name[0] != "_"}
    one_argument = (
        "predict transform confidence_interval prediction_interval leverage derivative "
        "smoother_weights features weighted_bases"
    )
    calls |= {name: lambda name=name: getattr(model, name)(new) for name in one_argument.split()}
    calls |= {
        "return_std": lambda: model.predict(new, return_std=True),
        "score": lambda: model.score(X, y),
        "summary": lambda: model.summary().table,
        "summary_text": lambda: str(model.summary()),
        "diagnostics": lambda: model.diagnostics(X, y, w),
        "equation": lambda: model.equation(),
        "window": lambda: np.append(*model.window(new[:1])),
        "local_polynomial": lambda: model.local_polynomial(new[:1], new),
        "feature_names_out": lambda: model.get_feature_names_out(),
    }
    results = {}
    for name, call in calls.items():
        try:
            results[name] = np.asarray(call()).tolist()
        except (AttributeError, TypeError, ValueError):
            continue
    return results


def pytest_generate_tests(metafunc):
    with zipfile.ZipFile(ARCHIVE) as archive:
        names = [Path(name).stem for name in archive.namelist() if name.endswith(".skops")]
    metafunc.parametrize("name", names)


def load_case(name):
    with zipfile.ZipFile(ARCHIVE) as archive:
        case = json.loads(archive.read(f"{name}.json"))
        return skops.io.loads(archive.read(f"{name}.skops"), trusted=case["trusted"]), case


def assert_same_results(model, case):
    actual = get_results(model, *make_data(*case["data"]))
    for name, expected in case["results"].items():
        if np.asarray(expected).dtype.kind in "UO":
            assert actual[name] == expected, name
        else:
            assert_allclose(actual[name], expected, 1e-8, 1e-9, err_msg=name, strict=True)


def test_saved_model_gives_the_saved_results(name):
    assert_same_results(*load_case(name))


def test_saved_model_can_be_saved_again_and_refitted(name):
    model, case = load_case(name)
    data = skops.io.dumps(model)
    assert_same_results(skops.io.loads(data, skops.io.get_untrusted_types(data=data)), case)
    X, y, _ = make_data(*case["data"])
    method = "predict" if hasattr(model, "predict") else "transform"
    expected = getattr(clone(model).fit(X[5:], y[5:]), method)(X)
    assert_allclose(getattr(model.fit(X[5:], y[5:]), method)(X), expected)
