import shutil
import zipfile

import pytest

from scratchcourse import wheel
from scratchcourse.paths import DATA, SOURCE

PROBLEM_SET = """\
# A set

## An exercise
id: wells
kind: written
difficulty: easy
minutes: 5
points: 1
data: wells.csv

Describe the wells.

### Solution

They are deep.

### Rubric

- 1: Says so.
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A book of two pages, beside files that it does not use."""
    source = tmp_path / "book"
    monkeypatch.setattr(wheel, "DATA", shutil.copytree(DATA, source / "data"))
    (source / "exercises").mkdir()
    for name in ("_config.yml", "references.bib", "index.md"):
        shutil.copy(SOURCE / name, source)
    (source / "_toc.yml").write_text("root: index\nentries:\n- file: exercises/public", "utf-8")
    (source / "exercises/public.md").write_text(PROBLEM_SET, "utf-8")
    (source / "exercises/wells.csv").write_text("depth\n1\n", "utf-8")
    for name in ("exercises/13-private.md", "exercises/private.csv", "data/private.csv"):
        (source / name).touch()
    return source


def test_the_wheel_omits_files_that_the_book_does_not_use(source, tmp_path):
    wheel.publish_wheel(source, tmp_path, "")
    with zipfile.ZipFile(tmp_path / wheel.get_wheel_path()) as archive:
        names = archive.namelist()
    assert {"scratchcourse/source/exercises/wells.csv", "scratchfit/data/cars.csv"} <= set(names)
    assert [name for name in names if "private" in name or name.endswith(".pyc")] == []


def test_the_wheel_is_rewritten_only_when_it_is_stale(source, tmp_path):
    path = tmp_path / wheel.get_wheel_path()
    wheel.publish_wheel(source, tmp_path, "")
    content, modified_ns = path.read_bytes(), path.stat().st_mtime_ns
    wheel.publish_wheel(source, tmp_path, "https://example.edu/")
    assert path.stat().st_mtime_ns == modified_ns
    requirement = (tmp_path / wheel.REQUIREMENTS_PATH).read_text("utf-8")
    assert requirement == f"https://example.edu/package/{path.name}\n"

    path.write_bytes(content[:1000])
    wheel.publish_wheel(source, tmp_path, "")
    assert path.read_bytes() == content

    (source / "index.md").write_text("# Edited", "utf-8")
    wheel.publish_wheel(source, tmp_path, "")
    with zipfile.ZipFile(path) as archive:
        assert archive.read("scratchcourse/source/index.md") == b"# Edited"
