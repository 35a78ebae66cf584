"""The kernel process: an IPython shell that serves the grader's requests.

The student's code can change anything here, so nothing here is secret and nothing here awards a
point. It runs notebooks unattended, and passes their answers to the checks.
"""

import builtins
import copy
import functools
import getpass
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from scratchcourse import exercises, installation
from scratchcourse.exercises.diagnosis import format_error
from scratchcourse.exercises.model import Spec
from scratchcourse.exercises.runner import get_unanswered_reason
from scratchcourse.grading.execution.errors import KernelError
from scratchcourse.grading.execution.guards import TRACKER_NAME, GuardTransformer
from scratchcourse.grading.execution.limits import set_hard_memory_limit
from scratchcourse.grading.execution.missing_resources import ResourceTracker
from scratchcourse.grading.execution.rpc import Channel

_IGNORED_MAGICS = ("pip", "conda", "mamba", "uv", "matplotlib", "load_ext", "autoreload")


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    return None


class _SilentChecker(exercises.Checker):
    """Generates the student's data, and runs no checks."""

    __call__ = _do_nothing


class Agent:
    """The operations that the grader calls through the channel."""

    def __init__(self, token: str, written_files: list[str]) -> None:
        self.shell = _create_shell()
        self.namespace = self.shell.user_ns
        self.snapshots: dict[int, tuple[list[str], dict[str, Any]]] = {}
        self.tracker = ResourceTracker(self.namespace, written_files)
        self.transformer = GuardTransformer()
        self.shell.ast_transformers.append(self.transformer)
        self.check = _SilentChecker([], token)
        self.is_running_cell = False
        self.last_error = ""
        vars(builtins).update({TRACKER_NAME: self.tracker, "input": self.tracker.read_input})
        vars(getpass).update(getpass=self.tracker.read_input)
        vars(exercises).update(assignment=lambda *args, **kwargs: self.check)
        vars(installation).update(install_missing=_do_nothing)
        self.namespace.update(check=self.check, exit=sys.exit, quit=sys.exit)
        if os.name == "posix":
            signal.signal(signal.SIGUSR1, self._interrupt_cell)
            # A KeyboardInterrupt from outside would be taken for an error of the student's.
            signal.signal(signal.SIGINT, signal.SIG_DFL)

    def run_cell(self, source: str) -> tuple[str, str, str]:
        """Run `source`. Return its exception's type and message, and any missing code resource."""
        if "check.rng(" in source:  # The student may have reused the name.
            self.namespace["check"] = self.check
        self.transformer.is_new_cell, self.tracker.needed_resource = True, ""
        missing_count = len(self.tracker.missing_code)
        try:
            self.is_running_cell = True
            result = self.shell.run_cell(source, store_history=True)
            error = result.error_before_exec or result.error_in_exec
            self.is_running_cell = False
        except KeyboardInterrupt as interrupt:
            error = interrupt
        missing_code = " and ".join(self.tracker.missing_code[missing_count:])
        if error is None or isinstance(error, SystemExit):
            return "", "", missing_code
        return type(error).__name__, str(error)[:400], missing_code

    def save_snapshot(self, index: int, answer_names: list[str], names: list[str]) -> None:
        """Save the values of `names` after the cell at `index`, with copies of the answers."""
        values = {name: self.namespace[name] for name in names if name in self.namespace}
        for name in answer_names:
            with suppress(Exception):
                values[name] = copy.deepcopy(values[name])
        self.snapshots[index] = names, values

    def restore_snapshot(self, index: int, spec: Spec) -> dict[str, Any] | None:
        """Restore the snapshot at `index`. Return the answers to `spec`, or None if it has none."""
        names, values = self.snapshots[index]
        for name in names:
            self.namespace.pop(name, None)
        self.namespace.update(values)
        self.tracker.needed_resource = self.last_error = ""
        if get_unanswered_reason(spec, self.namespace):
            return None
        answers = {name: self.namespace[name] for name in spec["answers"]}
        for value in answers.values():
            self.tracker.check_available(value)
        return answers

    def record_error(self, error: BaseException) -> None:
        """Record an exception that an answer raised when a check called it."""
        self.last_error = format_error(error)
        self.tracker.record_error(error)

    def get_diagnostics(self) -> tuple[str, str]:
        """Return the missing resource and the last exception since the restore, or "" for each."""
        return self.tracker.needed_resource, self.last_error

    def _interrupt_cell(self, *_: object) -> None:
        if self.is_running_cell:
            self.is_running_cell = False
            raise KeyboardInterrupt


def _create_shell() -> Any:
    """Create a shell that discards all output and skips commands that need the student's system."""
    config = Config(HistoryManager={"enabled": False})
    shell: Any = InteractiveShell.instance(config=config, ast_node_interactivity="none")
    shell.showtraceback = shell.showsyntaxerror = shell.system = shell.enable_gui = _do_nothing
    shell.InteractiveTB.set_mode("Minimal")
    shell.display_pub.publish = shell.display_pub.clear_output = _do_nothing
    for magic in _IGNORED_MAGICS:
        shell.register_magic_function(_do_nothing, "line", magic)
    sys.path.insert(0, "")  # As in a notebook, so that a module that it writes can be imported.
    warnings.simplefilter("ignore")
    if sys.platform == "linux":
        # Only a forked worker can call a notebook's functions, and from Python 3.14 it is not
        # the default.
        multiprocessing.set_start_method("fork")
        set_method = functools.partial(multiprocessing.set_start_method, force=True)
        vars(multiprocessing).update(set_start_method=set_method)
    return shell


def _redirect_to_null(*descriptors: int) -> None:
    with Path(os.devnull).open("r+b") as null:
        for descriptor in descriptors:
            os.dup2(null.fileno(), descriptor)


def _exit_with_process(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).wait()
    os._exit(0)


def main() -> None:
    """Serve the grader on the standard streams, which the student's code cannot print to."""
    descriptors = os.dup(0), os.dup(1)
    channel = Channel(
        os.fdopen(descriptors[0], "rb"), os.fdopen(descriptors[1], "wb"), is_trusted=False
    )
    _redirect_to_null(0, 1, 2)
    if os.name == "posix":  # A forked worker must not reply, or keep the pipes open.
        os.register_at_fork(after_in_child=lambda: _redirect_to_null(*descriptors))

    def initialize(token: str, files: list[str], megabytes: int, grader_pid: int | None) -> None:
        agent = Agent(token, files)
        for method in ("run_cell", "save_snapshot", "restore_snapshot", "get_diagnostics"):
            channel.operations[method] = getattr(agent, method)
        channel.on_error = agent.record_error
        if grader_pid:
            threading.Thread(target=_exit_with_process, args=[grader_pid], daemon=True).start()
        set_hard_memory_limit(megabytes)

    channel.operations["initialize"] = initialize
    try:
        with suppress(KernelError):
            channel.serve()
    finally:
        os._exit(0)
