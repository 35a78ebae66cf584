"""Run `check` in an IPython kernel."""

import nbclient
from nbformat.v4 import new_code_cell, new_notebook


def test_messages_under_an_ipython_kernel():
    header = "def r_squared(y, y_hat):\n    "
    answers = {
        "": "is not defined. Run the cell",
        header + "return y - y.mean": "Line 2, in r_squared: return y - y.mean\n",
        header + "1 - np.var(y_hat)": "returned None. Is a `return` missing?\nCall: r_squared(",
        header + "return 1 - np.sum((y - y_hat) ** 2) / 14": "Call: r_squared(\n    y=np.array([",
        header + "return 1 - np.mean((y - y_hat) ** 2) / y.var()": "✓ Correct.\n",
    }
    sources = [
        "import numpy as np\nfrom scratchcourse.exercises import practice\n"
        "check = practice('01-linear-regression')"
    ]
    for answer in answers:
        sources += [answer, "check('ex01-r-squared')"]
    notebook = nbclient.execute(new_notebook(cells=list(map(new_code_cell, sources))))
    for cell, expected in zip(notebook.cells[2::2], answers.values(), strict=True):
        assert expected in "".join(output.text for output in cell.outputs)
