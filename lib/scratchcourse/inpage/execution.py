"""Execute a reader's code in the page's worker: capture its output, and describe its errors."""

import ast
import contextlib
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any

MAX_OUTPUT = 10_000


class _OutputStream(io.TextIOBase):
    """Forwards text as it is printed, up to `MAX_OUTPUT` characters."""

    def __init__(self, write_output: Callable[[str], None]) -> None:
        self.write_output, self.remaining = write_output, MAX_OUTPUT

    def write(self, text: str) -> int:
        if text and self.remaining >= 0:
            is_truncated = len(text) > self.remaining
            suffix = "\n… The rest of the output is left out.\n" if is_truncated else ""
            self.write_output(text[: self.remaining] + suffix)
            self.remaining -= len(text)
        return len(text)


class _InputStream(io.TextIOBase):
    """Replaces `sys.stdin` for one run, since `exit()` closes it."""

    def readline(self, size: int | None = -1, /) -> str:  # type: ignore[override]
        raise EOFError("input() is not available in the page. Assign the value in your code.")


@contextlib.contextmanager
def capture_output(write_output: Callable[[str], None]) -> Iterator[None]:
    """Send what the block prints, and its warnings, to `write_output`."""
    original, output = (sys.stdin, sys.stdout, sys.stderr), _OutputStream(write_output)
    sys.stdin, sys.stdout, sys.stderr = _InputStream(), output, output
    try:
        with warnings.catch_warnings():  # or a warning would show on the first run only
            yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = original


def register_source(code: str, filename: str) -> None:
    """Make tracebacks quote the lines of `code` for `filename`."""
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)


def execute_cell(code: str, filename: str, namespace: dict[str, Any]) -> Any:
    """Execute `code` in `namespace`. Return the value of its last line, as a notebook does."""
    register_source(code, filename)
    module = compile(code, filename, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(module, ast.Module)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, filename, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), filename, "eval"), namespace)
    return None


def find_failing_line(
    error: BaseException | None, filenames: Container[str]
) -> tuple[str, int] | None:
    """Return the file name and line number of the innermost frame of `error` in `filenames`."""
    if error is None:
        return None
    locations = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        locations.append((error.filename, error.lineno))
    return next((pair for pair in reversed(locations) if pair[0] in filenames), None)


def format_traceback(error: BaseException, labels: Mapping[str, str]) -> str:
    """Format a traceback with only the files in `labels`, whose values precede a line's number."""
    # Tuples have no column offsets, and so no lines of carets, which wrap on a narrow screen.
    frames = [
        (f.filename, f.lineno or 0, f.name, f.line)
        for f in traceback.extract_tb(error.__traceback__)
        if f.filename in labels
    ]
    hint = explain_unsupported(error)
    if isinstance(error, ModuleNotFoundError):
        # Pyodide's notes on this error describe an installer that the page does not have.
        error = ModuleNotFoundError(str(error))
    text = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
    for filename, label in labels.items():
        text = text.replace(f'  File "{filename}", line', label)
    return text.replace(", in <module>\n", "\n").rstrip()[-MAX_OUTPUT:] + hint


def explain_unsupported(error: BaseException | None) -> str:
    """Return a further line for an error from code that needs a notebook, or else ""."""
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        return "\nA line that starts with % or ! works only in a notebook. Remove it."
    if not isinstance(error, ModuleNotFoundError) or not error.name or "." in error.name:
        return ""
    return (
        f"\nThere is no module {error.name} in the page, which has only NumPy, scratchfit and the "
        "standard library. Remove the line that needs it, or use the notebook."
    )
