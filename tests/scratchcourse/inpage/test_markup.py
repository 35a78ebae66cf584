import html
import json
import re
from pathlib import Path

from scratchcourse.exercises.bank import load_set
from scratchcourse.inpage.markup import insert_exercises

SAMPLE = load_set(Path(__file__).parents[1] / "exercises" / "sample.md")


def test_a_page_holds_every_exercise_and_every_check():
    page = insert_exercises("<h1>Sample</h1>", SAMPLE)
    exercises = json.loads(html.unescape(re.search('data-set="(.*?)"', page)[1]))["exercises"]
    assert [exercise["spec"] for exercise in exercises] == [
        e.build_practice_spec() if e.numpy_only else None for e in SAMPLE.exercises
    ]
    assert "solution.gradient" in page
