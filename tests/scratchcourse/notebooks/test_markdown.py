import pytest

from scratchcourse.errors import CourseError
from scratchcourse.notebooks.markdown import convert_myst


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("A {term}`cost`.", "A [cost](glossary.ipynb#cost-function)."),
        ("{term}`rates\n<learning rate>` here", "[rates](glossary.ipynb#learning-rate) here"),
        ("{term}`loess`", "[loess](glossary.ipynb#LOESS)"),
        (
            "```{glossary}\nAdam\n  One.\n\nLOESS\nLOWESS\n  Two\n  lines.\n```",
            "### Adam\n\nOne.\n\n### LOESS\n\n*Also: LOWESS.* Two\nlines.",
        ),
        ("{py:class}`~scratchfit.Ridge`", "`Ridge`"),
        ("{cite:t}`anscombe1973`", "Anscombe (1973)"),
        ("[set](../exercises/03-inference.md)", "[set](03-inference-exercises.ipynb)"),
        ("[a](how-to-use.md#reading-a-chapter)", "[a](how-to-use.ipynb#Reading-a-chapter)"),
        ("the [API](api.md), $x_{i}$", "the API, $x_{i}$"),
        (
            "```{admonition} Try\n:class: note\na\n\n$b$\n```\nc",
            "> **Try**\n> \n> a\n> \n> $b$\n\nc",
        ),
        ("```python\n{term}`x`\n```", "```python\n{term}`x`\n```"),
        (
            "| a |\n|---|\n| {term}`cost` |",
            "| a |\n|---|\n| [cost](glossary.ipynb#cost-function) |",
        ),
    ],
)
def test_myst_becomes_plain_markdown(myst, plain):
    assert convert_myst(myst, "chapters/page.md").strip() == plain


@pytest.mark.parametrize(
    "myst",
    ["```{note}\nx\n```", "{ref}`x`", "(label)=", "$$\nx\n$$ (eq)", "% remark", "![a](b.png)"],
)
def test_unsupported_myst_raises_with_its_line_number(myst):
    with pytest.raises(CourseError, match=r"chapters/page\.md, line 3"):
        convert_myst(f"Text.\n\n{myst}", "chapters/page.md")
