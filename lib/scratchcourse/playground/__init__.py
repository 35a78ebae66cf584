"""The curve-fitting playground: one Python model and one view, for the page and the notebook."""

from typing import Any

__all__ = ["Playground"]


def __getattr__(name: str) -> Any:
    # The page imports this package too, and has no IPython.
    if name != "Playground":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from scratchcourse.playground.display import Playground

    return Playground
