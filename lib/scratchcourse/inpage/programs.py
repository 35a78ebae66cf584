"""Handle the requests of live cells in the page's worker: run a program, or render a frame."""

import contextlib
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from scratchcourse.exercises.diagnosis import format_error, suggest_fix
from scratchcourse.explorers import Explorer
from scratchcourse.explorers.markup import render_explorer
from scratchcourse.inpage.execution import (
    capture_output,
    execute_cell,
    find_failing_line,
    format_traceback,
    register_source,
)
from scratchcourse.inpage.interpreter import ChangeDetector

#: The number of programs whose namespaces are kept. Any other runs again when its slider moves.
MAX_CACHED_PROGRAMS = 8
#: Hints for the errors that `suggest_fix` has none for.
_HINT_BY_ERROR_PATTERN = {
    r"(Type|Attribute)Error: .*NoneType": (
        "A value in that line is None. Is a `return` statement or an assignment missing?"
    ),
    r"TabError": "Delete the indentation of that line, and indent it again with the Tab key.",
    r"SystemExit": "`exit()` stops the program before it draws the figure. Remove the call.",
}


class Program:
    """Cells that share one namespace. After `run`, `explorers` has each cell's explorer or None."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.sources = {f"<cell {number}>": code for number, code in enumerate(cells, 1)}
        self.explorers: list[Explorer | None] = []

    def run(self, write_output: Callable[[str], None]) -> list[str | None]:
        """Execute the cells, and return the HTML of each cell's explorer, or None."""
        namespace: dict[str, Any] = {"__name__": "__main__"}
        figures = []
        for index, (filename, code) in enumerate(self.sources.items()):
            with _capture_tagged(write_output, index, "cell"):
                value = execute_cell(code, filename, namespace)
                explorer = value if isinstance(value, Explorer) else None
                if value is not None and not explorer:
                    print(repr(value))
            with _capture_tagged(write_output, index, "frame"):
                figures.append(render_explorer(explorer) if explorer else None)
            self.explorers.append(explorer)
        return figures

    def render_frame(
        self, cell: int, indices: Sequence[int], write_output: Callable[[str], None]
    ) -> list[list[str]]:
        """Return the regions of the frame at `indices` of the explorer in the cell `cell`."""
        explorer = self.explorers[cell]
        assert explorer
        with _capture_tagged(write_output, cell, "frame"):
            return explorer.render_frame(indices).regions

    def describe_error(self, error: BaseException) -> dict[str, Any]:
        """Return the response for `error`, with the index of the failing cell and its line."""
        filenames, labels = list(self.sources), {}
        for number, (filename, code) in enumerate(self.sources.items(), 1):
            register_source(code, filename)  # another program has the same file names
            labels[filename] = f"Cell {number}, line" if len(filenames) > 1 else "Line"
        failing_file, line = find_failing_line(error, filenames) or (None, None)
        hint = _get_hint(error)
        return {
            "status": "error",
            "message": f"{format_traceback(error, labels)}\n{hint}".rstrip(),
            "summary": f"{format_error(error)}\n{hint}".rstrip(),
            "cell": filenames.index(failing_file) if failing_file else None,
            "line": line,
        }


class Session:
    """The programs that have run in one interpreter."""

    def __init__(self) -> None:
        self._programs: dict[tuple[str, ...], Program] = {}
        self._last_cells: tuple[str, ...] | None = None
        self._detector: ChangeDetector | None = None
        self._detection = contextlib.ExitStack()

    def respond(
        self, request: dict[str, Any], write_output: Callable[[str], None]
    ) -> dict[str, Any]:
        """Run `cells`, or, if the request has `indices`, render that frame of the explorer `cell`.

        Output is sent as the JSON of `[cell index, "cell" or "frame", text]`. A response with
        `retry` asks for the same request to be sent to a new worker.
        """
        cells, is_frame = tuple(request["cells"]), "indices" in request
        # A program may change shared state, as `np.seterr` does, and keep it for its own frames.
        if not is_frame or cells != self._last_cells:
            if self.finish_detection():
                return {"restart": True, "retry": True}
            self._detector = self._detection.enter_context(ChangeDetector())
            self._last_cells = cells
        cached = self._programs.get(cells) if is_frame else None
        program = cached or Program(cells)
        try:
            if not cached:
                figures = program.run((lambda _: None) if is_frame else write_output)
                self._programs.pop(cells, None)
                self._programs[cells] = program
                self._programs = dict(list(self._programs.items())[-MAX_CACHED_PROGRAMS:])
            if not is_frame:
                return {"status": "ran", "figures": figures}
            regions = program.render_frame(request["cell"], request["indices"], write_output)
            return {"status": "ran", "regions": regions}
        except BaseException as error:
            return program.describe_error(error)

    def finish_detection(self) -> bool:
        """Return whether the last program has changed the interpreter's shared state."""
        self._detection.close()
        return bool(self._detector and self._detector.has_changed)


def _get_hint(error: BaseException) -> str:
    text, hints = format_error(error), _HINT_BY_ERROR_PATTERN.items()
    return suggest_fix(error) or next((h for pattern, h in hints if re.match(pattern, text)), "")


def _capture_tagged(
    write_output: Callable[[str], None], index: int, channel: str
) -> contextlib.AbstractContextManager[None]:
    return capture_output(lambda text: write_output(json.dumps([index, channel, text])))


respond = Session().respond
