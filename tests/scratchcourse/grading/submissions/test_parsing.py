"""Static parsing of a submitted notebook."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from scratchcourse.exercises.bank import load_bank_set
from scratchcourse.grading.assignments.assignment import HANDOUT_PATH, load_assignment
from scratchcourse.grading.submissions.parsing import (
    MAX_CHARACTERS,
    UngradableError,
    parse_notebook,
)
from scratchcourse.notebooks.problem_set import build_student_notebook

from ..support import SAVED_DIRECTORY, SubmissionBuilder

PAYLOAD = "iVBORw0KGgo="
BUNDLE = {"image/png": PAYLOAD}


@pytest.fixture
def read_saved():
    """Return a function that reads the stored handout, with `cell` as its written answer."""

    def read(cell, serialize=nbformat.v4.writes, encoding="utf-8"):
        submission = SubmissionBuilder(SAVED_DIRECTORY / "hw" / HANDOUT_PATH)
        submission.cells[submission.find_index("why", "written")] = cell
        data = serialize(submission.notebook).encode(encoding)
        return parse_notebook(
            data,
            load_assignment(SAVED_DIRECTORY / "hw").exercises,
            nbformat.read(SAVED_DIRECTORY / "hw" / HANDOUT_PATH, 4),
        )

    return read


def test_an_inline_image_is_kept_and_not_counted_as_source(read_saved):
    text = f"![proof](data:image/png;base64,{'A' * (MAX_CHARACTERS + 4)})"
    assert read_saved(new_markdown_cell(text)).written["why"] == text
    with pytest.raises(UngradableError, match="characters"):
        read_saved(new_markdown_cell("A" * MAX_CHARACTERS))


@pytest.mark.parametrize(
    "cell",
    [
        new_markdown_cell("![a](attachment:a.png)", attachments={"a.png": BUNDLE}),
        new_markdown_cell("![a](attachment:my%20a.png 'A')", attachments={"my a.png": BUNDLE}),
        new_markdown_cell('<img src="attachment:a.png">', attachments={"a.png": BUNDLE}),
        new_markdown_cell("![a](attachment:a.png)" * 3, attachments={"a.png": BUNDLE}),
        new_markdown_cell("", attachments={"a.png": BUNDLE}),
        new_code_cell("Image('proof.png')", outputs=[new_output("display_data", BUNDLE)]),
    ],
)
def test_a_stored_image_is_embedded_once(read_saved, cell):
    assert read_saved(cell).written["why"].count(f";base64,{PAYLOAD}") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_accepted(read_saved, encoding):
    assert read_saved(new_markdown_cell("Voilà"), encoding=encoding).written["why"] == "Voilà"


def test_format_3_is_read(read_saved):
    def serialize(notebook):
        return json.dumps(nbformat.convert(notebook, 3))

    assert read_saved(new_markdown_cell("Because."), serialize).written["why"] == "Because."


@pytest.mark.parametrize(("comment", "is_kept"), [("Set the derivative to zero.", 1), ("mine", 0)])
def test_a_derivation_in_comments_is_the_written_answer(comment, is_kept):
    problem_set = load_bank_set("04-gradient-descent")
    exercise = next(e for e in problem_set.exercises if e.is_checked and e.rubric)
    notebook = build_student_notebook(
        problem_set, {exercise.id: f"# {comment}\n{exercise.solution}"}
    )
    data = nbformat.writes(notebook).encode()
    parsed = parse_notebook(data, problem_set.exercises, build_student_notebook(problem_set))
    assert parsed.written[exercise.id] == comment * is_kept
    assert parsed.has_own_prose == is_kept
