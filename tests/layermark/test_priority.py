import os
import subprocess
import sys
from pathlib import Path

from annotator.base.priority import BACKGROUND
from tests import samples

WORKER = """
import os, subprocess, sys
from annotator.base.priority import pass_on_priority, run_in_background

run_in_background()
browser = subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True)
pass_on_priority(browser.pid)
print(os.getpriority(os.PRIO_PROCESS, browser.pid))
"""


def session_priority():
    return [path.read_text() for path in Path("/proc/self").glob("autogroup")]


def test_a_worker_lowers_what_it_starts_and_not_the_terminal_that_started_it():
    before = session_priority()

    niceness = subprocess.check_output([sys.executable, "-c", WORKER], cwd=samples.ROOT)

    assert int(niceness) == max(BACKGROUND, os.nice(0))
    assert session_priority() == before
