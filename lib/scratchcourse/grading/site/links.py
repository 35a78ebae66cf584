"""The links that give each student on a roster their token."""

from pathlib import Path

from scratchcourse.grading.assignments.assignment import Assignment
from scratchcourse.grading.files import compute_digest, write_atomically
from scratchcourse.grading.spreadsheet import escape_formula, format_csv

LINKS_PATH = Path("private", "links.csv")
#: The largest prime of four hexadecimal digits. `student-identity.mjs` uses the same one.
CHECKSUM_MODULUS = 0xFFF1


def compute_site_id(assignment: Assignment) -> str:
    """Return a public ID that differs between any two runs of `course assign`."""
    return compute_digest(assignment.compute_token())[:12]


def build_fragment(assignment: Assignment, student_id: str) -> str:
    """Return the end of a student's link. Browsers do not send a fragment to the server.

    A checksum follows the token, so the page detects a damaged link without a list of tokens.
    """
    token = assignment.compute_token(student_id)
    checksum = int(compute_site_id(assignment) + token, 16) % CHECKSUM_MODULUS
    return f"#token={token}{checksum:04x}"


def write_links(assignment: Assignment, directory: Path) -> None:
    """Write `LINKS_PATH` under `directory`, with a row for each student."""
    rows = [["id", "name", "email", "link"]]
    for person in assignment.roster:
        link = assignment.site_url + build_fragment(assignment, person.id)
        rows.append([escape_formula(cell) for cell in (person.id, person.name, person.email, link)])
    write_atomically(directory / LINKS_PATH, format_csv(rows).encode("utf-8-sig"))
