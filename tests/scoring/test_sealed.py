"""A submitter on a sealed release finds no reference data on any route."""

import re
import zipfile
from io import BytesIO
from urllib.parse import quote

import pytest
from django.apps import apps
from django.urls import URLResolver, get_resolver, reverse

from scoring.actions.exports import request_export
from scoring.actions.releases import freeze_release, open_release
from scoring.actions.runs import rescore_all
from scoring.actions.submissions import publish
from scoring.models import Export, Result, Run
from tests import samples
from tests.releases import KEYS, answers, approved, hand_in

SECRET = "only-the-reference-has-this"
ENTRIES = [
    entry | {"id": f"{SECRET}-{number}", "remark": SECRET, "props": {"title": SECRET}}
    for number, entry in enumerate(samples.ENTRIES)
]
COUNTS = re.compile(rb'"matched_required": ?\d|"(?:component|group)": ?\[\d')
PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")


@pytest.fixture
def sealed(eager, cast, project, make_annotation):
    """Two releases with every export; the team's own run, and published ones by a rival and, in T3, by a manager."""
    for key in KEYS:
        approved(cast, make_annotation, key, ENTRIES)
    freeze_release(cast.manager, project, "v0")
    release = freeze_release(cast.manager, project, "v1")
    for kind in Export.Kind.values:
        request_export(cast.manager, release, kind)
    own = hand_in(cast.submitter, release, answers() | {"orders.json": "Sorry"})
    publish(cast.rival, hand_in(cast.rival, release).submission)
    t3 = hand_in(cast.manager, release, {f"{key}.txt": SECRET for key in KEYS}, "t3", team=own.submission.team)
    t3.results.update(error=f"Cannot resolve {SECRET}")
    publish(cast.manager, t3.submission)
    return release


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def addresses(route):
    """The route with each row of the model that each parameter is named after."""
    if not (found := PARAMETER.search(route)):
        yield f"/{route}"
        return
    models = {model.__name__.lower(): model for model in apps.get_models()}
    if found[1] == "int":
        model = models.get(found[2].replace("_", ""))
        values = model.objects.values_list("pk", flat=True) if model else [1]
    else:
        values = ["shop" if found[2] == "project" else "cart"]
    for value in values:
        yield from addresses(route.replace(found[0], quote(str(value)), 1))


def body(response):
    data = b"".join(response.streaming_content) if response.streaming else response.content
    if zipfile.is_zipfile(BytesIO(data)):
        archive = zipfile.ZipFile(BytesIO(data))
        return b"".join(map(archive.read, archive.namelist()))
    return data


def leaks(client, release, within=""):
    runs = "&".join(
        f"{name}={run.pk}" for name, run in zip("ab", release.runs.filter(submission__task="t2"), strict=True)
    )
    found = set()
    for route in routes(get_resolver().url_patterns):
        if "schema" in route or within not in route:  # The schema only names fields, and is slow to make.
            continue
        for address in addresses(route):
            for query, headers in (("", {}), (f"?release={release.pk}&task=t2&{runs}", {"HX-Request": "true"})):
                data = body(client.get(address + query, headers=headers))
                if SECRET.encode() in data or COUNTS.search(data):
                    found.add(route)
    return found


@pytest.mark.slow
def test_no_route_gives_a_submitter_reference_data_until_the_release_is_opened(cast, sealed, client_for):
    client = client_for(cast.submitter)
    assert leaks(client, sealed) == set()

    # The same walk must find them where they are allowed, or it would prove nothing.
    open_release(cast.manager, sealed)
    assert leaks(client, sealed, "/file/") == {"api/v1/exports/<int:export>/file/"}
    assert leaks(client, sealed, "/results/") == {"api/v1/runs/<int:run>/results/"}
    assert leaks(client, sealed, "<str:key>")


@pytest.mark.slow
def test_a_team_gets_its_pooled_scores_and_its_own_failures(cast, sealed, api_for, client_for):
    api, run = api_for(cast.submitter), sealed.runs.get(created_by=cast.submitter)

    report = api.get(reverse("api-run-report", args=[run.pk])).json()

    assert report["metrics"]["group"] == {"precision": 1, "recall": 2 / 3, "f1": 0.8}
    assert "designs" not in report
    assert not Result.objects.for_user(cast.submitter).exists()
    assert [row["design"] for row in api.get(reverse("api-run-failures", args=[run.pk])).json()["results"]] == [
        "orders"
    ]
    assert "80.00" in client_for(cast.submitter).get(run.get_absolute_url()).text


@pytest.mark.slow
def test_t3_outputs_made_under_seal_stay_closed_when_rescored_on_an_open_release(cast, project, sealed):
    public = project.releases.get(name="v0")
    open_release(cast.manager, public)
    rescore_all(cast.manager, public)

    def tasks(runs):
        return set(runs.filter(release=public).values_list("submission__task", flat=True))

    assert tasks(Run.objects.for_user(cast.submitter)) == {"t2", "t3"}
    assert tasks(Run.objects.explainable(cast.submitter)) == tasks(Run.objects.inspectable(cast.submitter)) == {"t2"}
    open_release(cast.manager, sealed)
    assert tasks(Run.objects.explainable(cast.submitter)) == {"t2", "t3"}


@pytest.mark.parametrize(("kind", "status"), [("tasks", 200), ("all-tasks", 403), ("bundle", 403)])
def test_a_submitter_can_have_only_the_inputs_of_t1_and_t2_exported(cast, release, api_for, kind, status):
    reply = api_for(cast.submitter).post(reverse("api-release-exports", args=[release.pk]), {"kind": kind})
    assert reply.status_code == status
