import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np

from scratchcourse.exercises.checker import assignment, encode_specs
from scratchcourse.exercises.runner import PASSED_VISIBLE


def test_checks_load_only_numpy():
    code = (
        "import sys, numpy.random; before = set(sys.modules); import scratchcourse.exercises\n"
        "print(*{m.partition('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert set(run.stdout.split()) <= {"scratchcourse", "numpy"}


def test_an_assignment_does_not_reveal_the_correct_option(by_id, capsys):
    check = assignment(encode_specs([by_id["concept"].build_spec(include_key=False)]))
    for letter in "AB":
        exec("check('sample-concept')", {"check": check, "sample_concept": letter})
        assert capsys.readouterr().out == f"○ You chose {letter}. It is marked after you hand in.\n"


SAVED_HANDOUT = Path(__file__).parents[1] / "grading" / "saved" / "hw" / "private" / "blank.ipynb"
TWO_COLUMNS_ONLY = "def gradient(A, y, beta):\n    return (-2 * A.T @ (y - A @ beta))[:2]"


def test_an_assignment_claims_only_the_visible_checks(by_id, capsys):
    namespace = {
        "check": assignment(encode_specs([by_id["gradient"].build_spec(include_key=False)]))
    }
    exec(f"{TWO_COLUMNS_ONLY}\ncheck('sample-gradient')\ncheck()", namespace)
    assert capsys.readouterr().out.splitlines() == [
        "✓ Your answer passes the visible checks. Marking may try more cases.",
        "✓ sample-gradient: passed the visible checks",
    ]


def test_a_stored_handout_claims_only_the_visible_checks(capsys):
    cells = nbformat.read(SAVED_HANDOUT, 4).cells
    namespace = {}
    exec(next(cell.source for cell in cells if "check = assignment(" in cell.source), namespace)
    assert capsys.readouterr().out == f"Data fingerprint, NumPy {np.__version__}: mean=0.72056865\n"
    exec("mean = 0.5\ncheck('mean')", namespace)
    assert capsys.readouterr().out == f"✓ {PASSED_VISIBLE}\n"
