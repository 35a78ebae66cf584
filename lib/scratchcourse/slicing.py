"""Slice a module: keep the top-level statements that one of its names depends on."""

import ast
import symtable
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

LINE_LENGTH = 79
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class _Statement:
    """A top-level statement, and the global names that it binds, reads, and may mutate."""

    node: ast.stmt
    bound: set[str]
    read: set[str]
    mutated: set[str]


def slice_module(source: str, name: str) -> str:
    """Return the statements of `source` that are needed to define `name`, in their order."""
    statements = [_analyse_statement(node) for node in ast.parse(source).body]
    imported = {n for s in statements if isinstance(s.node, _IMPORTS) for n in s.bound}
    required: set[str] = set()
    pending = {name}
    while pending:
        required |= pending
        kept = [s for s in statements if (s.bound | (s.mutated - imported)) & required]
        pending = {n for statement in kept for n in statement.read} - required
    lines, nodes = source.split("\n"), [statement.node for statement in kept]
    separators = ["", *(_choose_separator(*pair, lines) for pair in pairwise(nodes))]
    return "".join(
        separator + _format_statement(node, lines, required)
        for separator, node in zip(separators, nodes, strict=False)
    )


def _analyse_statement(node: ast.stmt) -> _Statement:
    table = symtable.symtable(ast.unparse(node), "<module>", "exec")
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    mutated = set() if isinstance(node, _DEFINITIONS) else set(_find_mutated_names(node))
    return _Statement(node, bound, set(_find_global_reads(table)), mutated)


def _find_global_reads(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for child in table.get_children():
        yield from _find_global_reads(child)


def _find_mutated_names(statement: ast.stmt) -> Iterator[str]:
    """Yield `a` for each `a.method()`, `a[i] = ...` and `a.b = ...`, and for a bare `f(a)`."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.Call(func=ast.Attribute(value=ast.Name(name)))
                | ast.Subscript(value=ast.Name(name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(name), ctx=ast.Store())
            ):
                yield name
            case ast.Expr(value=ast.Call(args=arguments)):
                yield from (argument.id for argument in arguments if isinstance(argument, ast.Name))


def _choose_separator(previous: ast.stmt, node: ast.stmt, lines: list[str]) -> str:
    if isinstance(previous, _DEFINITIONS) or isinstance(node, _DEFINITIONS):
        return "\n\n\n"
    return "\n\n" if "" in lines[previous.end_lineno : node.lineno] else "\n"


def _format_statement(node: ast.stmt, lines: list[str], required: set[str]) -> str:
    """Return the text of `node` with the comment above it. An import keeps `required` names."""
    if isinstance(node, ast.ImportFrom):
        names = ", ".join(ast.unparse(a) for a in node.names if (a.asname or a.name) in required)
        prefix = f"from {'.' * node.level}{node.module or ''} import "
        if len(prefix + names) <= LINE_LENGTH:
            return prefix + names
        return f"{prefix}(\n{textwrap.indent(textwrap.fill(names, LINE_LENGTH - 5), '    ')})"
    start = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) - 1
    while start and lines[start - 1].startswith("#"):
        start -= 1
    return "\n".join(lines[start : node.end_lineno])
