"""Written marks and overrides in `marks.csv`."""

import pytest

from scratchcourse.errors import CourseError
from scratchcourse.exercises.runner import Result
from scratchcourse.grading.execution import batch

from ..support import edit_marks

WRITTEN = "ann,why,written,2\nann,constant,written,1.5E+00\n"


@pytest.fixture
def wrong_code(harness):
    code = "def best_constant(y):\n    return 0"
    notebook = harness.make_notebook(solved=["mean"], written="Because.", extra=code)
    harness.submit({"ann.ipynb": notebook})
    return harness


def test_the_code_is_overridden_without_the_written_part(wrong_code):
    row = wrong_code.grade(marks=f"{WRITTEN}ann,constant,code,2")["ann"]
    assert (row["constant"], row["total"]) == ("3.5", "8.5")


def test_an_override_that_would_discard_a_written_mark_is_queried(wrong_code):
    row = wrong_code.grade(marks=f"{WRITTEN}ann,constant,override,3")["ann"]
    assert (row["constant"], row["total"], row["status"]) == ("", "", "flagged")
    edit_marks(wrong_code.grades, {"override"}, part="code")
    assert wrong_code.grade()["ann"]["constant"] == "4.5"


@pytest.mark.parametrize("override", ["override,5", "code,3"])
def test_an_override_to_full_marks_shows_no_failure(wrong_code, override):
    wrong_code.grade(marks=f"{WRITTEN}ann,constant,{override}")
    assert "✗" not in wrong_code.read_report("feedback/ann.html")
    assert "Not the solution" not in wrong_code.read_report("summary.html")


@pytest.mark.parametrize("override", ["total,override,4", "mean,override,1"])
def test_an_override_is_queried_once_the_raw_score_changes(harness, override):
    harness.submit({"ann.ipynb": harness.make_notebook(solved=["constant"])})
    assert harness.get_totals(marks=f"ann,{override}") == {"ann": "4"}
    assert harness.get_totals() == {"ann": "4"}
    harness.submit({"ann.ipynb": harness.make_notebook()})
    for _ in range(2):
        assert harness.get_totals() == {"ann": "flagged"}
    assert "when it was" in harness.read_report("summary.html")
    edit_marks(harness.grades, {"ann"}, version="")
    assert harness.get_totals() == {"ann": "4"}


def test_a_flagged_exercise_is_blank_until_overridden_and_is_never_cached(harness, monkeypatch):
    calls = []
    results = {"mean": Result("flagged", "it needs torch"), "constant": Result("passed", "")}
    monkeypatch.setattr(batch, "evaluate_submission", lambda *args: calls.append(args) or results)
    harness.submit({"ann.ipynb": harness.make_notebook()})
    row = harness.grade()["ann"]
    assert [row[c] for c in ("mean", "constant", "total", "status")] == ["", "3", "", "flagged"]
    assert "mean: it needs torch" in harness.read_report("summary.html")
    assert harness.get_totals(marks="ann,mean,override,3") == {"ann": "6"}
    assert len(calls) == 2


def test_a_wrongly_assumed_encoding_is_named_and_can_be_corrected(wrong_code, capsys):
    wrong_code.grades.mkdir()
    marks = "student,exercise,part,points,comment\nann,why,written,2,Łucja Wąsik\n"
    (wrong_code.grades / "marks.csv").write_text(marks, encoding="cp1250")
    wrong_code.grade()
    assert 'windows-1252, which gives "£ucja W¹sik"' in capsys.readouterr().out
    for options in (["--encoding", "cp1250"], ["--encoding", "cp1250"], []):
        wrong_code.grade(*options)
        assert "Łucja Wąsik" in wrong_code.read_report("feedback/ann.html")
        assert "windows-1252" not in capsys.readouterr().out


def test_the_instructors_cells_and_columns_stay_as_typed(wrong_code):
    wrong_code.grades.mkdir()
    marks = "Student,Exercise,Part,Points,Comment,mine,mine\nann,why,written,2,- ok,=1+1, x\n"
    (wrong_code.grades / "marks.csv").write_text(marks, encoding="utf-8")
    assert wrong_code.grade()["ann"]["why"] == "2"
    lines = wrong_code.read_report("marks.csv").splitlines()
    assert all(map(str.startswith, lines, marks.splitlines()))


def test_a_mark_follows_a_student_whose_id_changes(harness):
    files = {"secA/ann.ipynb": harness.make_notebook(written="One.")}
    harness.submit(files)
    assert harness.get_totals(marks=f"{WRITTEN}ann,mean,override,1") == {"ann": "7.5"}
    harness.submit(files | {"secB/ann.ipynb": harness.make_notebook(written="Two.")})
    assert harness.get_totals() == {"secA/ann": "7.5", "secB/ann": "to mark"}


def test_a_mark_stays_with_a_student_who_is_left_out_of_a_run(harness):
    notebook = harness.make_notebook(written="The same words.")
    harness.submit({"ann.ipynb": notebook})
    harness.grade(marks=WRITTEN)
    harness.submit({"bob.ipynb": notebook})
    for _ in range(2):
        assert harness.get_totals() == {"bob": "to mark"}
    harness.submit({"ann.ipynb": notebook})
    assert harness.get_totals() == {"ann": "9.5"}


def test_an_override_for_an_unknown_student_changes_no_file(wrong_code):
    wrong_code.grade()
    scores = wrong_code.read_report("scores.csv")
    with pytest.raises(CourseError, match="no such student"):
        wrong_code.grade(marks="anne,total,override,3")
    assert wrong_code.read_report("scores.csv") == scores


def test_a_replaced_file_is_marked_again(harness):
    for content, expected in ((b"%PDF 1", "10"), (b"%PDF 2", "to mark")):
        harness.submit({"ann/hw.ipynb": harness.make_notebook(), "ann/proof.pdf": content})
        marks = "ann,why,written,2\nann,constant,written,2" if expected == "10" else None
        assert harness.get_totals(marks=marks) == {"ann": expected}
