"""Files that are submitted beside the notebook."""

import nbformat
import pytest
from nbconvert import HTMLExporter, PythonExporter

from scratchcourse.grading.assignments.assignment import load_assignment

from ...scratchcourse.grading.support import (
    QUIZ_PATH,
    SubmissionBuilder,
    make_zip,
    read_rows,
    run_command,
)

pytestmark = pytest.mark.usefixtures("require_sandbox")

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
WRONG = "def rms(r):\n    return r.sum()"


# The student's notebook, the file beside it, its content, and the total. The quiz is out of 10.
CASES = {
    "zipped": ("blank", "work.zip", "solved.zip", "10"),
    "zipped-twice": ("blank", "work.zip", "nested.zip", "10"),
    "renamed": ("blank", "hw.txt", "solved", "10"),
    "truncated": ("blank", "hw (1).ipynb", "truncated", ""),
    "script": ("blank", "hw.py", "solved.py", ""),
    "page": ("blank", "hw.html", "solved.html", ""),
    "word": ("blank", "hw.docx", "solved.docx", ""),
    "printed": ("blank", "hw.ipynb - Colab.pdf", "pdf", ""),
    "photographed": ("blank", "IMG_1.png", "png", ""),
    "rar": ("blank", "work.rar", "binary", ""),
    "broken-zip": ("blank", "work.zip", "binary", ""),
    "wrong-and-truncated": ("wrong", "hw (1).ipynb", "truncated", ""),
    "wrong-and-solved-script": ("wrong", "hw.py", "solved.py", ""),
    "wrong-and-solved-document": ("wrong", "hw.docx", "solved.docx", ""),
    "wrong-and-its-script": ("wrong", "hw.py", "wrong.py", "6"),
    "wrong-and-its-page": ("wrong", "hw.html", "wrong.html", "6"),
    "wrong-and-its-print": ("wrong", "hw.pdf", "pdf", "6"),
    "wrong-and-data": ("wrong", "wells.csv", "csv", "6"),
    "reads-its-data": ("reader", "wells.csv", "csv", ""),
    "saves-a-plot": ("plotter", "plot.png", "png", "6"),
    "blank-and-its-page": ("blank", "hw.html", "blank.html", "0"),
    "blank-and-metadata": ("blank", ".DS_Store", "binary", "0"),
    "solved-and-truncated": ("solved", "hw (1).ipynb", "truncated", "10"),
    "solved-and-print": ("solved", "hw.pdf", "pdf", "10"),
}


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    root = tmp_path_factory.mktemp("attachments")
    run_command("assign", QUIZ_PATH, "--out", root / "hw")
    exercises, handout = load_assignment(root / "hw").exercises, root / "hw/students/hw.ipynb"
    notebooks = {
        "blank": SubmissionBuilder(handout).notebook,
        "solved": SubmissionBuilder(handout).fill_solutions(exercises).notebook,
        "wrong": SubmissionBuilder(handout)
        .fill_solutions(exercises)
        .set_source("error", WRONG)
        .notebook,
    }
    sources = ["rms = eval(open('wells.csv').read())", "open('plot.png', 'w')"]
    contents = {"pdf": b"%PDF-1.4", "png": PNG, "binary": bytes(50), "csv": b"x,y\n1,2\n"}
    exporters = {".py": PythonExporter(), ".html": HTMLExporter()}
    for name, notebook in notebooks.items():
        contents[name] = nbformat.writes(notebook).encode()
        for suffix, exporter in exporters.items():
            contents[name + suffix] = exporter.from_notebook_node(notebook)[0].encode()
    contents["reader"], contents["plotter"] = (
        nbformat.writes(
            SubmissionBuilder(handout).fill_solutions(exercises[:2]).add_cell(source).notebook
        )
        for source in sources
    )
    paragraphs = "".join(f"<w:p><w:t>{e.solution}</w:t></w:p>" for e in exercises)
    contents["solved.docx"] = make_zip({"word/document.xml": paragraphs})
    contents["solved.zip"] = make_zip({"work/hw.ipynb": contents["solved"]})
    contents["nested.zip"] = make_zip({"inner.zip": contents["solved.zip"]})
    contents["truncated"] = contents["solved"][:-300]
    files = {}
    for student, (notebook, name, content, _) in CASES.items():
        files[f"{student}/hw.ipynb"] = contents[notebook]
        files[f"{student}/{name}"] = contents[content]
    (root / "download.zip").write_bytes(make_zip(files))
    run_command("grade", root / "hw", root / "download.zip")
    return root / "hw/grades"


@pytest.mark.parametrize("student", CASES)
def test_a_file_that_could_change_the_score_leaves_it_blank(grades, student):
    _, name, _, total = CASES[student]
    row = read_rows(grades / "scores.csv")[student]
    assert (row["total"], row["status"]) == (total, "graded" if total else "flagged"), row
    if not total:
        assert name in row["notes"]
        assert f"{student}/{name}" in (grades / "summary.html").read_text(encoding="utf-8")


def test_the_exercises_that_pass_keep_their_points(grades):
    row = read_rows(grades / "scores.csv")["wrong-and-truncated"]
    assert [row[column] for column in ("gradient", "slope", "error")] == ["3", "3", ""]
