"""Label Studio 1.23 on loopback with its telemetry off, for the benchmarks that compare with it.

Install it in an environment of its own and name that in LABEL_STUDIO_ENV:

    python3 -m venv ~/label-studio && ~/label-studio/bin/pip install 'label-studio==1.23.*' 'sentry-sdk<3'
"""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from annotator.design.entries import KINDS
from tests.services import free_port, wait_until

ENVIRONMENT = os.environ.get("LABEL_STUDIO_ENV")
MISSING = "Label Studio was not measured: set LABEL_STUDIO_ENV, as bench/label_studio.py describes."
LOGIN = {"email": "bench@example.com", "password": "only-for-this-run-1"}
QUIET = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
TIPS = "*/heidi-tips*"
"""Block this in a browser: the server answers it by calling GitHub."""

LABELS = "".join(f'<Label value="{kind}"/>' for kind in KINDS)
CONFIG = f"""<View>
  <Image name="image" value="$image"/><RectangleLabels name="kind" toName="image">{LABELS}</RectangleLabels>
</View>"""


@contextmanager
def label_studio():
    """A new installation, started as its manual says, and an HTTP client that is signed in to it."""
    port, migrated = free_port(), Path(ENVIRONMENT).expanduser() / "empty-data"
    with tempfile.TemporaryDirectory(prefix="label-studio-") as data:
        if migrated.exists():
            shutil.copytree(migrated, data, dirs_exist_ok=True)
        command = [Path(ENVIRONMENT).expanduser() / "bin/label-studio", "start", "--no-browser", "--data-dir", data]
        command += ["--internal-host", "127.0.0.1", "--port", str(port)]
        command += ["--username", LOGIN["email"], "--password", LOGIN["password"]]
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | QUIET
        environment |= {"LABEL_STUDIO_BASE_DATA_DIR": data}
        server = subprocess.Popen(
            command, env=environment, cwd=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600) as client:
                wait_until(lambda: _shows_sign_in(server, client), timeout=600)
                if not migrated.exists():  # Kept, since migrating takes most of a first start.
                    shutil.copytree(data, migrated.with_suffix(".part"), dirs_exist_ok=True).rename(migrated)
                client.post("/user/login/", data=LOGIN | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
                client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
                client.event_hooks["response"] = [httpx.Response.raise_for_status]
                yield client
        finally:
            server.terminate()
            server.wait()


def _shows_sign_in(server, client):
    assert server.poll() is None, "Label Studio did not start"
    with suppress(httpx.TransportError):
        return client.get("/user/login/").is_success
    return False


def make_project(client):
    return client.post("/api/projects/", json={"title": "Bench", "label_config": CONFIG}).json()["id"]


def regions(entries, size):
    """Entries as rectangles, which Label Studio keeps in percent of the image. `size` is the root's rect."""
    return [
        {
            "id": f"region{number}",
            "type": "rectanglelabels",
            "from_name": "kind",
            "to_name": "image",
            "original_width": size.width,
            "original_height": size.height,
            "value": {
                "x": 100 * entry.rect.x / size.width,
                "y": 100 * entry.rect.y / size.height,
                "width": 100 * entry.rect.width / size.width,
                "height": 100 * entry.rect.height / size.height,
                "rotation": 0,
                "rectanglelabels": [entry.kind],
            },
        }
        for number, entry in enumerate(entries)
    ]


def add_task(client, project, png, result):
    """A task with its image and one annotation. Returns the ids of both."""
    client.post(f"/api/projects/{project}/import", files={"file": ("design.png", png, "image/png")})
    task = max(task["id"] for task in client.get("/api/tasks/", params={"project": project}).json()["tasks"])
    return task, client.post(f"/api/tasks/{task}/annotations/", json={"result": result}).json()["id"]


def add_tasks(client, project, results):
    """One annotated task for each list of regions, all naming an image that is never loaded."""
    tasks = [{"data": {"image": "/design.png"}, "annotations": [{"result": result}]} for result in results]
    for first in range(0, len(tasks), 500):
        client.post(f"/api/projects/{project}/import", json=tasks[first : first + 500])
