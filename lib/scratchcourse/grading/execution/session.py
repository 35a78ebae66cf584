"""Run a notebook's cells in a kernel, and again in a new one whenever the kernel is lost."""

import contextlib
import io
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

from scratchcourse.grading.execution.errors import (
    InfrastructureError,
    KernelCrashError,
    KernelError,
)
from scratchcourse.grading.execution.kernel import STARTUP_SECONDS, Kernel
from scratchcourse.grading.execution.limits import Limits, enforce_memory_limit, format_timeout
from scratchcourse.grading.execution.sandbox import Sandbox
from scratchcourse.grading.submissions.cells import Cell
from scratchcourse.grading.submissions.parsing import UngradableError

MAX_ATTEMPTS = 2
MAX_LOST_CELLS = 12
REPLAY_SECONDS = 1

T = TypeVar("T")


class Session:
    """A notebook's state after its cells have run. The caller must close it.

    `snapshots` maps the index of each cell after which the state is saved to the answer names to
    copy. `tracked_names` are the other names to save. `errors` maps a cell's index to its error,
    `killed_cells` to the reason, not known to be the student's, why it could not be run, and
    `missing_code` to the missing resource from which it would have loaded code.
    """

    def __init__(
        self,
        cells: Sequence[Cell],
        setup: str,
        snapshots: Mapping[int, Collection[str]],
        tracked_names: Collection[str],
        token: str,
        limits: Limits,
        sandbox: Sandbox | None,
    ) -> None:
        self.cells, self.setup, self.snapshots = cells, setup, snapshots
        self.tracked_names = sorted(tracked_names)
        self.token, self.limits, self.sandbox = token, limits, sandbox
        self.errors: dict[int, str] = {}
        self.killed_cells: dict[int, str] = {}
        self.missing_code: dict[int, str] = {}
        self._kernel: Kernel | None = None
        self._skipped_cells: set[int] = set()
        self._failure_counts: Counter[int | None] = Counter()

    def run_checks(self, function: Callable[[Kernel], T]) -> T:
        """Call `function` under the limits, since a check's cost depends on the answer."""
        for _ in range(MAX_ATTEMPTS - 1):
            with contextlib.suppress(KernelCrashError, InfrastructureError):
                return self._call_with_limits(function)
        return self._call_with_limits(function)

    def close(self) -> None:
        """Terminate the kernel, if there is one."""
        if self._kernel:
            self._kernel.close()
        self._kernel = None

    def _call_with_limits(self, function: Callable[[Kernel], T]) -> T:
        kernel = self._ensure_kernel()
        try:
            with (
                kernel.limit_time(self.limits.timeout_seconds),
                enforce_memory_limit(self.limits.memory_megabytes),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                return function(kernel)
        except KernelError:
            self.close()
            raise

    def _ensure_kernel(self) -> Kernel:
        written_files = [path for cell in self.cells for path in cell.written_files]
        while not self._kernel:
            try:
                self._kernel = Kernel(self.token, written_files, self.limits, self.sandbox)
                if not self._run_cells(self._kernel):
                    self.close()
            except KernelError as error:  # Outside any cell of the student's.
                self.close()
                self._failure_counts[None] += 1
                if self._failure_counts[None] >= MAX_ATTEMPTS:
                    raise UngradableError(f"the grader's kernel {error}".rstrip(".")) from None
        return self._kernel

    def _run_cells(self, kernel: Kernel) -> bool:
        """Run the cells, and return False if the kernel was lost during one of them."""
        timeout_message = format_timeout(self.limits.timeout_seconds)
        kernel.run_cell(self.setup, STARTUP_SECONDS)  # In case the student deleted the imports.
        self._save_snapshot(kernel, -1)
        for index, cell in enumerate(self.cells):
            timed_out = {i for i, error in self.errors.items() if error == timeout_message}
            if len(timed_out | self._skipped_cells) > MAX_LOST_CELLS:
                raise UngradableError(f"over {MAX_LOST_CELLS} of its cells hang or crash")
            if index not in self._skipped_cells:
                seconds = REPLAY_SECONDS if index in timed_out else self.limits.timeout_seconds
                try:
                    error, missing_code = kernel.run_cell(cell.source, seconds)
                except KernelError as stop:
                    self._record_failure(index, stop)
                    return False
                if error:
                    self.errors.setdefault(index, error)
                if missing_code:
                    self.missing_code[index] = missing_code
            self._save_snapshot(kernel, index)
        return True

    def _record_failure(self, index: int, error: KernelError) -> None:
        self._failure_counts[index] += 1
        may_be_transient = isinstance(error, KernelCrashError | InfrastructureError)
        if not may_be_transient or self._failure_counts[index] >= MAX_ATTEMPTS:
            self._skipped_cells.add(index)
            failures = self.killed_cells if isinstance(error, InfrastructureError) else self.errors
            failures.setdefault(index, str(error))

    def _save_snapshot(self, kernel: Kernel, index: int) -> None:
        if index in self.snapshots:
            try:
                kernel.request("save_snapshot", index, [*self.snapshots[index]], self.tracked_names)
            except Exception:
                raise UngradableError("its code interferes with the grader") from None
