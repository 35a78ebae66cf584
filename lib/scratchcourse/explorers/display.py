"""Display an explorer through IPython, with the backend that suits a notebook or the book."""

import os
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from scratchcourse.explorers import markup, precomputed
from scratchcourse.explorers.definition import ExplorerDefinition, Slider
from scratchcourse.explorers.frame import render_style_element

#: The environment variable that is set while the book is built. Its readers have no kernel.
BOOK_BUILD_VARIABLE = "SCRATCHCOURSE_BOOK"


class Explorer(ExplorerDefinition):
    """A figure with sliders. Put it last in a cell to display it. See `explorer`."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = {"text/plain": self.description}
        if os.environ.get(BOOK_BUILD_VARIABLE):
            from scratchcourse.explorers.source import extract_program  # not in the page

            # `book.listings` turns this element into "Show the code".
            program = f"<template data-program>{escape(extract_program(self))}</template>"
            return bundle | {"text/html": precomputed.render_interactive(self) + program}
        # Front ends without widget support display the initial frame.
        bundle["text/html"] = render_style_element() + markup.render_static(self)
        if not self.sliders:
            return bundle
        from scratchcourse.explorers import live  # only a kernel has ipywidgets

        return bundle | live.build_view_bundle(live.create_widget(self))


def explorer(**sliders: Slider | Iterable[Any]) -> Callable[[Callable[..., Any]], Explorer]:
    """Turn a function into a figure with one slider for each argument.

    The function returns a `Panel`, or several, followed by any lines of text for the readout.
    Its docstring is the figure's alt text. With no sliders the figure is static, and its panels
    stack on a narrow screen.
    """
    by_name = {name: s if isinstance(s, Slider) else Slider(s) for name, s in sliders.items()}
    return lambda function: Explorer(function, by_name)
