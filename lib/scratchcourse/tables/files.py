"""Open a file as text or as a workbook."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4 import UnicodeDammit

from scratchcourse.tables import limits
from scratchcourse.tables.delimited import TextSheet
from scratchcourse.tables.workbook import WorkbookSheet

Sheet = TextSheet | WorkbookSheet

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def open_sheet(
    path: Path,
    sheet: str | None,
    delimiter: str | None,
    encoding: str | None,
    *,
    allow_whitespace: bool,
) -> Sheet:
    """Return the rows of the file at `path` that are not empty."""
    data = _read_bytes(path)
    if data.startswith(_ZIP_SIGNATURE):
        return WorkbookSheet(data, sheet)
    return TextSheet(*_decode_text(data, encoding), delimiter, allow_whitespace=allow_whitespace)


def is_encoding_assumed(sheet: Sheet, encoding: str | None) -> bool:
    """Return whether neither the argument `encoding` nor the bytes determined the encoding."""
    return not encoding and sheet.encoding is not None and not sheet.encoding.startswith("utf")


@contextmanager
def prefix_errors(path: Path) -> Iterator[None]:
    """Put the file's name before the message of any ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _read_bytes(path: Path) -> bytes:
    limits.check_byte_count("the file", path.stat().st_size, limits.MAX_BYTES)
    if not (data := path.read_bytes()):
        raise ValueError("the file is empty. Save or export it again.")
    if data.startswith(_OLE_SIGNATURE):
        raise ValueError(
            "this is an old (.xls) or password-protected workbook. Save it as .xlsx or CSV."
        )
    return data


def _decode_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, and the encoding that was used."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"encoding={encoding!r} does not read this file: {error}.") from None
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if decoded.contains_replacement_characters:
        raise ValueError("its text cannot be decoded. Save it as CSV UTF-8, or pass encoding=.")
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
