from scratchcourse.book import execution


def test_a_fingerprint_depends_only_on_the_library_and_the_pages_figures(tmp_path, monkeypatch):
    package = tmp_path / "lib" / "scratchcourse"
    files = {
        "library": package.with_name("scratchfit") / "linear.py",
        "own": package / "figures" / "ch01.py",
        "indirect": package / "figures" / "helper.py",
        "other": package / "figures" / "ch02.py",
    }
    for file in files.values():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("import helper", encoding="utf-8")
    (tmp_path / "index.md").write_text("import ch01", encoding="utf-8")
    monkeypatch.setattr(execution, "PACKAGE", package)
    for name, file in files.items():
        before = execution.compute_fingerprints(tmp_path, ["index"])
        file.write_text("import helper  # changed", encoding="utf-8")
        assert (execution.compute_fingerprints(tmp_path, ["index"]) == before) == (
            name == "other"
        ), name
