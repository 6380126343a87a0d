"""Who works on what. The database is the queue: a task only wakes a worker, which then claims whatever is due."""

import uuid
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.jobs import MAX_ATTEMPTS, lease_cutoff, send_task
from scoring.engine.results import RULES_VERSION
from scoring.models import Result, Run

QUEUE = "render"
# A page is claimed alone, so that a crash costs one design and the last pages of a run spread over all workers.
CLAIMED_AT_ONCE = {"t1": 1, "t2": 100, "t3": 1}


def wake_worker() -> None:
    send_task("scoring.tasks.score_slice", queue=QUEUE)


def waiting_runs() -> QuerySet[Run]:
    """Those with work that nobody has claimed."""
    unclaimed = Exists(Result.objects.pending().filter(run=OuterRef("pk"), claim=""))
    return Run.objects.filter(Q(state=Run.State.QUEUED) | Q(unclaimed, state=Run.State.SCORING), rules=RULES_VERSION)


def next_run() -> Run | None:
    """Teams take turns, however many runs each has. A team's own runs take turns within its share."""
    runs = list(waiting_runs().select_related("submission").defer("gaps").order_by("served_at"))
    last_turn: dict[tuple[int, int | None], datetime] = {_team(run): run.served_at for run in runs}
    return min(runs, key=lambda run: last_turn[_team(run)], default=None)


def _team(run: Run) -> tuple[int, int | None]:
    return run.submission.project_id, run.submission.team_id


def claim_run(run: Run) -> QuerySet[Run] | None:
    """Take the unpacking of a run. The queryset holds it for as long as the claim does."""
    row, claim = Run.objects.filter(pk=run.pk), uuid.uuid4().hex
    taken = {"state": Run.State.UNPACKING, "claim": claim, "attempts": F("attempts") + 1, "served_at": timezone.now()}
    if not row.filter(state=Run.State.QUEUED).update(**taken):
        return None
    return row.filter(state=Run.State.UNPACKING, claim=claim)


@transaction.atomic
def claim_results(run: Run) -> QuerySet[Result] | None:
    """Take the next few designs of a run. The queryset holds each until it is scored or its lease runs out."""
    free, claim, now = run.results.pending().filter(claim=""), uuid.uuid4().hex, timezone.now()
    locked = free.select_for_update(skip_locked=True).values_list("pk", flat=True)
    ids = list(locked[: CLAIMED_AT_ONCE[run.submission.task]])
    if not free.filter(pk__in=ids).update(claim=claim, leased_at=now, attempts=F("attempts") + 1):
        return None
    # After the commit, so that no transaction holds a result while it waits for the run, as a restart would.
    transaction.on_commit(lambda: Run.objects.filter(pk=run.pk).update(served_at=now))
    return Result.objects.pending().filter(pk__in=ids, claim=claim)


def fail(runs: QuerySet[Run], cause: str) -> None:
    runs.filter(state__in=Run.ACTIVE).update(state=Run.State.FAILED, error=cause, finished_at=timezone.now())


def give_up(held: QuerySet[Result], cause: str) -> int:
    """Free claims after a fault of ours. A design that has met one too often fails its run, never itself."""
    for run, key in held.filter(attempts__gte=MAX_ATTEMPTS).values_list("run", "design__key"):
        message = _("Scoring “%(id)s” went wrong %(count)d times, which is not held against the output: %(cause)s")
        fail(Run.objects.filter(pk=run), message % {"id": key, "count": MAX_ATTEMPTS, "cause": cause})
    return held.update(claim="")


def recover() -> None:
    """Free what dead workers held, and wake a worker if the queue has lost its task."""
    cutoff, active = lease_cutoff(), list(Run.objects.filter(state__in=Run.ACTIVE).values_list("pk", flat=True))
    if not active:
        return
    stalled = Run.objects.filter(pk__in=active, served_at__lt=cutoff)
    fail(stalled.exclude(rules=RULES_VERSION), _("The scoring rules changed during this run. Rescore its submission."))
    abandoned = stalled.filter(state=Run.State.UNPACKING)
    fail(abandoned.filter(attempts__gte=MAX_ATTEMPTS), _("The worker stopped each time that it unpacked this upload."))
    freed = abandoned.update(state=Run.State.QUEUED)
    expired = Result.objects.pending().filter(run__in=active, claim__gt="", leased_at__lt=cutoff)
    freed += give_up(expired, _("The worker stopped."))
    waiting = waiting_runs()
    if freed or (not waiting.filter(served_at__gte=cutoff).exists() and waiting.update(served_at=timezone.now())):
        wake_worker()
