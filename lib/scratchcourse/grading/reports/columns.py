"""The columns of `scores.csv`."""

TOTAL = "total"
# These come before and after the columns of the exercises.
LEADING_COLUMNS = ("student", "name")
TRAILING_COLUMNS = (TOTAL, "out of", "status", "notes", "file")


def format_exercise_heading(exercise_id: str) -> str:
    """Return a heading that no other column has. An exercise's id cannot contain a space."""
    is_reserved = exercise_id in LEADING_COLUMNS + TRAILING_COLUMNS
    return f"exercise {exercise_id}" if is_reserved else exercise_id


def build_header(exercise_ids: list[str]) -> list[str]:
    """Return the heading of every column."""
    return [*LEADING_COLUMNS, *map(format_exercise_heading, exercise_ids), *TRAILING_COLUMNS]
