"""HTML for an explorer's initial frame and sliders, which `explorer.js` connects to frames."""

import json
from html import escape

from scratchcourse.explorers.definition import ExplorerDefinition, Slider


def render_static(explorer: ExplorerDefinition) -> str:
    """Return HTML for the initial frame only."""
    html = explorer.initial_frame.render_html(explorer.description)
    return f'<div class="explorer-static">{html}</div>'


def render_explorer(explorer: ExplorerDefinition, extra_html: str = "") -> str:
    """Return HTML for the initial frame, any sliders, and `extra_html` after those sliders."""
    if not explorer.sliders:
        return render_static(explorer)
    controls = "".join(map(_render_control, explorer.labels, explorer.sliders.values()))
    return (
        f'<div class="explorer" data-name="{escape(explorer.function.__name__)}">'
        f"{explorer.initial_frame.render_html(explorer.description)}"
        f'<div class="explorer-controls">{controls}</div>{extra_html}</div>'
    )


def _render_control(label: str, slider: Slider) -> str:
    name, text = escape(label), escape(slider.value_labels[slider.initial_index])
    button = (
        f'<button type="button" aria-label="play {name}" aria-pressed="false" '
        f'data-interval-ms="{slider.interval_ms}" disabled></button>'
    )
    return (
        f'<div class="explorer-control"><span aria-hidden="true">{name}</span>'
        f'<input type="range" min="0" max="{len(slider.values) - 1}" '
        f'value="{slider.initial_index}" '
        f'aria-label="{name}" aria-valuetext="{text}" autocomplete="off" '
        f'data-labels="{escape(json.dumps(slider.value_labels))}" disabled>'
        f'<span class="explorer-value" aria-hidden="true" '
        f'style="min-width:{max(map(len, slider.value_labels))}ch">{text}</span>'
        f"{button if slider.play else '<span></span>'}</div>"
    )
