import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.ticker import MaxNLocator

from scratchcourse.explorers.axes import Scale


def test_a_log_scale_maps_equal_ratios_to_equal_distances():
    scale = Scale(1, 1e4, log=True)
    assert np.allclose(scale.normalize([1, 100, 1e4]), [0, 0.5, 1])
    assert [text for _, text in scale.compute_ticks()] == ["1", "10", "100", "1000", "10k"]


@pytest.mark.parametrize(("low", "high"), [(1e9, 1e9 + 5), (1999.9, 2000.1), (-3e-9, 4e-9)])
def test_tick_labels_are_distinct(low, high):
    texts = [text for _, text in Scale(low, high).compute_ticks()]
    assert len(set(texts)) == len(texts) >= 2


@given(st.integers(-500, 500), st.integers(1, 999), st.integers(-9, 9))
def test_linear_ticks_equal_matplotlib(start, length, exponent):
    low, high = np.array([start, start + length + 0.01]) * 10.0**exponent
    expected = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high) / 10.0**exponent
    expected = expected[(expected > start - 1e-6) & (expected < start + length + 0.01)]
    values = [value / 10.0**exponent for value, _ in Scale(low, high).compute_ticks()]
    assert values == pytest.approx(expected, abs=1e-9)


@given(st.integers(-200, 200), st.integers(26, 490))
def test_log_ticks_equal_matplotlib(start, length):
    low, high = start / 10 + 0.01, (start + length) / 10 + 0.02
    expected = MaxNLocator(5, integer=True).tick_values(low, high)
    values = [value for value, _ in Scale(10**low, 10**high, log=True).compute_ticks()]
    assert np.log10(values) == pytest.approx(expected[(expected > low) & (expected < high)])
