"""Every feature through each interface that has it, on the production server with its workers.

python -m bench.features --designs 30 --designs 2861 --designs 28610

Seven designs in ten are approved, and the release holds those. A quick step that can be repeated shows a median; any
other is timed once. A job's time runs from the request until it is done. Imports are in bench/imports.py.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
import httpx
import numpy as np

from bench.seed import LAYERMARK, PAPER_DESIGNS, median_ms, open_installation, seed_pairs, seed_project, serving
from layermark.paths import RESOURCES
from tests.services import free_port, wait_until

QUICK_MS = 250
MOST_IDS = 10_000
P, API = "/projects/bench", "/api/v1"
COUNTED = {"Design list": f"{P}/designs/", "Dashboard": f"{P}/dashboard/", "Inbox": "/"}


def command(*arguments):
    subprocess.run([*LAYERMARK, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Bench:
    """A signed-in manager, and the figures so far."""

    def __init__(self, http, scratch):
        self.http, self.scratch, self.figures = http, Path(scratch), {}

    def time(self, feature, interface, action, repeat=False):
        start = time.perf_counter()
        action()
        spent = (time.perf_counter() - start) * 1000
        spent = median_ms(action, 5) if repeat and spent < QUICK_MS else spent
        figure = self.figures[feature, interface] = f"{spent:.0f} ms" if spent < 1000 else f"{spent / 1000:.1f} s"
        print(f"{feature}, {interface}: {figure}", file=sys.stderr)

    def call(self, method, url, **body):
        response = self.http.request(method, url, **body)
        assert not response.is_error, f"{url}: {response.status_code} {response.text[:500]}"
        return response

    def read(self, feature, page, api=None):
        """Without `api`, its path is the page's."""
        self.time(feature, "page", partial(self.call, "GET", page), repeat=True)
        self.time(feature, "API", partial(self.call, "GET", API + (api or page)), repeat=True)

    def write(self, feature, url, **body):
        """It lasts until the workers have done all that it started."""
        from annotator.models import Job
        from scoring.models import Run

        def action():
            self.call("POST", url, **body)
            for rows in (Job.objects, Run.objects):
                wait_until(lambda rows=rows: not rows.exclude(state__in=["done", "failed", "ready"]).exists(), 3600)
                assert not (errors := list(rows.exclude(state="done").values_list("state", "error"))), errors

        self.time(feature, "API" if url.startswith(API) else "page", action)


def starting(bench):
    from tests.exports import frame

    bundle, outputs = RESOURCES / "fixtures/bundle", RESOURCES / "fixtures/outputs/strong-t2"
    (export := bench.scratch / "design.json").write_text(json.dumps({"document": frame("root")}), encoding="utf-8")
    for feature, arguments in {
        "`--help`": ["--help"],
        "`score --task t2` on the demo's designs": ["score", bundle, outputs, "--task", "t2"],
        "`convert` of one empty frame": ["convert", export, "--out", bench.scratch / "converted"],
        "`password`, which opens the database": ["password", "manager"],
    }.items():
        bench.time(feature, "command", partial(command, *arguments))

    serve = [*LAYERMARK, "serve", "--demo", "--data", bench.scratch / "demo", "--port", str(free_port())]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as demo:

        def first_page():
            link = next(line.split()[-1] for line in demo.stdout if "/demo/manager/" in line)
            httpx.get(link, follow_redirects=True, timeout=600).raise_for_status()

        try:
            bench.time("`serve --demo` on a new folder, until its first page", "command", first_page)
        finally:
            demo.terminate()


def annotating(bench, project):
    from annotator.models import Annotation

    ids = list(project.designs.values_list("pk", flat=True)[:MOST_IDS])
    bench.read("Design list", f"{P}/designs/", f"{P}/designs/?page_size=30")
    bench.read("Design list, searched", f"{P}/designs/?q=screen+2")
    bench.read("Design list, by state, person and tag", f"{P}/designs/?state=approved&person=reviewer0&tag=domain=B")
    bench.read("Design", f"/designs/{ids[-1]}/")
    bench.read("Dashboard", f"{P}/dashboard/")
    bench.read("Agreement, with a tenth in blind pairs", f"{P}/agreement/")

    feature, tag = "Tag all designs (API: at most 10,000)", {"change": "tag", "value": "yes"}
    bench.write(feature, f"{P}/designs/change/", data={**tag, "tag": "seen", "all": "on"})
    bench.write(feature, f"{API}{P}/designs/change/", json={**tag, "name": "checked", "designs": ids})
    feature, manager = "Assign all designs (API: at most 10,000)", project.members("manager").get()
    bench.write(feature, f"{P}/designs/assign/", data={"step": "assign", "assignee": manager.pk, "all": "on"})
    bench.read("Inbox, holding all open work", "/", "/inbox/")
    bench.write(feature, f"{API}{P}/assign/", json={"designs": ids, "person": None})
    for interface in ("", API):
        bench.write("Claim", f"{interface}{P}/claim/")

    annotation = Annotation.objects.filter(assignee=manager).earliest("pk")
    path, versions = f"/annotations/{annotation.pk}", itertools.count(annotation.version)

    def save():
        change = {"version": (version := next(versions)), "put": [{**annotation.entries[0], "remark": str(version)}]}
        bench.call("POST", f"{API}{path}/entries/", json=change)

    bench.read("Editor", f"{path}/", f"{path}/entries/")
    bench.time("Save an entry", "API", save, repeat=True)
    bench.time("Checks", "API", partial(bench.call, "GET", f"{API}{path}/checks/"), repeat=True)


