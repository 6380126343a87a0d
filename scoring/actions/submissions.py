"""Handing in outputs, and choosing who sees their scores."""

import os
from functools import partial
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator import blobs, spans
from annotator.access import has_role, require_role
from annotator.errors import Refused
from annotator.models import Event, Role, Team, User
from scoring.actions.runs import new_run, require_owner, start_run
from scoring.models import Release, Result, Run, Submission
from scoring.releases import terms, uploads


def submit(
    actor: User,
    release: Release,
    stream: IO[bytes],
    filename: str,
    *,
    name: str,
    task: str,
    team: Team | None = None,
    generated: bool = False,
) -> Run:
    """Keep an upload and make its run, which starts at once unless something is missing, unknown or given twice.

    A submitter submits for their own team; a manager for the team named, or for none. `generated` says that the
    server made the outputs from its own prompts, so that nobody can have copied a reference into them."""
    project = release.project
    require_role(actor, project, Role.SUBMITTER)
    if not has_role(actor, project, Role.MANAGER):
        own = terms.team_of(actor, project)
        if own is None or team not in (None, own):
            raise PermissionDenied(_("You can submit only for your own team."))
        team = own
    submission = Submission(project=project, team=team, name=name, task=task, filename=filename, created_by=actor)
    # Every T3 prompt holds the references, so no role gives an advantage there.
    submission.by_insider = not generated and task != Submission.Task.T3 and terms.has_insider(actor, project, team)
    terms.require_admission(actor, submission, release)
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    terms.require_room(actor, submission, size)
    with uploads.open_outputs(stream, submission, release) as outputs:
        survey = uploads.survey(outputs)
    submission.upload = uploads.keep(stream)
    try:
        return _record(actor, submission, release, size, survey)
    except Refused:  # Another upload took the team's last place meanwhile.
        blobs.delete(submission.upload)
        raise


@transaction.atomic
def _record(actor: User, submission: Submission, release: Release, size: int, survey: dict[str, Any]) -> Run:
    Team.objects.select_for_update(no_key=True).filter(pk=submission.team_id or 0).first()
    terms.require_room(actor, submission, size)
    submission.save()
    run = new_run(actor, submission, release, **survey)
    facts = {"submission": submission.pk, "release": release.pk, "team": submission.team_id, "size": size}
    Event.log(actor, terms.UPLOADED, submission.project, **facts)
    if not any(run.gaps.values()):
        start_run(actor, run)
    return run


@transaction.atomic
def publish(actor: User, submission: Submission, published: bool = True) -> None:
    """Show a submission's finished runs to every member of the project, or hide them again."""
    require_owner(actor, submission)
    submission.published_at = timezone.now() if published else None
    submission.save(update_fields=["published_at"])
    verb = "submission_published" if published else "submission_unpublished"
    Event.log(actor, verb, submission.project, submission=submission.pk)


@transaction.atomic
def discard(actor: User, submission: Submission) -> None:
    """Delete an upload that was never scored, with the outputs that were unpacked from it."""
    require_owner(actor, submission)
    states = submission.runs.select_for_update().values_list("state", flat=True)
    if not {*states}.isdisjoint({*Run.ACTIVE, Run.State.DONE}):
        raise Refused(_("A submission that has scores, or is being scored, is kept."))
    Event.log(actor, "submission_discarded", submission.project, submission=submission.pk, name=submission.name)
    unpacked = Result.objects.filter(run__submission=submission).exclude(output="").values_list("output", flat=True)
    for digest in {submission.upload, *map(spans.digest_of, unpacked)}:
        transaction.on_commit(partial(blobs.delete, digest))
    submission.delete()
