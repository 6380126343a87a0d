"""Changing one entry of approved work and sending that through review, in one step."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.access import require_role
from annotator.actions.entries import save_entries
from annotator.design.entries import Entry, dump_entries
from annotator.errors import Refused
from annotator.models import Annotation, Design, User
from review.actions import assignment, lifecycle, rounds
from review.actions.guards import lock
from review.differences import compare_fields
from review.models import Round

State = Annotation.State


@transaction.atomic
def amend(actor: User, approved: Round, before: Entry | None, after: Entry | None, reason: str) -> Round:
    """Replace, add or delete an entry of an approved round, and submit the result in the manager's name.

    The annotation becomes theirs, so a return comes to them. Their amendments join one round until it is opened."""
    annotation = lock(approved.annotation)
    design = annotation.design
    require_role(actor, design.project)
    if design.version_id != approved.design_version_id:
        raise Refused(_("This design has a newer version. Reopen its annotation and correct it in the editor."))
    subject = before or after
    assert subject
    current = next((entry for entry in annotation.get_entries() if entry.id == subject.id), None)
    if compare_fields(before, current) if before and current else before is not current:
        raise Refused(_("This entry has been changed since the release was frozen."))

    latest = annotation.rounds.latest("number")
    joins = (latest.origin, latest.verdict, latest.opened_at) == (Round.Origin.AMENDED, Round.Verdict.PENDING, None)
    if annotation.state == State.APPROVED:
        lifecycle.reopen(actor, annotation, reason)
    elif joins and annotation.assignee_id == actor.pk:
        rounds.withdraw_submission(actor, annotation)
    else:
        raise Refused(_("Someone is working on this annotation or reviewing it. Try again once it is approved."))
    assignment.assign(actor, design.project, Design.objects.filter(pk=design.pk), actor)
    put, delete = (dump_entries([after]), []) if after else ([], [subject.id])
    saved = save_entries(actor, annotation, annotation.version, put, delete)
    return rounds.submit(actor, saved, saved.version, Round.Origin.AMENDED)
