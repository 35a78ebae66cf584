"""The program that "Show the code" and `show_source` display for each of the book's explorers."""

import pkgutil
from importlib import import_module

import pytest

from scratchcourse import figures, show_source
from scratchcourse.explorers import Explorer
from scratchcourse.explorers.source import extract_program
from scratchcourse.inpage.execution import execute_cell

EXPLORERS = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(figures.__path__)
    for name, value in vars(import_module(f"{figures.__name__}.{module.name}")).items()
    if isinstance(value, Explorer)
}


@pytest.mark.parametrize("name", EXPLORERS)
def test_the_program_draws_the_explorers_initial_frame(name):
    expected = EXPLORERS[name]
    actual = execute_cell(extract_program(expected), "<program>", {"__name__": "__main__"})
    assert actual is not expected
    assert actual.initial_frame.regions == expected.initial_frame.regions


def test_show_source_displays_an_explorer_as_a_program(monkeypatch):
    displayed = []
    monkeypatch.setattr("scratchcourse.source_view.display", displayed.append)
    show_source(EXPLORERS["front.first_look"])
    text = displayed[0].data
    assert text.startswith("```python\n# From scratchcourse.figures.front\n")
    assert "import numpy as np" in text and "@explorer(" in text
    assert text.endswith("\nfirst_look\n```")


def test_a_program_has_no_type_annotations():
    program = extract_program(EXPLORERS["ch01.by_hand"])
    assert "def by_hand(intercept, slope):" in program and "color=FIT):" in program
    assert "_checks" not in program
