"""Decide which exercises a file that was not run could answer."""

import re

from scratchcourse.exercises.model import Exercise
from scratchcourse.grading.submissions.cells import remove_whitespace
from scratchcourse.grading.submissions.contents import ParsedFile, find_definitions
from scratchcourse.grading.submissions.parsing import ParsedNotebook


def _repeats_answer(text: str, exercise: Exercise, notebook: ParsedNotebook) -> bool:
    """Return whether `text` has the notebook's answer and no other, as an export of it does."""
    sources = [
        cell.source for cell in notebook.cells if not cell.binds.isdisjoint(exercise.answers)
    ]
    # An exported script has magics in another form, so only the code between them is compared.
    blocks = [block for source in sources for block in re.split(r"(?m)^ *[%!].*", source)]
    compact_text = remove_whitespace(text)
    notebook_definitions = set(
        find_definitions("\n".join(cell.source for cell in notebook.cells), exercise)
    )
    file_definitions = [line for line in find_definitions(text, exercise) if "`" not in line]
    return (
        bool(sources)
        and all(remove_whitespace(block) in compact_text for block in blocks)
        and notebook_definitions.issuperset(file_definitions)
    )


def _is_referenced(unused: ParsedFile, notebook: ParsedNotebook) -> bool:
    """Return whether the notebook's code names or imports the file."""
    path = unused.file.path
    pattern = re.escape(path.name)
    if path.suffix == ".py":
        pattern += rf"|\b(import|from) {re.escape(path.stem)}\b"
    return any(re.search(pattern, cell.source) for cell in notebook.cells)


def could_hold_answer(
    unused: ParsedFile,
    exercise: Exercise,
    status: str,
    selected_file: ParsedFile,
    has_written_questions: bool,
) -> bool:
    """Return whether `unused` could change the score of `exercise`, which is not passed.

    `status` is its result in `selected_file`. If the assignment `has_written_questions`, the
    instructor sees `unused` on the marking page.
    """
    assert selected_file.notebook
    if unused.kind == "unreadable":
        return True
    if _repeats_answer(unused.text, exercise, selected_file.notebook):
        return False
    if find_definitions(unused.text, exercise):
        return True
    # A wrong answer in the notebook is final, whatever document accompanies it. A file that the
    # code names is its output, or an input that `evaluate_submission` reports if it was needed.
    if status != "unanswered" or _is_referenced(unused, selected_file.notebook):
        return False
    return not selected_file.is_attempted or not (has_written_questions or unused.kind == "data")
