"""Locate the header and the body among a sheet's titles, comments and remarks."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_high

import numpy as np

from scratchcourse.tables.cells import TEXT, Cell, Row, classify_cell, format_cell, is_number
from scratchcourse.tables.delimiters import WHITESPACE
from scratchcourse.tables.files import Sheet
from scratchcourse.tables.notes import Notes

#: The number of rows at each end of a sheet in which a header or a footer is searched for.
_SEARCH_ROW_COUNT = 100
_NAME_ADVICE = "Name every column in a row above the data, or pass header_row= with that row."
_DATE = re.compile(r"\d+([/.-])\d\d?\1\d+")
_REMARK = re.compile(r"(sources?|notes?):|[*©]+ ?[^\W\d]", re.IGNORECASE)
# In "# of rooms", the sign is part of the name.
_COMMENT_PREFIX = re.compile(r"\A#+ *+(?!of )")
#: Only "#" marks a comment in any row: "% change" is a column's name more often than a comment.
_COMMENT_MARKERS = ("#", "%", "//", "!", ";", "*", "--")


def locate_header(
    sheet: Sheet, header_row: int | None, notes: Notes, *, allow_numbers: bool
) -> int:
    """Return the index of the header. With `allow_numbers`, a number can be a column's name."""
    if not len(sheet.row_numbers):
        raise ValueError("the file is empty. Save or export it again.")
    if header_row is None:
        index = _find_header(sheet, allow_numbers)
    elif header_row in sheet.row_numbers:
        index = int(np.searchsorted(sheet.row_numbers, header_row))
    else:
        raise ValueError(f"header_row={header_row!r} is empty or not a row. Rows count from 1.")
    if index:
        message = f"Left out what is above the column names in row {sheet.row_numbers[index]}."
        notes.add(message, warn=header_row is None)
    return index


def locate_table(sheet: Sheet, header_row: int | None, notes: Notes) -> tuple[Row, np.ndarray]:
    """Return the header, and the indices of the body's rows."""
    header_index = locate_header(sheet, header_row, notes, allow_numbers=False)
    header = _get_header(sheet, header_index)
    indices = np.arange(header_index + 1, len(sheet.row_numbers))
    if comments := _find_body_comments(sheet, header_index, len(header.cells)):
        notes.add_omission("comments", sheet.row_numbers[comments].tolist())
        indices = np.setdiff1d(indices, comments)
    if not len(indices):
        raise ValueError(f"there are no rows of data under the names in row {header.number}.")
    return header, indices


def get_column_names(header: Row) -> list[str]:
    """Return the name in each of the header's cells, which may be empty."""
    names = [" ".join(format_cell(cell).split()) for cell in header.cells]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(
            f"row {header.number} names more than one column {repeated[0]!r}. Rename one of them."
        )
    return names


def drop_footer(sheet: Sheet, header: Row, indices: np.ndarray, notes: Notes) -> np.ndarray:
    """Return `indices` without the remarks under the table."""
    width = len(header.get_filled_cells())
    (first_row,) = sheet.get_rows(indices[:1])
    tail: list[Row] = []
    for index in indices[:0:-1][:_SEARCH_ROW_COUNT].tolist():
        (row,) = sheet.get_rows([index])
        if not _is_remark(row, first_row, width):
            break
        tail.insert(0, row)
    body_length = len(indices) - len(tail)
    # Only an extra empty row, or a word such as "Source:", tells a remark from missing values.
    row_spacing = (
        np.diff(sheet.row_numbers[indices[:body_length][-4:]]).min(initial=2)
        if body_length > 2
        else 1
    )
    for row in tail:
        if row.number > sheet.row_numbers[indices[body_length] - 1] + row_spacing:
            break
        if _REMARK.match(format_cell(row.get_filled_cells()[0])):
            break
        body_length += 1
    notes.add_omission("remarks under the table", sheet.row_numbers[indices[body_length:]].tolist())
    return indices[:body_length]


def _is_remark(row: Row, first_row: Row, width: int) -> bool:
    cells = row.get_filled_cells()
    if not cells or classify_cell(cells[0]) != TEXT:
        return False
    if _REMARK.match(format_cell(cells[0])):
        return len(cells) < width or not any(map(is_number, cells))
    if len(cells) > 1:  # A sentence that its commas split has text where the table has numbers.
        pairs = zip(row.cells, first_row.cells, strict=False)
        return all(classify_cell(cell) == TEXT for cell in cells) and any(
            cell != "" and is_number(value) for cell, value in pairs
        )
    # A date alone is a row of missing values.
    return width > 1 and not format_cell(cells[0])[0].isdigit()


def _get_header(sheet: Sheet, index: int) -> Row:
    """Return the row at `index`, without the "#" that `numpy.savetxt` puts before a header."""
    (row,) = sheet.get_rows([index])
    if index not in sheet.comment_indices:
        return row
    first_name = _COMMENT_PREFIX.sub("", format_cell(row.cells[0]))
    is_own_cell = not first_name and sheet.delimiter in (WHITESPACE, "\t")
    return Row(row.number, row.cells[1:] if is_own_cell else [first_name, *row.cells[1:]])


def _find_body_comments(sheet: Sheet, header_index: int, width: int) -> list[int]:
    """Return the comments under the header. A full row that starts with "#12" is data."""
    indices = [index for index in sheet.comment_indices if index > header_index]
    are_most_rows_commented = 2 * len(indices) > len(sheet.row_numbers) - header_index - 1
    comments = []
    for index, row in zip(indices, sheet.get_rows(indices), strict=True):
        has_prefix = format_cell(row.cells[0]).partition(" ")[0].strip("#") == ""
        is_full = len(row.cells) == width or (len(row.cells) > 1 and not has_prefix)
        if not is_full or (has_prefix and not are_most_rows_commented):
            comments.append(index)
    return comments