def curating(bench, project):
    from django.db.models import CharField
    from django.db.models.functions import Cast

    from annotator.models import DesignVersion, Tag
    from scoring.curation.duplicates import dinov2
    from scoring.curation.labels import LABELS
    from scoring.models.curation import Embedding

    chance = np.random.default_rng(0)
    ids = list(project.designs.values_list("pk", flat=True))
    Tag.objects.bulk_create(
        Tag(design_id=pk, name=label.name, value=label.values[choice])
        for label in LABELS
        for pk, choice in zip(ids, chance.integers(len(label.values), size=len(ids)), strict=True)
    )
    vectors = chance.standard_normal((len(ids), 768), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[1::20] = vectors[0]
    DesignVersion.objects.update(image=Cast("design", CharField()))
    Embedding.objects.bulk_create(
        Embedding(image=pk, encoder=dinov2().name, vector=vector.tobytes(), image_bytes=1)
        for pk, vector in zip(ids, vectors, strict=True)
    )
    bench.write("Filter rules and near-duplicates, on stored embeddings", f"{API}{P}/design-flags/")
    bench.read("Curation", f"{P}/curation/", f"{P}/design-flags/")
    sample = {"name": "Test", "size": len(ids) // 10, "seed": 1}
    bench.write("Sample a tenth", f"{P}/curation/samples/", data=sample)
    bench.write("Sample a tenth", f"{API}{P}/samples/", json=sample)


def releasing(bench, project):
    from annotator.models import DesignVersion

    def preview():
        while bench.call("POST", f"{API}{P}/releases/preview/", json={}).json().get("unchecked"):
            pass

    DesignVersion.objects.update(image="")
    bench.time("First release preview, which compiles each reference", "API", preview)
    bench.write("Release preview", f"{P}/releases/preview/")
    bench.time("Release preview", "API", preview)
    bench.write("Freeze, after a preview", f"{P}/releases/new/", data={"name": "v1"})
    bench.write("Freeze, after a preview", f"{API}{P}/releases/", json={"name": "v2"})
    first, second = project.releases.order_by("pk")
    bench.read("Release", f"/releases/{second.pk}/")
    bench.write("Export the bundle, images aside", f"{API}/releases/{first.pk}/exports/", json={"kind": "bundle"})
    remote = ["--server", bench.http.base_url, "--release", first.pk]
    bench.time(
        "Download that bundle", "command", partial(command, "download", "bundle", *remote, "--out", bench.scratch)
    )


def scoring(bench, project):
    from annotator.design.reference import ARRAYS
    from tests.releases import zipped

    def answer(entries):
        return json.dumps({array: [e for e in entries[5:] if e["kind"] == kind] for kind, array in ARRAYS.items()})

    first, second = project.releases.order_by("pk")
    rows = first.designs.values_list("key", "round__entries").iterator()
    (outputs := bench.scratch / "outputs.zip").write_bytes(zipped({f"{k}.json": answer(e) for k, e in rows}).read())
    with outputs.open("rb") as file:
        form = {"data": {"name": "Model", "task": "t2"}, "files": {"files": file}}
        bench.write("Upload and score T2", f"{API}/releases/{first.pk}/submissions/", **form)
    run = first.runs.get()
    submit = ["submit", outputs, "--task", "t2", "--name", "Twin", "--server", bench.http.base_url, "--wait"]
    bench.time("Upload T2 outputs that were scored before", "command", partial(command, *submit, "--release", first.pk))
    rescore = f"/submissions/{run.submission_id}/rescore/"
    bench.write("Rescore on a release of the same designs", rescore, data={"release": second.pk})
    design = f"/runs/{run.pk}/designs/{first.designs.last().key}/"
    bench.read("Run", f"/runs/{run.pk}/")
    bench.read("Leaderboard", f"{P}/leaderboard/?release={first.pk}", f"/releases/{first.pk}/leaderboard/")
    bench.read("Explanation", design, f"{design}explanation/")


def query_counts(manager):
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"host": "localhost"})
    client.force_login(manager)
    for feature, url in COUNTED.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        yield (feature, "queries"), str(len(queries))


def measure(designs, with_start_up):
    open_installation()
    from annotator.actions.accounts import create_token

    project, manager = seed_project(designs)
    seed_pairs(project, designs // 10)
    os.environ["LAYERMARK_TOKEN"] = create_token(manager, "bench")[1]
    counts = dict(query_counts(manager))
    with tempfile.TemporaryDirectory() as scratch, serving(manager, "serve") as http:
        bench = Bench(http, scratch)
        time.sleep(3)  # The workers start after the web server.
        if with_start_up:
            starting(bench)
        for steps in (annotating, curating, releasing, scoring):
            steps(bench, project)
        for feature in ("Back up all of this", "Update that backup"):
            bench.time(feature, "command", partial(command, "backup", bench.scratch / "backup"))
    return bench.figures | counts


@click.command(help=__doc__)
@click.option("--designs", "sizes", multiple=True, type=click.IntRange(30), default=[30, PAPER_DESIGNS])
def main(sizes):
    table = defaultdict(dict)
    for size in sizes:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # Django opens one installation in a process.
            for row, figure in fresh.submit(measure, size, size == sizes[0]).result().items():
                table[row][size] = figure
    print("| Feature | Through |", *(f"{size:,} designs |" for size in sizes))
    print("| --- | --- |" + " ---: |" * len(sizes))
    for (feature, interface), figures in table.items():
        print(f"| {feature} | {interface} |", *(f"{figures.get(size, '')} |" for size in sizes))
    fixed = all(len({*table[feature, "queries"].values()}) == 1 for feature in COUNTED)
    print(f"\nTarget, the same number of queries at every size: {'met' if fixed else 'MISSED'}")


if __name__ == "__main__":
    main()
