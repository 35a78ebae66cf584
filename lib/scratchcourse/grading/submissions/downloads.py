"""List the files in a download. A zip file inside it counts as a directory."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from scratchcourse.errors import CourseError

MAX_FILE_BYTES = 50_000_000
MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_FILES = 1000
MAX_UNPACKED_BYTES = 200_000_000

_METADATA_NAMES = {"__MACOSX", "__pycache__", "site-packages", "Thumbs.db", "desktop.ini"}


class UnreadableFileError(Exception):
    """A file whose bytes are not available. The message says why."""


@dataclass(frozen=True)
class SubmittedFile:
    """One file. `path` is relative to the download, and `error` says why it cannot be read."""

    path: PurePosixPath
    open_stream: Callable[[], IO[Any]]
    error: str = ""

    def read_bytes(self) -> bytes:
        """Read the file, or raise `UnreadableFileError`."""
        if self.error:
            raise UnreadableFileError(self.error)
        try:
            with self.open_stream() as stream:
                data = bytes(stream.read(MAX_FILE_BYTES + 1))
        except Exception as error:
            raise UnreadableFileError(f"it cannot be opened ({type(error).__name__})") from None
        if len(data) > MAX_FILE_BYTES:
            raise UnreadableFileError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
        return data


def list_files(download: Path) -> list[SubmittedFile]:
    """List the files in a directory or zip file, or the one notebook that `download` names."""
    if download.is_dir():
        files = list(_list_directory(download))
    elif zipfile.is_zipfile(download):
        files = list(_list_archive(zipfile.ZipFile(download), PurePosixPath()))
    elif download.is_file() and download.suffix == ".ipynb":
        parts = (download.resolve().parent.name, download.name)
        files = [SubmittedFile(PurePosixPath(*map(_sanitize, parts)), partial(download.open, "rb"))]
    else:
        raise CourseError(f"{download} is not a directory, a zip file or a notebook.")
    return [member for file in files for member in _expand_archive(file, MAX_ARCHIVE_DEPTH)]


def _list_directory(directory: Path) -> Iterator[SubmittedFile]:
    for path in sorted(directory.rglob("*")):
        relative_path = PurePosixPath(_sanitize(path.relative_to(directory).as_posix()))
        if _is_metadata_file(relative_path) or (path.is_dir() and not path.is_symlink()):
            continue
        # On a shared server, a symbolic link could point at a classmate's work or at the solutions.
        error = "" if path.is_file() and not path.is_symlink() else "it is a link"
        yield SubmittedFile(relative_path, partial(path.open, "rb"), error)


def _list_archive(archive: zipfile.ZipFile, parent: PurePosixPath) -> Iterator[SubmittedFile]:
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part.strip(".")]
        if parts and not member.is_dir() and not _is_metadata_file(PurePosixPath(*parts)):
            yield SubmittedFile(parent.joinpath(*parts), partial(archive.open, member))


def _expand_archive(file: SubmittedFile, depth: int) -> list[SubmittedFile]:
    """Return the members of a zip file, or else the file itself."""
    if file.path.suffix.lower() != ".zip":
        return [file]
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.read_bytes()))
        members = list(_list_archive(archive, file.path))
        if depth == 0 or sum(info.file_size for info in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UnreadableFileError(
                f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, or is nested over "
                f"{MAX_ARCHIVE_DEPTH} deep"
            )
        expanded: list[SubmittedFile] = []
        for member in members:
            expanded += _expand_archive(member, depth - 1)
            if len(expanded) > MAX_ARCHIVE_FILES:
                raise UnreadableFileError(f"it holds over {MAX_ARCHIVE_FILES:,} files")
    except UnreadableFileError as error:
        return [SubmittedFile(file.path, file.open_stream, str(error))]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return [SubmittedFile(file.path, file.open_stream, "it is a damaged zip file")]
    return expanded or [SubmittedFile(file.path, file.open_stream, "it is an empty zip file")]


def _sanitize(name: str) -> str:
    return name.encode(errors="replace").decode()


def resolve_checkpoint(path: PurePosixPath) -> PurePosixPath:
    """Return the notebook of which `path` is Jupyter's checkpoint, or else `path` itself."""
    if path.parent.name != ".ipynb_checkpoints" or not path.name.endswith("-checkpoint.ipynb"):
        return path
    return path.parent.parent / f"{path.name.removesuffix('-checkpoint.ipynb')}.ipynb"


def _is_metadata_file(path: PurePosixPath) -> bool:
    """Return whether a program wrote the file for its own use, as macOS writes `.DS_Store`."""
    path = resolve_checkpoint(path)
    if any(part.startswith(".") for part in path.parent.parts) or _METADATA_NAMES & {*path.parts}:
        return True
    return path.name.startswith("._") or (path.name.startswith(".") and path.suffix != ".ipynb")
