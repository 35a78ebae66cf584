"""The points and the limits of the axes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scratchfit import datasets

Array = NDArray[Any]

MAX_POINTS = 500
MAX_COORDINATE = 1e12
#: The limits of x, then of y.
DEFAULT_BOX = (0.0, 10.0, 0.0, 10.0)
#: An autoscaled axis takes the default limits if its values span at least this fraction of them.
MIN_DEFAULT_COVERAGE = 0.1


@dataclass(frozen=True, eq=False)
class Scene:
    """Points and their axis limits, `box`. Create one with `create`, which validates them."""

    x: Array
    y: Array
    box: tuple[float, ...]
    xlabel: str
    ylabel: str

    @classmethod
    def create(
        cls,
        x: Any,
        y: Any,
        box: Any = None,
        xlabel: str = "x",
        ylabel: str = "y",
        autoscale: Sequence[bool] = (False, False),
    ) -> "Scene":
        """Validate the points, and set the limits of each axis.

        An axis keeps its limits from `box`, unless they exclude a point or its flag in
        `autoscale` is set. Without `box`, the limits enclose the points tightly.
        """
        x, y = _parse_numbers(x, "x"), _parse_numbers(y, "y")
        if len(x) != len(y):
            raise ValueError(f"x has {len(x)} values and y has {len(y)}. Give one y for each x.")
        if box is None:
            box = (*_enclose_values(x), *_enclose_values(y))
        if len(box := _parse_numbers(box, "box", 10 * MAX_COORDINATE)) != 4:
            raise ValueError(f"box has {len(box)} numbers. Give the limits of x, then those of y.")
        limits: list[float] = []
        for values, current, rescale in zip((x, y), (box[:2], box[2:]), autoscale, strict=True):
            is_kept = not rescale and _are_valid_limits(values, *current)
            limits += current.tolist() if is_kept else _autoscale_axis(values)
        return cls(x, y, tuple(limits), str(xlabel)[:60], str(ylabel)[:60])

    @cached_property
    def grid(self) -> Array:
        """The x at which curves are drawn: evenly across the box, and at each point."""
        return np.sort(np.append(np.linspace(self.box[0], self.box[1], 201), self.x))

    @property
    def height(self) -> float:
        """The length of the y axis, in the units of y."""
        return self.box[3] - self.box[2]

    def to_json(self) -> dict[str, Any]:
        """Return the arguments of `create`, as the view stores them."""
        points = {"x": self.x.tolist(), "y": self.y.tolist()}
        return points | {"box": list(self.box), "xlabel": self.xlabel, "ylabel": self.ylabel}

    def to_fields(self) -> dict[str, str]:
        """Return the scene as fields of a link, at full precision."""
        lists = {name: _format_numbers(getattr(self, name)) for name in ("x", "y", "box")}
        labels = {"xlabel": self.xlabel, "ylabel": self.ylabel}
        return lists | {name: text for name, text in labels.items() if text != name[0]}

    @classmethod
    def from_fields(cls, fields: Mapping[str, str]) -> "Scene":
        """Create the scene that a link's fields describe, or the preset that they name."""
        if "x" not in fields and "y" not in fields:
            return load_preset(fields.get("preset", DEFAULT_PRESET))
        x, y, box = (fields[k].split(",") if fields.get(k) else [] for k in ("x", "y", "box"))
        return cls.create(x, y, box or None, fields.get("xlabel", "x"), fields.get("ylabel", "y"))


def _format_numbers(values: Any) -> str:
    return ",".join([repr(value).removesuffix(".0") for value in np.asarray(values).tolist()])


def _parse_numbers(values: Any, name: str, limit: float = MAX_COORDINATE) -> Array:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} contains a value that is not a number.") from None
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} has shape {array.shape}. Give one column of numbers.")
    if array.size > MAX_POINTS:
        raise ValueError(
            f"{name} has {array.size:,} values, and the playground holds {MAX_POINTS} points."
        )
    if (invalid := ~(np.abs(array) <= limit)).any():
        raise ValueError(f"{name} holds {array[invalid][0]}. Use numbers within ±{limit:g}.")
    return array.ravel()


