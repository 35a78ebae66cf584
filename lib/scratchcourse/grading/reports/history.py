"""Relate the students of the last run, read from its `scores.csv`, to those of this one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from scratchcourse.errors import CourseError
from scratchcourse.grading.reports.columns import LEADING_COLUMNS, TRAILING_COLUMNS, build_header
from scratchcourse.grading.spreadsheet import read_sheet, unescape_formula
from scratchcourse.grading.submissions.selection import GradedSubmission


@dataclass(frozen=True)
class PreviousScore:
    """A row of the last `scores.csv`. `successors` are the IDs to which its files belong now."""

    cells: dict[str, str]
    successors: list[str]


def read_previous_scores(
    path: Path, graded: Sequence[GradedSubmission]
) -> dict[str, PreviousScore]:
    """Return the last run's rows by student ID, or none if `path` is absent or unreadable.

    Without a roster an ID comes from a file's name, and can change when other files join it.
    """
    try:
        sheet = read_sheet(path)
    except CourseError:
        return {}
    owners = defaultdict(list)
    for student in graded:
        for upload in student.submission.uploads:
            own_path = upload.parsed.file.path
            for name in [own_path, *(p for p in own_path.parents if p.suffix == ".zip")]:
                owners[str(name)].append(student.person.id)
                owners[str(PurePosixPath(upload.download_name, name))].append(student.person.id)
    header = sheet.header
    if len(set(header)) < len(header):  # A stored file may head a column with a reserved id.
        header = build_header(header[len(LEADING_COLUMNS) : -len(TRAILING_COLUMNS)])
    previous = {}
    for row in sheet.rows:
        cells = dict(zip(header, map(unescape_formula, row), strict=False))
        successors = [s for name in cells.get("file", "").split("; ") for s in owners.get(name, [])]
        previous[cells.get("student", "")] = PreviousScore(cells, list(dict.fromkeys(successors)))
    return previous
