"""Atomic writes, digests and portable file names."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from scratchcourse.errors import CourseError


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace the file at `path` with `content` atomically, creating its directory if needed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.part")
    try:
        temporary_path.write_bytes(content.encode() if isinstance(content, str) else content)
        temporary_path.replace(path)
    except PermissionError:
        raise CourseError(f"Cannot write {path}. If a spreadsheet has it open, close it.") from None


def compute_digest(data: str | bytes) -> str:
    """Return the SHA-256 digest, in hexadecimal."""
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def make_file_names(ids: Iterable[str]) -> dict[str, str]:
    """Map each ID to a file name that is valid and unique on any file system."""
    names, used_names = {}, set()
    for student_id in ids:
        name = re.sub(r"[^\w@.-]+", "-", student_id)[:60].strip("-.")
        is_reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|", name, re.IGNORECASE)
        if is_reserved or name.casefold() in used_names:
            name = f"{compute_digest(student_id)[:6]}-{name}".strip("-")
        names[student_id] = name
        used_names.add(name.casefold())
    return names
