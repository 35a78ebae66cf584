"""The version of the stored format, and the migrations from earlier versions.

skops and pickle store an estimator's attributes. Format 2 holds parameters, arrays, plain values
and its number. Format 1, written by version 0.1.0, has no number.
"""

import sys
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from scratchfit._checks import as_features as as_features

State: TypeAlias = dict[str, Any]

FORMAT = 2

_RENAMED = {
    "_labels": "_column_labels",
    "_residual_length": "_residual_norm",
    "_total_length": "_total_norm",
    "_root": "_inverse_factor",
    "_distinct": "_interaction_only",
    "_first": "_first_column",
}


def migrate_state(estimator_class: type, state: State) -> State:
    """Return the attributes of a stored `estimator_class` in the current format."""
    state = dict(state)
    version = state.pop("_format", 1)
    if version > FORMAT:
        raise ValueError(
            f"This model is stored in format {version}, and this version of scratchfit reads "
            f"formats up to {FORMAT}. Upgrade scratchfit."
        )
    if version == 1 and "n_features_in_" in state:
        state = {_RENAMED.get(name, name): value for name, value in state.items()}
        state |= {"_column_types": [], "_dependencies": [], "solver_": "unknown"}
        class_names = {parent.__name__ for parent in estimator_class.__mro__}
        if "LinearRegression" in class_names:
            state["_varies"] = np.ones(state["n_features_in_"], bool)
        elif "PolynomialRegression" in class_names:
            basis = state.pop("_arrays")
            state |= {f"_{name}": basis[name] for name in ("shift", "nodes", "gains")}
            state |= {"_has_intercept": True, "_is_newton": True}
        elif "LocalRegression" in class_names:
            state = _migrate_loess(state)
    return state


def _migrate_loess(state: State) -> State:
    """Flatten the helper objects, and restore the rows, which were sorted, to their order."""
    units, rows, problems = vars(state.pop("_units")), state.pop("_order").argsort(), []
    for smoother in state.pop("_smoothers"):
        old = vars(smoother.windows)
        arrays = {"X": old["X"], "Y": smoother.Y, "w": old["prior"], "delta": old["robust"]}
        problem = {name: old[name] for name in ("span", "bandwidth", "degree", "kernel")}
        problem |= {name: array[rows] for name, array in arrays.items()}
        problems.append(problem | {"is_plain": smoother.plain})
    state |= {f"_{k}": units[k] for k in ("columns", "x_origin", "x_unit", "y_origin", "y_unit")}
    state["_varies"] = np.isin(range(state["n_features_in_"]), units["columns"]) & units["varies"]
    state["_radius_unit"] = 1.0 if units["normalized"] else float(units["x_unit"][0])
    (directions, levels, errors), unit = units["flat"], units["x_unit"]
    errors = 0.08 * errors[:, None]  # format 1 allows 8 errors, and `impose_dependencies` 100
    mean, corrections = levels @ directions * unit, directions * errors * unit
    state["_relations"] = [mean, (directions / errors / unit).T, corrections]
    return state | {"_problems": problems}


# Format 1 names three helper classes of LOESS and, in a pipeline from `compare`, the function
# inputs.as_features. skops and pickle import those modules, which looks in sys.modules first, and
# then set each instance's attributes, so a plain namespace can stand for each class.
Units = Smoother = Windows = SimpleNamespace
for _name in ("inputs", "local_units", "smoother", "windows"):
    sys.modules[f"scratchfit.{_name}"] = sys.modules[__name__]
