import itertools

import contourpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from scratchcourse.explorers.geometry import clip_polyline, simplify_polyline, trace_contours

GENERATORS = st.integers(0, 2**32).map(np.random.default_rng)


def split_at_nan(points):
    pieces = np.split(points, np.flatnonzero(np.isnan(points[:, 0])) + 1)
    return [piece[:-1] for piece in pieces if len(piece)]


def list_segments(curves):
    """Return the undirected segments of `curves`, sorted."""
    pairs = [pair for curve in curves for pair in itertools.pairwise(curve)]
    return sorted(np.ravel(sorted(np.round(pair, 7).tolist())).tolist() for pair in pairs)


@given(GENERATORS, st.integers(1, 30), st.sampled_from([5, 80, 1e4]))
def test_clipping_equals_matplotlib(rng, point_count, spread):
    points = rng.normal(50, spread, (point_count, 2))
    points[rng.random(point_count) < 0.1] = np.nan
    # matplotlib widens the box by 1 on each side.
    path = Path(points).cleaned(remove_nans=True, clip=(1, 1, 99, 79))
    expected = np.split(path.vertices[:-1], np.flatnonzero(path.codes == Path.MOVETO))
    vertices, is_start, _ = clip_polyline(points, np.zeros(2), np.array([100, 80]))
    curves = np.split(vertices, np.flatnonzero(is_start))
    assert np.allclose(list_segments(curves), list_segments(expected))
    assert is_start.sum() == sum(len(curve) > 1 for curve in expected)


def test_clipping_handles_segments_parallel_to_an_axis():
    points = np.array([[-5, 5], [15, 5], [15, 20], [5, 20], [5, 5], [5, 5.0]])
    vertices, is_start, _ = clip_polyline(points, np.zeros(2), np.full(2, 10))
    assert vertices.tolist() == [[0, 5], [10, 5], [5, 10], [5, 5], [5, 5]]
    assert is_start.tolist() == [True, False, True, False, False]


@given(GENERATORS, st.integers(2, 200), st.sampled_from([0.01, 0.3, 3]))
def test_every_vertex_is_within_the_tolerance_of_the_simplified_path(rng, point_count, turn):
    angles = rng.normal(0, turn, point_count).cumsum()
    steps = rng.choice([0, 0.2, 5], (point_count, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    points, is_start = steps.cumsum(axis=0), rng.random(point_count) < 0.03
    is_start[0] = True
    kept = simplify_polyline(points, is_start, 0.5)
    starts = np.flatnonzero(is_start)
    assert {*starts, *(starts - 1) % point_count} <= set(kept)
    for first, last in itertools.pairwise(kept):
        chord, offsets = points[last] - points[first], points[first:last] - points[first]
        fractions = np.clip(offsets @ chord / (chord @ chord or 1), 0, 1)
        assert np.linalg.norm(offsets - np.outer(fractions, chord), axis=1).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("frequency", [0, 1, 5])
def test_a_smooth_curve_keeps_no_more_vertices_than_in_matplotlib(frequency):
    x = np.linspace(0, 1000, 400)
    path = Path(np.c_[x, 300 * np.sin(frequency * x / 160)])
    path.simplify_threshold = 0.5
    kept = simplify_polyline(path.vertices, x == 0, 0.5)
    assert len(kept) < len(path.cleaned(simplify=True))  # whose last code is STOP


@given(GENERATORS, st.integers(2, 9), st.integers(2, 9), st.sampled_from([0, 0.1]))
def test_contours_equal_contourpy(rng, row_count, column_count, nan_fraction):
    x, y = np.meshgrid(rng.random(column_count).cumsum(), rng.random(row_count).cumsum())
    z, levels = rng.normal(size=x.shape), rng.normal(size=3)
    z[rng.random(z.shape) < nan_fraction] = np.nan
    generator = contourpy.contour_generator(x, y, z, line_type="Separate", corner_mask=False)
    expected = [curve for level in levels for curve in generator.lines(level)]
    curves = split_at_nan(trace_contours(x, y, z, levels))
    assert len(curves) == len(expected)
    assert np.allclose(list_segments(curves), list_segments(expected))
