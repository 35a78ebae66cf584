"""Grouping of files into submissions. A solved notebook without written answers scores 6."""

import io
import random
import zipfile

import pytest

ATTEMPT = "attempt_2026-03-02-10-00-00"
RECEIPT = """\
Name: Abe Bell ({})
Assignment: Lab

Submission Field:
There is no student submission text data for this assignment.

Comments:
There are no student comments for this assignment.
"""


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("ann_2026_10_15 bob_2026_10_15 cy_2026_10_15", None),
        ("ann_2026_10_15", None),
        ("ann_15_10_2026 bob_16_10_2026", None),
        ("ann_101_3_final bob_101_3_final", None),
        ("hw_1_1001_final hw_1_1002_final", None),
        ("stats_101_1_ann stats_101_2_bob", None),
        ("hw1 hw1_(1) hw1_(2)", None),
        ("secA/ann secA/bob secB/cy secB/di", "ann bob cy di"),
        ("monday/ann monday/bob tuesday/cy", "ann bob cy"),
        ("monday/ann/hw monday/bob/hw tuesday/cy/hw tuesday/di/hw", "ann bob cy di"),
        ("secA/ann secA/bob secB/ann secB/di", "secA/ann bob secB/ann di"),
        ("secA/hw secA/hw(1) secB/hw", "secA/hw hw(1) secB/hw"),
        ("monday/hw monday/hw(1) monday/hw(2)", "hw hw(1) hw(2)"),
        ("ann/hw ann/hw-final bob/regression cy/hw", "ann bob cy"),
        ("101/hw 102/hw", "101 102"),
        ("leeann_101_9001_hw leeann_101_9002_hw-1 kimbo_102_9003_hw", "101 102"),
    ],
)
def test_without_a_roster_each_student_has_one_row(harness, paths, expected):
    harness.submit({f"{path}.ipynb": harness.make_notebook() for path in paths.split()})
    assert harness.get_totals() == dict.fromkeys((expected or paths).split(), "6")


@pytest.mark.parametrize(
    ("first", "second"),
    [("regression", "regression (1)"), ("extra/cy", "extra/di"), ("monday/hw", "monday/hw (1)")],
)
def test_different_notebooks_under_an_unverified_name_are_not_merged(harness, first, second):
    files = {f"{name}/hw.ipynb": harness.make_notebook() for name in ("ann", "bob")}
    files[f"{first}.ipynb"] = harness.make_notebook(extra="a = 1")
    files[f"{second}.ipynb"] = harness.make_notebook(extra="b = 2")
    harness.submit(files)
    assert sorted(harness.get_totals().values()) == ["6", "6", "flagged"]


def test_equal_notebooks_named_after_two_people_are_not_merged(harness):
    paths = ["ann/hw", "bob/hw", "bob/hw bob", "cy/hw", "extra/di", "extra/ed"]
    harness.submit({f"{path}.ipynb": harness.make_notebook() for path in paths})
    assert harness.get_totals() == {"ann": "6", "bob": "6", "cy": "6", "extra": "flagged"}


def test_a_checkpoint_counts_only_beside_the_untouched_handout(harness):
    files = {}
    for student, solved in {"ann": (), "bob": ("mean",)}.items():
        files[f"{student}/hw.ipynb"] = harness.make_notebook(solved=solved)
        files[f"{student}/.ipynb_checkpoints/hw-checkpoint.ipynb"] = harness.make_notebook()
    harness.submit(files)
    assert harness.get_totals() == {"ann": "6", "bob": "3"}


@pytest.mark.parametrize("seed", range(3))
def test_no_layout_gives_two_students_one_final_score(harness, seed):
    rng = random.Random(seed)
    directories = ["", "secA/", "monday/", "2026/", "all/{name}/", "{name}/", "tuesday/{name}/"]
    stems = ["{name}", "hw ({index})", "{name}_2026_10_15", "{name}_7_3_x", "regression ({index})"]
    files = {}
    for index, name in enumerate(["ann", "bob", "cy", "di", "eve", "fay", "gus", "hal"] * 3):
        path = f"{rng.choice(directories)}{rng.choice(stems)}.ipynb"
        student = f"{name}{'xyz'[index // 8]}"
        files[path.format(name=student, index=index)] = harness.make_notebook(
            extra=f"{student} = 1"
        )
    harness.submit(files)
    rows = harness.grade().values()
    assert sorted(name for row in rows for name in row["file"].split("; ")) == sorted(files)
    assert all(";" not in row["file"] for row in rows if row["total"])


def test_prefixes_like_canvas_names_do_not_merge_different_notebooks(harness):
    paths = ["mon_1_1001_a.ipynb", "mon_1_1002_b.ipynb", "tue_2_1003_c.ipynb"]
    harness.submit({path: harness.make_notebook(extra=f"# {path}") for path in paths})
    assert harness.get_totals() == {"1": "flagged", "2": "6"}


def test_an_anonymous_handout_beside_an_anonymous_attempt_is_flagged(harness):
    handout, solved = harness.make_notebook(solved=()), harness.make_notebook()
    harness.submit({"hw.ipynb": handout, "hw (1).ipynb": solved})
    assert harness.get_totals() == {"hw": "flagged", "hw (1)": "6"}


def test_a_loose_document_joins_only_the_student_it_names(harness):
    files = {f"{name}.ipynb": harness.make_notebook() for name in ("ann", "bob")}
    harness.submit(files | {"ann_proof.pdf": "%PDF", "cy.pdf": "%PDF"})
    assert harness.get_totals() == {"ann": "to mark", "bob": "6", "cy": "flagged"}


def test_a_zip_file_for_each_student(harness):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("hw/hw.ipynb", harness.make_notebook())
    harness.submit({"ann.zip": archive.getvalue(), "bob.zip": archive.getvalue()})
    assert harness.get_totals() == {"ann": "6", "bob": "6"}


@pytest.mark.parametrize("roster", ["", "username\nab101\nc_d\n"])
def test_blackboard_files_are_grouped_by_username(harness, roster):
    if roster:
        harness.enroll(roster)
    files = {}
    for user in ("ab101", "c_d"):
        files[f"Lab_1_{user}_{ATTEMPT}_hw.ipynb"] = harness.make_notebook()
        files[f"Lab_1_{user}_{ATTEMPT}.txt"] = RECEIPT.format(user)
    harness.submit(files)
    assert harness.get_totals() == {"ab101": "6", "c_d": "6"}


def test_text_typed_into_blackboard_goes_to_the_marker(harness):
    receipt = RECEIPT.format("ab101").replace("There is no student submission text", "My proof")
    notebook = harness.make_notebook()
    harness.submit({f"Lab_ab101_{ATTEMPT}_hw.ipynb": notebook, f"Lab_ab101_{ATTEMPT}.txt": receipt})
    assert harness.get_totals() == {"ab101": "to mark"}
    assert "My proof" in harness.read_report("marking.html")
