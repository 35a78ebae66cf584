import re
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from scratchcourse.exercises.bank import load_bank, load_set
from scratchcourse.inpage.answers import respond
from scratchcourse.inpage.execution import MAX_OUTPUT

SAMPLE = load_set(Path(__file__).parents[1] / "exercises" / "sample.md")
SPEC = SAMPLE.exercises[0].build_practice_spec()


@pytest.fixture(autouse=True)
def disable_change_detection(monkeypatch):
    """Avoid scanning all of pytest's modules per request. test_interpreter.py covers detection."""
    detector = nullcontext(SimpleNamespace(has_changed=False))
    monkeypatch.setattr("scratchcourse.inpage.answers.ChangeDetector", lambda: detector)


def submit_code(code, check=False, spec=SPEC):
    output = []
    response = respond({"spec": spec, "code": code, "student": "", "check": check}, output.append)
    return response | {"output": "".join(output)}


def test_run_shows_what_is_printed_and_the_last_value():
    response = submit_code("print('a')\nnp.arange(2)")
    assert (response["status"], response["output"]) == ("ran", "a\narray([0, 1])\n")


@pytest.mark.parametrize(
    ("code", "uncalled"),
    [
        ("def f(y):\n    return y.mean + 1", "`f`"),
        ("def f(): return g()\ng = lambda: 1 / 0", "`f`, `g`"),
        ("def f(): pass\ndef g(): pass\nif False: f()\ng()", "`f`"),
        ("class A:\n    def f(self): 1 / 0\nA()", "`f`"),
        ("import functools\n@functools.cache\ndef f(): 1 / 0", "`f`"),
        ("def f():\n    def g(): 1 / 0\n    return g\nf()", "`g`"),
        ("def f(): pass\nf()", None),
    ],
)
def test_run_names_the_functions_that_were_never_called(code, uncalled):
    message = submit_code(code)["message"]
    assert (f"defines {uncalled} but never" if uncalled else "does not show that it") in message
    assert ("without an error" in message) == (not uncalled)


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(
    ("code", "pattern"),
    [
        ("x = 1\n1 / 0", "(?=.*Line 2.*1 / 0).*ZeroDivisionError"),
        ("def f(:", "(?=.*Line 1).*SyntaxError"),
        ("import not_in_the_page.plots", "no module not_in_the_page in the page.*notebook"),
        ("%matplotlib inline", "starts with % or ! works only in a notebook"),
        ("x = 1\n!pip install pandas", "starts with % or ! works only in a notebook"),
        ("raise SystemExit", "SystemExit"),
        ("input()", r"input\(\) is not available"),
    ],
)
def test_an_error_names_only_the_students_lines(code, pattern, check):
    message = submit_code(code, check)["message"]
    assert re.search(pattern, message, re.DOTALL)
    assert ".py" not in message


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("x = 1\ndef f(:", 2),
        ("def f():\n    np.linalg.inv(np.zeros((2, 2)))\nf()", 2),
        ("x = 1\n\ncompile('(', 'other', 'exec')", 3),
        ("x = 1", None),
    ],
)
def test_the_failing_line_is_the_students_innermost(code, line, check):
    assert submit_code(code, check)["line"] == line


def test_long_output_is_truncated():
    output = submit_code("for i in range(50_000): print(i)")["output"]
    assert len(output) < MAX_OUTPUT + 100
    assert output.count("left out") == 1


def test_no_message_for_an_unanswered_exercise_mentions_cells():
    for exercise in (e for e in load_bank()[0].exercises if e.numpy_only):
        for code in ("", exercise.starter):
            message = submit_code(code, True, exercise.build_practice_spec())["message"]
            assert not re.search(r"\bcell|notebook", message)


def test_exit_leaves_stdin_open_for_the_next_run():
    assert submit_code("exit()")["status"] == "error"
    assert submit_code("import sys\nsys.stdin.isatty()")["output"] == "False\n"
