"""The grader uses every cell, and deducts no points for its own failures.

The exercises `gradient`, `slope`, `error` and `choice` are worth 3, 3, 4 and 1 points.
"""

import base64
import json
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from scratchcourse.grading.assignments.assignment import load_assignment

from ...scratchcourse.grading.support import QUIZ_PATH, SubmissionBuilder, read_rows, run_command

pytestmark = pytest.mark.usefixtures("require_sandbox")

CONCEPT = """
## Choice
id: choice
kind: concept
difficulty: easy
minutes: 1
points: 1

Which is least affected by an outlier?

### Options

- [ ] The mean.
  Any one point can move it without bound.
- [x] The median.
  It depends on the order alone.
- [ ] The range.
  An outlier sets it.
"""
SLOPE = "slope = np.cov(x, y)[0, 1] / np.var(x, ddof=1)"
RMS = "def rms(r):\n    return np.sqrt(np.mean(r**2))"
RMS_STARTER = "def rms(r):\n    ..."
RMS_WRONG = "def rms(r):\n    return np.mean(r**2)"
RMS_VISIBLE_ONLY = "def rms(r):\n    return 5"
RMS_WITH_HELPER = "def rms(r):\n    return np.sqrt(np.mean(square(r)))"
SQUARE = "def square(r):\n    return r**2"
IMAGE = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(1_600_000)).decode()


def replace_cell(exercise, *cells, role="answer"):
    """Return an edit that replaces one cell of `exercise` with `cells`."""

    def edit(submission):
        index = submission.find_index(exercise, role)
        submission.cells[index : index + 1] = [
            new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells
        ]

    return edit


def create_executed_cell(source, output="", count=1):
    """Return a code cell that was saved after it ran without an error."""
    outputs = [new_output("stream", text=output)] if output else []
    return new_code_cell(source, execution_count=count, outputs=outputs)


def insert_after_check(exercise, *cells):
    return replace_cell(exercise, f'check("{exercise}")', *cells, role="check")


def surround_answer(exercise, source):
    """Return an edit that adds a cell of `source` on each side of the answer cell."""

    def edit(submission):
        index = submission.find_index(exercise)
        submission.add_cell(source, index + 1).add_cell(source, index)

    return edit


def prepend_cell(source):
    return lambda submission: submission.add_cell(source, 1)


def append_cell(source):
    return lambda submission: submission.add_cell(source)


def use_pool(import_statement, constructor):
    return replace_cell(
        "error",
        f"{import_statement}\n{SQUARE}\n"
        f"with {constructor} as pool:\n    exponent = 2 / sum(pool.map(square, [2]))",
        f"def rms(r):\n    with {constructor} as pool:\n"
        "        return np.mean(list(pool.map(square, r))) ** exponent",
    )


def convert_to_deepnote(notebook):
    notebook.update(nbformat="4", nbformat_minor="0")
    for cell in notebook["cells"]:
        cell["metadata"] = {"cell_id": cell.pop("id"), "deepnote_cell_type": cell["cell_type"]}


def remove_optional_keys(notebook):
    del notebook["metadata"], notebook["nbformat"]
    for cell, metadata in zip(notebook["cells"], [None, [], {}] * 99, strict=False):
        cell.update(metadata=metadata, outputs=None, attachments=None)
    notebook["cells"] += [{"cell_type": "code", "source": None}, {"cell_type": "sql"}]


def set_newer_python(notebook):
    notebook["metadata"]["language_info"] = {"name": "python", "version": "3.99.0"}


