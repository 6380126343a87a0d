"""Who works on what. The database is the queue: a task only wakes a worker, which then claims whatever is due."""

from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.base.causes import Message, coded, message_fields
from annotator.base.text import gettext_noop
from annotator.jobs import send_task
from annotator.leases import MAX_ATTEMPTS, Lease, recent
from scoring.engine.results import RULES_VERSION
from scoring.models import Result, Run
from scoring.work import browsers

QUEUE = "render"
# A page is claimed alone, so that a crash costs one design and the last pages of a run spread over all workers.
CLAIMED_AT_ONCE = {"t1": 1, "t2": 100, "t3": 1}

BEGUN = (Run.State.UNPACKING, Run.State.SCORING)
"""The states of a run in which its results can be claimed."""

UNPACKING = Lease("served_at", waiting={"state": Run.State.QUEUED}, working={"state": Run.State.UNPACKING})
SCORING = Lease(
    "leased_at", waiting={"status": Result.Status.PENDING, "claim": ""}, working={"status": Result.Status.PENDING}
)


def wake_worker() -> None:
    send_task("scoring.tasks.score_batch", queue=QUEUE)


def wake_helper(run: Run) -> None:
    """Ask the default queue's worker to help with a run, if it is one of T2."""
    if not run.renders:
        send_task("scoring.tasks.score_answers", queue="default")


def waiting_runs() -> QuerySet[Run]:
    """Select the runs with work that nobody has claimed."""
    unclaimed = Exists(Result.objects.pending().filter(run=OuterRef("pk"), claim=""))
    return Run.objects.filter(Q(state=Run.State.QUEUED) | Q(unclaimed, state__in=BEGUN), rules=RULES_VERSION)


def next_run(**conditions: object) -> Run | None:
    """Choose the next run that meets the conditions and that this worker's browser may serve.

    Teams take turns, however many runs each has. So do the runs within a team."""
    waiting = waiting_runs().filter(**conditions).select_related("submission").defer("gaps").order_by("served_at")
    runs = [run for run in waiting if browsers.suits(run) or not browsers.in_use(run.browser)]
    last_turn: dict[tuple[int, int | None], datetime] = {_team(run): run.served_at for run in runs}
    return min(runs, key=lambda run: last_turn[_team(run)], default=None)


def _team(run: Run) -> tuple[int, int | None]:
    return run.submission.project_id, run.submission.team_id


def claim_run(run: Run) -> QuerySet[Run] | None:
    """Claim the unpacking of a run."""
    return UNPACKING.claim(Run.objects.filter(pk=run.pk))


@transaction.atomic
def claim_results(run: Run) -> QuerySet[Result] | None:
    """Claim the next few designs of a run. The queryset holds each until it is scored or its lease runs out."""
    locked = run.results.filter(**SCORING.waiting).select_for_update(skip_locked=True).values_list("pk", flat=True)
    held = SCORING.claim(Result.objects.filter(pk__in=list(locked[: CLAIMED_AT_ONCE[run.submission.task]])))
    if held is not None:
        # After the commit, so that no transaction holds a result while it waits for the run, as a restart would.
        now = timezone.now()
        transaction.on_commit(lambda: Run.objects.filter(pk=run.pk).update(served_at=now, browser_seen_at=now))
    return held


def fail(runs: QuerySet[Run], cause: Message) -> None:
    active = runs.filter(state__in=Run.ACTIVE)
    active.update(state=Run.State.FAILED, **message_fields("error", cause), finished_at=timezone.now())


def give_up(held: QuerySet[Result], cause: Message) -> int:
    """Release results after a fault of the scorer. If one has met too many, its run fails, and not its design."""
    for run, key in SCORING.exhausted(held).values_list("run", "design__key"):
        repeated = coded(
            "scoring_went_wrong",
            gettext_noop(
                "Scoring “%(id)s” went wrong %(count)d times, which is not held against the output: %(cause)s"
            ),
            id=key,
            count=MAX_ATTEMPTS,
            cause=cause,
        )
        fail(Run.objects.filter(pk=run), repeated)
    return SCORING.release(held)


def recover() -> None:
    """Release what dead workers held, and wake a worker if the queue has lost its task."""
    active = list(Run.objects.filter(state__in=Run.ACTIVE).values_list("pk", flat=True))
    if not active:
        return
    stalled = UNPACKING.expired(Run.objects.filter(pk__in=active))
    cause = coded("rules_changed", gettext_noop("The scoring rules changed during this run. Rescore its submission."))
    fail(stalled.exclude(rules=RULES_VERSION), cause)
    abandoned = stalled.filter(**UNPACKING.working)
    cause = coded("unpacking_stopped", gettext_noop("The worker stopped each time that it unpacked this upload."))
    fail(UNPACKING.exhausted(abandoned), cause)
    released = UNPACKING.release(abandoned)
    expired = SCORING.expired(Result.objects.pending().filter(run__in=active, claim__gt=""))
    released += give_up(expired, coded("worker_stopped", gettext_noop("The worker stopped.")))
    if released > 0:
        wake_worker()
    elif not waiting_runs().filter(recent("served_at")).exists():
        # Marking the runs as served keeps the next sweep from sending the task again.
        unserved = waiting_runs().update(served_at=timezone.now())
        if unserved > 0:
            wake_worker()
