from contextlib import suppress

from celery import shared_task
from django.core.exceptions import PermissionDenied

from annotator.errors import Refused
from scoring.actions.runs import fill_in_ves
from scoring.models import Run
from scoring.work import claims, slices, ves


# Acknowledged late, so that a busy worker does not reserve the waiting task while another is idle.
@shared_task(acks_late=True)
def score_slice() -> None:
    slices.work()


@shared_task
def sweep_runs() -> None:
    """See to it that every run ends, and that VES is filled in once it can be."""
    claims.recover()
    for run in Run.objects.filter(state=Run.State.SCORING).only("pk"):
        slices.finish(run)
    lacking = Run.objects.filter(ves_missing=True, ves_job=None)
    if lacking.exists() and ves.available():
        for run in lacking:
            with suppress(PermissionDenied, Refused):
                fill_in_ves(run.created_by, run)
