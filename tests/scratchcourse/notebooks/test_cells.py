import re
import subprocess
import sys
import tomllib

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from scratchcourse.installation import PACKAGE_BY_MODULE
from scratchcourse.notebooks.cells import format_install_cell, new_notebook
from scratchcourse.notebooks.imports import find_required_modules
from scratchcourse.paths import SOURCE


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import os, numpy as np", ["numpy"]),
        ("%time 1\ndef f(:\n    from sklearn.svm import (\n  SVR,\n)", ["sklearn"]),
        ("# import pandas\nimport xgboost", []),
        ("import scratchfit as sf", ["numpy", "pandas", "scipy"]),
        ("from scratchcourse import use_style", ["matplotlib", "numpy", "pandas"]),
    ],
)
def test_required_modules_include_those_that_the_course_imports(code, expected):
    assert find_required_modules(code) == expected


def test_only_dependencies_of_the_course_can_be_installed():
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text("utf-8"))["project"]
    names = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    assert set(PACKAGE_BY_MODULE.values()) <= names


def test_the_install_cell_uses_the_url_in_course_toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "course.toml").write_text('url = "https://example.edu/course"', "utf-8")
    cells = new_notebook([new_markdown_cell("# Title"), new_code_cell("import seaborn")]).cells
    assert '"https://example.edu/course/package/requirements.txt"' in cells[1].source
    assert cells[1].source.endswith('install_missing("seaborn")')


def test_without_a_url_the_install_cell_says_where_the_wheel_is(tmp_path):
    command = [sys.executable, "-I", "-S", "-c", format_install_cell([], url="")]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "with the Package button" in result.stderr.splitlines()[-1]


def test_hidden_cells_are_forms_in_colab():
    sources = ["x = 1", "%%time\nx = 1"]
    hidden = [new_code_cell(s, metadata={"jupyter": {"source_hidden": True}}) for s in sources]
    cells = new_notebook([*hidden, new_code_cell("y = 2")]).cells
    assert [cell.metadata.get("cellView") for cell in cells] == ["form", "form", "form", None]
    assert [cell.source.split()[:2] == ["#", "@title"] for cell in cells] == [1, 1, 0, 0]
