import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotator.actions.entries import save_entries
from annotator.actions.imports import store_design
from annotator.base import limits
from annotator.design.exports.found import DesignExport
from annotator.design.layers import Layer
from annotator.errors import Conflict
from annotator.models import Annotation, Design, Membership, Project
from tests import samples

HEADER = {"x": 0, "y": 0, "width": 400, "height": 60}
GROUP = {"id": "g", "kind": "group", "rect": HEADER}
BUTTON = {"id": "b", "kind": "component", "type": "Button", "member_ids": ["button"]}


@pytest.fixture
def annotation(cast, make_annotation):
    return make_annotation(assignee=cast.annotator)


@pytest.fixture
def api(api_for, cast):
    return api_for(cast.annotator)


@pytest.fixture
def save(api, annotation):
    return lambda client=api, **body: client.post(reverse("api-entries", args=[annotation.pk]), body)


def stored(annotation):
    annotation.refresh_from_db()
    return annotation.version, [entry["id"] for entry in annotation.entries]


def test_puts_and_deletes_make_the_next_version_and_keep_the_order(save, annotation, api):
    assert save(version=0, put=[GROUP, BUTTON, GROUP | {"id": "h"}]).json() == {"version": 1}
    assert save(version=1, put=[GROUP | {"remark": "页眉 🙂"}], delete=["b", "never there"]).json() == {"version": 2}
    found = api.get(reverse("api-entries", args=[annotation.pk])).json()
    assert found["entries"] == [GROUP | {"remark": "页眉 🙂"}, GROUP | {"id": "h"}]
    assert (found["version"], found["editable"]) == (2, True)


def test_a_save_that_names_an_old_version_changes_nothing(save, annotation):
    save(version=0, put=[GROUP], save_id="one")
    reply = save(version=0, put=[BUTTON], save_id="two")
    assert (reply.status_code, reply.json()["error"]["code"]) == (409, "conflict")
    assert stored(annotation) == (1, ["g"])


def test_a_repeated_save_is_applied_once_and_never_over_later_work(save, annotation):
    assert [save(version=0, put=[GROUP], save_id="one").json() for _ in range(2)] == [{"version": 1}] * 2
    save(version=1, delete=["g"])
    assert save(version=0, put=[GROUP], save_id="one").status_code == 409
    assert stored(annotation) == (2, [])


@pytest.mark.parametrize(
    ("change", "status"), [({"state": "submitted"}, 409), ({"assignee": None}, 403), ({"version": 1}, 409)]
)
def test_a_save_yields_to_a_change_between_its_reading_and_its_writing(save, annotation, monkeypatch, change, status):
    set_entries = Annotation.set_entries

    def overtaken(self, entries):
        Annotation.objects.filter(pk=self.pk).update(**change)
        set_entries(self, entries)

    monkeypatch.setattr(Annotation, "set_entries", overtaken)
    assert save(version=0, put=[GROUP]).status_code == status
    assert stored(annotation)[1] == []
    assert not annotation.events.filter(verb="edited").exists()


def test_of_saves_of_one_version_at_once_exactly_one_wins(transactional_db, cast, annotation):
    def attempt(number):
        try:
            return save_entries(cast.annotator, annotation, 0, [GROUP | {"id": str(number)}]).entries[0]["id"]
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        winners = list(filter(None, pool.map(attempt, range(4))))
    assert stored(annotation) == (1, winners)


@pytest.mark.parametrize("state", Annotation.State.values)
def test_only_a_draft_or_returned_annotation_can_be_saved(save, annotation, state):
    Annotation.objects.update(state=state)
    editable = state in ("draft", "returned")
    assert save(version=0, put=[GROUP]).status_code == (200 if editable else 409)
    assert stored(annotation) == ((1, ["g"]) if editable else (0, []))


def test_a_withdrawn_design_cannot_be_saved(save):
    Design.objects.update(withdrawn_reason="A duplicate")
    assert save(version=0, put=[GROUP]).status_code == 409


def test_only_the_assigned_annotator_saves(save, api_for, cast, annotation):
    people = [cast.annotator2, cast.manager, cast.admin, cast.reviewer, cast.submitter, cast.stranger]
    assert [save(api_for(person), version=0, put=[GROUP]).status_code for person in people] == [403] * 4 + [404] * 2
    Membership.objects.filter(user=cast.annotator).update(role="reviewer")
    assert save(version=0, put=[GROUP]).status_code == 403
    assert stored(annotation) == (0, [])