SCORED = {
    "scratch-after-check": (11, insert_after_check("slope", "slope = 0")),
    "scratch-before-check": (
        11,
        replace_cell("slope", SLOPE, "for slope in [1, 2]: pass", "del slope"),
    ),
    "scratch-in-check-cell": (
        11,
        replace_cell("slope", f'{SLOPE}\ncheck("slope")\nslope = 0'),
        replace_cell("slope", role="check"),
    ),
    "wrong-edit-after-check": (
        8,
        replace_cell("slope", create_executed_cell("slope = 0", count=9)),
        replace_cell("slope", create_executed_cell('check("slope")', "✓ Correct."), role="check"),
    ),
    "scratch-mutates": (
        11,
        replace_cell("slope", f"{SLOPE}\nslope = np.array([slope])", "slope.put(0, 9)"),
    ),
    "scratch-redefines-helper": (
        11,
        replace_cell("error", RMS_WITH_HELPER, SQUARE, "square = 3", "%reset -f"),
    ),
    "scratch-needs-package": (
        11,
        insert_after_check("slope", "import absent\nslope = absent.fit(x, y)"),
    ),
    "scratch-reuses-choice": (11, insert_after_check("choice", "choice = 0.5")),
    "improved-after-check": (
        11,
        replace_cell("error", RMS_VISIBLE_ONLY),
        insert_after_check("error", RMS),
    ),
    "accepted-scratch-after-check": (11, insert_after_check("error", RMS_VISIBLE_ONLY)),
    "accepted-scratch-before-check": (11, replace_cell("error", RMS, RMS_VISIBLE_ONLY)),
    "accepted-scratch-around-answer": (11, surround_answer("error", RMS_VISIBLE_ONLY)),
    "two-wrong-answers": (7, replace_cell("error", RMS_WRONG, RMS_VISIBLE_ONLY)),
    "guesses-at-choice": (
        10,
        replace_cell("choice", *(f'choice = "{c}"\ncheck("choice")' for c in "ABC")),
    ),
    "unused-imports": (
        11,
        prepend_cell("from google.colab import drive\ndrive.mount('/content')\n%cd /content/drive"),
        replace_cell("slope", f"import absent, math\nimport numpy.absent\n{SLOPE} * math.cos(0)"),
        replace_cell("error", "def rms(r):\n    import absent\n    return np.sqrt(np.mean(r**2))"),
    ),
    "unused-file": (
        11,
        replace_cell(
            "slope", f"notes = open('/home/me/notes').read()\nx.tofile('/home/me/x')\n{SLOPE}"
        ),
    ),
    "failed-command": (
        11,
        replace_cell("slope", f"import subprocess\nsubprocess.check_call('false')\n{SLOPE}"),
    ),
    "unknown-magic": (11, replace_cell("slope", f"%tensorflow_version 2.x\n{SLOPE}")),
    "import-with-fallback": (
        11,
        replace_cell(
            "error",
            "try:\n    from absent import sqrt\nexcept ImportError:\n    from math import sqrt\n"
            "def rms(r):\n    return sqrt(np.mean(r**2))",
        ),
    ),
    "wrong-with-unused-imports": (
        4,
        prepend_cell("from absent import *"),
        replace_cell(
            "slope", "from google.colab import files\nslope = 0\nfiles.download(str(slope))"
        ),
        replace_cell("error", RMS_STARTER),
        append_cell("from google.colab import files\nfiles.download('hw.ipynb')"),
    ),
    "process-pool": (11, use_pool("import multiprocessing", "multiprocessing.Pool(2)")),
    "thread-pool": (11, use_pool("from multiprocessing import pool as p", "p.ThreadPool(2)")),
    "executor": (11, use_pool("from concurrent import futures", "futures.ProcessPoolExecutor(2)")),
    "notebook-features": (
        11,
        replace_cell(
            "slope",
            "from __future__ import annotations\nimport asyncio, ipywidgets\n"
            "await asyncio.sleep(0)\nipywidgets.interact(lambda a: display(a), a=(0, 1))\n"
            "%config InlineBackend.figure_format = 'retina'\nnp.cov?\n"
            "variance = %time np.var(x, ddof=1)",
            "%%writefile helper.py\nfrom numpy import cov",
            "%%time\nimport absent, helper\nslope = helper.cov(x, y)[0, 1] / variance",
        ),
    ),
    "markdown-and-raw": (
        11,
        replace_cell("slope", new_markdown_cell(SLOPE)),
        replace_cell("error", new_raw_cell(RMS)),
        replace_cell("choice", new_markdown_cell('choice = "B"')),
    ),
    "code-among-sentences": (
        11,
        replace_cell("slope", "slope = 0", new_markdown_cell(f"I used:\n```python\n{SLOPE}\n```")),
        replace_cell("error", new_markdown_cell(f"My helper is this.\n{SQUARE}"), RMS_WITH_HELPER),
    ),
    "wrong-in-markdown": (7, replace_cell("error", new_markdown_cell(RMS_WRONG))),
    "remarks": (
        4,
        replace_cell("slope", "slope = 0", new_markdown_cell("I get slope = 0, which seems odd.")),
        replace_cell("error", RMS_STARTER, new_markdown_cell("I ran out of time.")),
    ),
    "inline-image": (
        11,
        insert_after_check("slope", new_markdown_cell(f"![](data:image/png;base64,{IMAGE})")),
    ),
    "deepnote": (11,),
    "no-optional-keys": (11,),
    "syntax-error-after-last-run": (8, replace_cell("slope", create_executed_cell("slope = ("))),
    "error-in-function": (7, replace_cell("error", "def rms(r):\n    return r.mean / 2")),
}
# The exercise that is flagged, a part of the reason, and the edits.
FLAGGED = {
    "needs-package": (
        "slope",
        "absent",
        replace_cell("slope", "import absent", "slope = absent.f(x)"),
    ),
    "needs-package-in-function": (
        "error",
        "google.colab",
        prepend_cell("from google.colab import files"),
        replace_cell("error", "def rms(r):\n    return files.rms(r)"),
    ),
    "needs-decorator": (
        "error",
        "absent",
        replace_cell("error", f"from absent import jit\n@jit\n{SQUARE}", RMS_WITH_HELPER),
    ),
    "needs-star-import": (
        "error",
        "absent",
        replace_cell("error", "from absent import *", RMS_WITH_HELPER),
    ),
    "needs-file": (
        "slope",
        "mine.csv",
        replace_cell(
            "slope",
            "import pandas as pd\nparts = []\nparts.append(pd.read_csv('mine.csv').y[0])",
            "slope = sum(parts)",
        ),
    ),
    "error-is-caught": (
        "slope",
        "absent",
        replace_cell("slope", f"try:\n    import absent\n    {SLOPE}\nexcept Exception:\n    pass"),
    ),
    "assigned-as-global": (
        "slope",
        "absent",
        replace_cell(
            "slope", "import absent\ndef fit():\n    global slope\n    slope = absent.f(x)", "fit()"
        ),
    ),
    "needs-script": ("slope", "mine.py", replace_cell("slope", "slope = ...", "%run mine.py")),
    "needs-variable": (
        "slope",
        "MINE",
        replace_cell("slope", "import os\nslope = os.environ['MINE']"),
    ),
    "needs-input": ("slope", "keyboard", replace_cell("slope", "slope = float(input())")),
    "cells-out-of-order": (
        "slope",
        "ran for the student",
        replace_cell(
            "slope",
            create_executed_cell("slope = result"),
            create_executed_cell(f"result = {SLOPE[8:]}"),
        ),
    ),
    "scratch-above-answer": (
        "slope",
        "another order",
        replace_cell("slope", create_executed_cell("y = x", count=9), create_executed_cell(SLOPE)),
        replace_cell("slope", create_executed_cell('check("slope")', "✓ Correct."), role="check"),
    ),
    "newer-python": (
        "slope",
        "SyntaxError",
        replace_cell("slope", create_executed_cell("slope = x ?? y")),
    ),
    "other-library-version": (
        "error",
        "AttributeError",
        replace_cell("error", "def rms(r):\n    return np.removed_function(r)"),
        replace_cell("error", create_executed_cell('check("error")', "✓ Correct."), role="check"),
    ),
    "choice-in-prose": (
        "choice",
        "text of cell",
        replace_cell("choice", new_markdown_cell("Answer: B")),
    ),
    "choice-changed": ("choice", "but wrong after", insert_after_check("choice", 'choice = "C"')),
    "guesses-at-hidden-check": (
        "error",
        "but wrong after",
        replace_cell("error", RMS_VISIBLE_ONLY, RMS, RMS_VISIBLE_ONLY),
    ),
    "corrected-in-last-cell": (
        "error",
        "but wrong after",
        replace_cell("error", RMS_VISIBLE_ONLY),
        append_cell(RMS),
    ),
    "second-answer-in-markdown": (
        "error",
        "second",
        replace_cell("error", new_markdown_cell(RMS), RMS_VISIBLE_ONLY),
    ),
    "killed": (
        "slope",
        "SIGKILL",
        replace_cell("slope", f"import os\nos.kill(os.getpid(), 9)\n{SLOPE}"),
    ),
}
FILE_EDITS = {
    "deepnote": convert_to_deepnote,
    "no-optional-keys": remove_optional_keys,
    "newer-python": set_newer_python,
}
POINTS = {"gradient": "3", "slope": "3", "error": "4", "choice": "1"}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    root = tmp_path_factory.mktemp("execution")
    output_directory, inbox = root / "hw", root / "inbox"
    edits = {name: case[1:] for name, case in SCORED.items()}
    edits |= {name: case[2:] for name, case in FLAGGED.items()}
    (root / "quiz.md").write_text(QUIZ_PATH.read_text("utf-8") + CONCEPT, "utf-8")
    (root / "roster.csv").write_text("\n".join(["username", *edits]))
    run_command(
        "assign", root / "quiz.md", "--out", output_directory, "--roster", root / "roster.csv"
    )
    exercises = load_assignment(output_directory).exercises
    inbox.mkdir()
    for name in edits:
        submission = SubmissionBuilder(
            output_directory / "students" / name / "hw.ipynb"
        ).fill_solutions(exercises)
        for edit in edits[name]:
            edit(submission)
        notebook = json.loads(nbformat.v4.writes(submission.notebook))
        if name in FILE_EDITS:
            FILE_EDITS[name](notebook)
        (inbox / f"{name}.ipynb").write_text(json.dumps(notebook))
    run_command("grade", output_directory, inbox)
    grades = output_directory / "grades"
    return SimpleNamespace(scores=read_rows(grades / "scores.csv"), feedback=grades / "feedback")


@pytest.mark.parametrize("name", SCORED)
def test_fair_score(batch, name):
    assert batch.scores[name]["total"] == str(SCORED[name][0]), batch.scores[name]


@pytest.mark.parametrize("name", FLAGGED)
def test_only_the_affected_exercise_is_flagged(batch, name):
    exercise, reason = FLAGGED[name][:2]
    row = batch.scores[name]
    assert {column: row[column] for column in POINTS} == POINTS | {exercise: ""}, row
    assert (row["total"], row["status"]) == ("", "flagged")
    assert reason in row["notes"]


def test_feedback_quotes_the_line_that_raised(batch):
    page = (batch.feedback / "error-in-function.html").read_text("utf-8")
    assert "Line 2, in rms: return r.mean / 2" in page
