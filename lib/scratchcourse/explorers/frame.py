"""One frame of an explorer: its panels and readout, as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from scratchcourse.explorers.axes import Axes, get_tick_length, replace_minus_signs
from scratchcourse.explorers.panel import MARGIN_WIDTH, Panel

STYLE_SHEET = Path(__file__).with_name("explorer.css")


@dataclass(frozen=True)
class Frame:
    """`regions` holds four lists of markup per panel, and then the lines of the readout."""

    axes: list[Axes]
    regions: list[list[str]]

    @classmethod
    def from_content(
        cls,
        content: Panel | Sequence[Panel | str],
        initial_frame: "Frame | None",
        size: tuple[int, int] | None = None,
    ) -> "Frame":
        """Render the `content` that an explorer's function returned.

        `size` is each panel's nominal size in pixels. By default it depends on their number.
        """
        parts = content if isinstance(content, list | tuple) else [content]
        panels = [part for part in parts if isinstance(part, Panel)]
        lines = [escape(replace_minus_signs(part)) for part in parts if isinstance(part, str)]
        if not panels or len(panels) + len(lines) != len(parts):
            raise TypeError("An explorer returns one or more Panels, and any lines of text.")
        if initial_frame and len(panels) != len(initial_frame.axes):
            raise ValueError(
                f"This frame has {len(panels)} panels and the initial frame has "
                f"{len(initial_frame.axes)}. Every frame needs the same number."
            )
        size = size or {1: (422, 280), 3: (280, 255)}.get(len(panels), (350, 260))
        axes = [
            p.build_axes(*size, initial_frame.axes[i] if initial_frame else None)
            for i, p in enumerate(panels)
        ]
        regions = [
            r for panel, a in zip(panels, axes, strict=True) for r in panel.render_regions(a)
        ]
        return cls(axes, [*regions, lines])

    def render_html(self, description: str) -> str:
        """Return the frame as HTML, with each fragment in an element that `explorer.js` updates."""
        panels = "".join(self.render_panel(i) for i in range(len(self.axes)))
        return (
            f'<div class="explorer-panels" role="img" aria-label="{escape(description)}">{panels}'
            f'</div><div class="explorer-readout" role="status" data-region="span">'
            f"{_wrap_each(self.regions[-1], 'span')}</div>"
        )

    def render_panel(self, index: int) -> str:
        """Return HTML for one panel, with the dimensions that `explorer.css` lays it out by."""
        title, grid, marks, legend = self.regions[4 * index : 4 * index + 4]
        axes = self.axes[index]
        style = (
            f"--width:{axes.width + MARGIN_WIDTH * axes.is_visible};"
            f"--aspect:{axes.width / axes.height:.4f};--tick-length:{get_tick_length(axes.y)}"
        )
        flags = " data-axes" * axes.is_visible + " data-fixed-aspect" * axes.has_fixed_aspect
        return (
            f'<div class="explorer-panel" style="{style}"{flags}>'
            f'<div class="explorer-title" data-region="span">{_wrap_each(title, "span")}</div>'
            '<div class="explorer-plot"><div class="explorer-area">'
            f'<div class="explorer-axes" aria-hidden="true" data-region="span">'
            f"{_wrap_each(grid, 'span')}</div>"
            f'<svg class="explorer-marks" aria-hidden="true" data-region="g">'
            f"{_wrap_each(marks, 'g')}</svg></div></div>"
            f'<div class="explorer-legend" data-region="span">{_wrap_each(legend, "span")}</div>'
            "</div>"
        )


def render_style_element() -> str:
    """Return the style sheet as a `<style>` element, because a notebook cannot link to it."""
    return f"<style>{STYLE_SHEET.read_text(encoding='utf-8')}</style>"


def _wrap_each(fragments: list[str], tag: str) -> str:
    return "".join(f"<{tag}>{fragment}</{tag}>" for fragment in fragments)
