"""Attribution of a file to a student on the roster."""

import shutil
import zipfile
from dataclasses import replace

import nbformat
import pytest

from scratchcourse.grading.assignments.assignment import HANDOUT_PATH, load_assignment
from scratchcourse.grading.execution import batch
from scratchcourse.grading.submissions.collection import collect_submissions

from ..support import SAVED_DIRECTORY

CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Group
    Points Possible,,,,,
"Lee, Ann",101,s1,ann,A,Team A
"de_la_Cruz, Bo",102,s2,bo,A,Team A
"2Pac, Cy",103,s3,cy,A,Team B
"Student, Test",999,,0a1b2c,A,
"""
UNGROUPED_ROSTER = CANVAS_ROSTER.replace("Group", "Notes")
MOODLE_ROSTER = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 1,Cy Diaz,Submitted,Team B,,10.00
Participant 2,Ann Lee,Submitted,Team A,,10.00
Participant 3,Bo Kim,Submitted,Team A,,10.00
"""


@pytest.mark.parametrize(
    ("path", "with_roster", "without"),
    [
        ("lindmax_103_77_hw-1.ipynb", "103", "103"),
        ("okorozoe_101_77_Copy of hw.ipynb", "101", "101"),
        ("Zoe Okoro_102_assignsubmission_file_/hw.ipynb", "101", "102"),
        ("all/Okoro Zoë_5_assignsubmission_file/my work.ipynb", "101", "5"),
        ("Max Lind_5_assignsubmission_file_hw.ipynb", None, "5"),
        ("ml2/hw.ipynb", "103", "ml2"),
        ("week 3/ml (1).ipynb", "102", "ml"),
        ("hw_ml2.ipynb", "103", "hw_ml2"),
        ("Untitled.ipynb", "101", "Untitled"),
        ("../../out.ipynb", "101", "out"),
    ],
)
def test_a_file_is_matched_to_its_student(tmp_path, path, with_roster, without):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr(path, (SAVED_DIRECTORY / "handed-in.ipynb").read_bytes())
    assignment, handout = (
        load_assignment(SAVED_DIRECTORY / "hw"),
        nbformat.read(SAVED_DIRECTORY / "hw" / HANDOUT_PATH, 4),
    )
    for version, expected in ((assignment, with_roster), (replace(assignment, roster=()), without)):
        (found,) = [
            s for s in collect_submissions(version, handout, [tmp_path / "in.zip"]) if s.notebooks
        ]
        assert (None if found.flag else found.person.id) == expected


def test_directory_name_takes_precedence_over_file_name(tmp_path):
    for path in ("ml/okorozoe_101_5_hw.ipynb", "ml2/hw.ipynb"):
        (tmp_path / path).parent.mkdir()
        shutil.copy(SAVED_DIRECTORY / "handed-in.ipynb", tmp_path / path)
    found = collect_submissions(
        load_assignment(SAVED_DIRECTORY / "hw"),
        nbformat.read(SAVED_DIRECTORY / "hw" / HANDOUT_PATH, 4),
        [tmp_path],
    )
    assert [s.person.id for s in found if s.notebooks] == ["102", "103"]


@pytest.mark.parametrize(
    ("directory", "owner", "expected"),
    [
        ("Team A_1", "Participant 3", ["Participant 2", "Participant 3"]),
        ("Participant_3", None, ["Participant 3"]),
        ("Ann Lee_1", None, ["Participant 2"]),
        ("Team A-Bo Kim_3", None, ["Participant 3"]),
        ("Team C_1", None, []),
        ("New Comer_7", "Participant 2", []),
    ],
)
def test_a_moodle_number_counts_only_if_the_name_agrees(harness, directory, owner, expected):
    harness.enroll(MOODLE_ROSTER)
    harness.submit({f"{directory}_assignsubmission_file/hw.ipynb": harness.make_notebook(owner)})
    totals = harness.get_totals()
    assert [student for student, total in totals.items() if total == "6"] == expected
    assert ("flagged" in totals.values()) == (not expected)


