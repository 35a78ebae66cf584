"""The environment of the kernel in which `course assign` grades the model answer."""

from ...scratchcourse.grading.support import run_command

PROBLEM_SET = """\
# Environment

## The parent's process id
id: parent-pid
kind: analyse
difficulty: easy
minutes: 1
points: 1

Read the variable.

```python starter
parent_pid = ...
```

### Hint

Use `os.environ`.

### Solution

It is not set.

```python solution
import os

parent_pid = os.environ.get("JPY_PARENT_PID", "")
```

```python check
mistake("set", parent_pid != "")
```

```python wrong set
# JPY_PARENT_PID is set.
parent_pid = "1"
```
"""


def test_assign_does_not_set_jpy_parent_pid(tmp_path, monkeypatch):
    """On Windows, ipykernel would read a process id in that variable as a handle."""
    monkeypatch.delenv("JPY_PARENT_PID", raising=False)
    (tmp_path / "set.md").write_text(PROBLEM_SET, "utf-8")
    run_command("assign", tmp_path / "set.md", "--out", tmp_path / "hw")
    assert (tmp_path / "hw" / "students" / "hw.ipynb").is_file()


def test_the_grader_does_not_run_the_installer(tmp_path):
    """The real `install_missing` would raise KeyError, and `course assign` would then fail."""
    call = (
        "from scratchcourse import installation\n"
        "if 'get_ipython' in globals():\n"
        "    installation.install_missing('absent')\n"
    )
    problem_set = PROBLEM_SET.replace("import os\n", f"import os\n{call}")
    (tmp_path / "set.md").write_text(problem_set, "utf-8")
    run_command("assign", tmp_path / "set.md", "--out", tmp_path / "hw")
    assert (tmp_path / "hw" / "students" / "hw.ipynb").is_file()
