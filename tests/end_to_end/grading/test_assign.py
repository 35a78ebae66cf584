import base64
import re
import shutil
import zlib
from dataclasses import replace

import nbclient
import nbformat
import pytest

from scratchcourse.errors import CourseError
from scratchcourse.exercises.bank import load_bank
from scratchcourse.grading.assignments.assignment import HANDOUT_PATH, load_assignment
from scratchcourse.grading.submissions.collection import collect_submissions
from scratchcourse.grading.submissions.parsing import parse_notebook

from ...scratchcourse.grading.support import QUIZ_PATH, SAMPLE_PATH, SubmissionBuilder, run_command


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def assigned(tmp_path_factory):
    root = tmp_path_factory.mktemp("assign")
    (root / "class.csv").write_text("id,name\n007,Ada\n../up,Emmy\n", encoding="utf-8")
    run_command("assign", SAMPLE_PATH, "--out", root / "hw", "--roster", root / "class.csv")
    return root / "hw"


def test_students_get_nothing_private(assigned):
    assignment = load_assignment(assigned)
    handout_paths = list((assigned / "students").rglob("*.*"))
    assert sorted(path.parent.name for path in handout_paths) == ["007", "up"]
    for path in handout_paths:
        text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
        text += zlib.decompress(base64.b64decode(re.search('"""(.*?)"""', text, re.S)[1])).decode()
        assert assignment.salt not in text
        assert '"correct"' not in text
        for e in assignment.exercises:
            private = [*e.hidden, *(block.text for block in e.worked_solution)]
            private += [o.explanation for o in e.options] + [c.text for c in e.rubric]
            for secret in private:
                assert secret.splitlines()[-1].strip() not in text


def test_a_students_copy_runs_and_checks_itself(assigned):
    submission = SubmissionBuilder(assigned / "students" / "007" / "hw.ipynb")
    submission.set_source(
        "sample-gradient", "def gradient(A, y, b):\n    return -A.T @ (y - A @ b)"
    )
    submission.set_source(
        "sample-spring", "stretch = np.linalg.lstsq(load[:, None], extension)[0][0]"
    )
    submission.set_source(
        "sample-derive", "def best_constant(y, w):\n    return np.average(y, weights=w)"
    )
    nbclient.execute(submission.notebook)
    outputs = {
        cell.metadata.scratchcourse.exercise: cell.outputs[0].get("text")
        for cell in submission.cells
        if cell.source.startswith("check(")
    }
    assert outputs["sample-gradient"].startswith("✗ Half the right size")
    assert outputs["sample-repair"].startswith("○ Not answered yet")
    assert "relies on `numpy.linalg.lstsq`" in outputs["sample-spring"]
    assert outputs["sample-derive"].startswith("✓ Your answer passes the visible checks.")


def test_an_assignment_is_never_overwritten(assigned):
    before = read_files(assigned)
    for options in ([], ["--roster", assigned.parent / "class.csv"]):
        with pytest.raises(CourseError, match="left as it is"):
            run_command("assign", SAMPLE_PATH, "--out", assigned, *options)
    assert read_files(assigned) == before


def test_a_late_student_is_added_and_the_others_keep_their_data(assigned, tmp_path):
    directory = shutil.copytree(assigned, tmp_path / "hw")
    before = read_files(directory / "students")
    (tmp_path / "late.csv").write_text("id,name\n9,Sofia\n007,Ada\n", encoding="utf-8")
    run_command("assign", SAMPLE_PATH, "--out", directory, "--roster", tmp_path / "late.csv")
    after = read_files(directory / "students")
    assert before.items() < after.items()
    assert load_assignment(directory).compute_token("007") == load_assignment(
        assigned
    ).compute_token("007")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("np.mean(r**2)", "np.mean(r)", "the solution does not pass"),
        ("python hidden", "python hiden", r"mine\.md:\d+: unknown tag"),
        ("expect(rms(r), solution.rms(r))", "rms.__code__", "The grader fails the solution"),
    ],
)
def test_a_faulty_set_writes_nothing(tmp_path, old, new, message):
    problem_set_path = tmp_path / "mine.md"
    problem_set_path.write_text(
        QUIZ_PATH.read_text(encoding="utf-8").replace(old, new), encoding="utf-8"
    )
    with pytest.raises(CourseError, match=message):
        run_command("assign", problem_set_path, "--out", tmp_path / "hw")
    assert not (tmp_path / "hw").exists()


@pytest.mark.parametrize("name", [problem_set.name for problem_set in load_bank()])
def test_each_of_the_books_sets_can_be_assigned(tmp_path, name):
    """Assigning grades the solutions in a kernel, which the bank's own tests do not."""
    run_command("assign", name[:2], "--out", tmp_path / "hw")
    assert (tmp_path / "hw" / "students" / "hw.ipynb").exists()


def test_a_derivation_typed_as_code_still_goes_to_the_marker(assigned):
    exercises = load_assignment(assigned).exercises
    derive = next(e for e in exercises if e.is_checked and e.rubric)
    submission = SubmissionBuilder(assigned / "students" / "007" / "hw.ipynb")
    submission.set_source(derive.id, "# Set the derivative to zero.", "written")
    submission.cells[submission.find_index(derive.id, "written")].update(
        cell_type="code", outputs=[]
    )
    handout = nbformat.read(assigned / HANDOUT_PATH, 4)
    parsed = parse_notebook(nbformat.v4.writes(submission.notebook).encode(), exercises, handout)
    assert parsed.written[derive.id] == "# Set the derivative to zero."


def test_a_notebook_from_another_run_of_assign_is_reported(assigned):
    assignment, handout = load_assignment(assigned), nbformat.read(assigned / HANDOUT_PATH, 4)
    for salt, notes in ((assignment.salt, 0), ("last year's", 1)):
        found = collect_submissions(
            replace(assignment, salt=salt), handout, [assigned / "students"]
        )
        assert sum("other data" in note for note in found[0].notes) == notes


def test_a_rosters_assumed_encoding_is_named_and_can_be_given(tmp_path, capsys):
    (tmp_path / "class.csv").write_text("id,name\n1,Łucja Wąsik\n", encoding="cp1250")
    arguments = ["assign", f"{QUIZ_PATH}:error", "--roster", tmp_path / "class.csv", "--out"]
    run_command(*arguments, tmp_path / "a")
    assert 'windows-1252, which gives "£ucja W¹sik"' in capsys.readouterr().out
    run_command(*arguments, tmp_path / "b", "--encoding", "cp1250")
    assert load_assignment(tmp_path / "b").roster[0].name == "Łucja Wąsik"
