"""Scoring in batches. A batch is a few seconds of one worker thread, spent on whichever runs are due."""

import logging
import threading
import time
from contextlib import nullcontext
from functools import partial
from typing import cast

import msgspec
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet

from annotator import blobs, spans
from annotator.base.causes import (
    Message,
    message_of,
)
from annotator.base.errors import InputError
from annotator.leases import release_connection
from scoring.engine.outputs.discovery import Output
from scoring.engine.results import EngineError, Task
from scoring.engine.scorer import shared_scorer
from scoring.models import Result, Run
from scoring.work import browsers, claims
from scoring.work.results import SCORE_FIELDS, finish_scored, score_fields
from scoring.work.unpacking import unpack

logger = logging.getLogger(__name__)

BATCH_SECONDS = 5
PASSING_SECONDS = 1
SHARED = ("run", "design__library_version")
"""The rows that claimed results have in common. Each is loaded once, since a run's row grows with its release."""

_answering = threading.RLock()
"""Held while a thread claims and scores T2 answers. They need only Python, so a second thread would gain nothing, and
would hold claims that another process could score."""
_helping = threading.Lock()


def work() -> None:
    """Do one batch. It queues the next as it begins, so a task is always waiting for any thread that falls idle."""
    deadline, passed_on = time.monotonic() + BATCH_SECONDS, False
    while run := claims.next_run():
        if not browsers.suits(run):
            browsers.start_afresh(run)
            continue
        claim, do = (claims.claim_run, _unpack) if run.state == Run.State.QUEUED else (claims.claim_results, _score)
        with nullcontext() if run.renders or do is _unpack else _answering:
            held = claim(run)
            if held is None:
                continue
            if not passed_on:
                claims.wake_worker()
                passed_on = True
            claims.wake_helper(run)
            do(run, held)
        finish(run)
        if time.monotonic() > deadline:
            return
    if not passed_on and claims.waiting_runs().exists():
        # What is left needs another browser, so the task goes round until a worker has that one or takes over.
        time.sleep(PASSING_SECONDS)
        claims.wake_worker()


def help_with_answers() -> None:
    """Do one batch of T2 answers on the default queue's worker, which lends at most one thread to them."""
    if not _helping.acquire(blocking=False):
        return
    try:
        deadline = time.monotonic() + BATCH_SECONDS
        while time.monotonic() < deadline and (run := claims.next_run(submission__task="t2", state__in=claims.BEGUN)):
            with _answering:
                if (held := claims.claim_results(run)) is not None:
                    _score(run, held)
            finish(run)
    finally:
        _helping.release()


def _unpack(run: Run, held: QuerySet) -> None:
    try:
        with claims.UNPACKING.heartbeat(held):
            browsers.tie(run, held)
            unpack(run, held)
    except Exception as error:
        claims.fail(held, _cause(error, run))
    claims.wake_worker()


def _score(run: Run, held: QuerySet) -> None:
    try:
        with claims.SCORING.heartbeat(held), blobs.storing() as put:
            results = list(held.defer(*SCORE_FIELDS).select_related("design__design_version").prefetch_related(*SHARED))
            release_connection()
            outputs = spans.read_each(result.output for result in results)
            explanations = map(partial(_score_one, cast(Task, run.submission.task), put), results, outputs)
            for result, address in zip(results, spans.store(explanations, put), strict=True):
                result.explanation = address
        _store(results, held)
    except Exception as error:
        claims.give_up(held, _cause(error, run))
        claims.wake_worker()


def _score_one(task: Task, put: blobs.Put, result: Result, stored: bytes) -> bytes:
    """Put the scores and the render on a result, and return its explanation."""
    if task != "t2" and result.design.library_version:
        result.design.library_version.require_approved()
    output = msgspec.msgpack.decode(stored, type=Output) if stored else None
    scored = shared_scorer().score(result.design.load(), output, task)
    browsers.require_same(result.run, scored.result)
    for name, value in score_fields(scored.result).items():
        setattr(result, name, value)
    result.render = put(scored.render) if scored.render else ""
    return msgspec.msgpack.encode(scored.result)


@transaction.atomic
def _store(results: list[Result], held: QuerySet) -> None:
    """Write the scores of the results that this worker still holds. An upsert writes many rows in one statement."""
    kept = set(held.select_for_update().values_list("pk", flat=True))
    rows = [result for result in results if result.pk in kept]
    Result.objects.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=SCORE_FIELDS)


def finish(run: Run) -> None:
    if run.results.pending().exists():
        return
    row = Run.objects.filter(pk=run.pk)
    try:
        finish_scored(row)
    except Exception as error:
        claims.fail(row, _cause(error, run))


def _cause(error: Exception, run: Run) -> Message:
    """Return what to tell the team. A database fault cannot be stored, so it is raised and the lease runs out."""
    if isinstance(error, OperationalError | InterfaceError):
        raise error
    if isinstance(error, InputError | EngineError):
        return message_of(error)
    logger.error("Scoring failed", exc_info=error, extra={"run": run.pk})
    return getattr(error, "strerror", "") or type(error).__name__  # Its text could quote a reference; the log has it.
