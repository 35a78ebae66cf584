import json

import pytest

from scratchcourse.exercises.runner import run_answer


@pytest.mark.parametrize("name", ["gradient", "repair", "test", "spring", "concept"])
def test_the_starter_counts_as_unanswered(by_id, name):
    spec = json.loads(json.dumps(by_id[name].build_spec()))
    assert run_answer(spec, spec["starter"]).status == "unanswered"
    assert run_answer(spec, "").status == "unanswered"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return -A.T @ (y - A @ beta)", "Half the right size"),
        ("-2 * A.T @ (y - A @ beta)", "Is a `return` missing?"),
        ("return np.zeros((2, 1))", "shape (2, 1), where (2,) is needed"),
        ("return 1.5", "is a single number, where 2 values are needed"),
        ("return np.ones(2) / 0", "NaN or an infinity"),
        ("return np.ones(2)", "is [1, 1]. It should be [-6, -4]."),
        ("return residuals", "Your code raised NameError: name 'residuals'"),
        ("return A @ y", "Your code raised ValueError"),
        ("return A @ y", "Print the `.shape`"),
        ("return y - beta", "Print the `.shape`"),
        ("raise SystemExit", "Your code raised SystemExit"),
        ("return (", "Your code raised SyntaxError"),
        ("return 'two'", "should be an array of numbers"),
        ("return np.polyfit(y, y, 1)", "relies on `numpy.polyfit`"),
    ],
)
def test_a_wrong_function_gets_a_specific_message(by_id, body, message):
    result = run_answer(by_id["gradient"].build_spec(), f"def gradient(A, y, beta):\n    {body}")
    assert result.status == "failed"
    assert message in result.message


def test_modifying_the_setup_data_does_not_affect_the_check(by_id):
    assert (
        run_answer(by_id["spring"].build_spec(), "extension = load\nstretch = 1").status == "failed"
    )


def test_the_expected_value_of_a_variable_is_not_revealed(by_id):
    spec = by_id["spring"].build_spec() | {"checks": ["expect(stretch, 3.217)"]}
    expected = "Not yet: your answer is not right. Your value is 1."
    assert run_answer(spec, "stretch = 1").message == expected


@pytest.mark.parametrize(
    "check",
    [
        "a, b = gradient(1, 2, 3)",
        "a, b = map(np.asarray, gradient(1, 2, 3))",
        "for i in range(2):\n    a, b = gradient(i, 2, 3)",
    ],
)
@pytest.mark.parametrize(
    ("value", "count"), [("np.eye(3)", 1), ("0.5", 1), ("np.array(1)", 1), ("1, 2, 3", 3)]
)
def test_a_wrong_number_of_return_values_is_reported(by_id, check, value, count):
    spec = by_id["gradient"].build_spec() | {"checks": [check]}
    message = run_answer(spec, f"def gradient(A, y, beta):\n    return {value}").message
    assert message.startswith(f"`gradient` must return 2 values, but returned {count}.")


def test_an_unpacking_error_inside_the_answer_names_its_line(by_id):
    spec = by_id["gradient"].build_spec() | {"checks": ["a, b = gradient(1, 2, 3)"]}
    message = run_answer(spec, "def gradient(A, y, beta):\n    n, m = A").message
    assert message.startswith("Your code raised TypeError")
    assert "Line 2" in message


@pytest.mark.parametrize(
    ("answer", "status", "message"),
    [
        ("'b'", "passed", "old fit is still available"),
        ("['B']", "passed", "Correct"),
        ("'A'", "failed", "coefficient of zero"),
        ("'B and C'", "failed", "Not C"),
        ("2", "failed", "letters from A, B, C"),
    ],
)
def test_a_concept_option_shows_its_explanation(by_id, answer, status, message):
    result = run_answer(by_id["concept"].build_spec(), f"sample_concept = {answer}")
    assert result.status == status
    assert message in result.message
