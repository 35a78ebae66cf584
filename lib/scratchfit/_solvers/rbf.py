"""Width search for many rows: a grid search on a subsample, then a local search on all rows."""

from collections.abc import Callable

from scratchfit.bumps import tune_width


def tune_width_on_subsample(
    error: Callable[[float, int], float], low: float, high: float, stride: int
) -> float:
    """Like `tune_width`, where `error(width, stride)` uses only every `stride`-th row."""
    start = best = tune_width(lambda width: error(width, stride), low, high)
    for ratio in (2**-0.125, 2**0.125):
        while low <= best * ratio <= high and error(best * ratio, 1) < error(best, 1):
            best *= ratio
        if best != start:
            break
    return best
