import pytest

from scratchcourse.errors import CourseError
from scratchcourse.notebooks.markdown import convert_myst

OPTIONS = "- [ ] `up`, as $a_1 < b_1$\n  No {term}`slope`.\n- [x] Down\n  Yes,\n  down."


def convert_prediction(options):
    return convert_myst(f"```{{admonition}} Predict\n:class: predict\nWhy?\n\n{options}\n```", "p")


def test_a_notebook_hides_each_response_under_its_option():
    text = convert_prediction(OPTIONS).replace("> \n> ", "> ").replace("\n> ", " ")
    assert "[x]" not in text
    assert (
        "<details><summary><strong>A.</strong> <code>up</code>, as $a_1 < b_1$</summary> "
        "**A is not correct.** No [slope](glossary.ipynb#slope). </details>"
    ) in text
    assert "Down</summary> **B is correct.** Yes, down. </details>" in text


def test_a_notebook_hides_the_notice():
    text = convert_myst("```{admonition} Notice\n:class: notice\nIt falls.\n```", "p")
    assert text.startswith("<details>") and "</summary>\n\nIt falls." in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("- [x] Down\n  Yes.", "two to four"),
        (OPTIONS + "\n- [ ] Other\n  No." * 3, "two to four"),
        (OPTIONS.replace("[x]", "[ ]"), "exactly one"),
        (OPTIONS.replace("[ ]", "[x]"), "exactly one"),
        (OPTIONS + "\n- [ ] Other", "a response|indented response"),
        (OPTIONS.replace("Down", "{term}`loss`"), "link or a role"),
        (OPTIONS + "\n\nMore text.", "or an indented line"),
    ],
)
def test_an_invalid_question_is_rejected_with_its_location(options, message):
    with pytest.raises(CourseError, match=rf"p:\d+: .*({message})"):
        convert_prediction(options)


def test_a_box_without_options_is_an_open_question():
    assert convert_prediction("").strip() == "> **Predict**\n> \n> Why?"
