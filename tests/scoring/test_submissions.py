"""Uploading outputs, and what a team can do with its submission."""

import json
import unicodedata
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator import blobs
from annotator.errors import Refused
from annotator.models import Event, LibraryVersion
from scoring.actions.releases import freeze_release, open_release, set_terms
from scoring.actions.runs import cancel_run, rescore, start_run
from scoring.actions.submissions import discard, publish
from scoring.models import Result, Run, Submission
from scoring.releases import terms
from scoring.rescoring import rescore_all
from scoring.work import batches, claims
from scoring.work.unpacking import unpack
from tests import samples
from tests.releases import KEYS, T2_ANSWER, answers, approved, frozen, hand_in, zipped

LINES = "".join(json.dumps({"id": key, "reply": T2_ANSWER}) + "\n" for key in KEYS)
UPLOADS = {
    "flat zip": lambda: {"files": zipped(answers())},
    "wrapped zip with macOS extras": lambda: {
        "files": zipped(
            {f"模型 🙂/run/{name}": text for name, text in answers().items()}
            | {"__MACOSX/模型 🙂/run/._cart.json": "x", "模型 🙂/.DS_Store": "x"}
        )
    },
    "other case and a byte order mark": lambda: {
        "files": zipped({name.upper(): "\ufeff" + text for name, text in answers().items()})
    },
    "JSONL": lambda: {"files": SimpleUploadedFile("回答.jsonl", LINES.encode())},
    "JSONL from Windows": lambda: {
        "files": SimpleUploadedFile("A.JSONL", LINES.replace("\n", "\r\n").encode("utf-16"))
    },
    "folder": lambda: {
        "files": [SimpleUploadedFile(name, text.encode()) for name, text in answers().items()],
        "paths": [f"out/{name}" for name in answers()],
    },
    "loose files": lambda: {"files": [SimpleUploadedFile(name, text.encode()) for name, text in answers().items()]},
}


def upload(api, release, **form):
    return api.post(
        reverse("api-submit", args=[release.pk]), {"name": "model", "task": "t2"} | form, format="multipart"
    )


def f1(run):
    return {dimension: values["f1"] for dimension, values in Run.objects.get(pk=run.pk).report["metrics"].items()}


@pytest.mark.parametrize("form", UPLOADS.values(), ids=UPLOADS)
def test_every_way_of_sending_the_same_outputs_scores_the_same(eager, cast, release, api_for, form):
    run = upload(api_for(cast.submitter), release, **form()).json()

    assert (run["state"], run["done"], run["gaps"]) == ("done", 3, {"missing": [], "unknown": [], "twice": {}})
    assert {values["f1"] for values in run["report"]["metrics"].values()} == {1.0}


def test_a_decomposed_accent_finds_its_design(eager, cast, project, make_annotation):
    release = frozen(cast, project, make_annotation, ["café"])
    assert hand_in(cast.submitter, release, answers([unicodedata.normalize("NFD", "café")])).state == "done"


def test_gaps_are_listed_before_scoring_starts(eager, cast, release, client_for):
    files = answers(["cart", "orders", "basket"]) | {"orders.txt": T2_ANSWER}
    run, client = hand_in(cast.manager, release, files), client_for(cast.manager)

    assert (run.state, run.given, run.results.count()) == ("ready", 1, 0)
    assert run.gaps == {
        "missing": ["订单"],
        "unknown": ["basket.json"],
        "twice": {"orders": ["orders.json", "orders.txt"]},
    }
    assert "orders.json + orders.txt" in client.get(run.get_absolute_url()).text

    page = client.post(reverse("run-start", args=[run.pk]), follow=True)

    assert list(run.results.values_list("status", flat=True)) == ["scored", "failed", "missing"]
    # One design of three is right: precision 1, recall 1/3.
    assert set(f1(run).values()) == {0.5}
    assert "50.00" in page.text


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"files": SimpleUploadedFile("a.zip", b"PK\x03\x04cut")}, "damaged"),
        ({"files": SimpleUploadedFile("a.jsonl", b"")}, "nothing"),
        ({"files": SimpleUploadedFile("a.jsonl", b'{"id": "cart"}')}, "line 1"),
        ({"files": SimpleUploadedFile("notes.txt", b"hello")}, "notes.txt"),
        ({"files": SimpleUploadedFile("cart.json", b"{}"), "paths": ["../cart.json"]}, "outside"),
        ({"files": SimpleUploadedFile("cart.json", b"{}"), "paths": ["a", "b"]}, "one path for each"),
    ],
)
def test_an_unusable_upload_is_refused_with_its_cause_and_leaves_nothing(cast, release, api_for, form, cause):
    reply = upload(api_for(cast.submitter), release, **form)

    assert reply.status_code == 400
    assert cause in reply.json()["error"]["message"]
    assert not Submission.objects.exists()


