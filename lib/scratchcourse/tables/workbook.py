"""Read one sheet of an .xlsx workbook.

This calls openpyxl directly, because `pandas.read_excel` hides number formats and formulas.
"""

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np

from scratchcourse.tables import limits
from scratchcourse.tables.cells import Cell, ParserHints, Row, format_cell

_ZERO_PADDED_FORMAT = re.compile("00+")


class WorkbookSheet:
    """The rows of a sheet that are not empty. Methods take indices into `row_numbers`."""

    delimiter = encoding = None

    def __init__(self, data: bytes, name: str | None) -> None:
        self._raw_rows: list[list[Cell]] = []
        #: The coordinate of each formula without a result, by row number and column index.
        self._uncalculated: dict[tuple[int, int], str] = {}
        try:
            # openpyxl warns of the styles and extensions that it skips; they hold no values.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._load_rows(data, name)
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
            raise ValueError("this is not a readable workbook. Save it as .xlsx or CSV.") from None
        formula_rows = {number for number, _ in self._uncalculated}
        self._rows = [
            Row(number, cells)
            for number, cells in enumerate(map(_strip_cells, self._raw_rows), start=1)
            if number in formula_rows or any(not isinstance(c, str) or c.strip("-") for c in cells)
        ]
        self.row_numbers = np.array([row.number for row in self._rows], dtype=int)
        self.comment_indices = [
            index
            for index, row in enumerate(self._rows)
            if row.cells and str(row.cells[0]).startswith("# ")
        ]

    def get_rows(self, indices: Iterable[int]) -> list[Row]:
        """Return the rows at `indices`, with stripped cells."""
        return [self._rows[index] for index in indices]

    def get_raw_rows(self, first_row: int) -> dict[int, list[str]]:
        """Return the unchanged cells of each row from the number `first_row` on, by row number."""
        rows = enumerate(self._raw_rows[first_row - 1 :], start=first_row)
        return {number: list(map(format_cell, cells)) for number, cells in rows}

    def read_columns(self, indices: np.ndarray, width: int, hints: ParserHints) -> list[np.ndarray]:
        """Return at least `width` columns of the rows at `indices`, as object arrays of cells."""
        rows = self.get_rows(indices.tolist())
        width = max(width, *(len(row.cells) for row in rows))
        limits.check_cell_count(len(rows) * width)
        padded = [row.cells + [""] * (width - len(row.cells)) for row in rows]
        return list(np.array(padded, dtype=object).T)

    def check_formulas(self, first_row: int = 1, ignored_columns: Container[int] = ()) -> None:
        """Raise ValueError if a formula from the row `first_row` on has no stored result."""
        for (row_number, column_index), coordinate in self._uncalculated.items():
            if row_number >= first_row and column_index not in ignored_columns:
                raise ValueError(
                    f"cell {coordinate} has a formula that was never calculated. "
                    "Open the workbook in a spreadsheet program, recalculate it and save it."
                )

    def _load_rows(self, data: bytes, name: str | None) -> None:
        from openpyxl import load_workbook  # The import takes longer than reading most CSV files.

        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            byte_count = sum(part.file_size for part in archive.infolist())
            limits.check_byte_count("the unpacked workbook", byte_count, limits.MAX_UNPACKED_BYTES)
            # XlsxWriter stores 0 as each formula's result, and asks for a calculation on loading.
            is_stale = "xl/workbook.xml" in archive.namelist() and (
                b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            )
            has_formulas = any(
                re.search(rb"<(\w+:)?f[ >]", archive.read(part))
                for part in archive.namelist()
                if "worksheets/" in part
            )
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=not has_formulas)
        worksheet = _select_worksheet(book, name)
        formulas = {}
        if has_formulas:
            formulas = {
                (cell.row, cell.column - 1): cell.coordinate
                for row in _iterate_rows(worksheet)
                for cell in row
                if cell.data_type == "f"
            }
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            worksheet = book[worksheet.title]
        results: dict[tuple[int, int], Any] = {}
        for number, row in enumerate(_iterate_rows(worksheet), start=1):
            cells = list(map(_convert_cell, row))
            while cells and cells[-1] == "":
                cells.pop()
            self._raw_rows.append(cells)
            if formulas:
                # The type "str" marks a result that is the empty string.
                results |= {
                    (number, index): "" if cell.data_type == "str" else cell.value
                    for index, cell in enumerate(row)
                    if (number, index) in formulas
                }
        is_placeholder = is_stale and all(result == 0 for result in results.values())
        self._uncalculated = {
            key: formulas[key] for key, value in results.items() if value is None or is_placeholder
        }


def _select_worksheet(book: Any, name: str | None) -> Any:
    if name is not None:
        if name not in book.sheetnames:
            raise ValueError(f"sheet={name!r} is not one of its sheets: {book.sheetnames}.")
        return book[name]

    def has_columns(worksheet: Any, count: int) -> bool:
        rows = _iterate_rows(worksheet)
        return any(cell.value not in (None, "") for row in rows for cell in row[count - 1 :])

    visible = [worksheet for worksheet in book.worksheets if worksheet.sheet_state == "visible"]
    # A sheet with a single column, beside a wider one, holds remarks.
    filled = [w for w in visible if has_columns(w, 2)] or [w for w in visible if has_columns(w, 1)]
    if len(filled) > 1:
        raise ValueError(
            f"several sheets hold data: {[worksheet.title for worksheet in filled]}. "
            "Name one with sheet=, or save it as a file of its own."
        )
    return filled[0] if filled else book.worksheets[0]


def _iterate_rows(worksheet: Any) -> Iterator[tuple[Any, ...]]:
    worksheet.reset_dimensions()  # Some programs record a wrong size, which would truncate it.
    cell_count = 0
    for row in worksheet.iter_rows():
        cell_count += len(row)
        limits.check_cell_count(cell_count)
        yield row


def _convert_cell(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if type(value) is int and _ZERO_PADDED_FORMAT.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))  # An ID that is shown as 007.
    if isinstance(value, float):
        return value
    return str(value).removesuffix(" 00:00:00") if cell.data_type == "d" else str(value)


def _strip_cells(cells: list[Cell]) -> list[Cell]:
    return [unicodedata.normalize("NFC", c).strip() if isinstance(c, str) else c for c in cells]
