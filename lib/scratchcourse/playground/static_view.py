"""A playground as a static figure, shown without Python, in print, and while Python starts."""

import json
from html import escape

from scratchcourse.playground import figure
from scratchcourse.playground.session import Session

#: The playground's page, relative to the book's front page.
PAGE = "playground.html"


def render_static(session: Session) -> str:
    """Render `session` as HTML. If it has no overlay, the readout gives each fit's equation."""
    content, snapshot = session.build_content(), session.get_snapshot()
    if not snapshot["readout"]:
        content += [
            report["note"] or f"{report['equation']}, with a training RMSE of {report['rmse']}"
            for report in snapshot["fits"]
        ]
    fit_names = ", ".join(report["label"] for report in snapshot["fits"]) or "none"
    description = f"A scatter plot of {len(session.scene.x)} points. Fitted curves: {fit_names}."
    return figure.render_frame(content).render_html(description)


def render_embedded(session: Session, controls: list[str] | None) -> str:
    """Render `session` for a chapter, with the button that starts it and a link to `PAGE`."""
    link = escape(session.link)
    return (
        f'<div class="playground" data-link="{link}" '
        f'data-controls="{escape(json.dumps(controls))}">{render_static(session)}'
        '<div class="playground-row playground-footer">'
        '<button type="button" name="start">Drag the points</button>'
        f'<a href="{PAGE}#{link}">Open in the playground</a></div></div>'
    )