def test_a_submission_is_private_to_its_team_and_the_managers_until_published(eager, cast, release):
    run = hand_in(cast.submitter, release)

    def seen_by():
        return {name for name, user in vars(cast).items() if Run.objects.for_user(user).exists()}

    assert seen_by() == {"submitter", "manager", "admin"}
    publish(cast.submitter, run.submission)
    assert seen_by() == set(vars(cast)) - {"stranger"}
    with pytest.raises(PermissionDenied):
        publish(cast.rival, run.submission, False)
    publish(cast.manager, run.submission, False)
    assert seen_by() == {"submitter", "manager", "admin"}


def test_a_submitter_cannot_submit_for_another_team(cast, release, api_for):
    assert upload(api_for(cast.submitter), release, files=zipped(answers()), team="rival team").status_code == 403


def test_a_sealed_release_has_a_daily_quota_for_each_team(eager, cast, release):
    set_terms(cast.manager, release, daily_quota=1)
    hand_in(cast.submitter, release)

    with pytest.raises(Refused, match="quota"):
        hand_in(cast.submitter, release)
    assert hand_in(cast.rival, release).state == hand_in(cast.manager, release).state == "done"
    Run.objects.update(started_at=F("started_at") - timedelta(hours=24))
    assert hand_in(cast.submitter, release).state == "done"
    open_release(cast.manager, release)
    assert hand_in(cast.submitter, release).state == "done"


def test_cancelling_frees_the_quota_but_is_no_way_around_it(cast, release):
    set_terms(cast.manager, release, daily_quota=1)
    first = hand_in(cast.submitter, release)
    cancel_run(cast.submitter, first)
    hand_in(cast.submitter, release)

    with pytest.raises(Refused, match="quota"):
        start_run(cast.submitter, first)


def test_a_sealed_release_needs_a_minimum_coverage(eager, cast, release):
    run = hand_in(cast.submitter, release, answers(KEYS[:2]))
    with pytest.raises(Refused, match="3 of its 3 designs, and this has 2"):
        start_run(cast.submitter, run)

    set_terms(cast.manager, release, min_coverage=66)
    start_run(cast.submitter, run)
    assert set(f1(run).values()) == {0.8}


def test_rescoring_is_no_way_around_the_minimum_coverage(eager, cast, project, release, make_annotation):
    submission = hand_in(cast.submitter, release).submission
    larger = frozen(cast, project, make_annotation, ["wallet"], "v2")

    run = Run.objects.get(pk=rescore(cast.submitter, submission, larger).pk)

    assert (run.state, run.report, run.gaps["missing"]) == ("failed", None, ["wallet"])
    assert "4 of its 4 designs" in run.error


def test_only_a_manager_runs_t3_on_a_sealed_release(cast, release):
    pages = {f"{key}.html": "<p>Hello</p>" for key in KEYS}
    with pytest.raises(Refused, match="Only a manager"):
        hand_in(cast.submitter, release, pages, "t3")
    assert hand_in(cast.manager, release, pages, "t3").state == "queued"


def test_pages_wait_for_their_library_to_be_approved(cast, release):
    LibraryVersion.objects.update(approved=False)
    with pytest.raises(Refused, match="administrator must approve"):
        hand_in(cast.submitter, release, {f"{key}.txt": "" for key in KEYS}, "t1")
    assert hand_in(cast.submitter, release).state == "queued"


def test_a_submission_made_after_opening_is_marked_on_every_release_with_those_designs(eager, cast, project, release):
    before = hand_in(cast.submitter, release)
    open_release(cast.manager, release)
    after = hand_in(cast.submitter, release)

    rescored = rescore_all(cast.manager, freeze_release(cast.manager, project, "v2")).runs

    assert (before.after_opening, after.after_opening) == (False, True)
    assert [run.after_opening for run in rescored] == [False, True]


def test_one_action_rescores_earlier_submissions_and_only_what_is_new_is_scored(
    eager, cast, project, release, make_annotation, api_for
):
    hand_in(cast.manager, release, answers([*KEYS, "wallet"]), name="never started")
    start_run(cast.manager, run := hand_in(cast.manager, release, answers([*KEYS, "wallet"])))
    approved(cast, make_annotation, "wallet", samples.ENTRIES[1:])
    second = freeze_release(cast.manager, project, "v2")

    (made,) = api_for(cast.manager).post(reverse("api-release-rescore", args=[second.pk])).json()["runs"]

    claims = dict(Result.objects.filter(run=made).values_list("design__key", "attempts"))
    assert claims == {"cart": 0, "orders": 0, "订单": 0, "wallet": 1}
    assert Run.objects.get(pk=made).submission == run.submission
    assert Run.objects.get(pk=made).report["statuses"]["scored"] == 4
    assert rescore_all(cast.manager, second).runs == []