@pytest.mark.parametrize(
    ("name", "owner", "expected"),
    [
        ("anon_7hXk2_9001_hw", "102", ["102"]),
        ("LATE_anon_7hXk2_9001_hw", "102", ["102"]),
        ("de_la_cruzbo_102_9001_hw", None, ["102"]),
        ("2paccy_LATE_103_9001_hw", None, ["103"]),
        ("teama_102_9001_hw", "101", ["101", "102"]),
        ("ann_103_2_final", "101", ["101"]),
    ],
)
def test_canvas_names_are_matched(harness, name, owner, expected):
    harness.enroll(CANVAS_ROSTER)
    harness.submit({f"{name}.ipynb": harness.make_notebook(owner)})
    rows = harness.grade()
    assert list(rows) == ["101", "102", "103"]
    assert [student for student, row in rows.items() if row["total"] == "6"] == expected
    assert rows[expected[0]]["notes"] == "late, according to Canvas" * ("LATE" in name)


def test_anonymous_canvas_files_stay_with_their_account(harness):
    harness.enroll(CANVAS_ROSTER)
    owners = {"anon_aaaaa_1_hw": "101", "anon_bbbbb_3_hw": "102", "anon_ccccc_4_hw": "102"}
    files = {f"{name}.ipynb": harness.make_notebook(owner) for name, owner in owners.items()}
    harness.submit(files | {"anon_aaaaa_2_proof.pdf": "%PDF"})
    assert harness.get_totals() == {"101": "to mark", "102": "flagged", "103": "missing"}


def test_a_canvas_link_is_flagged_for_its_student(harness):
    harness.enroll(CANVAS_ROSTER)
    notebook = harness.make_notebook()
    harness.submit({"leeann_101_link.html": "<a href=x>", "2paccy_103_9001_hw.ipynb": notebook})
    assert harness.get_totals() == {"101": "flagged", "102": "missing", "103": "6"}
    assert "link to a web page" in harness.read_report("summary.html")


def test_a_group_that_the_roster_lacks_is_reported(harness, capsys):
    harness.enroll(UNGROUPED_ROSTER)
    harness.submit({"teama_101_9001_hw.ipynb": harness.make_notebook("101")})
    assert "other members have no score" in harness.grade()["101"]["notes"]
    assert "no score: 102, 103" in capsys.readouterr().out


def test_a_group_is_graded_on_its_notebooks_data_and_marked_once(harness, monkeypatch):
    harness.enroll(CANVAS_ROSTER)
    harness.submit({"teama_101_9001_hw.ipynb": harness.make_notebook("102", written="Because.")})
    tokens, evaluate = [], batch.evaluate_submission
    monkeypatch.setattr(
        batch, "evaluate_submission", lambda *args: tokens.append(args[1]) or evaluate(*args)
    )
    totals = harness.get_totals(marks="101,why,written,2\n101,constant,written,1")
    assert totals == {"101": "9", "102": "9", "103": "missing"}
    assert tokens == [harness.assignment.compute_token("102")]


def test_token_takes_precedence_over_numbers_in_a_name(harness):
    harness.enroll("id,name\n2026,Ann Lee\n101,Bo Kim\n7,Cy Diaz\n8,Di Wu\n")
    files = {"work_2026_10_15.ipynb": "7", "stat_101_hw.ipynb": "8"}
    harness.submit({name: harness.make_notebook(owner) for name, owner in files.items()})
    assert harness.get_totals() == {"2026": "missing", "101": "missing", "7": "6", "8": "6"}


def test_a_section_named_like_a_student_is_not_that_student(harness):
    harness.enroll("id,name\n1,Ann Lee\n2,Bo Kim\n3,Cy Diaz\n")
    paths = ["1/Bo Kim.ipynb", "1/Cy Diaz.ipynb", "2/Ann Lee.ipynb"]
    harness.submit(dict.fromkeys(paths, harness.make_notebook()))
    assert harness.get_totals() == {"1": "6", "2": "6", "3": "6"}
