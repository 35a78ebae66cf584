"""The figure of the maths refresher."""

import numpy as np

from scratchcourse.explorers import Contours, Panel, Segments, Slider, explorer
from scratchcourse.style import ACCENT, FIT


@explorer(corner=Slider(np.linspace(-0.95, 0.95, 39), 0.6, label="off-diagonal", format="{:.2f}"))
def bowl(corner: float) -> tuple[Panel, str]:
    """Elliptical contours, which narrow into a diagonal valley as the off-diagonal entry nears ±1.

    The two eigenvectors lie along the diagonals, which are the axes of the ellipses.
    """
    b1, b2 = np.linspace(-3.2, 3.2, 90), np.linspace(-2.1, 2.1, 60)
    cost = (b1**2 + 2 * corner * b1 * b2[:, None] + b2[:, None] ** 2) / 2
    eigenvalues = 1 + corner, 1 - corner
    panel = Panel(
        Contours(b1, b2, cost, levels=np.linspace(0.3, 2.4, 8) ** 2 / 2),
        Segments(0, 0, 1, 1, color=FIT, width=3, label=f"eigenvalue {eigenvalues[0]:.2f}"),
        Segments(0, 0, -1, 1, color=ACCENT, width=3, label=f"eigenvalue {eigenvalues[1]:.2f}"),
        xlabel="β₁",
        ylabel="β₂",
        equal=True,
    )
    return panel, f"condition number {max(eigenvalues) / min(eigenvalues):.1f}"
