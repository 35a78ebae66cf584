import numpy as np
import pytest

from scratchcourse.explorers import (
    Line,
    Panel,
)
from scratchcourse.explorers.axes import Axes, Scale

UNIT_AXES = Axes(Scale(0, 1), Scale(0, 1), 250, 250)  # 1,000 × 1,000 SVG user units


@pytest.mark.parametrize(
    ("y", "note"), [([5, 6], "fit (off the scale)"), ([np.nan] * 2, "fit (undefined)")]
)
def test_the_legend_explains_an_invisible_mark(y, note):
    assert Panel(Line([0, 1], y, label="fit")).render_regions(UNIT_AXES)[3][0].endswith(note)
