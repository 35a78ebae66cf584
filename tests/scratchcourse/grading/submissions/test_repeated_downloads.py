"""A student who hands in two downloads of their notebook."""

import pytest


def grade_both(harness, first, second):
    harness.enroll("id\nann\n")
    notebooks = {"ann/hw.ipynb": first, "ann/hw (1).ipynb": second}
    harness.submit({name: harness.make_notebook("ann", **kw) for name, kw in notebooks.items()})
    return harness.grade()["ann"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_notebook_that_only_adds_answers_is_graded(harness, order):
    row = grade_both(harness, *[{"solved": ["constant"]}, {"written": "Because."}][::order])
    assert (row["mean"], row["status"]) == ("3", "to mark")
    assert row["file"].endswith("hw (1).ipynb" if order == 1 else "hw.ipynb")
    assert "more answers" in row["notes"]
    assert "Because." in harness.read_report("marking.html")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"solved": ["mean"]}, {"solved": ["constant"]}),
        ({"solved": ["mean"], "extra": "def best_constant(y):\n    return 0"}, {}),
        ({"solved": ["constant"], "written": "One reason."}, {"written": "Another reason."}),
        ({"solved": ["constant"], "written": "One reason."}, {}),
    ],
)
def test_a_changed_or_removed_answer_is_flagged(harness, first, second):
    row = grade_both(harness, first, second)
    assert row["status"] == "flagged"
    assert "disagree" in row["notes"]
