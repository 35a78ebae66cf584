import pytest

from scratchcourse.explorers import (
    Panel,
    explorer,
)


def test_axis_limits_are_fixed_across_frames(powers):
    assert powers.render_frame([2, 0]).axes == powers.initial_frame.axes


def test_a_slider_must_match_an_argument():
    with pytest.raises(TypeError, match=r"sliders \(degre\), but .* parameters \(degree\)"):
        explorer(degre=range(3))(lambda degree: Panel())
