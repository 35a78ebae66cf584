"""The message of a failed check: the student's line, the call, a missing return or assert."""

import json
import re

import pytest

from scratchcourse.exercises.runner import Attempt, redact_hidden_result, run_answer

HEADER = "def gradient(A, y, beta):\n    "
TWO_COLUMNS_ONLY = HEADER + "return (-2 * A.T @ (y - A @ beta))[:2]"
VISIBLE_CALL = """Call: gradient(
    A=np.array([[1.0, 0.0],
                [1.0, 1.0],
                [1.0, 2.0]]),
    y=np.array([1.0, 3.0, 2.0]),
    beta=np.array([0.0, 1.0])
)"""


@pytest.fixture
def check_answer(by_id):
    def check(name, code, **overrides):
        spec = json.loads(json.dumps(by_id[name].build_practice_spec()))
        return run_answer(spec | overrides, code)

    return check


def test_practice_runs_the_hidden_checks_and_shows_their_input(check_answer):
    result = check_answer("gradient", TWO_COLUMNS_ONLY)
    assert result.status == "failed"
    assert "Call: gradient(" in result.message
    assert "with shape (17, 4)" in result.message


@pytest.mark.parametrize("failure", ["return None", "return A", "raise ValueError(A)"])
def test_feedback_contains_no_hidden_input(by_id, failure):
    exercise, namespace = by_id["gradient"], {}
    code = HEADER + f"if len(y) > 3: {failure}\n    return -2 * A.T @ (y - A @ beta)"
    exec(code, namespace)
    attempt = Attempt(exercise.build_spec(), namespace, "", [code])
    assert attempt.run_visible_checks().status == "passed"
    result = attempt.run_hidden_checks(exercise.hidden, exercise.messages, exercise.solution)
    assert result.status == "failed"
    assert "Call:" not in result.message
    assert not re.search(r"\d", redact_hidden_result(result).message)


@pytest.mark.parametrize(
    ("line", "hint"), [("return y - y.mean", "brackets"), ("return y ^ 2", "`**`, not `^`")]
)
def test_an_exception_names_the_line_and_the_call(check_answer, line, hint):
    result = check_answer("gradient", HEADER + line)
    assert result.message.startswith("Your code raised TypeError")
    assert f"\nLine 2, in gradient: {line}\n" in result.message
    assert hint in result.message
    assert result.message.endswith(VISIBLE_CALL)
    assert isinstance(result.error, TypeError)


def test_an_exception_in_a_library_names_only_the_students_lines(check_answer):
    code = f"def invert(A):\n    return np.linalg.inv(A)\n{HEADER}return invert(A)"
    assert check_answer("gradient", code).message.splitlines()[1:4] == [
        "Line 4, in gradient: return invert(A)",
        "Line 2, in invert: return np.linalg.inv(A)",
        "Call: gradient(",
    ]


@pytest.mark.parametrize("line", ["stretch = load.mean / 2", "stretch = (1", "raise GeneratorExit"])
def test_a_top_level_error_names_its_line(check_answer, line):
    assert f"\nLine 2: {line}" in check_answer("spring", f"a = 1\n{line}").message


def test_the_call_shows_an_argument_as_it_was_passed(check_answer):
    message = check_answer("gradient", HEADER + "y *= 0\n    return beta").message
    assert message.endswith(VISIBLE_CALL)


def test_the_call_shown_is_the_one_whose_result_failed(check_answer):
    check = "a = rmse(1, 2)\nb = rmse(3, 4)\ntwice = 2 * a\nexpect(twice, 0)"
    message = check_answer("repair", "def rmse(y, y_hat): return 1", checks=[check]).message
    assert message.splitlines()[1:] == ["Call: rmse(y=1, y_hat=2)"]


@pytest.mark.parametrize(
    "check",
    [
        "assert rmse(1, 2), 'Did you divide by n?'",
        "low, high = rmse(1, 2)",
        "values = [rmse(k, 2) for k in (1, 5)]\nassert np.sum(values) > 0",
        "result = np.asarray(rmse(1, 2))\nmistake('absolute', result.shape != (2,))",
    ],
)
def test_a_missing_return_is_diagnosed_whatever_the_check(check_answer, check):
    code = "def rmse(y, y_hat):\n    if y > 3:\n        return 1\n    y - y_hat"
    assert check_answer("repair", code, checks=[check]).message == (
        "`rmse` returned None. Is a `return` missing?\nCall: rmse(y=1, y_hat=2)"
    )


@pytest.mark.parametrize("use", ["stretch = fit()", "stretch = 2 * fit()"])
def test_a_helper_without_return_is_named(check_answer, use):
    message = check_answer("spring", f"def fit():\n    load @ extension\n{use}").message
    assert message.startswith("`fit` has no `return`, so it gives None.\n")


@pytest.mark.parametrize("use", ["report()\nstretch = 1", "unrelated = report()\nstretch = 1"])
def test_a_function_called_for_its_side_effect_is_not_reported(check_answer, use):
    assert "report" not in check_answer("spring", f"def report():\n    print(1)\n{use}").message


@pytest.mark.parametrize(
    ("body", "check"),
    [
        ("y[0] = 1", "y = [0]\nrmse(y, 2)\nassert y == [2], 'Own message.'"),
        ("return None", "assert rmse(1, 2), 'Own message.'"),
    ],
)
def test_an_intended_none_keeps_the_checks_message(check_answer, body, check):
    result = check_answer("repair", f"def rmse(y, y_hat):\n    {body}", checks=[check])
    assert result.message.startswith("Own message.")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mean([0, 1, 5]) == 2", r"asserts nothing, so.*\nLine 2: mean\(\[0, 1, 5\]\) == 2$"),
        ("print(mean([0, 1, 5]))", "asserts nothing, so"),
        ("assert mean([1]) == 1\n    np.isclose(mean([0, 1, 5]), 2)", "Add `assert`.\nLine 3"),
        ("np.testing.assert_allclose(mean([1]), 1)", "^The median passes"),
        ("verify(mean([1]))\ndef verify(value):\n    assert value == 1", "^The median passes"),
        ("return mean([1]) == 1", "^The median passes"),
        ("assert mean([1]) == 2", r"rejects a correct mean.\nLine 2, in test_mean: assert"),
    ],
)
def test_a_missing_assert_is_diagnosed(check_answer, body, expected):
    assert re.search(expected, check_answer("test", f"def test_mean(mean):\n    {body}").message)


@pytest.mark.parametrize("code", ["", "stretch = ...", "stretch = 1", "stretch = 1 / 0"])
def test_messages_in_the_page_mention_no_cell(check_answer, code):
    assert not re.search("cell|notebook", check_answer("spring", code).message)
