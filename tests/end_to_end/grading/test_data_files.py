"""A private set that brings a data file with it."""

import shutil

import pytest

from scratchcourse.errors import CourseError
from scratchcourse.exercises.bank import load_set
from scratchcourse.exercises.datafiles import MAX_BYTES
from scratchcourse.exercises.runner import run_setup

from ...scratchcourse.grading.support import SubmissionBuilder, read_rows, run_command

SET = """\
# Wells

## The mean depth
id: {id}
kind: analyse
difficulty: easy
minutes: 5
points: 2
data: {file}

Find the mean depth.

```python setup
import numpy as np

depth = np.loadtxt(my_wells_csv(), delimiter=",", skiprows=1, usecols=1)
```

```python starter
mean_depth = ...
```

### Solution

```python solution
mean_depth = depth.mean()
```

```python check
expect(np.sum(depth - mean_depth), 0)
```
"""
WELLS = 'name,depth\nZoë\'s """ \\N,3\n{x},5\n'


def write_set(directory, data=None, file="my-wells.csv", id="depth"):
    directory.mkdir(exist_ok=True)
    (directory / "my-wells.csv").write_bytes(data or WELLS.encode())
    (directory / "quiz.md").write_text(SET.format(file=file, id=id), encoding="utf-8")
    return directory / "quiz.md"


def test_bom_and_crlf_are_normalized(tmp_path):
    source = write_set(tmp_path, WELLS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert run_setup(load_set(source).exercises[0].build_spec())["my_wells_csv"]().read() == WELLS


def test_grading_uses_the_stored_data_file(require_sandbox, tmp_path):
    run_command("assign", write_set(tmp_path / "mine"), "--out", tmp_path / "hw")
    shutil.rmtree(tmp_path / "mine")
    submission = SubmissionBuilder(tmp_path / "hw/students/hw.ipynb").set_source(
        "depth", "mean_depth = depth.mean()"
    )
    submission.save(tmp_path / "in/right.ipynb")
    data = submission.cells[submission.find_index("depth", "data")]
    data.source = data.source.replace(",5", ",7")
    submission.save(tmp_path / "in/edited.ipynb")
    run_command("grade", tmp_path / "hw", tmp_path / "in", "--jobs", 1)
    scores = read_rows(tmp_path / "hw/grades/scores.csv")
    assert [scores[student]["total"] for student in ("right", "edited")] == ["2", "0"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"file": "quiz.md"}, "beside the set"),
        ({"file": "../class.csv"}, "beside the set"),
        ({"file": "other.csv"}, "no file other.csv"),
        ({"data": b"\xe9"}, "not UTF-8"),
        ({"data": b"1" * (MAX_BYTES + 1)}, "fewer rows"),
    ],
)
def test_an_unsuitable_file_is_refused(tmp_path, change, message):
    with pytest.raises(CourseError, match=message):
        load_set(write_set(tmp_path, **change))


def test_two_files_cannot_share_a_name(tmp_path):
    sets = write_set(tmp_path / "a"), write_set(tmp_path / "b", b"name,depth\na,1\n", id="other")
    with pytest.raises(CourseError, match="share a name"):
        run_command("assign", *sets, "--out", tmp_path / "hw")
