import re
import signal
import socket
import subprocess

import httpx
import psutil
import pytest

from tests.installation import Installation
from tests.processes import running
from tests.services import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def installation():
    with Installation() as made:
        yield made


def serve(installation, *options):
    """The process, and what it printed once it was ready."""
    process = installation.start("serve", "--port", installation.port, *options, stdout=subprocess.PIPE)
    lines = []
    for line in process.stdout:
        lines.append(line)
        if "Ctrl-C" in line:
            break
    return process, "".join(lines)


def test_serve_starts_its_workers_brings_back_a_dead_one_and_stops_them_all(installation):
    server, printed = serve(installation)
    assert "Make the first account" in httpx.get(re.search(r"account: (\S+)", printed)[1]).text
    wait_until(lambda: httpx.get(f"{installation.url}/health/").json()["queues"] == ["default", "render"])
    assert "FAIL" not in installation.run("doctor")
    assert installation.run("password").startswith(f"{installation.url}/welcome/")

    def render_workers():
        return running(psutil.Process(server.pid).children(), "render")

    (first,) = render_workers()
    first.kill()
    wait_until(lambda: render_workers() not in ([], [first]))

    children = psutil.Process(server.pid).children(recursive=True)
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    wait_until(lambda: not running(children))
    assert (installation.data / "secret-key").stat().st_mode & 0o077 == 0


def test_nothing_outlives_a_killed_serve(installation):
    server, _printed = serve(installation)
    children = psutil.Process(server.pid).children(recursive=True)
    assert len(children) >= 3
    server.kill()
    wait_until(lambda: not running(children))


@pytest.mark.parametrize("command", ["serve", "web"])
def test_a_taken_port_is_named_even_if_its_server_would_share_it(installation, command):
    with socket.create_server(("127.0.0.1", installation.port), reuse_port=True):
        assert "Choose another --port" in installation.run(command, "--port", installation.port, status=2)


def test_doctor_fails_when_the_broker_is_away(installation):
    installation.environment["LAYERMARK_REDIS_URL"] = f"redis://127.0.0.1:{installation.port}/0"
    assert re.search(r"FAIL broker", installation.run("doctor", status=1))
