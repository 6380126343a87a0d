import os
import re
import sys
from pathlib import Path

import pytest

from scoring.engine.render.watchdog import process_family
from scoring.engine.scorer import Scorer
from tests.engine.pages import design, html

CAP_SYS_NICE = 1 << 23


def may_schedule():
    """Root's browsers belong to the user nobody, and a container may deny it the right to move them."""
    if sys.platform != "linux":
        return False
    capabilities = int(re.search(r"CapEff:\s+(\w+)", Path("/proc/self/status").read_text())[1], 16)
    return os.getuid() != 0 or bool(capabilities & CAP_SYS_NICE)


pytestmark = [pytest.mark.slow, pytest.mark.skipif(not may_schedule(), reason="browsers cannot be given cores here")]


@pytest.fixture
def cores():
    """Two of the machine's cores, or its only one."""
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(every)[:2])
    yield os.sched_getaffinity(0)
    os.sched_setaffinity(0, every)


def test_browsers_wait_in_turn_and_get_a_core_each_once_all_are_needed(cores, without_weights):
    earlier, policy = set(process_family(os.getpid())), os.sched_getscheduler(0)

    def of_renderers(setting):
        started = set(process_family(os.getpid())) - earlier
        return {setting(process.pid) for process in started if "--type=renderer" in " ".join(process.cmdline())}

    def allowed(pid):
        return frozenset(os.sched_getaffinity(pid))

    with Scorer(cache=False) as scorer:
        pair = design(), html("<p>Orders</p>")
        scorer.score(*pair)
        assert of_renderers(allowed) == {frozenset(cores)}

        assert {scored.result.status for scored in scorer.score_many([pair] * 6)} == {"scored"}
        assert of_renderers(allowed) == {frozenset([core]) for core in cores}
        assert of_renderers(os.sched_getscheduler) == {policy or os.SCHED_BATCH}

    assert (os.sched_getaffinity(0), os.sched_getscheduler(0)) == (cores, policy)
