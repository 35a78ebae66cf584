"""Regrading an assignment whose marks were stored in format 1."""

import csv
import shutil

import pytest

from ...scratchcourse.grading.support import (
    SAVED_GRADED_DIRECTORY,
    edit_marks,
    read_rows,
    run_command,
)

pytestmark = pytest.mark.usefixtures("require_sandbox")


@pytest.fixture(scope="module")
def regraded(tmp_path_factory):
    root = shutil.copytree(SAVED_GRADED_DIRECTORY, tmp_path_factory.mktemp("saved") / "root")
    for _ in range(2):
        run_command("grade", root / "hw", root / "inbox")
    return root


@pytest.mark.parametrize(
    ("stored_id", "student"),
    [
        ("ann", "ann"),
        ("bob", "bob"),
        ("2026", "eve_2026_10_15"),
        ("Lab_ab101_attempt_2026-03-02-10-00-00_hw", "ab101"),
    ],
)
def test_a_saved_assignment_keeps_its_scores(regraded, stored_id, student):
    before = read_rows(SAVED_GRADED_DIRECTORY / "hw/grades/scores.csv")[stored_id]
    after = read_rows(regraded / "hw/grades/scores.csv")[student]
    for column in ("mean", "why", "constant", "total", "status", "notes"):
        assert after[column] == before[column]


def test_ambiguous_saved_marks_are_flagged_and_preserved(regraded):
    def read_entries(root):
        with (root / "hw/grades/marks.csv").open(encoding="utf-8-sig", newline="") as file:
            return {tuple(row[1:5]) for row in csv.reader(file)}

    assert read_entries(regraded) == read_entries(SAVED_GRADED_DIRECTORY)
    grades = regraded / "hw/grades"
    scores = read_rows(grades / "scores.csv")
    assert [s for s, row in scores.items() if not row["total"]] == ["fay", "gus", "cy", "di"]
    assert scores["gus"]["mean"] == "3"
    edit_marks(grades, {"override"}, version="")
    edit_marks(grades, {"fay", "override"}, part="code")
    run_command("grade", regraded / "hw", regraded / "inbox")
    scores = read_rows(grades / "scores.csv")
    assert [scores[s]["total"] for s in ("fay", "gus", "cy", "di")] == ["4.5", "4", "6.5", "6.5"]
    assert (grades / "gradebook.csv").read_bytes() == (
        SAVED_GRADED_DIRECTORY / "hw/grades/gradebook.csv"
    ).read_bytes()
