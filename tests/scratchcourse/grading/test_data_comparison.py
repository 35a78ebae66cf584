import nbformat
import pytest

from scratchcourse.exercises.fingerprint import compute_fingerprint

WRONG_ANSWER = "mean = 0.123"


@pytest.fixture
def create_notebook(harness):
    """Return Ann's notebook, with a saved fingerprint that is `offset` from that of `owner`."""
    harness.enroll("id,name\nann,Ann\nbob,Bob\n")
    spec = harness.assignment.exercises[0].build_spec()

    def create(offset, is_solved, owner="ann"):
        solved = ("mean", "constant") if is_solved else ("constant",)
        text = harness.make_notebook(owner, solved, extra="" if is_solved else WRONG_ANSWER)
        notebook = nbformat.reads(text, 4)
        value = compute_fingerprint(spec, harness.assignment.compute_token(owner)) + offset
        record = f"Data fingerprint, NumPy 9.1.0: mean={value:.8f} constant=1.0\n"
        cell = next(cell for cell in notebook.cells if "STUDENT = " in cell.source)
        cell.outputs = [nbformat.v4.new_output("stream", text=record)]
        return nbformat.writes(notebook)

    return create


@pytest.mark.parametrize(
    ("offset", "is_solved", "points", "is_reported"),
    [
        (1e-7, True, "3", False),
        (1e-7, False, "0", False),
        (1, True, "3", True),
        (1, False, "", True),
    ],
)
def test_other_data_are_reported_to_both_and_neither_cost_nor_earn_points(
    harness, create_notebook, offset, is_solved, points, is_reported
):
    harness.submit({"ann/hw.ipynb": create_notebook(offset, is_solved)})
    row = harness.grade()["ann"]
    assert (row["mean"], row["constant"]) == (points, "3")
    assert (row["status"] == "flagged") == (points == "")
    assert ("other data than the grader's for mean (NumPy 9.1.0" in row["notes"]) == is_reported
    assert harness.read_report("feedback/ann.html").count("You lose no points") == is_reported


def test_a_cached_result_does_not_hide_other_data(harness, create_notebook):
    for offset, expected in [(0, "0"), (1, ""), (0, "0")]:
        harness.submit({"ann/hw.ipynb": create_notebook(offset, is_solved=False)})
        assert harness.grade()["ann"]["mean"] == expected


def test_a_classmates_token_is_not_blamed_on_numpy(harness, create_notebook):
    harness.submit({"ann/hw.ipynb": create_notebook(0, is_solved=False, owner="bob")})
    assert not any("NumPy" in row["notes"] for row in harness.grade().values())
