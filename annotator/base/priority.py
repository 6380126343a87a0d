"""The priority of background processes, which leave the processor to people's requests first."""

import os
from contextlib import suppress
from pathlib import Path

BACKGROUND = 10
"""The niceness of background work. It gets about a tenth of a contested core, and all of a free one."""


def run_in_background() -> None:
    """Lower the priority of this process, and of the threads and processes that it starts from now on."""
    os.nice(max(0, BACKGROUND - os.nice(0)))
    pass_on_priority(os.getpid())


def pass_on_priority(pid: int) -> None:
    """Give this process's niceness to the session that `pid` leads, if it leads one.

    With autogroups, Linux shares the processor between sessions first, and every new session starts at niceness 0."""
    with suppress(OSError):
        if (niceness := os.nice(0)) > 0 and os.getsid(pid) == pid:
            Path(f"/proc/{pid}/autogroup").write_text(str(niceness))
