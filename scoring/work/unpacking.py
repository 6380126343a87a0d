"""Turning an upload into one piece of work for each design."""

from collections.abc import Iterator
from itertools import islice

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotator import blobs
from annotator.design.bundle import sha256
from annotator.errors import Refused
from scoring import terms, uploads
from scoring.engine.outputs import Outputs
from scoring.models import Result, Run
from scoring.work.results import SCORE_FIELDS

BATCH = 200


def unpack(run: Run, held: QuerySet[Run]) -> None:
    """Store each output by itself, so that a worker fetches only what it scores. It is safe to repeat."""
    with (
        uploads.kept(run.submission.upload) as upload,
        uploads.open_outputs(upload, run.submission, run.release) as outputs,
    ):
        survey = uploads.survey(outputs)
        held.update(**survey)
        run.given = survey["given"]
        if cause := terms.coverage_shortfall(run) or terms.answer_shortfall(run, outputs):
            raise Refused(cause)
        results = _results(run, outputs)
        while batch := list(islice(results, BATCH)):
            _reuse_scores(run, batch)
            with transaction.atomic():
                if not held.select_for_update().exists():
                    return
                Result.objects.bulk_create(batch, ignore_conflicts=True)
    held.update(state=Run.State.SCORING)


def _results(run: Run, outputs: Outputs) -> Iterator[Result]:
    waiting = run.release.designs.exclude(pk__in=run.results.values("design"))
    rows = iter(waiting.values_list("pk", "key", "content"))
    while batch := list(islice(rows, blobs.WRITERS)):
        given = {key: output for _design, key, _content in batch if (output := outputs.read(key))}
        digests = dict(zip(given, blobs.put_all(map(msgspec.msgpack.encode, given.values())), strict=True))
        for design, key, content in batch:
            digest = digests.get(key, "")
            inputs = sha256(msgspec.json.encode([run.rules, run.submission.task, content, digest]))
            yield Result(run=run, design_id=design, output=digest, inputs=inputs)


def _reuse_scores(run: Run, batch: list[Result]) -> None:
    """Copy the scores of the project's earlier results on the same inputs. A failure is tried afresh."""
    earlier = Result.objects.filter(
        inputs__in=[result.inputs for result in batch],
        status__in=[Result.Status.SCORED, Result.Status.MISSING],
        run__submission__project=run.submission.project_id,
    )
    latest = dict(earlier.values_list("inputs", "pk"))
    scores = {
        row["inputs"]: row for row in Result.objects.filter(pk__in=latest.values()).values("inputs", *SCORE_FIELDS)
    }
    for result in batch:
        for name, value in scores.get(result.inputs, {}).items():
            setattr(result, name, value)
