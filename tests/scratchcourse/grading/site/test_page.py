import json
from dataclasses import replace

from bs4 import BeautifulSoup

from scratchcourse.exercises.bank import load_bank, load_set
from scratchcourse.exercises.parser import parse_set
from scratchcourse.grading.assignments.assignment import Assignment
from scratchcourse.grading.assignments.handout import build_handout
from scratchcourse.grading.assignments.roster import Person
from scratchcourse.grading.site.page import render_page

from ..support import CANARY_PATH


def render(exercises, roster=(), title="Homework"):
    assignment = Assignment("hw", title, "salt", exercises, ("set.md",) * len(exercises), roster)
    return render_page(assignment, json.dumps(build_handout(assignment)), [])


def test_the_page_does_not_depend_on_anything_private():
    """Nothing can be derived from a page that is identical for another key and another class."""
    text = CANARY_PATH.read_text(encoding="utf-8")
    for old, new in {
        "CANARY_": "OTHER_TEXT_",
        "- [x] The mean": "- [ ] The mean",
        "- [ ] The median": "- [x] The median",
        "np.sqrt(np.mean(r**2))": "np.mean(r * r) ** 0.5",
        "size=11": "size=12",
    }.items():
        assert old in text
        text = text.replace(old, new)
    ann, bob = Person("1", "Ann", frozenset()), Person("2", "Bob", frozenset())
    original = render(load_set(CANARY_PATH).exercises[:4], (ann,))
    assert render(parse_set(text, str(CANARY_PATH)).exercises[:4], (bob, ann)) == original


def test_no_exercise_id_collides_with_an_element_of_the_page():
    exercise = replace(load_set(CANARY_PATH).exercises[0], id="hand-in")
    page = BeautifulSoup(render((exercise,)), "html.parser")
    assert page.select("#hand-in") == page.select(".exercise")
    assert page.select(page.select("a")[-1]["href"]) == page.select(".answers")


def test_a_title_stays_text():
    title = '</title><script>alert("x")</script>'
    page = BeautifulSoup(render(load_set(CANARY_PATH).exercises, title=title), "html.parser")
    assert page.h1.text == page.title.text == title
    assert not any("alert" in script.text for script in page.select("script"))


def test_the_books_statements_render_without_leftover_markup():
    exercises = tuple(e for problem_set in load_bank() for e in problem_set.exercises)
    page = BeautifulSoup(render(exercises), "html.parser")
    assert [element["id"] for element in page.select(".exercise")] == [e.id for e in exercises]
    assert len(page.select(".assignment-hint")) == sum(bool(e.hint) for e in exercises)
    for element in page.select(".math, code, pre"):
        element.extract()
    assert [m for m in ("$$", "`", "**", "{term}", "](", "\\") if m in page.article.text] == []
