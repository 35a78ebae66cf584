"""Check an executed page's live cells, and add "Show the code" to its other explorers."""

import html
import re

from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from scratchcourse.inpage.emulation import find_page_errors

LIVE_TAG = "live-cell"
_READ_ONLY_NOTE = (
    '<p class="answer-note">This code cannot run in the page, which has only NumPy, scratchfit and '
    "the standard library. To edit it, copy it into the notebook.</p>"
)
_PROGRAM = re.compile(r"<template data-program>(.*)</template>", re.DOTALL)


def find_live_cell_errors(notebook: NotebookNode) -> list[tuple[int, str]]:
    """Return the index of a live cell and a message, for each reason that it cannot run."""
    cells = {i: cell for i, cell in enumerate(notebook.cells) if LIVE_TAG in _get_tags(cell)}
    errors = [
        (i, f"has the tag {LIVE_TAG}, so it can have no other.")
        for i, cell in cells.items()
        if len(_get_tags(cell)) > 1
    ]
    if cells and (error := find_page_errors([[c.source for c in cells.values()]], sweep=True)[0]):
        rule = "They may use only each other, and the packages that the page has"
        errors.append((min(cells), f"starts the live cells, which fail alone. {rule}:\n{error}"))
    return errors


def insert_listings(notebook: NotebookNode) -> None:
    """Replace the program that follows each explorer with a listing, unless its cell shows it."""
    listings = []
    for cell in notebook.cells:
        for bundle in (output.get("data", {}) for output in cell.get("outputs", [])):
            if match := _PROGRAM.search(bundle.get("text/html", "")):
                bundle["text/html"], code = _PROGRAM.sub("", match.string), html.unescape(match[1])
                tags = _get_tags(cell)
                if LIVE_TAG not in tags and ("remove-input" in tags or code not in cell.source):
                    listings.append((bundle, code))
    errors = find_page_errors([[code] for _, code in listings])
    for (bundle, code), error in zip(listings, errors, strict=True):
        bundle["text/html"] += _render_listing(code, is_editable=not error)


def _get_tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))


def _render_listing(code: str, is_editable: bool) -> str:
    attribute, note = (" data-editable", "") if is_editable else ("", _READ_ONLY_NOTE)
    # A long listing scrolls, which a keyboard can do only if it is focusable.
    block = highlight(code, PythonLexer(), HtmlFormatter()).replace("<pre>", '<pre tabindex="0">')
    summary = "<summary>Show the code</summary>"
    return f'<details class="code-listing"{attribute}>{summary}{note}{block}</details>'
