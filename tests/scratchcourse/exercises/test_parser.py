import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchcourse.errors import CourseError
from scratchcourse.exercises.model import KINDS
from scratchcourse.exercises.parser import parse_set


def serialize_public_fields(problem_set):
    """Return, as JSON, all the fields from which a student's notebook is built."""
    parts = [
        [
            e.build_spec(include_key=False),
            e.hint,
            [b.text for b in e.question],
            [o.text for o in e.options],
        ]
        for e in problem_set.exercises
    ]
    return json.dumps([problem_set.introduction, parts])


def test_sample_has_every_kind(sample):
    assert [exercise.kind for exercise in sample.exercises] == list(KINDS)


def test_the_docs_contain_the_sample(sample_text):
    docs = (Path(__file__).parents[3] / "docs" / "exercises.md").read_text(encoding="utf-8")
    for exercise in sample_text.split("\n## ")[1:]:
        assert exercise.strip() in docs


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("```python hidden", "```python hiden", "Did you mean 'hidden'"),
        ("```python solution", "```python", "a block opens"),
        ("```python solution", "```Python solution", "a block opens"),
        ("```python solution", "  ```python solution", "unindented"),
        ("```python solution", "```{code-cell} python", "a block opens"),
        ("```python hidden", "```python check hidden", "unexpected 'hidden'"),
        ("### Solution", "### Soluton", "Did you mean 'Solution'"),
        ("### Solution", "###Solution", "not a heading"),
        ("### Solution", "**Solution**", "not a heading"),
        ("### Solution", "## Solution", None),
        ("### Solution", "#### Solution", "'### Name'"),
        ("points: 3", "point: 3", "Did you mean 'points'"),
        ("points: 3", "points: three", "must be a number"),
        ("kind: implement", "kind: implment", "one of implement"),
        ("    ...", "    # Begin solution", "comments hide nothing"),
        ("    ...", "    ### BEGIN HIDDEN TESTS", "comments hide nothing"),
        ("    ...", "    return 1  # SOLUTION", "comments hide nothing"),
        ("    ...", "    return (", "not valid Python"),
        ("Differentiate one", "<!-- it is 2r -->", "HTML comment"),
        ("half=want / 2", "halve=want / 2", "no 'python wrong halve'"),
        ("want = np.array([-6.0, -4.0])", "want = solution.gradient(A, y, beta)", "only a hidden"),
        ("- [ ] It falls.", "- [] It falls.", "expected '- \\[ \\] option'"),
    ],
)
def test_a_typo_raises_with_its_line_number(sample_text, old, new, message):
    line = sample_text[: sample_text.index(old)].count("\n") + 1
    pattern = rf"^mine\.md:{line}: .*{message}" if message else r"^mine\.md:\d+: "
    with pytest.raises(CourseError, match=pattern):
        parse_set(sample_text.replace(old, new, 1), "mine.md")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("### Solution\n", "", "belongs under '### Solution'"),
        ("```python solution", "```python starter", "belongs before"),
        ("```python hidden", "```python setup", "belongs before"),
        ("minutes: 10\n", "", "has no minutes"),
        ("ban: library\n", "\nban: library\n", "with the other keys"),
        ("id: sample-repair", "id: sample-gradient", "already used"),
        ("seeded: yes\n", "", "needs 'seeded: yes'"),
        ("- 2: Names", "- 1: Names", "adds up to its 3 points"),
        ("- [x]", "- [ ]", "no option marked"),
        (", uphill=-want", "", "no check refers to"),
        ("beta)\n```\n", "beta)\n", "has not been closed"),
    ],
)
def test_an_incomplete_exercise_raises(sample_text, old, new, message):
    with pytest.raises(CourseError, match=message):
        parse_set(sample_text.replace(old, new, 1), "mine.md")


@settings(max_examples=200, deadline=None)
@given(data=st.data())
def test_no_typo_in_a_heading_or_fence_publishes_anything_private(sample, sample_text, data):
    lines = sample_text.split("\n")
    marker_indices = [n for n, line in enumerate(lines) if line.startswith(("##", "```"))]
    n = data.draw(st.sampled_from(marker_indices))
    start = data.draw(st.integers(0, len(lines[n])))
    stop = data.draw(st.sampled_from([start, start + 1, len(lines[n])]))
    lines[n] = (
        lines[n][:start] + data.draw(st.sampled_from(["", " ", "x", "#", "`"])) + lines[n][stop:]
    )
    try:
        published = serialize_public_fields(parse_set("\n".join(lines), "mine.md"))
    except CourseError:
        return
    for e in sample.exercises:
        private = [
            *e.hidden,
            *(b.text for b in e.worked_solution),
            *(o.explanation for o in e.options),
        ]
        for text in [*private, *(criterion.text for criterion in e.rubric)]:
            assert json.dumps(text)[1:-1] not in published
