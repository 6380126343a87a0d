"""Limits on the time and memory of a process and its children."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import psutil

POLL_SECONDS = 0.25
LEAST_SHARE = 0.05
"""The share of its time waiting for a processor that a process is charged, so that even a starved one times out."""


class Watchdog:
    """A watchdog kills processes that pass a limit of time or memory.

    Time that they wait for a busy processor hardly counts."""

    def __init__(self, pid: int, seconds: float, memory: int) -> None:
        self.verdict: Literal["time", "memory"] | None = None
        self._pid, self._seconds, self._memory = pid, seconds, memory
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._done.set()

    def _watch(self) -> None:
        # Most work ends before the first look, and so is never looked at.
        if self._done.wait(POLL_SECONDS):
            return
        spent, clock, used = 0.0, time.monotonic(), _usage(process_family(self._pid))[0]
        while not self._done.wait(POLL_SECONDS):
            before, used_before = clock, used
            family = process_family(self._pid)
            clock, (used, memory), waiting = time.monotonic(), _usage(family), any(map(wants_processor, family))
            passed = min(clock - before, 1.0)  # Longer means that the whole machine stood still.
            spent += max(min(used - used_before, passed), passed * LEAST_SHARE) if waiting else passed
            if spent > self._seconds or memory > self._memory:
                self.verdict = "memory" if memory > self._memory else "time"
                kill_family(self._pid)
                return


def process_family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def kill_family(pid: int) -> None:
    for process in process_family(pid):
        with suppress(psutil.Error):
            process.kill()


def largest_memory(pid: int) -> int:
    return _usage(process_family(pid))[1]


def wants_processor(process: psutil.Process) -> bool:
    """Say whether any thread of a process is running, ready to run or waiting for the disk."""
    with suppress(psutil.Error, OSError):
        # On Linux, a process's status is only that of its first thread.
        threads = Path(f"/proc/{process.pid}/task").glob("*/stat")
        return process.status() == psutil.STATUS_RUNNING or any(
            thread.read_bytes().rpartition(b") ")[2].startswith((b"R", b"D")) for thread in threads
        )
    return False


def _usage(family: list[psutil.Process]) -> tuple[float, int]:
    """Return the processes' total processor time, and the memory of the largest one."""
    seconds, memory = 0.0, 0
    for process in family:
        with suppress(psutil.Error), process.oneshot():
            seconds += sum(process.cpu_times()[:2])
            memory = max(memory, process.memory_info().rss)
    return seconds, memory
