"""The backend for a running kernel: ipywidgets sliders that call the function on each change."""

import traceback
from html import escape
from typing import Any

import ipywidgets as widgets

from scratchcourse.explorers.definition import ExplorerDefinition, Slider
from scratchcourse.explorers.frame import render_style_element


def create_widget(explorer: ExplorerDefinition) -> widgets.VBox:
    """Return a new widget with the figure above its sliders."""
    sliders = list(map(_create_slider, explorer.labels, explorer.sliders.values()))
    figure = widgets.HTML(explorer.initial_frame.render_html(explorer.description))

    def redraw(_: Any) -> None:
        try:
            figure.value = explorer.render_frame([s.index for s in sliders]).render_html(
                explorer.description
            )
        except Exception as error:  # ipywidgets would only write it to the log console
            figure.value = f"<pre>{escape(''.join(traceback.format_exception_only(error)))}</pre>"

    rows = []
    for control, slider in zip(sliders, explorer.sliders.values(), strict=True):
        control.observe(redraw, "index")
        rows.append(
            widgets.HBox([control, _create_play_button(control, slider)])
            if slider.play
            else control
        )
    style = widgets.HTML(render_style_element(), layout={"display": "none"})
    return widgets.VBox([style, figure, *rows]).add_class("explorer-live")


def build_view_bundle(widget: widgets.Widget) -> dict[str, Any]:
    """Return the MIME bundle that displays `widget`, which ipywidgets 7 has no method for."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}


def _create_slider(label: str, slider: Slider) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(
        options=[(text, index) for index, text in enumerate(slider.value_labels)],
        value=slider.initial_index,
        description=label,
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "95%"},
    )


def _create_play_button(control: widgets.SelectionSlider, slider: Slider) -> widgets.Play:
    play = widgets.Play(
        slider.initial_index, max=len(slider.values) - 1, interval=slider.interval_ms
    )
    widgets.jslink((play, "value"), (control, "index"))
    return play
