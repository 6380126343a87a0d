"""Every write, by role and state, through the API and through the pages' forms."""

import pytest
from django.db import transaction
from django.urls import reverse

from annotator.models import Annotation, Event
from review.actions import lifecycle, notes, rounds
from review.models import Note
from tests.review.steps import DASHED, fresh, send_back, submit

PEOPLE = ("annotator", "annotator2", "reviewer", "reviewer2", "manager", "submitter", "stranger")
AUTHOR, REVIEWERS, MANAGER = {"annotator"}, {"reviewer", "manager"}, {"manager"}
REASON = {"reason": "Because"}
NOTE = {"cause": "grouping", "text": "Why?", "entry_id": "group-1"}
THREAD = {"draft": REVIEWERS | AUTHOR, "returned": REVIEWERS | AUTHOR, "submitted": REVIEWERS, "noted": REVIEWERS}

# Route, its object, the body, and who may in which state. Every other case is refused and changes nothing.
WRITES = [
    ("api-entries", "annotation", {"put": [DASHED]}, {"draft": AUTHOR, "returned": AUTHOR}),
    ("api-annotation-submit", "annotation", {}, {"draft": AUTHOR, "returned": AUTHOR}),
    ("annotation-withdraw", "annotation", {}, {"submitted": AUTHOR}),
    ("annotation-set-aside", "annotation", REASON, {"draft": AUTHOR, "returned": AUTHOR}),
    ("annotation-reopen", "annotation", REASON, {"approved": MANAGER, "set_aside": MANAGER}),
    ("annotation-claim", "annotation", {}, {}),
    ("annotation-approve-imported", "annotation", {}, {}),
    ("api-round-open", "round", {}, {"submitted": REVIEWERS, "noted": REVIEWERS}),
    ("api-round-accept", "round", {"entry_ids": ["group-2"]}, {"submitted": REVIEWERS, "noted": REVIEWERS}),
    ("api-note-add", "round", NOTE, {"submitted": REVIEWERS, "noted": REVIEWERS}),
    ("api-round-approve", "round", {}, {"submitted": REVIEWERS}),
    ("api-round-return", "round", {}, {"noted": REVIEWERS}),
    ("api-round-fix", "round", {}, {"noted": REVIEWERS}),
    ("api-flag-raise", "round", {"text": "Wrong"}, {"approved": set(PEOPLE) - {"submitter", "stranger"}}),
    *((f"api-note-{step}", "note", {"text": "Yes"}, THREAD) for step in ("reply", "resolve", "reopen")),
]


def bring_to(state, cast, draft):
    """Each state has an earlier round and a note, and `reviewer` as its reviewer."""
    note = send_back(cast.reviewer, submit(draft))
    notes.resolve_note(cast.annotator, note)
    if state == "draft":
        Annotation.objects.update(state="draft")
    elif state == "set_aside":
        lifecycle.set_aside(cast.annotator, draft, "Blank")
    elif state != "returned":
        round_ = submit(draft)
        if state == "noted":
            notes.add_note(cast.reviewer, round_, cause="grouping", entry_id="group-5", removes=True)
        elif state == "approved":
            rounds.approve(cast.reviewer, round_)
        elif state == "withdrawn":
            lifecycle.withdraw_design(cast.manager, draft.design, "A duplicate")
    return {"annotation": draft.pk, "round": draft.rounds.latest("number").pk, "note": note.pk}


@pytest.mark.parametrize("state", ["draft", "returned", "submitted", "noted", "approved", "set_aside", "withdrawn"])
def test_each_write_is_allowed_to_exactly_its_roles(state, cast, draft, client_for):
    objects = bring_to(state, cast, draft)
    version = fresh(draft).version

    def everything():
        return [list(rows.values()) for rows in (Annotation.objects, draft.rounds, Note.objects, Event.objects)]

    before = everything()
    for name in PEOPLE:
        client = client_for(getattr(cast, name))
        for route, parameter, body, allowed in WRITES:
            for each in {route, f"api-{route.removeprefix('api-')}"}:
                options = {"content_type": "application/json"} if each.startswith("api-") else {}
                with transaction.atomic():
                    reply = client.post(
                        reverse(each, args=[objects[parameter]]), body | {"version": version}, **options
                    )
                    if name in allowed.get(state, ()):
                        assert reply.status_code < 400, (name, each, reply.content)
                    else:
                        expected = {404} if name in ("submitter", "stranger") else {403, 409}
                        assert reply.status_code in expected, (name, each)
                        assert everything() == before, (name, each)
                    transaction.set_rollback(True)
