"""What `bench.features` times, in order. Each step works on what the earlier ones left."""

import itertools
import json
import subprocess

import httpx
import numpy as np
from PIL import Image

from bench.imports import export
from bench.seed import LAYERMARK, PAPER_DESIGNS
from bench.stopwatch import API
from layermark.paths import RESOURCES
from tests import exports
from tests.embeddings import embeddings
from tests.services import free_port

MOST_IDS = 10_000
P = "/projects/bench"


def starting(bench):
    bundle, outputs = RESOURCES / "fixtures/bundle", RESOURCES / "fixtures/outputs/strong-t2"
    design = exports.write(bench.scratch, {"design.json": exports.one_frame()}) / "design.json"
    for feature, arguments in {
        "`--help`": ["--help"],
        "`score --task t2` on the demo's designs": ["score", bundle, outputs, "--task", "t2"],
        "`convert` of one small frame": ["convert", design, "--out", bench.scratch / "converted"],
        "`password`, which opens the database": ["password", "manager"],
    }.items():
        bench.command(feature, *arguments)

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
    bench.ask("Checks", f"{API}{path}/checks/")
    bench.ask("Suggestions", f"{API}{path}/suggestions/")
    layers = next(entry["member_ids"] for entry in annotation.entries if entry["kind"] == "component")
    bench.ask("Guess a component", f"{API}{path}/suggestions/guess/", "POST", json={"layer_ids": layers})
    bench.ask("Apply to similar", f"{API}{path}/similar/", "POST", json={"layer_ids": layers})


def reviewing(bench, project):
    """The manager submits their own work and reviews someone else's. The pages send these requests to the API."""
    from annotator.models import Annotation
    from review.actions.rounds import submit

    work = Annotation.objects.filter(design__project=project).order_by("pk")
    own = work.filter(assignee__username="manager", state__in=Annotation.EDITABLE).first()
    bench.write("Submit", f"{API}/annotations/{own.pk}/submit/", json={"version": own.version})
    other = work.filter(state="submitted").exclude(assignee=own.assignee).first()
    path, first = f"{API}/rounds/{other.rounds.get().pk}", other.entries[0]["id"]
    bench.ask("Review", f"/annotations/{other.pk}/review/")
    bench.ask("Review", f"{path}/")
    bench.write("Open a round", f"{path}/open/")
    bench.write("Write a note", f"{path}/notes/", json={"text": "Why?", "cause": "grouping", "entry_id": first})
    bench.write("Return a round", f"{path}/return/")
    other.refresh_from_db()
    path = f"{API}/rounds/{submit(other.assignee, other, other.version).pk}"
    bench.ask("Compare two rounds", f"{path}/differences/?since=1")
    bench.write("Accept an entry", f"{path}/accept/", json={"entry_ids": [first]})
    bench.write("Approve a round", f"{path}/approve/")
    bench.read("Timeline", f"/designs/{other.design_id}/timeline/")
    for interface, body in (("", "data"), (API, "json")):
        done = work.filter(state="approved", design__pair=None).last()
        bench.write("Reopen", f"{interface}/annotations/{done.pk}/reopen/", **{body: {"reason": "Again"}})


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
    DesignVersion.objects.update(image=Cast("design", CharField()))
    Embedding.objects.bulk_create(
        Embedding(image=pk, encoder=dinov2().name, vector=vector.tobytes(), image_bytes=1)
        for pk, vector in zip(ids, embeddings(len(ids)), strict=True)
    )
    for url in (f"{P}/curation/flags/", f"{API}{P}/design-flags/"):
        bench.write("Filter rules and near-duplicates, on stored embeddings", url)
    bench.read("Curation", f"{P}/curation/", f"{P}/design-flags/")
    bench.ask("Screening", f"/designs/{ids[-1]}/screening/")
    bench.ask("Screening", f"{API}{P}/screenings/")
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
    for interface in ("", API):
        bench.ask("Release preview", f"{interface}{P}/releases/preview/", "POST")
    bench.write("Freeze, after a preview", f"{P}/releases/new/", data={"name": "v1"})
    bench.write("Freeze, after a preview", f"{API}{P}/releases/", json={"name": "v2"})
    first, second = project.releases.order_by("pk")
    bench.read("Release", f"/releases/{second.pk}/")
    for feature, kind, releases in (
        ("Export the bundle, images aside", "bundle", (first, second)),
        ("Export the task pack of a twentieth", "tasks", [twentieth(project, name) for name in ("v3", "v4")]),
    ):
        bench.write(feature, f"/releases/{releases[0].pk}/export/", data={"kind": kind})
        bench.write(feature, f"{API}/releases/{releases[1].pk}/exports/", json={"kind": kind})
    remote = ["--server", bench.http.base_url, "--release", first.pk]
    bench.command("Download that bundle", "download", "bundle", *remote, "--out", bench.scratch / "bundle.zip")


