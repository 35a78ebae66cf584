import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchcourse.explorers import (
    Band,
    Line,
    Points,
)
from scratchcourse.explorers.axes import UNITS_PER_PIXEL, Axes, Scale

UNIT_AXES = Axes(Scale(0, 1), Scale(0, 1), 250, 250)  # 1,000 × 1,000 SVG user units


def parse_subpaths(svg):
    """Return the points of each subpath in `svg`, in the data coordinates of `UNIT_AXES`."""
    steps = [np.array(re.findall(r"-?\d+", p), float) for p in re.findall(r"M([^M\"]+)", svg)]
    points = [
        np.cumsum(step.reshape(-1, 2), axis=0)[1:] / (250 * UNITS_PER_PIXEL) for step in steps
    ]
    return [np.column_stack([p[:, 0], 1 - p[:, 1]]) for p in points]


def test_a_line_has_a_gap_at_nan():
    left, right = parse_subpaths(
        Line([0, 0.2, 0.5, 0.8, 1], [0, 0.2, np.nan, 0.8, 1]).render_svg(UNIT_AXES)
    )
    assert np.allclose(left, [[0, 0], [0.2, 0.2]]) and np.allclose(right, [[0.8, 0.8], [1, 1]])


@given(st.floats(1, 300), st.floats(0.05, 20))
def test_a_diverging_path_keeps_its_slope_when_clipped(digits, slope):
    ((start, end),) = parse_subpaths(
        Line([0, 10**digits], [0, slope * 10**digits]).render_svg(UNIT_AXES)
    )
    assert np.allclose(start, 0) and end.max() >= 1
    assert np.arctan2(end[1], end[0]) == pytest.approx(np.arctan(slope), abs=0.005)


def test_clipping_huge_coordinates_keeps_the_crossing_point():
    (crossing,) = parse_subpaths(Line([0.4, 0.8], [1e300, -1e300]).render_svg(UNIT_AXES))
    assert np.allclose(crossing[:, 0], 0.6, atol=0.002)


def test_points_outside_the_limits_become_arrowheads_and_nan_is_omitted():
    svg = Points([0.5, 0.5, 0.5, 0.5], [0.5, 7, -np.inf, np.nan]).render_svg(UNIT_AXES)
    assert svg.count("<circle") == 1
    assert re.findall(r'<svg x="(.*?)%" y="(.*?)%"', svg) == [("50", "0"), ("50", "100")]


def test_a_band_splits_at_nan():
    assert Band(np.linspace(0, 1, 5), 0, [1, 1, np.nan, 1, 1]).render_svg(UNIT_AXES).count("z") == 2


@pytest.mark.parametrize("shape", [(3, 1), (2,), (3, 2)])
def test_a_line_rejects_y_whose_last_axis_differs_from_x(shape):
    with pytest.raises(ValueError, match=r"x has shape \(3,\) and y has shape"):
        Line([0, 1, 2], np.ones(shape))


@pytest.mark.parametrize("mark_class", [Line, Points])
def test_a_mark_rejects_complex_values(mark_class):
    with pytest.raises(TypeError, match="y is complex"):
        mark_class([0, 1], np.array([1, 1j]))
