"""Handing in outputs, and choosing who sees their scores."""

from typing import IO

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator import blobs
from annotator.access import has_role, require_role
from annotator.errors import Refused
from annotator.models import Event, Role, Team, User
from scoring import terms, uploads
from scoring.actions.runs import new_run, require_owner, start_run
from scoring.models import Release, Run, Submission


def submit(
    actor: User, release: Release, stream: IO[bytes], filename: str, *, name: str, task: str, team: Team | None = None
) -> Run:
    """Keep an upload and make its run, which starts at once unless something is missing, unknown or given twice.

    A submitter submits for their own team; a manager for the team named, or for none."""
    project = release.project
    require_role(actor, project, Role.SUBMITTER)
    if not has_role(actor, project, Role.MANAGER):
        own = terms.team_of(actor, project)
        if own is None or team not in (None, own):
            raise PermissionDenied(_("You can submit only for your own team."))
        team = own
    submission = Submission(project=project, team=team, name=name, task=task, filename=filename, created_by=actor)
    terms.require_admission(actor, submission, release)
    with uploads.open_outputs(stream, submission, release) as outputs:
        survey = uploads.survey(outputs)
    submission.upload = blobs.put(stream)
    with transaction.atomic():
        submission.save()
        run = new_run(actor, submission, release, **survey)
        Event.log(actor, "submission_uploaded", project, submission=submission.pk, release=release.pk)
        if not any(run.gaps.values()):
            start_run(actor, run)
    return run


@transaction.atomic
def publish(actor: User, submission: Submission, published: bool = True) -> None:
    """Show its finished runs to every member of the project, or hide them again."""
    require_owner(actor, submission)
    submission.published_at = timezone.now() if published else None
    submission.save(update_fields=["published_at"])
    verb = "submission_published" if published else "submission_unpublished"
    Event.log(actor, verb, submission.project, submission=submission.pk)


@transaction.atomic
def discard(actor: User, submission: Submission) -> None:
    """Delete an upload that was never scored."""
    require_owner(actor, submission)
    states = submission.runs.select_for_update().values_list("state", flat=True)
    if not {*states}.isdisjoint({*Run.ACTIVE, Run.State.DONE}):
        raise Refused(_("A submission that has scores, or is being scored, is kept."))
    Event.log(actor, "submission_discarded", submission.project, submission=submission.pk, name=submission.name)
    submission.delete()
