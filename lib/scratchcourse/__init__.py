"""The course's tools: explorers, figures, notebooks, checks, grading and the command line.

Names are imported lazily, so that the exercise checks run where only NumPy is installed.
"""

from importlib import import_module
from typing import Any

MODULE_BY_NAME = {
    "read_table": "tables",
    "show_source": "source_view",
    "use_style": "style",
}
__all__ = list(MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{MODULE_BY_NAME[name]}"), name)
