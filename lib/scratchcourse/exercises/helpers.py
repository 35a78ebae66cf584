"""The four helper functions that are in scope in every check."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from scratchcourse.exercises.formatting import count_digits, format_value

MAX_INLINE_ENTRIES = 6


class CheckFailed(BaseException):
    """Ends a check. It derives from `BaseException`, so `except Exception` cannot catch it.

    `message` withholds the expected value, and `full_message` states it.
    """

    def __init__(self, message: str = "", *, mistake: str = "", full_message: str = "") -> None:
        super().__init__(message)
        self.message, self.mistake, self.full_message = message, mistake, full_message or message


class _Mismatch(NamedTuple):
    """How a value differs. `full_text` replaces `text` where the expected value may be shown."""

    text: str
    full_text: str = ""


def mistake(name: str, condition: Any = True) -> None:
    """If `condition` is true, fail with the message of the `wrong` block called `name`."""
    if condition:
        raise CheckFailed(mistake=name)


def error_of(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Exception | None:
    """Call `function`, and return the exception that it raises, or None."""
    try:
        function(*args, **kwargs)
    except NotImplementedError:
        raise
    except Exception as error:
        return error
    return None


def passes(test: Callable[..., Any], *args: Any) -> bool:
    """Run a student's test, which rejects `args` by failing an assertion or returning False."""
    try:
        outcome = test(*args)
    except AssertionError:
        return False
    return outcome is None or bool(outcome)


def expect(
    got: Any,
    want: Any,
    what: str = "your answer",
    *,
    rtol: float = 1e-6,
    atol: float = 1e-9,
    **mistakes: Any,
) -> None:
    """Fail unless `got` equals `want`. `mistakes` maps each mistake's name to its result."""
    mismatch = _find_mismatch(got, want, rtol, atol)
    if mismatch is None:
        return
    for name, value in mistakes.items():
        mistake(name, _find_mismatch(got, value, rtol, atol) is None)
    text, full_text = _prefix_mismatch(f"Not yet: {what}", mismatch)
    raise CheckFailed(text, full_message=full_text)


def _prefix_mismatch(prefix: str, mismatch: _Mismatch) -> _Mismatch:
    return _Mismatch(f"{prefix} {mismatch.text}", f"{prefix} {mismatch.full_text or mismatch.text}")


def _describe_wrong_value(actual: str, expected: str) -> _Mismatch:
    return _Mismatch(
        f"is not right. Your value is {actual}.", f"is {actual}. It should be {expected}."
    )


def _find_mismatch(actual: Any, expected: Any, rtol: float, atol: float) -> _Mismatch | None:
    """Describe how `actual` differs from `expected`, or return None if they match."""
    if actual is Ellipsis:
        raise NotImplementedError
    if actual is None and expected is not None:
        return _Mismatch("is None. Is a `return` missing?")
    targets = _to_numeric_array(expected)
    if targets is None:
        return _find_object_mismatch(actual, expected, rtol, atol)
    values = _to_numeric_array(actual)
    if values is None:
        form = "an array of numbers" if targets.ndim else "a number"
        return _Mismatch(f"should be {form}, but is {format_value(actual)}.")
    if values.ndim == 0 and targets.ndim == 1 and targets.size > 1:
        return _Mismatch(f"is a single number, where {targets.size} values are needed.")
    if targets.ndim == 0 and values.size != 1:
        return _Mismatch(f"has {values.size} values, where a single number is needed.")
    if values.shape != targets.shape and not values.size == targets.size == 1:
        return _Mismatch(f"has shape {values.shape}, where {targets.shape} is needed.")
    values = values.reshape(targets.shape)
    close = np.isclose(values, targets, rtol=rtol, atol=atol, equal_nan=True)
    if close.all():
        return None
    if np.isfinite(targets).all() and not np.isfinite(values).all():
        return _Mismatch("has a NaN or an infinity. Look for a division by zero or an overflow.")
    index = tuple(int(i) for i in np.argwhere(~close)[0])
    digits = count_digits([values[index], targets[index]])
    if targets.size <= MAX_INLINE_ENTRIES:
        return _describe_wrong_value(format_value(values, digits), format_value(targets, digits))
    return _prefix_mismatch(
        f"is wrong in {np.sum(~close)} of {close.size} entries; entry {list(index)}",
        _describe_wrong_value(
            format_value(values[index], digits), format_value(targets[index], digits)
        ),
    )


def _find_object_mismatch(actual: Any, expected: Any, rtol: float, atol: float) -> _Mismatch | None:
    """Compare strings, sets, and containers whose items differ in shape."""
    if isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        items = [(key, actual[key], expected[key]) for key in expected]
    elif isinstance(expected, list | tuple | np.ndarray) and hasattr(actual, "__len__"):
        if len(actual) != len(expected):
            return _Mismatch(f"has {len(actual)} parts, where {len(expected)} are needed.")
        items = list(zip(range(len(expected)), actual, expected, strict=True))
    else:
        if isinstance(actual, str) and isinstance(expected, str):
            is_equal = actual.strip().casefold() == expected.strip().casefold()
        elif isinstance(expected, set) and isinstance(actual, list | tuple | np.ndarray):
            is_equal = set(actual) == expected
        else:
            is_equal = (actual == expected) is True
        if is_equal:
            return None
        return _describe_wrong_value(format_value(actual), format_value(expected))
    for key, actual_item, expected_item in items:
        if mismatch := _find_mismatch(actual_item, expected_item, rtol, atol):
            return _prefix_mismatch(f"at [{key!r}]", mismatch)
    return None


def _to_numeric_array(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
        if array.dtype == object and not any(v is None or isinstance(v, str) for v in array.flat):
            array = array.astype(float)  # Fractions and decimals are numbers too.
    except (TypeError, ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biufc" else None
