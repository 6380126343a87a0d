"""How Linux schedules the browsers.

A browser's threads wake each other all the time. That costs less if they stay on one core and do not interrupt."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import psutil

from scoring.engine.render.watchdog import process_family


def wait_in_turn() -> None:
    """Keep this thread, and the threads and processes that it starts, from interrupting others when they wake.

    They get the same share of the processor, in fewer and longer turns."""
    with suppress(OSError):
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def share_out_cores(browsers: Sequence[int]) -> None:
    """Keep each browser on a core of its own, once there are as many as cores. Fewer may use any core."""
    if sys.platform == "linux" and len(browsers) == len(cores := os.sched_getaffinity(0)):
        for pid, core in zip(browsers, cores, strict=True):
            for process in process_family(pid):
                with suppress(psutil.Error, OSError):
                    for thread in process.threads():
                        os.sched_setaffinity(thread.id, [core])
