"""Orthographic projection of three-dimensional plots onto a panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchcourse.explorers import Segments, Text
from scratchcourse.explorers.marks import Mark
from scratchcourse.style import DATA
from scratchfit._checks import Array, Data

#: Half the width, depth and height of the box that holds a plot, in the panel's units.
HALF_EXTENTS = np.array([1.35, 1.35, 0.95])
#: The corners of the box's base, in order around it, as multiples of `HALF_EXTENTS`.
BASE_CORNERS = np.array([[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1]])


@dataclass(frozen=True)
class Camera:
    """A view direction: `azimuth` degrees about the z axis, `elevation` degrees above the base."""

    azimuth: float
    elevation: float

    def __call__(self, points: Data) -> tuple[Array, Array]:
        """Project `points` of shape (..., 3) to panel coordinates."""
        x, y, z = np.moveaxis(np.asarray(points, dtype=float), -1, 0)
        azimuth, elevation = np.radians([self.azimuth, self.elevation])
        depth = x * np.sin(azimuth) + y * np.cos(azimuth)
        return x * np.cos(azimuth) - y * np.sin(azimuth), z * np.cos(elevation) + depth * np.sin(
            elevation
        )

    def project_segments(self, start: Data, end: Data, **style: Any) -> Segments:
        """Return the projected segments from each `start` to its `end`."""
        return Segments(*self(start), *self(end), **style)

    def project_text(
        self, point: Data, text: str, dx: float = 0, dy: float = 0, **style: Any
    ) -> Text:
        """Return `text` at the projection of `point`, offset by (dx, dy) in panel coordinates."""
        x, y = self(point)
        return Text(float(x + dx), float(y + dy), text, **style)


@dataclass(frozen=True)
class Box:
    """Three axes from `low` to `high` in data units, for an azimuth of up to ±90°."""

    low: Sequence[float]
    high: Sequence[float]
    names: Sequence[str]
    ticks: Sequence[Sequence[float]] = ((), (), ())

    def transform(self, points: Data) -> Array:
        """Convert `points` of shape (..., 3) from data coordinates to box coordinates."""
        fractions = np.subtract(points, self.low) / np.subtract(self.high, self.low)
        return (2 * fractions - 1) * HALF_EXTENTS

    def build_axes(self, camera: Camera) -> list[Mark]:
        """Return the base's outline and the z axis, labelled on the edges nearest the camera."""
        base = BASE_CORNERS * HALF_EXTENTS
        left = base[np.argmin(camera(base)[0])]
        top = left * [1, 1, -1]
        side = base[[0, 3]] if camera.azimuth > 0 else base[[1, 2]]
        marks: list[Mark] = [
            camera.project_segments([*base, left], [*np.roll(base, 1, axis=0), top], color=DATA),
            camera.project_text(top, self.names[2], dy=0.25),
        ]
        for tick in self.ticks[2]:
            position = [*left[:2], self.transform([tick] * 3)[2]]
            marks.append(camera.project_text(position, f"{tick:g}", dx=-0.08, anchor="end"))
        for axis, edge in enumerate([base[:2], side]):
            if np.ptp(camera(edge)[0]) > 1.2:  # on a foreshortened edge the labels would overlap
                marks += self._build_axis_labels(camera, axis, edge.mean(axis=0))
        return marks

    def _build_axis_labels(self, camera: Camera, axis: int, middle: Array) -> list[Mark]:
        offset_x = 0.4 * float(camera(middle)[0])
        offset_y = -0.55 if self.ticks[axis] else -0.25
        marks: list[Mark] = [
            camera.project_text(middle, self.names[axis], dx=offset_x, dy=offset_y)
        ]
        for tick in self.ticks[axis]:
            position = np.where(np.arange(3) == axis, self.transform([tick] * 3), middle)
            marks.append(camera.project_text(position, f"{tick:g}", dx=offset_x / 4, dy=-0.18))
        return marks
