"""Size limits, which are checked before the work that they bound."""

MAX_BYTES = 20_000_000
MAX_CELLS = 2_000_000
#: A workbook is compressed XML, which takes about 50 bytes per cell.
MAX_UNPACKED_BYTES = 50 * MAX_CELLS

_ADVICE = "Save a copy with only the rows and columns that you need."


def check_byte_count(subject: str, byte_count: int, limit: int) -> None:
    """Raise ValueError if `byte_count` exceeds `limit`."""
    if byte_count > limit:
        raise ValueError(
            f"{subject} has {byte_count / 1e6:.1f} MB; the limit is {limit / 1e6:g} MB. {_ADVICE}"
        )


def check_cell_count(cell_count: int) -> None:
    """Raise ValueError if `cell_count` exceeds MAX_CELLS."""
    if cell_count > MAX_CELLS:
        raise ValueError(f"the table has more than the {MAX_CELLS:,} cells allowed. {_ADVICE}")
