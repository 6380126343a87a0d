"""Pooling a run's results into its report."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import asdict

from annotator.design.matching.assignment import Counts
from annotator.design.matching.ratios import or_none
from scoring.engine.metrics import READINGS, f1_poolings, keys_in, metrics_of, readings_of, terms_of
from scoring.engine.pooling import Mean, Sums
from scoring.engine.results import RULES_VERSION, DesignResult, Task

Scores = dict[str, Any]


def make_report(
    task: Task, results: Iterable[tuple[str, DesignResult]], bundle_hash: str, rules: str = RULES_VERSION
) -> dict[str, Any]:
    """Make the report from plain JSON values. Only each result's numbers are kept, so `results` may be long."""
    layout = Layout(task)
    designs: dict[str, dict[str, Any]] = {}

    def listed() -> Iterator[DesignResult]:
        for design_id, result in results:
            scores = layout.of_design(result)
            designs[design_id] = {"status": result.status, "error": result.error, **scores, "left_out": result.left_out}
            yield result

    return pooled_report(task, listed(), bundle_hash, rules) | {"designs": designs}


def pooled_report(task: Task, results: Iterable[DesignResult], bundle_hash: str, rules: str) -> dict[str, Any]:
    """Make the report without its `designs`."""
    statuses: Counter[str] = Counter()
    versions: dict[str, str] = {}
    browsers: set[str] = set()
    ves_unavailable, left_out = None, 0

    def noted() -> Iterator[DesignResult]:
        nonlocal ves_unavailable, left_out
        for result in results:
            versions.update(result.versions)
            browsers.add(versions.pop("browser", ""))
            ves_unavailable = ves_unavailable or result.ves_unavailable
            statuses[result.status] += 1
            left_out += result.left_out
            yield result

    sums = {name: math.fsum(values) for name, values in terms_of(task, noted()).items()}
    return {
        "task": task,
        **Layout(task).pooled(sums),
        "rendered": 0 if task == "t2" else statuses["scored"],
        "statuses": {status: statuses[status] for status in ("scored", "failed", "missing")},
        "left_out": left_out,
        "ves_unavailable": ves_unavailable,
        "bundle": bundle_hash,
        "versions": {
            "rules": rules,
            "browser": ", ".join(sorted(browsers - {""})) or None,
            "encoder": versions.pop("encoder", None),
            "libraries": {name.removeprefix("library:"): version for name, version in sorted(versions.items())},
        },
    }


class Layout:
    """Where a task's scores stand in a report. T2 has the visual and quality keys too, all null.

    A reading is left out if the designs were scored before it existed."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._readings = [(reading.field, reading.mean_field) for reading in readings_of(task)]
        self._sections = {section: dict.fromkeys(keys_in(section)) for section in ("visual", "quality")}
        self._means = [
            (metric.path, metric.pooling)
            for metric in metrics_of(task)
            if metric.path and isinstance(metric.pooling, Mean)
        ]

    def of_design(self, result: DesignResult) -> Scores:
        counts = {field: getattr(result, field) for field, _mean_field in self._readings}
        return self._lay_out(counts, [mean.value(result) for _path, mean in self._means])

    def pooled(self, sums: Sums) -> Scores:
        counts = {}
        for field, _mean_field in self._readings:
            with suppress(KeyError):
                poolings = f1_poolings(field, self._task)
                counts[field] = {pooling.dimension: Counts(*map(int, pooling.counts(sums))) for pooling in poolings}
        return self._lay_out(counts, [or_none(mean.score(sums)) for _path, mean in self._means])

    def _lay_out(self, counts: Mapping[str, Mapping[str, Counts]], means: list[float | None]) -> Scores:
        scores: Scores = {}
        for field, mean_field in self._readings:
            if counts.get(field):
                scores[field] = {dimension: _with_ratios(each).copy() for dimension, each in counts[field].items()}
                f1s = [ratios["f1"] for ratios in scores[field].values() if ratios["f1"] is not None]
                scores[mean_field] = math.fsum(f1s) / len(f1s) if f1s else None  # Exact in any order of keys.
        for section, nulls in self._sections.items():
            scores[section] = nulls.copy()
        for (path, _mean), value in zip(self._means, means, strict=True):
            (scores[path[0]] if len(path) > 1 else scores)[path[-1]] = value
        return scores


@lru_cache(50_000)
def _with_ratios(counts: Counts) -> dict[str, float | None]:
    return asdict(counts) | {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}


def without_counts(report: Mapping[str, Any]) -> dict[str, Any]:
    """Take the counts out of a pooled report, since they are facts about the references. The ratios stay."""
    readings = {
        field: {
            dimension: {name: value for name, value in values.items() if name not in Counts.__struct_fields__}
            for dimension, values in report[field].items()
        }
        for field in READINGS
        if field in report
    }
    return {**report, **readings, "left_out": None}
