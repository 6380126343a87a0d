"""The worked cases of the protocol, through the installed command."""

import os
import shlex
import subprocess
import sys

import pytest

from tests.samples import CONFORMANCE, REAL, needs_real

slow = pytest.mark.slow


@pytest.mark.parametrize(
    "cases",
    [
        CONFORMANCE / "t2",
        pytest.param(CONFORMANCE / "t1", marks=slow),
        pytest.param(CONFORMANCE / "html", marks=slow),
        pytest.param(REAL.parent / "conformance/visual", marks=[slow, needs_real]),
    ],
    ids=lambda cases: cases.name,
)
def test_every_worked_case_agrees(cases):
    command = shlex.join([sys.executable, "-c", "from layermark.cli import main; main()"])
    done = subprocess.run(
        [sys.executable, CONFORMANCE / "check.py", cases],
        env=os.environ | {"LAYERMARK": command},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
