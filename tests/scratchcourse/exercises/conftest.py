from pathlib import Path

import pytest

from scratchcourse.exercises.bank import load_set

SAMPLE = Path(__file__).with_name("sample.md")


@pytest.fixture(scope="session")
def sample_text():
    return SAMPLE.read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def sample():
    return load_set(SAMPLE)


@pytest.fixture(scope="session")
def by_id(sample):
    return {exercise.id.removeprefix("sample-"): exercise for exercise in sample.exercises}
