"""Download pinned packages with npm and pip, verify them, and keep them in the user's cache."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from platformdirs import user_cache_path

from scratchcourse.errors import CourseError


def get_cache_directory() -> Path:
    """Return the user's cache directory for the course, which need not exist."""
    return user_cache_path("regression-from-scratch", appauthor=False)


def download_npm_packages(checksums: Mapping[str, str]) -> dict[str, Path]:
    """Return the tarball of each package. `checksums` maps `name@version` to its SHA-256."""
    names = {
        spec: spec.removeprefix("@").replace("/", "-").replace("@", "-") + ".tgz"
        for spec in checksums
    }
    directory = _download(
        {names[spec]: checksum for spec, checksum in checksums.items()},
        lambda: _build_npm_command(list(checksums)),
    )
    return {spec: directory / name for spec, name in names.items()}


def download_wheel(name: str, checksum: str, pip_arguments: list[str]) -> Path:
    """Return the path of the wheel `name`, which `pip_arguments` select."""
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    return _download({name: checksum}, lambda: [*command, *pip_arguments]) / name


def read_npm_file(tarball: Path, name: str) -> bytes:
    """Return the content of the file `name` in an npm package."""
    with tarfile.open(tarball) as archive:
        member = archive.extractfile(f"package/{name}")
        assert member
        return member.read()


def _download(checksums: Mapping[str, str], build_command: Callable[[], list[str]]) -> Path:
    """Return the cache directory, after downloading any file of `checksums` that it lacks."""
    cache = get_cache_directory()
    missing = [name for name in checksums if _compute_checksum(cache / name) != checksums[name]]
    if not missing:
        return cache
    command, listing = build_command(), ", ".join(missing)
    print(f"Downloading {listing} into {cache}.", flush=True)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as directory:
        process = subprocess.run(
            command, cwd=directory, capture_output=True, encoding="utf-8", errors="replace"
        )
        if process.returncode:
            raise CourseError(f"Could not download {listing}:\n{process.stderr.strip()}")
        for name in missing:
            if _compute_checksum(Path(directory, name)) != checksums[name]:
                raise CourseError(
                    f"The download of {name} does not have the expected checksum, so it was not "
                    "used. Check which registry npm and pip are set to use."
                )
            Path(directory, name).replace(cache / name)
    return cache


def _compute_checksum(file: Path) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def _build_npm_command(specs: list[str]) -> list[str]:
    if not (npm := shutil.which("npm")):
        raise CourseError(
            "Python in the page needs npm, to download Pyodide and CodeMirror, and npm is not on "
            "the PATH. Install Node.js, which includes it."
        )
    # By default npm waits 70 seconds between its retries before it reports a missing network.
    retry_delays = ["--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=2000"]
    return [npm, "pack", "--ignore-scripts", *retry_delays, *specs]
