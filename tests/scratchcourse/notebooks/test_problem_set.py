import pytest

from scratchcourse.exercises.bank import select_exercises
from scratchcourse.notebooks.problem_set import build_question_cells, build_solution_cells


@pytest.mark.parametrize("build_cells", [build_question_cells, build_solution_cells])
def test_a_demo_after_the_starter_follows_the_answer(build_cells):
    ((_, exercise),) = select_exercises(["ex01-build"])
    roles = [cell.metadata.scratchcourse.role for cell in build_cells(exercise, str)]
    assert roles[-3:] == ["check", "prose", "demo"]
    assert roles.count("demo") == 1
