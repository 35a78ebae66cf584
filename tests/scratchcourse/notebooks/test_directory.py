import pytest

from scratchcourse.notebooks.directory import write_notebooks


@pytest.fixture
def outdated_notebook(tmp_path):
    (tmp_path / "_toc.yml").write_text("root: index", encoding="utf-8")
    (tmp_path / "index.md").write_text("# First edition", encoding="utf-8")
    write_notebooks(tmp_path, tmp_path / "work")
    (tmp_path / "index.md").write_text("# Second edition", encoding="utf-8")
    return tmp_path, tmp_path / "work" / "00-start-here.ipynb"


def test_an_unmodified_notebook_is_updated(outdated_notebook):
    source, path = outdated_notebook
    write_notebooks(source, path.parent)
    assert "Second edition" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "change", [lambda t: t.replace("First", "My"), lambda t: t[:50], lambda t: ""]
)
def test_a_modified_or_corrupt_notebook_is_kept(outdated_notebook, change):
    source, path = outdated_notebook
    modified = change(path.read_text(encoding="utf-8"))
    path.write_text(modified, encoding="utf-8")
    assert "rename it to get a fresh copy" in write_notebooks(source, path.parent)
    assert path.read_text(encoding="utf-8") == modified
