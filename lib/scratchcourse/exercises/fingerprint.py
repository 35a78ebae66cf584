"""Fingerprint seeded data, so that the grader can tell whether the student had the same data.

NumPy does not guarantee that a seed gives the same numbers in every version. A fingerprint is a
weighted sum, not a hash, so that rounding error in the data changes only its last digits.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchcourse.exercises.model import Spec
from scratchcourse.exercises.runner import run_setup

#: The largest absolute difference between two fingerprints of the same data.
TOLERANCE = 1e-6
_RECORD = re.compile(r"^Data fingerprint, NumPy ([\w.+]{1,40}): (.*)", re.MULTILINE)
_ENTRY = re.compile(r"([\w-]+)=(-?\d+\.\d+)")


@dataclass(frozen=True)
class DataRecord:
    """The NumPy version that generated a student's data, and each exercise's fingerprint."""

    numpy_version: str
    fingerprints: dict[str, float]


def compute_fingerprint(spec: Spec, student: str) -> float:
    """Return a number that depends on every numeric variable of the set-up of `spec`."""
    # `exec` adds __builtins__, whose contents depend on the kernel.
    values = [v for name, v in run_setup(spec, student).items() if not name.startswith("__")]
    arrays = [array for value in values for array in _extract_arrays(value)]
    sums = [np.cos(np.arange(array.size)) @ array for array in arrays]
    # arcsinh makes the tolerance relative for large data, and absolute for data near zero.
    return float(np.arcsinh(sums) @ np.sqrt(1 + np.arange(len(sums))))


def format_fingerprints(specs: Iterable[Spec], student: str) -> str:
    """Return the line that records the data of the seeded `specs`, or "" if there are none."""
    entries = []
    for spec in specs:
        if spec["seeded"]:
            with suppress(Exception):  # The exercise's own set-up cell reports the error.
                entries.append(f"{spec['id']}={compute_fingerprint(spec, student):.8f}")
    return f"Data fingerprint, NumPy {np.__version__}: {' '.join(entries)}" if entries else ""


def parse_fingerprints(output: str) -> DataRecord | None:
    """Return the first record that `format_fingerprints` wrote in the text `output`, if any."""
    if not (record := _RECORD.search(output)):
        return None
    entries = filter(None, map(_ENTRY.fullmatch, record[2].split()))
    return DataRecord(record[1], {entry[1]: float(entry[2]) for entry in entries})


def _extract_arrays(value: Any, depth: int = 3) -> list[np.ndarray]:
    """Return the numbers in `value`, to `depth` levels of containers, as flat finite arrays."""
    if isinstance(value, np.ndarray | np.generic | int | float) or hasattr(type(value), "dtype"):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return []
        return [np.nan_to_num(array.astype(float).ravel(), posinf=0, neginf=0)]
    if hasattr(type(value), "items"):  # A dict or a DataFrame.
        value = [item for _, item in value.items()]
    if not depth or not isinstance(value, list | tuple):
        return []
    arrays = [array for item in value for array in _extract_arrays(item, depth - 1)]
    return [np.concatenate(arrays)] if arrays else []
