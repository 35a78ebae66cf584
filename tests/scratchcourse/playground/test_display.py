import pytest
from bs4 import BeautifulSoup
from ipywidgets import SelectionSlider

from scratchcourse.explorers.display import BOOK_BUILD_VARIABLE
from scratchcourse.inpage.markup import insert_playground
from scratchcourse.playground import Playground, display
from scratchcourse.playground.session import Session
from scratchcourse.playground.widget import PlaygroundWidget


@pytest.fixture
def bundles(monkeypatch):
    displayed = []
    monkeypatch.setattr(display, "display", lambda bundle, raw: displayed.append(bundle))
    return displayed


def test_in_the_book_it_is_a_static_figure_that_links_to_its_state(bundles, monkeypatch):
    monkeypatch.setenv(BOOK_BUILD_VARIABLE, "1")
    playground = Playground(link="x=1,2,4&y=1,3,2&xlabel=<b>", leverage=True, controls=[])
    playground._ipython_display_()
    assert bundles[0].keys() == {"text/html", "text/plain"}
    page = BeautifulSoup(insert_playground(bundles[0]["text/html"], "../"), "html.parser")
    assert page.a["href"] == f"../{playground.link}"
    assert page.select_one(".explorer-xlabel").text == "<b>"
    assert "leverage h = 0.93" in page.text


def test_in_a_notebook_every_display_shows_the_same_widget(bundles, monkeypatch):
    monkeypatch.delenv(BOOK_BUILD_VARIABLE, raising=False)
    playground = Playground()
    playground._ipython_display_()
    playground._ipython_display_()
    assert bundles[0] == bundles[1]
    assert bundles[0]["application/vnd.jupyter.widget-view+json"]["model_id"]


def test_a_compact_widget_has_only_the_named_sliders_and_keeps_other_settings():
    session = Session(models="loess", window=True, query=4, robust_passes=1)
    before = session.settings
    row, _ = PlaygroundWidget(session, ["span"]).children
    (slider,) = row.children
    assert isinstance(slider, SelectionSlider)
    slider.value = 0.8
    assert session.settings == before | {"span": 0.8}
