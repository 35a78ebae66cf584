"""The course, installed from a wheel and from a git URL, used in an empty directory."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

import pytest

from scratchcourse.exercises.bank import load_bank
from scratchcourse.paths import SOURCE
from scratchcourse.wheel import get_wheel_path, publish_wheel

PIP = [sys.executable, "-m", "pip"]


def run_command(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def create_environment(directory):
    """Create an empty virtual environment, and return its sysconfig paths."""
    venv.create(directory, symlinks=os.name != "nt")
    return sysconfig.get_paths("venv", vars={"base": directory, "platbase": directory})


@pytest.fixture(scope="module")
def wheel(run_uv, tmp_path_factory):
    # Like `run_uv`, pip needs the package index, for the build backend.
    directory = tmp_path_factory.mktemp("dist")
    run_command(*PIP, "wheel", "--no-deps", "--wheel-dir", directory, SOURCE)
    (path,) = directory.glob("*.whl")
    return path


@pytest.fixture(scope="module", params=["wheel", "git"])
def course(request, require, wheel, tmp_path_factory):
    """The `course` command of a new environment, which shares this one's dependencies."""
    if request.param == "wheel":
        target = wheel
    elif (SOURCE / ".git").exists() and require("git"):
        target = f"git+{SOURCE.as_uri()}"
    else:
        pytest.skip("this copy of the course is not a git repository")
    directory = tmp_path_factory.mktemp(request.param)
    paths = create_environment(directory / "env")
    python = shutil.which("python", path=paths["scripts"])
    run_command(*PIP, "--python", python, "install", "--no-deps", target)
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    # JupyterLab's own files and the kernel spec lie outside site-packages.
    shutil.copytree(Path(sys.prefix, "share", "jupyter"), directory / "env" / "share" / "jupyter")
    code = "import scratchcourse.paths as p; print(p.SOURCE)"
    source = run_command(python, "-c", code, cwd=directory)
    assert Path(source.strip()).is_relative_to(directory.resolve())
    return shutil.which("course", path=paths["scripts"])


def test_wheel_builds_the_book_at_the_lower_bounds(run_uv, wheel, tmp_path_factory, tmp_path):
    directory = tmp_path_factory.mktemp("lowest")
    paths = create_environment(directory)
    # Only requirements that are given directly get their lowest version, hence pyproject.toml.
    requirements = [wheel, "--requirement", SOURCE / "pyproject.toml"]
    run_uv("install", "--python", directory, "--resolution=lowest-direct", *requirements)
    run_command(shutil.which("course", path=paths["scripts"]), "build", cwd=tmp_path)
    page = tmp_path / "_build" / "html" / "chapters" / "09-local-regression.html"
    assert 'class="explorer"' in page.read_text(encoding="utf-8")


def test_the_sites_wheel_has_the_files_of_the_built_wheel(wheel, tmp_path):
    publish_wheel(SOURCE, tmp_path, "")
    with ZipFile(wheel) as built, ZipFile(tmp_path / get_wheel_path()) as published:
        assert sorted(published.namelist()) == sorted(built.namelist())


def test_an_installed_course_publishes_the_same_files(course, wheel, tmp_path):
    code = (
        "from scratchcourse import paths, wheel; from pathlib import Path\n"
        "wheel.publish_wheel(paths.SOURCE, Path(), '')"
    )
    run_command(shutil.which("python", path=Path(course).parent), "-c", code, cwd=tmp_path)
    with ZipFile(wheel) as built, ZipFile(tmp_path / get_wheel_path()) as published:
        assert sorted(published.namelist()) == sorted(built.namelist())


def test_lab(course, tmp_path, free_port):
    options = ["--no-browser", "--allow-root", f"--port={free_port}", "--IdentityProvider.token=t"]
    address = f"http://127.0.0.1:{free_port}/api/contents?token=t"
    with subprocess.Popen([course, "lab", *options], cwd=tmp_path) as lab:
        try:
            listing = b""
            for _ in range(300):
                try:
                    listing = urlopen(address).read()
                    break
                except OSError:
                    time.sleep(0.3)
        finally:
            lab.terminate()
    assert b"01-linear-regression-exercises.ipynb" in listing


def test_assign_and_grade(course, tmp_path, require):
    require("bwrap")
    exercise = next(e for e in load_bank()[0].exercises if e.is_checked and not e.seeded)
    assert exercise.id in run_command(course, "exercises", cwd=tmp_path)
    run_command(course, "assign", exercise.id, "--out", "hw", cwd=tmp_path)
    (tmp_path / "in").mkdir()
    shutil.copy(next((tmp_path / "hw").rglob("*solutions*.ipynb")), tmp_path / "in" / "ada.ipynb")
    run_command(course, "grade", "hw", "in", cwd=tmp_path)
    with next((tmp_path / "hw").rglob("scores.csv")).open(encoding="utf-8-sig") as grades:
        (row,) = csv.DictReader(grades)
    assert float(row[exercise.id]) == exercise.points
