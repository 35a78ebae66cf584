"""Every name that the docs of version 0.1.0 show keeps its import path and its parameters.

`interface.json` lists the API reference and each name that a chapter, exercise or doc page uses.
"""

import inspect
import json
import pkgutil
from pathlib import Path

import pytest

#: Defaults whose spelling differs from version 0.1.0, with the same effect on its calls.
EQUIVALENT_DEFAULTS = {"scratchfit.validation.train_test_split": {"test_size": "None"}}


def get_parameters(member):
    """The name, kind and default of each parameter, or None if `member` has no signature."""
    is_class = inspect.isclass(member) and not issubclass(member, Exception)
    if not (inspect.isfunction(member) or is_class):
        return None
    return [
        [p.name, p.kind.name, getattr(p.default, "__name__", repr(p.default))]
        for p in inspect.signature(member).parameters.values()
    ]


def pytest_generate_tests(metafunc):
    interface = json.loads(Path(__file__).with_name("interface.json").read_text(encoding="utf-8"))
    metafunc.parametrize(("name", "expected"), interface.items(), ids=interface)


@pytest.mark.filterwarnings("error")
def test_released_calls_still_bind(name, expected):
    actual = get_parameters(pkgutil.resolve_name(name))
    if expected is None:
        return
    defaults = EQUIVALENT_DEFAULTS.get(name, {})
    expected = [[key, kind, defaults.get(key, default)] for key, kind, default in expected]
    positional = [parameter for parameter in expected if "POSITIONAL" in parameter[1]]
    assert actual[: len(positional)] == positional
    assert [parameter for parameter in actual if parameter in expected] == expected
    assert all(parameter in expected or parameter[2] != "_empty" for parameter in actual)
