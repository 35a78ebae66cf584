"""The playground's controls. The page and the notebook both build theirs from this list."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scratchcourse.playground.scene import MAX_COORDINATE

Settings = dict[str, Any]

MODES = {"fit": "Fit", "train": "Train by gradient descent"}
MODELS = {
    "line": "Line",
    "polynomial": "Polynomial",
    "loess": "LOESS",
    "rbf": "RBF network",
    "huber": "Huber",
}
#: The check boxes that annotate one model's fit: the model, and the label.
OVERLAYS = {"leverage": ("line", "Leverage"), "window": ("loess", "Window")}


@dataclass(frozen=True)
class Slider:
    """A setting of `owner`, which is a model or "train"."""

    owner: str
    label: str
    values: tuple[float, ...]
    default: float


_RATES = (0.003, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 1.9, 2.1, 2.5)
SLIDERS = {
    "degree": Slider("polynomial", "degree", tuple(range(16)), 3),
    "span": Slider("loess", "span", tuple(k / 20 for k in range(2, 21)), 0.5),
    "local_degree": Slider("loess", "local degree", (0, 1, 2), 1),
    "robust_passes": Slider("loess", "robust passes", (0, 1, 2, 3, 4), 0),
    "centres": Slider("rbf", "centres", tuple(range(1, 21)), 5),
    "width": Slider("rbf", "width", (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2), 0.5),
    "epsilon": Slider("huber", "threshold ε", (1.05, 1.1, 1.2, 1.35, 1.5, 2, 3, 5, 10), 1.35),
    "train_degree": Slider("train", "degree", tuple(range(1, 8)), 1),
    "learning_rate": Slider("train", "learning rate", _RATES, 0.1),
    "speed": Slider("train", "speed", (1, 3, 10, 30, 100), 1),
}
DEFAULTS: Settings = (
    {"mode": "fit", "models": ["line"], "residuals": True}
    | {name: slider.default for name, slider in SLIDERS.items()}
    | dict.fromkeys(OVERLAYS, False)
    | {"query": None}  # the x of the window's centre, or None for the middle of the axis
)


def validate_settings(changes: Mapping[str, Any]) -> Settings:
    """Return `changes` in canonical form, or raise a ValueError that lists the allowed values."""
    return {name: _validate_setting(name, value) for name, value in changes.items()}


def _validate_setting(name: str, value: Any) -> Any:
    if name == "models":
        selected = [value] if isinstance(value, str) else value
        selected = [_validate_choice(name, model, tuple(MODELS)) for model in selected]
        return [model for model in MODELS if model in selected]
    if name == "query":
        return None if value is None else _validate_query(value)
    if name in SLIDERS:
        return _validate_choice(name, value, SLIDERS[name].values)
    _validate_choice("A setting", name, tuple(DEFAULTS))
    return _validate_choice(name, value, tuple(MODES) if name == "mode" else (False, True))


def _validate_query(value: Any) -> float:
    with suppress(TypeError, ValueError):
        if abs(float(value)) <= 10 * MAX_COORDINATE:
            return float(value)
    raise ValueError(f"query is {value!r:.40}, but must be a number on the x axis.")


def validate_controls(names: Iterable[str]) -> list[str]:
    """Return `names` as a list, or raise a ValueError if one is not in `SLIDERS`."""
    names = [names] if isinstance(names, str) else names
    return [_validate_choice("A control", name, tuple(SLIDERS)) for name in names]


def _validate_choice(name: str, value: Any, allowed: tuple[Any, ...]) -> Any:
    if value not in allowed:
        choices = ", ".join(map(str, allowed))
        raise ValueError(f"{name} is {value!r:.40}, but must be one of {choices}.")
    return allowed[allowed.index(value)]


def to_fields(settings: Settings) -> dict[str, str]:
    """Return the settings as fields of a link, leaving out those at their defaults."""
    formatters: dict[str, Callable[[Any], str]] = {"mode": str, "models": ",".join, "query": str}
    return {
        name: formatters.get(name, "{:g}".format)(value)
        for name, value in settings.items()
        if value != DEFAULTS[name]
    }


def from_fields(fields: Mapping[str, str]) -> Settings:
    """Parse all the settings from the fields of a link."""
    parsed: Settings = {name: fields[name] for name in DEFAULTS if name in fields}
    for name, text in parsed.items():
        if name == "models":
            parsed[name] = text.split(",") if text else []
        elif text.replace(".", "", 1).isdecimal():
            parsed[name] = float(text)
    return DEFAULTS | validate_settings(parsed)
