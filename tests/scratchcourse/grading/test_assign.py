"""Adding students to a stored assignment."""

from .support import run_command


def test_a_late_student_gets_the_stored_wording(harness, tmp_path, capsys):
    harness.enroll("id\nann\n")
    stored_set = (tmp_path / "hw/private/sets/1-small.md").read_text(encoding="utf-8")
    (tmp_path / "new.md").write_text(stored_set.replace("minutes: ", "minutes: 1"), "utf-8")
    (tmp_path / "late.csv").write_text("id\nann\nbob\n", encoding="utf-8")
    run_command(
        "assign", tmp_path / "new.md", "--out", tmp_path / "hw", "--roster", tmp_path / "late.csv"
    )
    assert "New students get the stored ones" in capsys.readouterr().out
    issued = (tmp_path / "hw/students/bob/hw.ipynb").read_text(encoding="utf-8")
    harness.submit({"hw.ipynb": issued})
    assert harness.get_totals() == {"ann": "missing", "bob": "0"}
