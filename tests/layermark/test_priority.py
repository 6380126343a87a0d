import os
import subprocess
import sys
from pathlib import Path

import pytest

from annotator.base.priority import BACKGROUND
from scoring.engine.render.watchdog import process_family
from scoring.engine.scorer import Scorer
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


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the batch policy.")
def test_browsers_wait_in_turn_and_the_program_that_scores_does_not():
    earlier, own = set(process_family(os.getpid())), os.sched_getscheduler(0)

    with Scorer() as scorer:
        scorer.browser()
        started = set(process_family(os.getpid())) - earlier
        renderers = [process for process in started if "--type=renderer" in " ".join(process.cmdline())]
        assert {os.sched_getscheduler(process.pid) for process in renderers} == {own or os.SCHED_BATCH}

    assert os.sched_getscheduler(0) == own
