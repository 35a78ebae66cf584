"""The playground's panels, built from the explorers' marks."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from scratchcourse import style
from scratchcourse.explorers import HLine, Line, Panel, Points, Segments
from scratchcourse.explorers.frame import Frame
from scratchcourse.explorers.marks import Mark
from scratchcourse.playground.fits import get_fitted_values
from scratchcourse.playground.scene import Array, Scene
from scratchcourse.playground.training import Training

#: A colour and a dash pattern for each curve, so that none is identified by colour alone.
LINE_STYLES = {
    "line": (style.FIT, ""),
    "polynomial": (style.ACCENT, "12 4"),
    "loess": (style.TRUTH, "7 4"),
    "rbf": (style.PURPLE, "12 4 2 4"),
    "huber": (style.GOLD, "2 4"),
    "descent": (style.PURPLE, ""),
    "optimum": (style.ACCENT, "7 4"),
}
#: The largest size of a panel in pixels, which sets the precision of its paths.
PANEL_SIZE = (860, 420)


def build_line(name: str, x: Array, y: Array, label: str = "") -> Line:
    """Return a line in the style `LINE_STYLES[name]`."""
    color, pattern = LINE_STYLES[name]
    return Line(
        x, y, label=label, color=color, width=2.5, dashed=bool(pattern), dash_pattern=pattern
    )


@cache
def render_key(name: str, label: str) -> str:
    """Return HTML for the legend entry of the curve `name`."""
    return build_line(name, np.empty(0), np.empty(0), label).render_legend()


def build_residuals(name: str, scene: Scene, curve: Array) -> Segments:
    """Return a segment from each point to `curve`, in the colour of the curve `name`."""
    y_hat = get_fitted_values(scene, curve)
    return Segments(scene.x, scene.y, scene.x, y_hat, color=LINE_STYLES[name][0], opacity=0.6)


def build_data_panel(scene: Scene, marks: Sequence[Mark]) -> Panel:
    """Return the points of `scene`, drawn over `marks`."""
    left, right, bottom, top = scene.box
    return Panel(
        *marks,
        Points(scene.x, scene.y, size=3.5 if len(scene.x) > 60 else 4.5, opacity=1),
        xlabel=scene.xlabel,
        ylabel=scene.ylabel,
        xlim=(left, right),
        ylim=(bottom, top),
    )


def build_cost_panel(training: Training) -> Panel:
    """Return the cost at each step and its minimum, on a log axis of whole decades."""
    marks: list[Mark] = []
    low, high = 0, 1
    if len(training.scene.x):
        steps, costs = np.array(training.history).T
        costs = np.append(costs, training.min_cost).clip(1e-12 * training.scene.height**2)
        low = np.floor(np.log10(costs.min()))
        high = max(np.ceil(np.log10(costs.max())), low + 1)
        color, pattern = LINE_STYLES["optimum"]
        minimum = HLine(costs[-1], color=color, width=2.5, dash_pattern=pattern)
        marks = [minimum, build_line("descent", steps, costs[:-1])]
    return Panel(
        *marks,
        xlabel="step",
        ylabel="cost",
        xlim=(0, max(training.step_count, 20)),
        ylim=(10.0**low, 10.0**high),
        ylog=True,
    )


def render_frame(content: Sequence[Panel | str]) -> Frame:
    """Render panels and lines of text, as an explorer does."""
    with np.errstate(all="ignore"):  # overflow and NaN are drawn, not reported
        return Frame.from_content(content, None, PANEL_SIZE)
