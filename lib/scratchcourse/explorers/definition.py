"""The definition of an explorer: a function that returns panels, and a slider per argument."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from scratchcourse.explorers.axes import replace_minus_signs
from scratchcourse.explorers.frame import Frame


class Slider:
    """A slider over `values`, which are numbers or names.

    `value` is the initial value (for numbers, the nearest is used). `format` is a format string or
    a function. `play` adds a play button. `label` defaults to the argument's name.
    """

    def __init__(
        self,
        values: Iterable[Any],
        value: Any = None,
        *,
        label: str = "",
        format: str | Callable[[Any], str] | None = None,
        play: bool = False,
    ) -> None:
        self.values = [v.item() if isinstance(v, np.generic) else v for v in values]
        if len(self.values) < 2:
            raise ValueError(f"A Slider needs at least two values, but got {self.values}.")
        self.label, self.play = label, play
        self.value_labels = [_format_value(v, format) for v in self.values]
        if value is None or value in self.values:
            self.initial_index = 0 if value is None else self.values.index(value)
        elif all(isinstance(v, Real) for v in [value, *self.values]):
            self.initial_index = int(np.argmin(np.abs(np.array(self.values) - value)))
        else:
            raise ValueError(f"value={value!r} is not one of values={self.values}.")

    @property
    def interval_ms(self) -> int:
        """The milliseconds between steps of the animation, which lasts about six seconds."""
        return int(np.clip(6000 / len(self.values), 50, 700))


def _format_value(value: Any, formatter: str | Callable[[Any], str] | None) -> str:
    if formatter is None:
        formatter = (lambda v: f"{float(f'{v:.3g}'):g}") if isinstance(value, float) else str
    return replace_minus_signs(
        formatter.format(value) if isinstance(formatter, str) else formatter(value)
    )


class ExplorerDefinition:
    """Renders the frame of `function` at any position of `sliders`. The backends display it."""

    def __init__(self, function: Callable[..., Any], sliders: dict[str, Slider]) -> None:
        signature = inspect.signature(function)
        try:
            signature.bind(**sliders)
        except TypeError:
            raise TypeError(
                f"@explorer has the sliders ({', '.join(sliders)}), but {function.__name__} has "
                f"the parameters ({', '.join(signature.parameters)}). Use the same names in both."
            ) from None
        self.function, self.sliders = function, sliders
        self.labels = [s.label or name.replace("_", " ") for name, s in sliders.items()]
        self.description = " ".join((function.__doc__ or function.__name__).split())
        self.initial_indices = tuple(slider.initial_index for slider in sliders.values())

    @cached_property
    def initial_frame(self) -> Frame:
        """The frame with every slider at its initial value."""
        return self._render(self.initial_indices, None)

    def render_frame(self, indices: Sequence[int]) -> Frame:
        """Return the frame for `indices`, which has one index into each slider's values."""
        return self._render(indices, self.initial_frame)

    def _render(self, indices: Sequence[int], initial_frame: Frame | None) -> Frame:
        sliders = zip(self.sliders.items(), indices, strict=True)
        arguments = {name: slider.values[i] for (name, slider), i in sliders}
        try:
            with np.errstate(all="ignore"):  # overflow and NaN are drawn, not reported
                return Frame.from_content(self.function(**arguments), initial_frame)
        except Exception as error:
            error.add_note(f"In the explorer {self.function.__name__}, at {arguments}.")
            raise
