import pytest

from scratchcourse.grading.execution import batch

from .support import GradingHarness, compare_with_solutions


@pytest.fixture
def harness(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "evaluate_submission", compare_with_solutions)
    return GradingHarness(tmp_path)
