"""The diagnosis of a sandbox that does not start."""

import sys

import pytest

from scratchcourse.errors import CourseError
from scratchcourse.grading.execution.sandbox import find_sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


@pytest.mark.parametrize(
    "error",
    [
        "setting up uid map: Permission denied",
        "loopback: Failed RTM_NEWADDR: Operation not permitted",
    ],
)
def test_an_apparmor_denial_names_the_profile(tmp_path, monkeypatch, error):
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho 'bwrap: {error}' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(
        CourseError, match=r"(?s)apparmor-profiles.*bwrap-userns-restrict"
    ) as raised:
        find_sandbox([])
    assert "install bubblewrap" not in str(raised.value)
