"""Display a playground through IPython: a widget in a notebook, and a figure in the book."""

import os
from functools import cached_property
from typing import Any

from IPython.display import display

from scratchcourse.explorers.display import BOOK_BUILD_VARIABLE
from scratchcourse.explorers.frame import render_style_element
from scratchcourse.playground.scene import DEFAULT_PRESET, Array, Scene, load_preset
from scratchcourse.playground.session import Session
from scratchcourse.playground.settings import validate_controls
from scratchcourse.playground.static_view import PAGE, render_embedded, render_static


class Playground:
    """Fit curves to points that you place by hand, and read the points back as `x` and `y`.

    Parameters
    ----------
    x, y : array of shape (n,), optional
        Points to start from, at most 500. The axes take their labels from pandas columns.
    preset : str
        The data set to use without `x` and `y`, such as "wave" or "outliers".
    link : str, optional
        The URL of a playground in the book, to take its points and settings instead.
    controls : list of str, optional
        The sliders of a compact playground, such as ``["span"]``, or ``[]`` for none. It omits the
        other controls and the table of errors.
    **settings
        Initial values of the controls, such as ``models=["line", "loess"], span=0.3``.
    """

    def __init__(
        self,
        x: Any = None,
        y: Any = None,
        *,
        preset: str = DEFAULT_PRESET,
        link: str | None = None,
        controls: list[str] | None = None,
        **settings: Any,
    ) -> None:
        self._controls = None if controls is None else validate_controls(controls)
        self._session = Session.from_link(link) if link else Session(load_preset(preset))
        self._session.update(None if x is None and y is None else _create_scene(x, y), **settings)

    @property
    def x(self) -> Array:
        """The points' x, in their current state, with shape (n,)."""
        return self._session.scene.x.copy()

    @property
    def y(self) -> Array:
        """The points' y, in their current state, with shape (n,)."""
        return self._session.scene.y.copy()

    @property
    def link(self) -> str:
        """This playground's URL, relative to the book's front page."""
        return f"{PAGE}#{self._session.link}"

    @cached_property
    def _widget_bundle(self) -> dict[str, Any]:
        # The book's build needs no widget, and ipywidgets is slow to import.
        from scratchcourse.explorers.live import build_view_bundle
        from scratchcourse.playground.widget import PlaygroundWidget

        return build_view_bundle(PlaygroundWidget(self._session, self._controls))

    # Colab attaches its custom widget manager to `display` messages, and not to a cell's result.
    def _ipython_display_(self) -> None:
        if os.environ.get(BOOK_BUILD_VARIABLE):
            bundle = {"text/html": render_embedded(self._session, self._controls)}
        else:  # front ends without widget support display the static figure
            static = f'<div class="explorer-static">{render_static(self._session)}</div>'
            bundle = self._widget_bundle | {"text/html": render_style_element() + static}
        display(bundle | {"text/plain": "A curve-fitting playground."}, raw=True)


def _create_scene(x: Any, y: Any) -> Scene:
    if x is None or y is None:
        raise ValueError(f"{'x' if x is None else 'y'} is missing. Give both x and y, or neither.")
    labels = getattr(x, "name", None) or "x", getattr(y, "name", None) or "y"
    return Scene.create(x, y, None, *labels)
