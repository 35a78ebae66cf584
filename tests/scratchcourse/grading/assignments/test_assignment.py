"""The stored format of an assignment."""

import json
import shutil

import pytest

from scratchcourse.errors import CourseError
from scratchcourse.grading.assignments.assignment import load_assignment

from ..support import SAVED_DIRECTORY


def test_a_later_format_is_refused_by_name(tmp_path):
    root = shutil.copytree(SAVED_DIRECTORY, tmp_path / "root")
    record = root / "hw/private/assignment.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"format": 99}))
    with pytest.raises(CourseError, match="later release"):
        load_assignment(root / "hw")
