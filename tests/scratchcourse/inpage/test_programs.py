import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from scratchcourse.inpage.programs import MAX_CACHED_PROGRAMS, Session

MODEL = "def invert(a):\n    print('at', a)\n    return 6 / a\nprint('defined')"
FIGURE = """from scratchcourse.explorers import Panel, Points, explorer
@explorer(a=[1, 0, 3])
def figure(a):
    return Panel(Points([0, 1], [0, 1])), f"{invert(a):g}"
figure"""


@pytest.fixture
def detector(monkeypatch):
    """Avoid scanning all of pytest's modules per request. test_interpreter.py covers detection."""
    stub = SimpleNamespace(has_changed=False)
    monkeypatch.setattr("scratchcourse.inpage.programs.ChangeDetector", lambda: nullcontext(stub))
    return stub


@pytest.fixture
def send(detector):
    session = Session()

    def send_request(*cells, **frame):
        output = {}

        def write_output(chunk):
            index, channel, text = json.loads(chunk)
            output[index, channel] = output.get((index, channel), "") + text

        return session.respond({"cells": cells, **frame}, write_output) | {"output": output}

    return send_request


def test_run_returns_each_cells_output_and_figure(send):
    response = send(MODEL, FIGURE, "invert(2)")
    assert [bool(figure) for figure in response["figures"]] == [False, True, False]
    assert response["output"] == {
        (0, "cell"): "defined\n",
        (1, "frame"): "at 1\n",
        (2, "cell"): "at 2\n3.0\n",
    }


def test_each_run_has_a_fresh_namespace(send):
    send("a = 1")
    assert send("a")["summary"] == "NameError: name 'a' is not defined"


def test_a_frame_uses_its_own_program_even_if_that_is_not_cached(send):
    doubled = MODEL.replace("6", "12")
    for other_count in (0, 1, MAX_CACHED_PROGRAMS):
        for i in range(other_count):
            send(f"{doubled}  # {i}", FIGURE)
        response = send(MODEL, FIGURE, cell=1, indices=[2])
        assert response["regions"][-1] == ["2"]
        assert response["output"] == {(1, "frame"): "at 3\n"}


@pytest.mark.parametrize(
    ("cells", "frame", "location", "text"),
    [
        ((MODEL.replace("(a):", "(a)"), FIGURE), {}, (0, 1), "Cell 1, line 1"),
        ((MODEL, FIGURE.replace("Points(", "Point(")), {}, (1, 4), "NameError"),
        ((MODEL.replace("6 / a", "0.5 ^ a"), FIGURE), {}, (0, 3), "a power is written"),
        ((MODEL, FIGURE), {"cell": 1, "indices": [1]}, (0, 3), "return 6 / a"),
        (("import not_in_the_page",), {}, (0, 1), "no module not_in_the_page in the page"),
        (("\nraise SystemExit",), {}, (0, 2), "Line 2"),
        ((FIGURE.replace("return Panel", "return 1  # "),), {}, (None, None), "returns one or"),
    ],
)
def test_an_error_names_the_cell_and_the_line(send, cells, frame, location, text):
    send(*cells)
    send("another = 'program'")
    response = send(*cells, **frame)
    assert (response["status"], response["cell"], response["line"]) == ("error", *location)
    assert text in response["message"] and ".py" not in response["message"]


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("def fit(): pass\nfit().predict(1)", "`return self`"),
        ("def predict(): pass\n1 - predict()", "`return` statement"),
        ("def predict(): pass\npredict().min()", "`return` statement"),
        ("if True:\n        a = 1\n\tb = 2", "Tab key"),
        ("raise SystemExit", "Remove the call"),
    ],
)
def test_the_traceback_and_the_summary_both_have_the_hint(send, code, hint):
    response = send(code)
    assert hint in response["message"] and hint in response["summary"]


@pytest.mark.parametrize("cells", [(MODEL, FIGURE), ("other = 1",)])
def test_a_change_to_the_interpreter_restarts_it_at_the_next_run_only(send, detector, cells):
    send(MODEL, FIGURE)
    detector.has_changed = True
    assert "regions" in send(MODEL, FIGURE, cell=1, indices=[0])
    assert send(*cells) == {"restart": True, "retry": True, "output": {}}