def test_only_an_upload_without_scores_can_be_discarded(eager, cast, release):
    scored, waiting = hand_in(cast.submitter, release), hand_in(cast.submitter, release, answers(["cart"]))

    discard(cast.submitter, waiting.submission)
    with pytest.raises(Refused):
        discard(cast.submitter, scored.submission)

    assert list(Submission.objects.all()) == [scored.submission]
    assert default_storage.exists(blobs.storage_name(scored.submission.upload))
    assert not default_storage.exists(blobs.storage_name(waiting.submission.upload))


def test_discarding_deletes_the_unpacked_outputs_but_not_a_twins(transactional_db, cast, release, settings):
    def unpacked():
        run = hand_in(cast.manager, release)
        unpack(run, claims.claim_run(run))
        return run

    twin = unpacked()
    stored = set(settings.DATA.glob("files/*/*"))
    run = unpacked()
    assert len(set(settings.DATA.glob("files/*/*")) - stored) == 2  # The upload, and all its outputs.

    cancel_run(cast.manager, run)
    discard(cast.manager, run.submission)

    assert set(settings.DATA.glob("files/*/*")) == stored
    batches.work()
    assert Run.objects.get(pk=twin.pk).report["statuses"]["scored"] == len(KEYS)


def test_discarding_spares_a_stored_file_with_the_same_content(eager, cast, release, api_for):
    layers = blobs.read(digest := release.designs.first().design_version.layers)
    upload(api_for(cast.submitter), release, files=SimpleUploadedFile("cart.json", layers))

    discard(cast.submitter, Submission.objects.get())

    assert blobs.read(digest) == layers


@pytest.mark.parametrize(
    ("earlier", "size"), [(terms.DAILY_UPLOADS - 1, 1), (1, terms.DAILY_UPLOAD_GIB * 2**30 - 1000)]
)
def test_a_teams_uploads_are_limited_even_if_unstarted_or_discarded(cast, project, release, settings, earlier, size):
    files = answers(["cart"], " " * 500)
    submission = hand_in(cast.submitter, release, files).submission
    facts = {"team": submission.team_id, "size": size}
    Event.objects.bulk_create(Event.about(cast.submitter, terms.UPLOADED, project, **facts) for _ in range(earlier))
    discard(cast.submitter, submission)
    stored = set(settings.DATA.glob("files/*/*"))

    with pytest.raises(Refused, match="100 times and 8 GiB"):
        hand_in(cast.submitter, release, files)

    assert set(settings.DATA.glob("files/*/*")) == stored
    assert hand_in(cast.rival, release, files).state == hand_in(cast.manager, release, files).state == "ready"
    Event.objects.update(at=F("at") - timedelta(hours=24))
    assert hand_in(cast.submitter, release, files).state == "ready"


def test_a_runs_page_sorts_and_filters_its_designs(eager, cast, release, client_for):
    run = hand_in(cast.manager, release, answers() | {"orders.json": "No JSON here"})

    def listed(**query):
        rows = client_for(cast.manager).get(run.get_absolute_url(), query).context["rows"]
        return [result.design.key for result, _texts in rows]

    assert listed() == list(KEYS)
    assert listed(sort="group") == ["orders", "cart", "订单"]
    assert listed(status="failed") == ["orders"]
    assert client_for(cast.manager).get(run.get_absolute_url(), {"sort": "design__reference"}).status_code == 400


def test_a_waiting_run_says_that_no_worker_is_scoring(cast, release, client_for):
    run = hand_in(cast.submitter, release)
    assert "No worker is scoring" in client_for(cast.submitter).get(run.get_absolute_url()).text


@pytest.mark.parametrize("route", ["submission-list", "api-run-list", "api-submission-list"])
def test_lists_make_the_same_queries_however_many_runs_there_are(eager, cast, release, client_for, route):
    client = client_for(cast.submitter)

    def queries():
        hand_in(cast.submitter, release), hand_in(cast.submitter, release)
        with CaptureQueriesContext(connection) as made:
            assert client.get(reverse(route, args=["shop"])).status_code == 200
        return len(made)

    assert queries() == queries()
