"""Read a table whose cells must pass through unchanged, such as a roster or a gradebook."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from scratchcourse.tables import files, layout, limits
from scratchcourse.tables.notes import Notes
from scratchcourse.tables.workbook import WorkbookSheet


@dataclass(frozen=True)
class TextTable:
    """A header and the rows under it that are not empty, all of the same length."""

    header: list[str]
    rows: list[list[str]]
    #: Each row's number, as an editor or a spreadsheet shows it.
    row_numbers: list[int]
    #: None for a workbook, as is `encoding`.
    separator: str | None
    encoding: str | None
    is_encoding_assumed: bool
    #: Notes on the rows skipped above the header. The caller must show these.
    notes: list[str]


def read_text_table(
    path: str | PathLike[str],
    *,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> TextTable:
    """Read a CSV, TSV or .xlsx file without stripping, converting or dropping anything in it.

    Column names may be empty, repeated or numbers. The arguments are those of `read_table`.
    """
    path, notes = Path(path).expanduser(), Notes()
    with files.prefix_errors(path):
        source = files.open_sheet(path, sheet, None, encoding, allow_whitespace=False)
        header_index = layout.locate_header(source, header_row, notes, allow_numbers=True)
        header_number, *row_numbers = source.row_numbers[header_index:].tolist()
        raw_rows = source.get_raw_rows(header_number)
        row_numbers = [number for number in row_numbers if number in raw_rows]
        header = raw_rows[header_number]
        rows = [raw_rows[number] for number in row_numbers]
        if isinstance(source, WorkbookSheet):
            source.check_formulas(header_number)
            header += [""] * (max(map(len, rows), default=0) - len(header))
        width = len(header)
        for number, row in zip(row_numbers, rows, strict=True):
            if extra := [cell for cell in row[width:] if cell.strip()]:
                raise ValueError(
                    f"row {number} has {extra[0]!r} beyond the {width} columns that row "
                    f"{header_number} names. Name every column, or put quotation marks around a "
                    "value that contains the delimiter."
                )
        limits.check_cell_count(len(rows) * width)
    return TextTable(
        header,
        [row[:width] + [""] * (width - len(row)) for row in rows],
        row_numbers,
        source.delimiter,
        source.encoding,
        files.is_encoding_assumed(source, encoding),
        notes.messages,
    )
