"""Erasing, checked by searching every byte on the disk for marks that were planted in the erased thing."""

import json
import secrets
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from annotator import blobs, inventory
from annotator.actions.designs import set_deleted, set_tag
from annotator.actions.entries import save_entries
from annotator.actions.projects import change_project, set_project_deleted
from annotator.design.libraries.npm import cache_folder
from annotator.errors import Refused
from annotator.importing.run import Options
from annotator.importing.uploads import start_import
from annotator.models import Design, Event, Job, Project
from review.actions import assignment, notes, rounds
from scoring.actions.exports import request_export
from scoring.actions.releases import freeze_release
from scoring.actions.runs import rescore
from scoring.engine import cache
from scoring.erasing.actions import erase, plan_erasure
from scoring.models import Embedding, Release, Sample, Submission
from tests import samples
from tests.processes import environment
from tests.releases import T2_ANSWER, answers, frozen, hand_in
from tests.review.steps import send_back, submit
from tests.services import wait_until

KINDS = ("submission", "release", "design", "project")
"""In the shop, erasing each of these takes the ones before it."""


def layermark(*arguments, status=0):
    command = [sys.executable, "-m", "layermark", *map(str, arguments)]
    done = subprocess.run(command, env=environment(LEASE_SECONDS=1), capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def holders(mark, *folders):
    """The files that hold the mark, as it is or inside a zip."""
    found = []
    for path in (path for folder in folders for path in Path(folder).rglob("*") if path.is_file()):
        with suppress(FileNotFoundError):
            content = path.read_bytes()
            if content.startswith(b"PK"):
                with suppress(zipfile.BadZipFile), zipfile.ZipFile(BytesIO(content)) as archive:
                    content += b"".join(map(archive.read, archive.namelist()))
            found += [path] * (mark.encode() in content)
    return found


def database_folders():
    if connection.vendor == "sqlite":
        return []
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        cursor.execute("CHECKPOINT")
        cursor.execute(
            "SELECT current_setting('data_directory'), oid FROM pg_database WHERE datname = current_database()"
        )
        folder, number = cursor.fetchone()
    return [Path(folder, "base", str(number)), Path(folder, "pg_wal")]


def import_and_approve(cast, project, key):
    export = {"format": "layermark-design", "version": 1, "root": samples.LAYERS | {"name": key}}
    files = [(f"{key}/layers.json", json.dumps(export).encode()), (f"{key}/image.png", samples.IMAGE)]
    start_import(cast.manager, project, [(path, BytesIO(content)) for path, content in files], Options())
    chosen = project.designs.filter(key=key)
    set_tag(cast.manager, project, chosen, "client", key)
    assignment.assign(cast.manager, project, chosen, cast.annotator)
    work = save_entries(
        cast.annotator, chosen.get().annotations.get(), 0, [entry | {"remark": key} for entry in samples.ENTRIES]
    )
    note = send_back(cast.reviewer, submit(work))
    notes.reply_to_note(cast.annotator, note, key)
    notes.resolve_note(cast.annotator, note)
    rounds.approve(cast.reviewer, submit(work))
    return chosen.get()


@pytest.fixture
def shop(eager, cast, project, settings):
    """A project with a mark in one thing of each kind, and beside them a design, release and run that have none."""
    settings.LEASE_SECONDS = 1
    marks = {kind: f"mark{secrets.token_hex(8)}" for kind in KINDS}
    change_project(cast.manager, project, name=marks["project"], guidelines=marks["project"] * 500)
    import_and_approve(cast, project, "plain")
    plain = freeze_release(cast.manager, project, "plain")
    other = hand_in(cast.rival, plain, answers(["plain"]))

    key = marks["design"]
    design = import_and_approve(cast, project, key)
    failed = {"upload": blobs.put(f"The upload of {key}".encode())}
    Job.objects.create(project=project, actor=cast.manager, kind="import.upload", state="failed", params=failed)
    Embedding.objects.create(image=blobs.put(key.encode()), encoder="e", vector=key.encode(), image_bytes=1)
    strata = [{"labels": {}, "population": 2, "target": 2, "candidates": [key, "plain"]}]
    Sample.objects.create(project=project, name="s", size=2, seed=1, population=2, strata=strata, picked=[key])
    release = freeze_release(cast.manager, project, marks["release"], credits=marks["release"])
    request_export(cast.manager, release, "bundle")
    files = answers([key, "plain"], f"{marks['submission']}\n```json\n{T2_ANSWER}\n```")
    run = hand_in(cast.submitter, release, files, name=marks["submission"])
    assert run.state == other.state == "done"

    cache.remember("a render", marks["submission"].encode())
    (settings.DATA / "cleared").unlink(missing_ok=True)
    subjects = {"submission": run.submission, "release": release, "design": design, "project": project}
    return SimpleNamespace(marks=marks, subjects=subjects, other=other)


@pytest.fixture
def busy_neighbour():
    """On PostgreSQL, another database of the same server always has a transaction open, each for a second or two."""
    stop = threading.Event()

    def work(delay):
        stop.wait(delay)
        with psycopg.connect(**connection.get_connection_params() | {"dbname": "postgres"}) as neighbour:
            while neighbour.execute("SELECT pg_current_xact_id()") and not stop.wait(2):
                neighbour.commit()

    with ThreadPoolExecutor() as pool:
        working = pool.map(work, (0, 1) if connection.vendor == "postgresql" else ())
        yield
        stop.set()
        list(working)


@pytest.mark.slow
@pytest.mark.usefixtures("busy_neighbour")
@pytest.mark.parametrize("kind", KINDS)
def test_no_byte_remains_and_everything_else_does(shop, cast, api_for, settings, tmp_path, kind):
    api, subject, backup = api_for(cast.admin), shop.subjects[kind], tmp_path / "backup"
    report = api.get(f"/api/v1/runs/{shop.other.pk}/report/").json()
    layermark("backup", backup)
    (upgrade_copy := settings.DATA / "backups" / "earlier").mkdir(parents=True)
    shutil.copy(backup / "backup.sqlite3", upgrade_copy)
    (upgrade_copy / "files").symlink_to("../../files")
    places = [settings.DATA, backup, cache_folder(), *database_folders()]
    going = KINDS[: KINDS.index(kind) + 1]
    assert all(holders(shop.marks["submission"], place) for place in places)

    url = f"/api/v1/{kind}s/{getattr(subject, 'slug', subject.pk)}/erasure/"
    job = api.post(url, {"with_dependents": True}).json()
    layermark("backup", backup)

    assert api.get(f"/api/v1/jobs/{job['id']}/").json()["result"] == {"database_log_cleared": True}
    assert {name: found for name in going if (found := holders(shop.marks[name], *places))} == {}
    assert all(holders(shop.marks[name], backup) for name in KINDS if name not in going)
    assert api.get(url).status_code == 404
    record = Event.objects.get(verb="erased")
    assert (record.actor, record.data["kind"], record.data["id"]) == (cast.admin, kind, subject.pk)
    assert inventory.lacking(inventory.stored_names(default_storage)) == {}
    if kind != "project":
        assert api.get(f"/api/v1/runs/{shop.other.pk}/report/").json() == report
        assert api.get(f"/api/v1/runs/{shop.other.pk}/designs/plain/explanation/").status_code == 200


@pytest.mark.slow
def test_the_command_first_says_what_depends_on_a_design(shop, settings):
    design = ["erase", "--project", "shop", "--design", shop.marks["design"].upper()]
    assert "has no design" in layermark("erase", "--project", "shop", "--design", "", "--yes", status=2)
    said = layermark(*design, "--yes", status=2)
    assert f"The release {shop.marks['release']}" in said
    assert shop.marks["submission"] in said
    assert "Give --yes" in layermark(*design, "--with-dependents", status=2)
    assert Design.objects.count() == 2

    assert "Erased." in layermark(*design, "--with-dependents", "--yes")
    assert holders(shop.marks["design"], settings.DATA) == []
    assert [release.name for release in Release.objects.all()] == ["plain"]


@pytest.mark.slow
def test_a_score_that_another_team_reused_keeps_none_of_the_erased_uploads_other_answers(
    eager, cast, project, make_annotation, settings
):
    settings.LEASE_SECONDS = 1
    release, mark = frozen(cast, project, make_annotation), f"mark{secrets.token_hex(8)}"
    first = hand_in(cast.submitter, release, answers() | {"cart.json": f"{mark}\n{T2_ANSWER}"})
    second = hand_in(cast.rival, release, answers() | {"cart.json": f"Ours:\n{T2_ANSWER}"})
    explained = [result.explained() for result in second.results.all()]
    assert second.results.filter(attempts=0).count() == 2
    assert holders(mark, settings.DATA / "files")

    erase(cast.admin, first.submission)

    assert holders(mark, settings.DATA / "files") == []
    assert [result.explained() for result in second.results.all()] == explained


def test_a_released_design_is_not_erased_without_consent(cast, project, make_annotation, api_for):
    release = frozen(cast, project, make_annotation)
    api, url = api_for(cast.admin), f"/api/v1/designs/{project.designs.get(key='cart').pk}/erasure/"
    assert api.get(url).json()["releases"] == [{"id": release.pk, "name": "v1"}]
    assert api.post(url, {}).json()["error"]["message"].endswith("what holds it: v1.")
    assert project.designs.count() == 3


def test_an_upload_with_a_stray_output_for_a_design_goes_with_it(cast, project, make_annotation):
    release = frozen(cast, project, make_annotation, ["cart"])
    stray = hand_in(cast.submitter, release, answers(["cart", "Draft.v2"])).submission
    hand_in(cast.rival, release, answers(["cart", "draft"]))
    assert plan_erasure(cast.admin, make_annotation("draft.v2").design).submissions == [stray]


def test_a_release_leaves_a_submission_that_is_scored_elsewhere_unless_it_repeats_the_references(
    cast, project, make_annotation
):
    first = frozen(cast, project, make_annotation)
    second = freeze_release(cast.manager, project, "v2")
    t2 = hand_in(cast.manager, first).submission
    t3 = hand_in(cast.manager, first, {"cart.txt": samples.T1_REPLY}, "t3").submission
    for submission in (t2, t3):
        rescore(cast.manager, submission, second)
    erase(cast.admin, first)
    assert list(Submission.objects.all()) == [t2]
    assert [run.release for run in t2.runs.all()] == [second]


def test_erasing_waits_for_a_worker_in_the_project_but_not_for_a_dead_one(cast, project, make_annotation):
    design = make_annotation().design
    Job.objects.create(project=project, actor=cast.manager, kind="import.upload", state="running")
    with pytest.raises(Refused, match="A worker is busy"):
        erase(cast.admin, design)
    Job.objects.update(touched_at=timezone.now().replace(year=2020))
    erase(cast.admin, design)
    with pytest.raises(Refused, match="already been erased"):
        erase(cast.admin, design)


def test_the_pages_reach_a_deleted_design_and_a_deleted_project(cast, project, make_annotation, client_for):
    make_annotation("订单")
    set_deleted(cast.manager, project, project.designs.all(), True)
    browser, url = client_for(cast.admin), "/administration/erase/projects/shop/"
    assert "has no design with the id" in browser.get(url, {"design": "nope"}, follow=True).text
    browser.post(browser.get(url, {"design": " 订单 "}).url)
    assert not project.designs.exists()

    set_project_deleted(cast.manager, project, True)
    assert url in browser.get("/projects/").text
    assert "Removing the traces" in browser.post(url, follow=True).text
    assert [each.slug for each in Project.objects.all()] == ["elsewhere"]


@pytest.mark.slow
def test_a_worker_on_another_machine_clears_its_cache(cast, make_annotation, start, settings):
    cache.remember("a render", b"confidential")
    (settings.DATA / "cleared").unlink(missing_ok=True)
    start("worker", "--queue", "render", LEASE_SECONDS=1)  # It never gets the erasure's job.
    erase(cast.admin, make_annotation().design)
    assert wait_until(lambda: cache.recall("a render") is None)
