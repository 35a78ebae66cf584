"""Run a notebook without the packages, files and services that only the student's machine has.

A statement that fails for lack of such a resource is skipped, and each name that it would have
written is bound to a `Placeholder`. A statement that uses a placeholder is skipped in turn. So an
answer that does not need the resource is graded, and one that does is traced to it.
"""

import dis
import os
import subprocess
import sys
import traceback
from collections.abc import Collection, Sequence
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.error import UsageError

_KEYBOARD_INPUT = "keyboard input"
_BINARY_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor".split()  # noqa: SIM905
_SPECIAL_METHODS = [
    *_BINARY_OPERATORS,
    *(f"r{name}" for name in _BINARY_OPERATORS),
    *("getattr", "setattr", "getitem", "setitem", "call", "iter", "len", "contains", "enter"),
    *("exit", "bool", "int", "float", "index", "round", "abs", "neg", "repr", "format", "fspath"),
    *("eq", "ne", "lt", "le", "gt", "ge", "hash", "instancecheck", "mro_entries", "reduce_ex"),
]


class MissingResourceError(Exception):
    """Raised by any use of a `Placeholder`."""


class Placeholder:
    """A value that could not be computed for lack of `resource`."""

    resource: str
    tracker: "ResourceTracker"

    def __init__(self, resource: str, tracker: "ResourceTracker") -> None:
        vars(self).update(resource=resource, tracker=tracker)

    def __deepcopy__(self, memo: Any) -> "Placeholder":
        return self

    def raise_error(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Record that the resource was needed, in case the caller catches the exception."""
        self.tracker.needed_resource = self.resource
        raise MissingResourceError(self.resource)


for _name in _SPECIAL_METHODS:
    setattr(Placeholder, f"__{_name}__", Placeholder.raise_error)


class ResourceTracker:
    """Records which missing resource the running code needed, as a noun phrase.

    `written_files` are the paths that the notebook creates itself, which are not resources.
    `missing_code` lists the missing resources that could have bound any name, as `import *` can.
    """

    def __init__(self, namespace: dict[str, Any], written_files: Collection[str]) -> None:
        self.namespace, self.written_files = namespace, written_files
        self.needed_resource = ""
        self.missing_code: list[str] = []
        self.has_read_input = False

    def read_input(self, *args: Any, **kwargs: Any) -> str:
        """Replace `input`, returning an empty string."""
        self.has_read_input = True
        return ""

    def check_available(self, value: Any) -> None:
        """Raise `MissingResourceError` if `value` is a substitute for a missing resource."""
        if isinstance(value, Placeholder):
            value.raise_error()
        if self.has_read_input and isinstance(value, str) and not value:
            Placeholder(_KEYBOARD_INPUT, self).raise_error()

    def record_error(self, error: BaseException) -> None:
        """Set `needed_resource` if a missing resource caused `error`."""
        cause: BaseException | None = error
        seen = set()
        while cause and id(cause) not in seen and not self.needed_resource:
            seen.add(id(cause))
            self.needed_resource = self._identify_resource(cause)
            cause = cause.__cause__ or cause.__context__

    def handle_statement_error(self, names: Sequence[str], may_bind_any_name: bool) -> bool:
        """Return whether to skip the statement that has just raised, and that writes `names`."""
        error = sys.exception() or Exception()
        self.record_error(error)
        resource, self.needed_resource = self.needed_resource, ""
        if resource:
            for name in [*names, *self._find_global_assignments(error)]:
                if not isinstance(self.namespace.get(name), ModuleType):
                    self.namespace[name] = Placeholder(resource, self)
            if may_bind_any_name:
                self.missing_code.append(resource)
        return bool(resource)

    def handle_try_error(self, names: Sequence[str]) -> None:
        """Mark the `names` that a `try` block left undefined, since its handler may hide why."""
        undefined = [name for name in names if self.namespace.get(name, ...) is ...]
        self.handle_statement_error(undefined, may_bind_any_name=False)

    def handle_import_error(self, module_name: str, name: str) -> Any:
        """Return the value to bind to `name`, for which importing `module_name` has just failed."""
        error = sys.exception()
        is_absent = isinstance(error, ModuleNotFoundError)
        resource = f"the package {module_name}" if is_absent else f"an import ({error})"
        placeholder = Placeholder(resource, self)
        if name == "*":
            self.missing_code.append(resource)
        elif module_name.startswith(f"{name}.") and name in sys.modules:
            # `import scipy.absent` binds `scipy`, whose other submodules must remain usable.
            parent, _, child = str(getattr(error, "name", "")).rpartition(".")
            if is_absent and parent in sys.modules:
                setattr(sys.modules[parent], child, placeholder)
            return sys.modules[name]
        return placeholder

    def _find_global_assignments(self, error: BaseException) -> list[str]:
        """Return the names that the notebook's functions in the traceback assign as `global`."""
        return [
            instruction.argval
            for frame, _ in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.namespace
            for instruction in dis.get_instructions(frame.f_code)
            if instruction.opname == "STORE_GLOBAL"
        ]

    def _identify_resource(self, error: BaseException) -> str:
        if isinstance(error, MissingResourceError):
            return str(error)
        if isinstance(error, ModuleNotFoundError) and error.name:
            return f"the package {error.name}"
        if isinstance(error, OSError) and error.filename:
            return "" if error.filename in self.written_files else f"the file {error.filename}"
        if isinstance(error, ImportError | OSError | UsageError | subprocess.SubprocessError):
            return f"a resource ({type(error).__name__}: {error})"
        if isinstance(error, NameError) and self.missing_code:
            return self.missing_code[-1]
        if isinstance(error, ValueError) and self.has_read_input and str(error).endswith("''"):
            return _KEYBOARD_INPUT  # From `float(input())`, for example.
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, KeyError) and frames and frames[-1].f_globals is vars(os):
            return f"the environment variable {error}"
        return ""