def _are_valid_limits(values: Array, low: float, high: float) -> bool:
    return _is_resolvable(high - low, high) and bool(np.all((low <= values) & (values <= high)))


def _is_resolvable(length: float, position: float) -> bool:
    """Return whether float64 can divide an interval of `length` at `position` into pixels."""
    return length > max(1e-12 * abs(position), 1e-100)


def _autoscale_axis(values: Array) -> tuple[float, float]:
    """Prefer the default limits, so that the axes stay fixed while points are added by clicking."""
    low, high = DEFAULT_BOX[:2]
    spread = np.ptp(values) if len(values) else 0
    is_crowded = 0 < spread < MIN_DEFAULT_COVERAGE * (high - low)
    if _are_valid_limits(values, low, high) and not is_crowded:
        return low, high
    return _enclose_values(values)


def _enclose_values(values: Array) -> tuple[float, float]:
    if len(values) == 0:
        return DEFAULT_BOX[:2]
    low, high = float(values.min()), float(values.max())
    margin = 0.06 * (high - low)
    if not _is_resolvable(margin, high):
        margin = max(0.06 * abs(high), 1)
    digits = 1 - int(np.floor(np.log10(margin)))
    return round(low - margin, digits), round(high + margin, digits)


def _simulate_scene(function: Callable[[Array], Array], point_count: int, noise: float) -> Scene:
    rng = np.random.default_rng(3)
    x = np.linspace(0.6, 9.4, point_count) + rng.uniform(-0.15, 0.15, point_count)
    y = function(x) + rng.normal(0, noise, point_count)
    return Scene.create(x.round(2), y.round(2), DEFAULT_BOX)


def _load_dataset(name: str) -> Scene:
    X, y = datasets.load(name, as_frame=False)
    xlabel, ylabel = datasets.describe(name).columns.values()
    return Scene.create(X, y, None, xlabel, ylabel)


def _compute_line_with_outliers(x: Array) -> Array:
    return np.where((x > 7.6) & (x < 9), 1.2, 1.5 + 0.75 * x)


def _create_leverage_scene() -> Scene:
    """Ten points near a line, and one below it at a distant x."""
    x = [1, 1.4, 1.9, 2.3, 2.8, 3.2, 3.7, 4.1, 4.6, 5, 9]
    y = [2.8, 2.5, 3.4, 3.1, 3.9, 3.6, 4.5, 4.3, 5.1, 4.8, 4.5]
    return Scene.create(x, y, DEFAULT_BOX)


PRESETS: dict[str, tuple[str, Callable[[], Scene]]] = {
    "arch": ("An arch", partial(_simulate_scene, lambda x: 7.5 - 0.16 * (x - 6.2) ** 2, 14, 0.35)),
    "line": ("A noisy line", partial(_simulate_scene, lambda x: 2 + 0.6 * x, 20, 0.6)),
    "wave": ("A wave", partial(_simulate_scene, lambda x: 5 + 2.5 * np.sin(x), 40, 0.5)),
    "step": ("A step", partial(_simulate_scene, lambda x: np.where(x < 5, 3, 7), 40, 0.25)),
    "outliers": (
        "A line with outliers",
        partial(_simulate_scene, _compute_line_with_outliers, 18, 0.25),
    ),
    "leverage": ("A high-leverage point", _create_leverage_scene),
    "cars": ("Stopping distances (real)", partial(_load_dataset, "cars")),
    "mcycle": ("A crash test (real)", partial(_load_dataset, "mcycle")),
}
DEFAULT_PRESET = "arch"


def load_preset(name: str) -> Scene:
    """Create the scene of one of the `PRESETS`."""
    if name not in PRESETS:
        raise ValueError(f"preset is {name!r:.40}, but must be one of {', '.join(PRESETS)}.")
    return PRESETS[name][1]()
