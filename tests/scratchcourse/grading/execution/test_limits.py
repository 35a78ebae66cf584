"""Time and memory limits in the grader's own process."""

import os
import sys

import numpy as np
import pytest

from scratchcourse.grading.execution.errors import KernelError
from scratchcourse.grading.execution.limits import Limits, enforce_memory_limit, enforce_time_limit


def test_time_limit_interrupts_an_infinite_loop():
    killed = []
    limit = enforce_time_limit(0.05, os.getpid(), lambda: killed.append(1))
    with pytest.raises(KernelError, match="stopped after"), limit:
        while True:
            pass
    assert killed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_memory_limit_raises_memory_error():
    with pytest.raises(MemoryError), enforce_memory_limit(Limits().memory_megabytes):
        np.empty(4 * 10**9, dtype=np.uint8)
