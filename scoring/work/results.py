"""Storing the engine's results, reading them back, and summing them up."""

from typing import Any

import msgspec
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.base.causes import (
    get_message,
    message_fields,
)
from annotator.design.matching.assignment import Counts
from scoring.engine.explain.explanation import Explanation, explain
from scoring.engine.explain.tally import tally_types
from scoring.engine.report import make_report, pooled_report
from scoring.engine.results import DesignResult
from scoring.leaderboard.summary import summarize, summary_of, task_of
from scoring.models import Result, Run

SCORE_FIELDS = (
    *("status", "error", "error_cause", "counts", "content_counts", "reward", "visual", "quality", "left_out"),
    *("versions", "ves_unavailable", "ves_unavailable_cause", "types", "explanation", "render"),
)


def score_fields(result: DesignResult) -> dict[str, Any]:
    """Return the fields of a `Result` for an engine's result, but for those that name stored files."""
    return {
        "status": result.status,
        "error": (result.error or "").replace("\0", ""),
        "error_cause": result.error_cause,
        "counts": _stored(result.metrics),
        "content_counts": _stored(result.content_metrics),
        "reward": result.reward,
        "visual": result.visual,
        "quality": result.quality,
        "left_out": result.left_out,
        "versions": result.versions,
        **message_fields("ves_unavailable", get_message(result, "ves_unavailable")),
        "types": tally_types(result.findings),
    }


def _stored(metrics: dict[str, Counts]) -> dict[str, tuple[int, ...]]:
    return {dimension: msgspec.structs.astuple(counts) for dimension, counts in metrics.items()}


def explanation_of(result: Result) -> Explanation:
    """Explain a stored result, with its causes in the reader's language."""
    stored = result.explained()
    causes = {name: str(get_message(stored, name)) or None for name in ("error", "ves_unavailable")}
    return explain(result.design.load(), msgspec.structs.replace(stored, **causes), task_of(result.run))


def full_report(run: Run) -> dict[str, Any]:
    """Build the report that `layermark score --json` prints for the release's bundle and the same outputs."""
    return make_report(task_of(run), run.results.order_by("design").numbers(), run.release.hash, run.rules)


def summary_fields(run: Run) -> dict[str, Any]:
    numbers = dict(run.results.order_by("design").numbers())
    report = pooled_report(task_of(run), numbers.values(), run.release.hash, run.rules)
    run.board = summarize(run, numbers)
    stored = {"report": report, "board": run.board, "matrix": summary_of(run).rows_blob}
    return stored | {"ves_missing": bool(report["ves_unavailable"])}


def finish_scored(runs: QuerySet[Run]) -> None:
    """End those of the runs that have no design left to score."""
    complete = runs.filter(~Exists(Result.objects.pending().filter(run=OuterRef("pk"))), state=Run.State.SCORING)
    for run in complete.select_related("submission", "release"):
        complete.filter(pk=run.pk).update(**summary_fields(run), state=Run.State.DONE, finished_at=timezone.now())
