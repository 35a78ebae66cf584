"""Exercises whose id is also a heading of `scores.csv`."""

import pytest

from ..support import edit_marks


def submit_with_exercise_id(harness, exercise_id):
    """Rename the stored exercise `mean` to `exercise_id`, and submit a notebook worth 6 points."""
    notebook = harness.make_notebook()
    for path, old, new in [
        ("sets/1-small.md", "id: mean", f"id: {exercise_id}"),
        ("assignment.json", '"id": "mean"', f'"id": "{exercise_id}"'),
    ]:
        stored = harness.root / "hw/private" / path
        stored.write_text(stored.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    harness.submit({"ann.ipynb": notebook})


@pytest.mark.parametrize("exercise_id", ["student", "name", "total", "status", "notes", "file"])
def test_every_heading_is_unique(harness, exercise_id):
    submit_with_exercise_id(harness, exercise_id)
    row = harness.grade()["ann"]
    assert (row[f"exercise {exercise_id}"], row["total"], row["status"]) == ("3", "6", "graded")
    header = harness.read_report("scores.csv").splitlines()[0].split(",")
    assert len(set(header)) == len(header)


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        ("total,override,9", ("3", "9")),
        ("exercise total,override,1", ("1", "4")),
        ("total,code,1", ("1", "4")),
    ],
)
def test_the_total_and_an_exercise_named_total_are_overridden_separately(harness, mark, expected):
    submit_with_exercise_id(harness, "total")
    for row in (harness.grade(marks=f"ann,{mark}")["ann"], harness.grade()["ann"]):
        assert (row["exercise total"], row["total"]) == expected


def test_a_stored_override_survives_duplicate_headings(harness):
    submit_with_exercise_id(harness, "name")
    harness.grade(marks="ann,total,override,9")
    scores = harness.read_report("scores.csv").replace("exercise name", "name")
    (harness.grades / "scores.csv").write_text(scores, encoding="utf-8")
    edit_marks(harness.grades, {"total"}, version="")
    assert harness.get_totals() == {"ann": "9"}
