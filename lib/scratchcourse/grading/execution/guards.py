"""Rewrite a cell's syntax tree so that its errors are reported to the `ResourceTracker`."""

import ast
import importlib.util
import sys

from scratchcourse.grading.submissions.dataflow import TRANSPARENT_MAGICS, analyze_statement

# How the code that `GuardTransformer` inserts reaches the `ResourceTracker`.
TRACKER_NAME = "_grader_tracker"


class GuardTransformer(ast.NodeTransformer):
    """Wraps each import and each top-level statement in a handler that calls the tracker."""

    def __init__(self) -> None:
        self.is_new_cell = True
        self._is_in_try = self._is_in_function = False

    def visit_Module(self, module: ast.Module) -> ast.Module:
        # Magics such as `%time` transform their argument too, and return its last expression.
        is_argument, self.is_new_cell = not self.is_new_cell, False
        body: list[ast.stmt] = []
        for statement in module.body:
            is_result = is_argument and statement is module.body[-1] and type(statement) is ast.Expr
            if is_result or getattr(statement, "module", "") == "__future__":
                body.append(statement)
            else:
                body.append(self._guard_statement(statement))
        module.body = body
        return module

    def visit_Try(self, node: ast.Try) -> ast.Try:
        names = sorted({name for child in node.body for name in analyze_statement(child).binds})
        was_in_try, self._is_in_try = self._is_in_try, True
        block = ast.Module(node.body, [])
        self.generic_visit(block)
        self._is_in_try, node.body = was_in_try, []
        self.generic_visit(node)
        node.body = block.body
        if not self._is_in_function:
            handler = f"{TRACKER_NAME}.handle_try_error({names}); raise"
            node.body = [_create_try(node, node.body, "Exception", handler)]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        was_in_function, self._is_in_function = self._is_in_function, True
        self.generic_visit(node)
        self._is_in_function = was_in_function
        return node

    def visit_Import(self, node: ast.Import) -> ast.stmt | list[ast.stmt]:
        if self._should_preserve([alias.name for alias in node.names]):
            return node
        return [self._guard_import(node, ast.Import([a]), a.name, a) for a in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt | list[ast.stmt]:
        if node.level or not node.module or self._should_preserve([node.module]):
            return node
        return [
            self._guard_import(node, ast.ImportFrom(node.module, [alias], 0), node.module, alias)
            for alias in node.names
        ]

    def _should_preserve(self, module_names: list[str]) -> bool:
        # An unedited starter function is recognized by its bytecode, which a guard would change.
        roots = [name.partition(".")[0] for name in module_names]
        return self._is_in_function and all(
            root in sys.modules or importlib.util.find_spec(root) for root in roots
        )

    def _guard_statement(self, statement: ast.stmt) -> ast.stmt:
        names = sorted(analyze_statement(statement).writes)
        may_bind_any_name = any(
            isinstance(node, ast.Call) and _is_code_loader(node) for node in ast.walk(statement)
        )
        visited = self.visit(statement)
        call = f"{TRACKER_NAME}.handle_statement_error({names}, {may_bind_any_name})"
        body = visited if isinstance(visited, list) else [visited]
        return _create_try(statement, body, "Exception", f"if not {call}: raise")

    def _guard_import(
        self, original: ast.stmt, statement: ast.stmt, module_name: str, alias: ast.alias
    ) -> ast.stmt:
        name = alias.asname or alias.name.partition(".")[0]
        call = f"{TRACKER_NAME}.handle_import_error({module_name!r}, {name!r})"
        handler = call if name == "*" else f"{name} = {call}"
        # The student's own `except ImportError` must still run.
        handler += "; raise" * self._is_in_try
        return _create_try(
            original, [ast.copy_location(statement, original)], "ImportError", handler
        )


def _is_code_loader(call: ast.Call) -> bool:
    match call:
        case ast.Call(ast.Name("exec")):
            return True
        case ast.Call(ast.Attribute(attr="run_cell_magic"), [ast.Constant(magic), *_]):
            return magic not in TRANSPARENT_MAGICS
        case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant(magic), *_]):
            return magic in ("run", "load", "store")
    return False


def _create_try(original: ast.stmt, body: list[ast.stmt], error_type: str, handler: str) -> ast.Try:
    (guard,) = ast.parse(f"try: pass\nexcept {error_type}:\n {handler}").body
    assert isinstance(guard, ast.Try)
    for node in ast.walk(guard):
        ast.copy_location(node, original)
    guard.body = body
    return guard