def twentieth(project, name):
    """A release of its own designs, for the steps that take tens of milliseconds for each."""
    from scoring.actions.releases import freeze_release

    first = project.releases.earliest("pk")
    unused = first.designs.exclude(design__frozen__release__gt=first.pk + 1).values_list("design", flat=True)
    chosen = project.designs.filter(pk__in=list(unused[: first.design_count // 20 + 1]))
    return freeze_release(first.created_by, project, name, chosen)


def scoring(bench, project):
    from annotator.design.reference import ARRAYS
    from tests.releases import zipped

    def answer(entries):
        return json.dumps({array: [e for e in entries[5:] if e["kind"] == kind] for kind, array in ARRAYS.items()})

    first, second = project.releases.order_by("pk")[:2]
    rows = first.designs.values_list("key", "round__entries").iterator()
    (outputs := bench.scratch / "outputs.zip").write_bytes(zipped({f"{k}.json": answer(e) for k, e in rows}).read())
    with outputs.open("rb") as file:
        form = {"data": {"name": "Model", "task": "t2"}, "files": {"files": file}}
        bench.write("Upload and score T2", f"{API}/releases/{first.pk}/submissions/", **form)
    run = first.runs.get()
    submit = ["submit", outputs, "--task", "t2", "--name", "Twin", "--server", bench.http.base_url, "--wait"]
    bench.command("Upload T2 outputs that were scored before", *submit, "--release", first.pk)
    twin, feature = first.runs.latest("pk"), "Rescore on a release of the same designs"
    bench.write(feature, f"/submissions/{run.submission_id}/rescore/", data={"release": second.pk})
    bench.write(feature, f"{API}/submissions/{twin.submission_id}/runs/", json={"release": second.pk})

    design = f"/runs/{run.pk}/designs/{first.designs.last().key}/"
    board, api = f"{P}/leaderboard/{{}}?release={first.pk}&{{}}".format, f"/releases/{first.pk}/leaderboard/"
    bench.read("Run", f"/runs/{run.pk}/")
    bench.read("Explanation", design, f"{design}explanation/")
    bench.read("Leaderboard", board("", ""), api)
    bench.read("Leaderboard of a slice", board("", "slice=domain=B"), f"{api}?slice=domain=B")
    bench.read("Its tables as LaTeX", board("", "export=latex"), f"{api}export/?format=latex")
    bench.read("Scores by component", board("components/", f"first={run.pk}"), f"/runs/{run.pk}/components/")
    bench.read("Compare two runs", board("compare/", ""), f"/runs/{run.pk}/comparison/?second={twin.pk}")


def generating(bench, project):
    """The template's pages are not scored here: `bench.scoring` times rendering."""
    one, other = project.releases.order_by("pk")[2:]
    feature = "Rules baseline on a twentieth, made and scored"
    bench.write(feature, f"/releases/{one.pk}/baselines/", data={"method": "rules"})
    bench.write(feature, f"{API}/releases/{other.pk}/baselines/", json={"baseline": "rules"})
    bundle, remote = bench.scratch / "twentieth.zip", ["--server", bench.http.base_url, "--release", one.pk]
    bench.command("Export and download the bundle of a twentieth", "download", "bundle", *remote, "--out", bundle)
    for method, task in (("template", "t1"), ("rules", "t2")):
        options = ["--method", method, "--task", task, "--out", bench.scratch / method]
        bench.command(f"`generate --method {method}` on it", "generate", bundle, *options)
    bench.command("`score --task t2` on those outputs", "score", bundle, bench.scratch / "rules", "--task", "t2")


def backing_up(bench, project):
    for feature in ("Back up all of this", "Update that backup"):
        bench.command(feature, "backup", bench.scratch / "backup")
    bench.command("Restore it", "restore", bench.scratch / "backup", "--data", bench.scratch / "restored")


def importing(bench, project):
    """Each new design has 10 layers and a small image of its own."""
    before = project.designs.count()
    count, image = min(before, PAPER_DESIGNS), exports.encoded(Image.new("RGB", (160, 100), "white"))

    def zip_of(batch):
        files = {}
        for name in (f"{batch}-{number}" for number in range(count)):
            # The bytes after a PNG's end make each one a file of its own to store.
            files |= {f"{name}.json": export(name, 10, (160, 100)), f"{name}.png": image + name.encode()}
        return exports.zipped(files)

    feature = "Import as many small designs again, up to 2,861"
    job = bench.write(feature, f"{API}{P}/imports/", files={"files": ("a.zip", zip_of("a"))}).json()["id"]
    (path := bench.scratch / "b.zip").write_bytes(zip_of("b"))
    bench.command(feature, "import", path)
    assert project.designs.count() == before + 2 * count
    bench.ask("Import form", f"{P}/import/")
    bench.read("Import report", f"/jobs/{job}/imported/")


STEPS = (annotating, reviewing, curating, releasing, scoring, generating, backing_up, importing)