@pytest.mark.parametrize(
    "hide",
    [
        lambda: Design.objects.update(deleted_at=timezone.now()),
        lambda: Project.objects.update(deleted_at=timezone.now()),
        lambda: Membership.objects.all().delete(),
        lambda: Annotation.objects.update(blind=True, assignee=None),
    ],
    ids=["deleted design", "deleted project", "former member", "another's blind work"],
)
def test_a_save_tells_nothing_of_an_annotation_that_is_out_of_sight(save, annotation, hide):
    hide()
    bodies = [{"version": 0, "put": [GROUP]}, {"version": 7, "put": [GROUP]}, {"put": "nonsense"}]
    assert [save(**body).status_code for body in bodies] == [404] * 3
    assert stored(annotation) == (0, [])


@pytest.mark.parametrize(
    "body",
    [
        {"put": [GROUP]},
        {"version": 0, "entries": [GROUP]},
        {"version": 0, "put": [BUTTON, GROUP | {"kind": "alignment"}]},
        {"version": 0, "put": [GROUP | {"rect": HEADER | {"x": 1e300}}]},
    ],
)
def test_a_bad_save_is_refused_whole(save, annotation, body):
    assert save(**body).status_code == 400
    assert stored(annotation) == (0, [])


def test_the_limit_on_entries_counts_those_already_saved(save):
    assert save(version=0, put=[GROUP | {"id": str(n)} for n in range(limits.ENTRIES)]).status_code == 200
    assert "at most" in save(version=1, put=[GROUP]).json()["error"]["message"]


def test_a_run_of_saves_is_one_event_for_each_person(save, annotation, cast, api_for):
    save(version=0, put=[GROUP])
    save(version=1, put=[BUTTON])
    Annotation.objects.update(assignee=cast.annotator2)
    save(api_for(cast.annotator2), version=2, delete=["b"])
    events = annotation.events.order_by("pk").values_list("actor__username", "verb")
    assert list(events) == [("annotator", "edited"), ("annotator2", "edited")]


def test_a_new_design_version_carries_entries_over_and_stops_saves_made_on_the_old(save, annotation, cast, project):
    save(version=0, put=[BUTTON, BUTTON | {"id": "t", "type": "Switch", "member_ids": ["toggle"]}])
    root = msgspec.convert(samples.LAYERS, Layer)
    root.children.pop()
    store_design(cast.manager, project, DesignExport(id="orders", root=root), same_by_id=True)
    annotation.refresh_from_db()
    assert annotation.design_version.number == 2
    assert [(entry.id, entry.misfit) for entry in annotation.get_entries()] == [("b", False), ("t", True)]
    assert save(version=1, put=[GROUP]).status_code == 409


def test_the_server_says_which_layers_are_live_and_what_a_region_holds(api, annotation):
    def ask(name, body):
        return api.post(reverse(name, args=[annotation.design_version_id]), body).json()

    rows = api.get(reverse("api-layers", args=[annotation.design_version_id])).json()["layers"]
    by_id = {row["layer"]["id"]: row for row in rows}
    assert by_id["button-line"]["box"] is None
    assert rows[by_id["title"]["parent"]]["layer"]["id"] == "header"
    assert ask("api-members", {"rect": HEADER})["members"] == ["title", "button", "button-label"]
    assert ask("api-members", {"layer_ids": ["toggle"]})["members"] == ["toggle", "knob"]
    fit = ask("api-alignment", {"rect": HEADER})
    assert (fit["axis"], fit["rules"][0]) == ("row", "space-between")


def test_a_t2_output_saved_with_a_byte_order_mark_becomes_suggestions_that_can_be_dismissed(api, annotation):
    def url(name):
        return reverse(name, args=[annotation.pk])

    def types():
        return {entry.get("type"): entry["id"] for entry in api.get(url("api-suggestions")).json()["suggestions"]}

    answer = json.dumps({"components": [{"type": "Rate", "member_ids": ["price"]}, {"type": 5}]}).encode("utf-8-sig")
    upload = {"file": SimpleUploadedFile("orders.json", answer)}
    assert api.post(url("api-suggestions-load"), upload, format="multipart").json() == {"loaded": 1, "left_out": 1}
    api.post(url("api-suggestions-dismiss"), {"ids": [types()["Rate"]]})
    assert "Rate" not in types()
    api.post(url("api-suggestions-restore"))
    assert "Rate" in types()
    assert stored(annotation) == (0, [])


def test_the_page_is_never_cached_and_offers_submit_only_to_the_author(client_for, cast, annotation):
    mine, theirs = (
        client_for(user).get(reverse("editor", args=[annotation.pk])) for user in (cast.annotator, cast.reviewer)
    )
    assert "no-store" in mine["Cache-Control"]
    assert (b'data-part="submit"' in mine.content, b'data-part="submit"' in theirs.content) == (True, False)
