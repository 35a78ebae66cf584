"""The bank's checks reject every faulty mutant of each solution. Select a set with `-k ex04`."""

import re

import numpy as np
import pytest

from scratchcourse.exercises.bank import load_bank
from scratchcourse.exercises.runner import run_answer

from .equivalent_mutants import EQUIVALENT_MUTANTS
from .mutation import PRELUDE, generate_mutants

EXERCISES = {e.id: e for problem_set in load_bank() for e in problem_set.exercises if e.checks}
# In the other kinds, most constants are data that the student is free to choose.
FUNCTION_KINDS = ("implement", "repair", "derive")
OMISSION = re.compile(
    "returned None|is None. Is a `return`|`return self`|has no `return`|asserts nothing"
)
# Without this early return the function goes on to return a wrong number.
EARLY_RETURNS = {"drop return: np.inf"}

pytestmark = pytest.mark.filterwarnings("ignore")  # Mutants overflow and divide by zero.


def run_mutant(exercise, code):
    """Return the first failure. On one student's data, a faulty number may be within tolerance."""
    np.random.seed(0)  # noqa: NPY002 (some mutants draw from the global generator)
    for student in ["", "ada"] if exercise.seeded else [""]:
        result = run_answer(exercise.build_practice_spec(), code, student=student)
        if result.status != "passed":
            break
    return result


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_only_equivalent_mutants_pass(exercise):
    assert run_mutant(exercise, PRELUDE + exercise.solution).status == "passed"
    survivors = set()
    mutate_operands = exercise.kind in FUNCTION_KINDS
    for mutant in generate_mutants(exercise.solution, mutate_operands=mutate_operands):
        result = run_mutant(exercise, mutant.code)
        if result.status == "passed":
            survivors.add(mutant.description)
        elif mutant.description.startswith("drop ") and mutant.description not in EARLY_RETURNS:
            assert OMISSION.search(result.message), mutant.description
    reasons = EQUIVALENT_MUTANTS.get(exercise.id, {})
    assert survivors == {description for group in reasons.values() for description in group}


def test_equivalent_mutants_name_existing_exercises():
    assert EQUIVALENT_MUTANTS.keys() <= EXERCISES.keys()
