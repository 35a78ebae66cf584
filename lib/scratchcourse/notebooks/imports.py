"""Find the third-party modules that code needs, directly or through the course's own modules."""

import re
from collections.abc import Iterator
from functools import cache

from scratchcourse import MODULE_BY_NAME
from scratchcourse.installation import PACKAGE_BY_MODULE
from scratchcourse.paths import PACKAGE

# A pattern, not a parser, because a cell may hold IPython's syntax or an unfinished answer.
_IMPORT_STATEMENT = re.compile(
    r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|[\w., ]+)", re.MULTILINE
)
#: scratchfit imports this only in the hooks that scikit-learn itself calls.
_CALLBACK_MODULE = "sklearn.utils"


def find_required_modules(code: str) -> list[str]:
    """Return the keys of `PACKAGE_BY_MODULE` that `code` can import."""
    return sorted(find_imported_modules(code) & PACKAGE_BY_MODULE.keys())


def find_imported_modules(code: str) -> set[str]:
    """Return the top-level modules that `code` can import, including inside functions."""
    visited: set[str] = set()
    pending = set(_parse_imports(code))
    while pending:
        visited |= pending
        pending = {name for module in pending for name in _read_imports(module)} - visited
    return {module.partition(".")[0] for module in visited if module}


def _parse_imports(code: str) -> Iterator[str]:
    """Yield each dotted name that `code` imports. Some name an attribute, not a module."""
    for parent, names in _IMPORT_STATEMENT.findall(code):
        for name in re.findall(r"([\w.]+)(?: as \w+)?", names):
            if parent == "scratchcourse":
                name = MODULE_BY_NAME.get(name, name)
            yield f"{parent}.{name}" if parent else name


@cache
def _read_imports(module: str) -> set[str]:
    """Return the parent of `module` and, if it is one of the course's, what its source imports."""
    parts = module.split(".")
    imports = {".".join(parts[:-1])}
    if parts[0] in ("scratchcourse", "scratchfit"):
        stem = PACKAGE.parent.joinpath(*parts)
        for path in (stem.with_suffix(".py"), stem / "__init__.py"):
            if path.is_file():
                imports.update(_parse_imports(path.read_text(encoding="utf-8")))
    return {name for name in imports if not name.startswith(_CALLBACK_MODULE)}
