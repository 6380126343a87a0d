"""Turning an upload into one piece of work for each design."""

from collections.abc import Iterable, Iterator

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import asdict

from annotator import blobs, spans
from annotator.design.bundle import sha256
from annotator.errors import Refused
from scoring.engine.outputs.discovery import Output, Outputs
from scoring.models import FrozenDesign, Result, Run
from scoring.releases import terms, uploads
from scoring.work import claims
from scoring.work.results import SCORE_FIELDS

DESIGNS_AT_ONCE = 200

Batch = list[tuple[FrozenDesign, Output | None]]


def unpack(run: Run, held: QuerySet[Run]) -> None:
    """Make a pending result for each design, which workers may claim at once.

    The outputs are stored apart from the upload, so that a worker fetches only what it scores. It is safe to repeat."""
    with (
        uploads.kept(run.submission.upload) as upload,
        uploads.open_outputs(upload, run.submission, run.release) as outputs,
    ):
        survey = uploads.survey(outputs)
        held.update(**survey)
        run.given = survey["given"]
        if cause := terms.coverage_shortfall(run) or terms.answer_shortfall(run, outputs):
            raise Refused(cause)
        unpacked = run.results.values("design")
        waiting = run.release.designs.exclude(pk__in=unpacked).only("release", "key", "content")
        for batch in _batches(waiting, outputs):
            results = _results(run, batch)
            with transaction.atomic():
                if not held.select_for_update().exists():
                    return
                Result.objects.bulk_create(results, ignore_conflicts=True)
            claims.wake_helper(run)
    held.update(state=Run.State.SCORING)


def _batches(designs: Iterable[FrozenDesign], outputs: Outputs) -> Iterator[Batch]:
    """Read the designs' outputs, as many at a time as fit well in memory."""
    batch: Batch = []
    size = 0
    for design in designs:
        batch.append((design, output := outputs.read(design.key)))
        size += sum(map(len, output.files.values())) if output else 0
        if len(batch) == DESIGNS_AT_ONCE or size > blobs.WAITING_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _results(run: Run, batch: Batch) -> list[Result]:
    """Make the designs' unsaved results, and store the outputs that have to be scored."""
    results = []
    for design, output in batch:
        digest = sha256(msgspec.msgpack.encode(output)) if output else ""
        inputs = sha256(msgspec.json.encode([run.rules, run.browser, run.submission.task, design.content, digest]))
        results.append(Result(run=run, design=design, inputs=inputs))
    with blobs.storing() as put:
        _reuse_scores(run, results, put)
        pairs = zip(results, batch, strict=True)
        due = [(result, output) for result, (_design, output) in pairs if output and not result.explanation]
        # Blobs are shared by content. Naming the upload makes these its own, and safe to discard with it.
        contents = (msgspec.msgpack.encode(asdict(output) | {"upload": run.submission.upload}) for _, output in due)
        for (result, _output), address in zip(due, spans.store(contents, put), strict=True):
            result.output = address
    return results


def _reuse_scores(run: Run, results: list[Result], put: blobs.Put) -> None:
    """Copy the scores of the project's earlier results on the same inputs. A failure is tried afresh."""
    earlier = Result.objects.filter(
        inputs__in=[result.inputs for result in results], status__in=[Result.Status.SCORED, Result.Status.MISSING]
    )
    # Given the project as a condition, SQLite reads all of its results instead of the index on the inputs.
    rows = earlier.values_list("inputs", "pk", "run__submission__project")
    latest = {inputs: pk for inputs, pk, project in rows if project == run.submission.project_id}
    scores = {
        row["inputs"]: row for row in Result.objects.filter(pk__in=latest.values()).values("inputs", *SCORE_FIELDS)
    }
    # An explanation that shares its file is copied, or it would keep the others when their run is erased.
    sharing = [row for row in scores.values() if row["explanation"] != spans.digest_of(row["explanation"])]
    try:
        copies = list(spans.store(spans.read_each(row["explanation"] for row in sharing), put))
    except FileNotFoundError:  # A backup that lacked files was restored, so these designs are scored again.
        return
    for row, address in zip(sharing, copies, strict=True):
        row["explanation"] = address
    for result in results:
        for name, value in scores.get(result.inputs, {}).items():
            setattr(result, name, value)
