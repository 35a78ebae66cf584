"""Measure the processor time and sleep time of a process tree."""

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

POLL_SECONDS = 0.2


class UsageMeter:
    """Measures the time that the process tree under `pid` and this process are responsible for.

    That is their processor time, plus the time for which all of them are asleep. Time spent
    waiting for a processor or a disk, or suspended, depends on the machine and is not counted.
    """

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.used_seconds = self.elapsed_seconds = 0.0
        self._timestamp = time.monotonic()
        self._cpu_seconds, self._was_asleep = self._read_sample()

    def update(self) -> None:
        """Add the time since the last call. Call it from the thread that created the meter."""
        cpu_seconds, is_asleep = self._read_sample()
        now = time.monotonic()
        # A longer interval means that this process was not scheduled, and took no samples.
        interval = min(now - self._timestamp, 2 * POLL_SECONDS)
        cpu_interval = max(0.0, cpu_seconds - self._cpu_seconds)
        is_idle = is_asleep and self._was_asleep
        self.used_seconds += max(interval, cpu_interval) if is_idle else cpu_interval
        self.elapsed_seconds += interval
        self._cpu_seconds += cpu_interval
        self._timestamp, self._was_asleep = now, is_asleep

    def _read_sample(self) -> tuple[float, bool]:
        cpu_seconds = time.process_time() - time.thread_time()
        is_asleep = sys.platform != "linux" or _is_thread_asleep(
            Path(f"/proc/self/task/{threading.main_thread().native_id}")
        )
        for process in list_process_tree(self.pid):
            with suppress(psutil.Error, OSError):
                cpu_seconds += sum(process.cpu_times()[:4])  # Its own, and its reaped children's.
                is_asleep = is_asleep and _is_process_asleep(process)
        return cpu_seconds, is_asleep


def list_process_tree(pid: int) -> list[psutil.Process]:
    """Return the process `pid` and its descendants, parents first."""
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []


def _is_process_asleep(process: psutil.Process) -> bool:
    if sys.platform != "linux":
        return (
            True  # Other systems cannot distinguish sleep from waiting, so wall-clock time counts.
        )
    return all(map(_is_thread_asleep, Path(f"/proc/{process.pid}/task").iterdir()))


def _is_thread_asleep(task_directory: Path) -> bool:
    try:
        state = (task_directory / "stat").read_bytes().rpartition(b")")[2].split()[0]
    except (OSError, IndexError):
        return False  # It has just exited.
    return state in (b"S", b"Z")
