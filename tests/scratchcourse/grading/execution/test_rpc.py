"""A check must behave the same when the student's code is at the other end of a pipe."""

import base64
import os
import pickle
import threading
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import scratchfit as sf
from scratchcourse.grading.execution.errors import KernelError
from scratchcourse.grading.execution.rpc import Channel


@pytest.fixture
def fetch_remote():
    """Return a function that sends a value from the student's end to the checks' end."""
    requests, replies = os.pipe(), os.pipe()
    checks = Channel(os.fdopen(replies[0], "rb"), os.fdopen(requests[1], "wb"), is_trusted=True)
    student = Channel(os.fdopen(requests[0], "rb"), os.fdopen(replies[1], "wb"), is_trusted=False)

    def serve():
        with suppress(KernelError), student.incoming, student.outgoing:
            student.serve()

    def fetch(value):
        student.operations["fetch"] = lambda: value
        return checks.request("fetch")

    fetch.student = student
    thread = threading.Thread(target=serve)
    thread.start()
    yield fetch
    checks.outgoing.close()
    thread.join()
    checks.incoming.close()


def test_tables_models_and_records_are_copied(fetch_remote):
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]}, index=[3, 4])
    pd.testing.assert_frame_equal(fetch_remote(frame), frame)
    pd.testing.assert_series_equal(fetch_remote(frame["a"]), frame["a"])
    model = fetch_remote(sf.LinearRegression().fit([0.0, 1.0, 2.0], [1.0, 3.0, 5.0]))
    assert isinstance(model, sf.LinearRegression)
    assert model.predict([3.0]) == pytest.approx(7)
    assert fetch_remote(namedtuple("Fit", "slope")(Fraction(1, 3))).slope == Fraction(1, 3)
    assert type(fetch_remote(np.float64(2))) is np.float64


def test_functions_are_called_in_both_directions(fetch_remote):
    calls = []
    slope = fetch_remote(lambda f, x, step=1: (f(x + step) - f(x)) / step)
    assert slope(lambda x: calls.append(x) or x**2, 1, step=2) == 4
    assert calls == [3, 1]
    assert list(fetch_remote(lambda n: (i * i for i in range(n)))(3)) == [0, 1, 4]


def test_a_callback_can_be_called_from_several_threads(fetch_remote):
    def map_in_threads(function, values):
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(function, values))

    assert fetch_remote(map_in_threads)(lambda x: -x, list(range(200))) == [-x for x in range(200)]


def test_mutations_of_arguments_are_propagated(fetch_remote):
    x, rng, model = np.ones(2), np.random.default_rng(0), sf.Ridge()
    fetch_remote(lambda x: x.fill(7))(x)
    fetch_remote(lambda model: model.fit([0.0, 1.0], [0.0, 1.0]))(model=model)
    draw = fetch_remote(lambda rng: rng.normal())
    assert x.tolist() == [7, 7]
    assert model.coef_.shape == (1,)
    assert [draw(rng), draw(rng)] == np.random.default_rng(0).normal(size=2).tolist()


def test_exceptions_keep_their_type(fetch_remote):
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        fetch_remote(np.linalg.inv)(np.zeros((2, 2)))


def test_a_students_class_can_be_cross_validated(fetch_remote):
    class Mean:
        def get_params(self, deep=True):
            return {}

        def fit(self, X, y):
            self.mean_ = np.mean(y)
            return self

        def predict(self, X):
            return np.full(len(X), self.mean_)

    x = np.arange(10.0)
    remote, local = (
        sf.validation.cross_validate(kind(), x, x) for kind in (fetch_remote(Mean), Mean)
    )
    np.testing.assert_array_equal(remote.test, local.test)


def test_private_attributes_of_a_check_are_inaccessible(fetch_remote):
    with pytest.raises(AttributeError):
        fetch_remote(lambda f: fetch_remote.student.request("getattr", f, "__globals__"))(lambda: 1)


def test_the_checks_never_read_a_pickle(fetch_remote):
    fetch_remote.student._export_reference = lambda value: [
        "pickle",
        base64.b64encode(pickle.dumps(1)).decode(),
    ]
    with pytest.raises(KernelError, match="could not be read"):
        fetch_remote(object())
