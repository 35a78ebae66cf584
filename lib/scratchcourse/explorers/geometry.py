"""Clip and simplify polylines, and trace contours, with NumPy alone."""

import numpy as np

from scratchfit._checks import Array


def clip_polyline(points: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
    """Clip a polyline to the box from `low` to `high`, by the Liang–Barsky algorithm.

    `points` has shape (m, 2), and a NaN is a gap. Returns the vertices, whether each starts a
    subpath, and the index of the input segment on which each lies.
    """
    starts, ends = points[:-1], points[1:]
    is_inside = (points >= low) & (points <= high)
    is_inside = is_inside[:, 0] & is_inside[:, 1]
    is_visible = is_inside[:-1] & is_inside[1:]
    segments = np.concatenate([starts, ends], axis=1).reshape(-1, 2, 2)
    if not is_visible.all():
        steps = ends - starts
        # A step of 0 gives infinite parameters, whose signs select the whole segment or none of it.
        with np.errstate(all="ignore"):
            to_low, to_high = (low - starts) / steps, (high - starts) / steps
            entries, exits = np.minimum(to_low, to_high), np.maximum(to_low, to_high)
            t0 = np.maximum(np.maximum(entries[:, 0], entries[:, 1]), 0)
            t1 = np.minimum(np.minimum(exits[:, 0], exits[:, 1]), 1)
            segments[:, 0] += t0[:, None] * steps
            segments[:, 1] += (t1[:, None] - 1) * steps
        segments[is_visible] = np.stack([starts, ends], axis=1)[is_visible]
        is_visible |= t0 < t1
    is_kept = np.repeat(is_visible, 2)
    is_kept[2::2] &= ~(is_visible[:-1] & is_inside[1:-1])  # the previous segment ends here
    indices = np.flatnonzero(is_kept)
    return segments.reshape(-1, 2)[indices], indices % 2 == 0, indices // 2


def simplify_polyline(points: Array, is_start: Array, tolerance: float) -> Array:
    """Return the indices of vertices whose polyline is within `tolerance` of all the `points`.

    This is the Ramer–Douglas–Peucker algorithm, which here splits every chord in each pass.
    `is_start` marks the first vertex of each subpath.
    """
    z = points[:, 0] + 1j * points[:, 1]
    is_kept = is_start.copy()
    is_kept[:-1] |= is_start[1:]
    is_kept[-1:] = True
    # Corners are kept first, because a zigzag would otherwise take one pass for each.
    is_kept[1:-1] |= _compute_distances(z[1:-1], z[:-2], z[2:]) > 2 * tolerance
    while len(indices := is_kept.nonzero()[0]) < len(z):
        chords, vertices = is_kept.cumsum() - 1, z[indices]
        distances = _compute_distances(z, vertices[chords], vertices.take(chords + 1, mode="clip"))
        if distances.max() <= tolerance:
            break
        maxima = np.maximum(np.maximum.reduceat(distances, indices), tolerance)
        is_kept |= distances >= maxima[chords]
    return indices


def _compute_distances(z: Array, starts: Array, ends: Array) -> Array:
    """Return the distance from each point to its line segment. All are complex numbers."""
    offsets, chords = z - starts, ends - starts + 1e-100  # a chord may have length 0
    return np.abs(offsets - np.minimum(np.maximum((offsets / chords).real, 0), 1) * chords)


def trace_contours(x: Array, y: Array, z: Array, levels: Array) -> Array:
    """Return the contours of `z` at `levels`, by marching squares, as one polyline with NaN gaps.

    `x`, `y` and `z` have the same 2-D shape. A cell with a non-finite corner is omitted.
    """
    column_count = z.shape[1]
    origins = np.arange(z.size).reshape(z.shape)[:-1, :-1].ravel()
    corners = origins + np.array([[0], [1], [column_count + 1], [column_count]])
    nodes, z = np.column_stack([x.ravel(), y.ravel()]), z.ravel()
    values = np.where(np.isfinite(z), z, np.nan)[corners]
    level_ids, cells = np.nonzero(
        (values.min(axis=0) <= levels[:, None]) & (levels[:, None] < values.max(axis=0))
    )
    # Edge k joins corners k and k + 1. A segment runs from a falling edge to a rising one.
    is_above = values.T[cells] > levels[level_ids, None]
    is_rising = ~is_above & np.roll(is_above, -1, axis=1)
    rows, entries = np.nonzero(is_above & ~np.roll(is_above, -1, axis=1))
    cells, level_ids = cells[rows], level_ids[rows]
    # A saddle has two rising edges, and the value at its centre decides between them.
    directions = np.where(values[:, cells].mean(axis=0) > levels[level_ids], 1, -1)
    candidates = (entries[:, None] + directions[:, None] * np.arange(1, 4)) % 4
    exits = candidates[np.arange(len(rows)), is_rising[rows[:, None], candidates].argmax(axis=1)]

    edges = np.stack([entries, exits])
    a, b = corners[edges, cells], corners[(edges + 1) % 4, cells]
    fractions = (levels[level_ids] - z[a]) / (z[b] - z[a])
    crossings = nodes[a] + fractions[..., None] * (nodes[b] - nodes[a])
    edge_ids = 2 * (level_ids * z.size + np.minimum(a, b)) + edges % 2
    vertices = np.vstack([*crossings, [np.nan, np.nan]])
    return vertices[_join_segments(*edge_ids.tolist())]


def _join_segments(start_ids: list[int], end_ids: list[int]) -> list[int]:
    """Return indices into the starts, then the ends, that chain the segments. -1 ends a chain."""
    remaining = {start_id: i for i, start_id in enumerate(start_ids)}
    order = []
    # Open chains come first, so that each is followed from its beginning.
    for start_id in [*sorted(remaining.keys() - set(end_ids)), *start_ids]:
        if start_id in remaining:
            order.append(remaining[start_id])
            while (i := remaining.pop(start_id, None)) is not None:
                order.append(len(start_ids) + i)
                start_id = end_ids[i]
            order.append(-1)
    return order
