"""The source of an explorer, as a program that displays it."""

import ast
import inspect
import re
import sys
import textwrap
from itertools import accumulate

from scratchcourse.explorers.definition import ExplorerDefinition
from scratchcourse.slicing import slice_module


def extract_program(explorer: ExplorerDefinition) -> str:
    """Return the code of `explorer` and of all that it uses from its module, and then its name.

    For an explorer that is not a global of a module's file, such as one that a notebook defines,
    return only its function.
    """
    module = sys.modules[explorer.function.__module__]
    names = [name for name, value in vars(module).items() if value is explorer]
    if not names or not hasattr(module, "__file__"):
        return textwrap.dedent(inspect.getsource(explorer.function)).rstrip()
    source = _remove_annotations(inspect.getsource(module))
    return f"{slice_module(source, names[0])}\n\n\n{names[0]}"


def _remove_annotations(source: str) -> str:
    """Return `source` without its functions' type annotations, which would distract a beginner."""
    lines = source.encode().splitlines(keepends=True)  # columns are offsets in UTF-8
    offsets = [0, *accumulate(map(len, lines))]
    spans = [
        (offsets[a.lineno - 1] + a.col_offset, offsets[a.end_lineno - 1] + a.end_col_offset, marker)
        for node in ast.walk(ast.parse(source))
        for attribute, marker in (("returns", b" ->"), ("annotation", b":"))
        if not isinstance(node, ast.AnnAssign) and (a := getattr(node, attribute, None))
    ]
    text = b"".join(lines)
    for start, end, marker in sorted(spans, reverse=True):
        text = text[: text.rindex(marker, 0, start)] + re.sub(b"^ = ", b"=", text[end:])
    return text.decode()