def _find_header(sheet: Sheet, allow_numbers: bool) -> int:
    """Return the index of the row that names the columns."""
    # Only the comments above all other rows are skipped: in later rows, "#12" may be a value.
    start = sum(index == rank for rank, index in enumerate(sheet.comment_indices))
    start = start if start < len(sheet.row_numbers) else 0
    rows = sheet.get_rows(range(start, len(sheet.row_numbers))[:_SEARCH_ROW_COUNT])
    offset = _find_first_full_row(rows)
    comments = set(sheet.comment_indices)
    # A comment can be as wide as the table, and so can a title that is split into its words.
    if sheet.delimiter == WHITESPACE or format_cell(rows[offset].cells[0]).startswith(
        _COMMENT_MARKERS
    ):
        pairs = enumerate(pairwise(rows[offset : offset + 12]), start=offset)
        headers = (i for i, pair in pairs if _is_header_of(*pair, exact=True))
        offset = next((i for i in headers if start + i not in comments), offset)
    row = rows[offset]
    numbers = [format_cell(cell) for cell in row.cells if is_number(cell)]
    if numbers:
        for index in reversed(range(start + offset)):
            comment = _get_header(sheet, index)
            is_metadata = any(format_cell(cell).endswith(":") for cell in comment.cells)
            if index in comments and not is_metadata and _is_header_of(comment, row, exact=True):
                return index
        if allow_numbers or _has_numbered_names(row, rows[offset + 1 : offset + 2]):
            return start + offset
        raise ValueError(
            f"row {row.number} should name the columns, but has the number {numbers[0]}. "
            + _NAME_ADVICE
        )
    for name, value in zip(row.cells, rows[min(offset + 1, len(rows) - 1)].cells, strict=False):
        if not allow_numbers and _DATE.match(format_cell(name)) and _DATE.match(format_cell(value)):
            raise ValueError(
                f"row {row.number} should name the columns, but has the date {name}. {_NAME_ADVICE}"
            )
    if start and not offset and not any(is_number(c) for other in rows for c in other.cells):
        # No number shows where the data start, and "#id,name" is not prose.
        (previous,) = sheet.get_rows([start - 1])
        if len(previous.cells) == len(row.cells) > 1 and " " not in format_cell(previous.cells[0]):
            return start - 1
    return start + offset


def _has_numbered_names(row: Row, below: list[Row]) -> bool:
    """Return whether `row` is a header such as "name,1,2,3" or "country,2020,2021"."""

    def is_numbered(cells: list[Cell]) -> bool:
        texts = [format_cell(cell) for cell in cells if is_number(cell)]
        if len(texts) < 2 or not all(map(str.isdecimal, texts)):
            return False
        first = int(texts[0])
        is_plausible = 1800 <= first <= 2100 or (first == 1 and len(texts) > 2)
        return is_plausible and list(map(int, texts)) == list(range(first, first + len(texts)))

    return (
        not is_number(row.cells[0])
        and is_numbered(row.cells)
        and not any(is_numbered(other.cells) for other in below)
    )


def _find_first_full_row(rows: list[Row]) -> int:
    start = _count_metadata_rows(rows)
    width = median_high(len(row.cells) - row.cells.count("") for row in rows[start:][-50:])
    return next(
        index
        for index in range(start, len(rows))
        if len(rows[index].get_filled_cells()) >= width
        or _lacks_some_names(rows[index], rows[index + 1 : index + 3], width)
    )


def _count_metadata_rows(rows: list[Row]) -> int:
    """Count rows such as "Exported:, 3 May", which are as wide as a table of two columns."""
    count = number_count = 0
    for index, (row, below) in enumerate(pairwise(rows[:-1])):
        cells = row.get_filled_cells()
        if not 0 < len(cells) <= 2 or is_number(cells[0]):
            break
        number_count += sum(map(is_number, cells))
        if format_cell(cells[0]).endswith(":") and not format_cell(cells[-1]).endswith(":"):
            count = index + 1
        elif number_count > 1:
            break
        elif below.number > row.number + 1 and _is_header_of(below, rows[index + 2]):
            return index + 1
    return count


def _is_header_of(row: Row, below: Row, *, exact: bool = False) -> bool:
    """Return whether `row` has a name for each value in `below`, which holds a number."""
    names = row.get_filled_cells()
    return (
        len(names) >= len(below.get_filled_cells())
        and (not exact or len(names) <= len(below.cells))
        and all(classify_cell(name) == TEXT for name in names)
        and any(map(is_number, below.cells))
    )


def _lacks_some_names(row: Row, below: list[Row], width: int) -> bool:
    """Return whether `row` is a header with gaps, such as R and pandas leave over row labels."""
    name_count = len(row.get_filled_cells())
    if not below or not name_count:
        return False
    if row.cells[0] == "":
        return name_count == width - 1 and any(map(is_number, below[0].cells))
    is_wide = name_count == width - 1 > 1 or (
        2 * name_count >= width > 2 and row.cells[width - 1 : width] not in ([], [""])
    )
    # A title or a row of group names is followed by an empty row, or by a better header.
    is_adjacent = below[0].number == row.number + 1
    has_better_header = len(below) > 1 and _is_header_of(below[0], below[1])
    return is_wide and is_adjacent and not has_better_header
