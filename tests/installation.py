"""A whole installation in processes of its own, driven over HTTP, for the tests and benchmarks of load and faults."""

import io
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import httpx

from tests import samples
from tests.processes import answers, kill
from tests.services import S3, S3_KEYS, PostgreSQL, Redis, free_port, wait_until


class Installation(ExitStack):
    """On SQLite in one data folder or, as a cluster, on PostgreSQL, Redis and S3 with a folder for each process."""

    def __init__(self, cluster=False, data=None, store=S3):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="layermark-installation-")))
        self.cluster, self.data = cluster, data or self.folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {"LAYERMARK_CACHE", "LAYERMARK_CHROMIUM"}
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("LAYERMARK_") or k in inherited}
        self.environment |= {"DJANGO_SETTINGS_MODULE": "layermark.settings", "LAYERMARK_LEASE_SECONDS": "9"}
        if cluster:
            self.postgresql, self.redis, s3 = (self.enter_context(service()) for service in (PostgreSQL, Redis, store))
            self.s3 = boto3.client("s3", endpoint_url=s3.url, region_name="us-east-1", **S3_KEYS)
            self.s3.create_bucket(Bucket="layermark")
            self.environment |= {name.upper(): value for name, value in S3_KEYS.items()} | {
                "AWS_EC2_METADATA_DISABLED": "true",
                "LAYERMARK_SECRET_KEY": os.urandom(32).hex(),
                "LAYERMARK_DATABASE_URL": self.postgresql.url,
                "LAYERMARK_REDIS_URL": self.redis.url,
                "LAYERMARK_S3_BUCKET": "layermark",
                "LAYERMARK_S3_ENDPOINT": s3.url,
            }

    def _options(self):
        data = tempfile.mkdtemp(dir=self.folder) if self.cluster else self.data
        return {"env": self.environment | {"LAYERMARK_DATA": str(data)}, "cwd": samples.ROOT}

    def run(self, *arguments, module="layermark", status=0):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **self._options())
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status == 2 else done.stdout

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "layermark", *map(str, arguments)]
        process = subprocess.Popen(command, start_new_session=True, text=True, **self._options(), **options)
        self.callback(kill, process)
        return process

    def start_web(self):
        self.web = self.start("web", "--port", self.port)
        wait_until(lambda: answers(self.url))

    def seed(self, annotators=1, released=1):
        """One draft for each annotator, and a release of other designs."""
        self.seeded = json.loads(self.run(annotators, released, module="tests.seeding"))

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token or self.seeded['manager']}"}
        return self.enter_context(httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=120))

    def submit(self, task="t1"):
        """A right output for each released design, none of which the result cache has seen. Returns the run's id."""
        upload = io.BytesIO()
        with zipfile.ZipFile(upload, "w") as archive:
            for key in self.seeded["released"]:
                page = samples.T1_REPLY.replace("import React", f"// {os.urandom(8).hex()}\nimport React")
                archive.writestr(f"{key}.txt", page if task == "t1" else json.dumps(samples.REFERENCE))
        url, form = f"releases/{self.seeded['release']}/submissions/", {"name": "Example", "task": task}
        return self.client().post(url, data=form, files={"files": ("outputs.zip", upload.getvalue())}).json()["id"]

    def ending(self, run):
        """Wait for the run to end, and return its error, if any."""
        client = self.client()

        def ended():
            with suppress(httpx.TransportError):
                state = client.get(f"runs/{run}/").json()
                return state.get("state") in ("done", "failed") and state

        return wait_until(ended, 400)["error"]

    def report(self, run):
        assert not self.ending(run)
        return self.client().get(f"runs/{run}/report/").json()

    @contextmanager
    def annotating(self, pause=0.2):
        """Every annotator keeps adding entries until the block ends."""
        stop = threading.Event()
        people = [Annotator(self.client(token), pk, stop, pause) for token, pk in self.seeded["annotators"]]
        for person in people:
            person.start()
        try:
            yield people
        finally:
            stop.set()
            for person in people:
                person.join()


class Annotator(threading.Thread):
    """Saves as the editor does: in order, and each save again until the server acknowledges it."""

    MOST_TRIES = 3000

    def __init__(self, client, annotation, stop, pause):
        super().__init__(daemon=True)
        self.client, self.url, self.stop, self.pause = client, f"annotations/{annotation}/entries/", stop, pause
        self.acknowledged, self.errors, self.seconds = [], [], []

    def run(self):
        for _ in range(self.MOST_TRIES):
            if self.stop.wait(self.pause):
                return
            number = len(self.acknowledged)
            entry = {"id": f"e{number}", "kind": "group", "rect": {"x": 0, "y": 0, "width": 400, "height": 60 + number}}
            began = time.perf_counter()
            try:
                change = {"version": number, "put": [entry], "save_id": entry["id"]}
                self.client.post(self.url, json=change).raise_for_status()
            except httpx.HTTPError as error:
                self.errors.append(error)
            else:
                self.acknowledged.append(entry["id"])
                self.seconds.append(time.perf_counter() - began)

    def lost(self):
        return set(self.acknowledged) - {entry["id"] for entry in self.client.get(self.url).json()["entries"]}


def wait_for_saves(people, more=2):
    counts = [len(person.acknowledged) for person in people]
    wait_until(lambda: all(len(p.acknowledged) >= count + more for p, count in zip(people, counts, strict=True)))


def restart(service):
    service.stop()
    time.sleep(1)
    service.start()


def restart_web(installation):
    kill(installation.web)
    installation.start_web()


FAULTS = {
    "the web server is killed": restart_web,
    "Redis restarts with its queue lost": lambda installation: restart(installation.redis),
    "PostgreSQL crashes and restarts": lambda installation: restart(installation.postgresql),
}
