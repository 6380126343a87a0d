"""The skips that are expected. Where the variable CI is set, a test that is skipped for any other reason fails."""

import os
import re
import sys

import pytest

EXPECTED_SKIPS = [
    # The real designs and the visual cases are in ../shared, which is not part of the repository.
    r"the real designs are not beside the checkout",
    # Mounting needs a privilege that most containers lack, and that .ci/run cannot grant.
    r"this user cannot mount a small disk",
    # `layermark setup` downloads the weights for VES, but a machine may have no access to the model hub.
    r"The weights of \S+ are missing\..*",
    r"the encoder's weights are not on this machine",
    # Only root starts the browser as another user.
    r"the tests do not run as root",
    # That needs Linux and, for root, a capability that most containers lack.
    r"browsers cannot be given cores here",
    # A mock stands in for the real S3 server then.
    r"SeaweedFS is not installed, and micromamba is not here to get it",
    # The `clip` extra brings PyTorch, whose Linux wheels need gigabytes of CUDA. Recorded values stand in for it.
    r"the clip extra is not installed",
    *([] if sys.platform == "linux" else [r"Elsewhere a process has one status for all its threads\."]),
]


def fail_if_unexpected(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not any(re.fullmatch(pattern, reason) for pattern in EXPECTED_SKIPS):
            report.outcome = "failed"
            report.longrepr = (
                f"Unexpected skip: {reason}\nInstall what it needs in .ci/run, or list it in tests/skips.py."
            )
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_unexpected((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_unexpected((yield))
