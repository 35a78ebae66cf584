import numpy as np
import pytest

from scratchcourse.explorers import (
    Line,
    Panel,
    Points,
    Slider,
    explorer,
)


@pytest.fixture
def powers():
    @explorer(power=Slider([1, 2, 3], 2, play=True), sign=["+", "-"])
    def plot_powers(power, sign):
        """Powers of x."""
        x = np.linspace(0, 2, 20)
        return Panel(Points(x, x), Line(x, x**power, label="curve")), f"{sign}x^{power}"

    return plot_powers
