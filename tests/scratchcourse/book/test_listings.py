from html import escape

import pytest
from bs4 import BeautifulSoup
from nbformat import v4

from scratchcourse.book.listings import find_live_cell_errors, insert_listings

FIGURE = """from scratchcourse.explorers import Panel, Points, explorer
explorer(a=[0, 1, 2])(lambda a: Panel(Points([0, 1], [0, scale if a == 2 else 1])))"""


def create_cell(code, *tags, program=None):
    cell = v4.new_code_cell(code, metadata={"tags": list(tags)})
    if program:
        html = f"<div></div><template data-program>{escape(program)}</template>"
        cell.outputs = [v4.new_output("display_data", {"text/html": html})]
    return cell


@pytest.mark.parametrize(
    ("code", "tags", "expected"),
    [
        ("import scratchfit as sf\nscale = sf.datasets.load('cars', as_frame=False)[1][0]", [], ""),
        ("pass", [], "name 'scale' is not defined"),
        ("import scratchfit as sf\nsf.datasets.load('cars')", [], "pandas"),
        ("from scratchcourse import read_table", [], "scratchcourse.tables"),
        ("scale = 2", ["remove-input"], "can have no other"),
    ],
)
def test_live_cells_must_run_alone_with_the_pages_packages(code, tags, expected):
    cells = [
        create_cell("scale = 2"),
        create_cell(code, "live-cell", *tags),
        create_cell(FIGURE, "live-cell"),
    ]
    errors = find_live_cell_errors(v4.new_notebook(cells=cells))
    assert [(index, expected in message) for index, message in errors] == [(1, True)] * bool(
        expected
    )


def test_a_listing_is_editable_only_if_it_runs_in_the_page():
    programs = ["text = '</pre> \\\\1 & <b>'", "import scipy"]
    cells = [create_cell("figure", "remove-input", program=program) for program in programs]
    cells += [create_cell("figure", "live-cell", program="a"), create_cell("a\nb", program="a")]
    notebook = v4.new_notebook(cells=cells)
    insert_listings(notebook)
    html = "".join(cell.outputs[0].data["text/html"] for cell in notebook.cells)
    listings = BeautifulSoup(html, "html.parser").select("details:not([open])")
    assert [listing.pre.text.strip() for listing in listings] == programs
    assert [listing.has_attr("data-editable") for listing in listings] == [True, False]
    assert "template" not in html
