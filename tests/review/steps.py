"""Short ways to bring work to a state, through the real actions."""

from annotator.actions.entries import save_entries
from annotator.models import Annotation
from review.actions import notes, rounds
from tests.samples import ENTRIES

BY_ID = {entry["id"]: entry for entry in ENTRIES}
BUTTON = BY_ID["component-1"]
DASHED = BUTTON | {"props": {"type": "dashed", "children": "New"}}


def fresh(annotation):
    return Annotation.objects.get(pk=annotation.pk)


def submit(annotation, put=(), delete=()):
    """Its assignee makes these edits and submits."""
    annotation = fresh(annotation)
    if put or delete:
        annotation = save_entries(annotation.assignee, annotation, annotation.version, list(put), delete)
    return rounds.submit(annotation.assignee, annotation, annotation.version)


def send_back(reviewer, round_, entry_id="component-1", cause="type_or_props", **more):
    note = notes.add_note(reviewer, round_, cause=cause, text="Look again", entry_id=entry_id, **more)
    rounds.return_to_author(reviewer, round_)
    return note
