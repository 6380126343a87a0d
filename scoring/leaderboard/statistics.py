"""Pooled scores, their bootstrap intervals and paired tests, all from one row of numbers for each design.

A row's numbers only ever need adding up, so every resample of every run is one matrix product.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.results import DIMENSIONS, QUALITY, VISUAL, Task

Numbers = NDArray[np.float64]

SEED = 0
RESAMPLES = 2000
LEVEL = 0.95
WEIGHTS_AT_ONCE = 2_000_000

MEANS = (*VISUAL, *QUALITY)


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Difference(NamedTuple):
    """The first run's score less the second's."""

    estimate: Estimate
    p: float | None


def design_row(
    task: Task, given: bool, counts: Mapping[str, Sequence[int]], values: Mapping[str, float]
) -> list[float]:
    """1; whether it had an output; four counts for each dimension; and each mean's value and whether it is known."""
    row = [1.0, given, *(count for dimension in DIMENSIONS[task] for count in counts[dimension])]
    for name in () if task == "t2" else MEANS:
        row += (0, 0) if values.get(name) is None else (values[name], 1)
    return row


def scores(task: Task, sums: Numbers) -> dict[str, Numbers]:
    """By column key, for each row of sums. NaN stands for null."""
    fields = iter(sums.T)
    designs, given = next(fields), next(fields)
    found = {"coverage": given / designs}
    with np.errstate(all="ignore"):
        for name in DIMENSIONS[task]:
            predicted, required, matched, hits = (next(fields) for _count in range(4))
            precision, recall = matched / predicted, hits / required
            f1 = np.where(hits > 0, 2 * precision * recall / (precision + recall), recall)
            found |= {name: f1, f"{name}_precision": precision, f"{name}_recall": recall}
        f1s = np.array([found[name] for name in DIMENSIONS[task]])
        found["f1"] = np.nansum(f1s, axis=0) / np.isfinite(f1s).sum(axis=0)
        if task != "t2":
            means = {name: (next(fields), next(fields)) for name in MEANS}
            found |= {name: total / known for name, (total, known) in means.items()}
            # While some renders still lack their VES, a mean over the others would stand in for the real one.
            found["ves"] = np.where(means["ves"][1] < means["mae"][1], np.nan, found["ves"])
    return found


def estimates(runs: Sequence[tuple[Task, Numbers]]) -> list[dict[str, Estimate]]:
    """The scores of runs on the same designs, each with its percentile interval."""
    draws = _bootstrap([rows for _task, rows in runs])
    return [
        _estimates(scores(task, _total(rows)), scores(task, sums), len(rows))
        for (task, rows), sums in zip(runs, draws, strict=True)
    ]


def differences(task: Task, first: Numbers, second: Numbers) -> dict[str, Difference]:
    """Each interval resamples the same designs for both runs. Each p is two-sided, from swapping designs at random."""

    def gaps(ours: Numbers, theirs: Numbers) -> dict[str, Numbers]:
        others = scores(task, theirs)
        return {key: values - others[key] for key, values in scores(task, ours).items()}

    observed = gaps(_total(first), _total(second))
    swaps = _weighted_sums(second - first, lambda random, shape: random.randint(2, size=shape))
    by_chance = gaps(_total(first) + swaps, _total(second) - swaps)
    found = {}
    for key, estimate in _estimates(observed, gaps(*_bootstrap([first, second])), len(first)).items():
        chance = np.abs(by_chance[key][np.isfinite(by_chance[key])])
        p = (1 + int((chance >= abs(observed[key]) - 1e-12).sum())) / (1 + len(chance))
        found[key] = Difference(estimate, None if estimate.value is None else p)
    return found


def known(values: Iterable[float]) -> list[float | None]:
    return [None if math.isnan(value) else float(value) for value in values]


def _total(rows: Numbers) -> Numbers:
    return np.array([[math.fsum(column) for column in rows.T.tolist()]])


def _estimates(values: dict[str, Numbers], draws: dict[str, Numbers], designs: int) -> dict[str, Estimate]:
    if designs == 1:  # Every resample is the same, and an interval of no width would claim certainty.
        return {key: Estimate(*known(value)) for key, value in values.items()}
    # NaN sorts last, so the resamples in which a score does not exist are passed over.
    ordered = np.sort(np.array(list(draws.values()))).round(9)
    last = np.maximum(np.isfinite(ordered).sum(axis=1) - 1, 0)
    tail = (last * (1 - LEVEL) / 2).astype(int)
    return {
        key: Estimate() if math.isnan(value[0]) else Estimate(*known((value[0], row[low], row[high])))
        for (key, value), row, low, high in zip(values.items(), ordered, tail, last - tail, strict=True)
    }


def _bootstrap(runs: list[Numbers]) -> list[Numbers]:
    def times_drawn(random: np.random.RandomState, shape: tuple[int, int]) -> NDArray[np.integer]:
        count, designs = shape
        picks = random.randint(designs, size=shape) + np.arange(count)[:, None] * designs
        return np.bincount(picks.ravel(), minlength=count * designs).reshape(shape)

    sums = _weighted_sums(np.hstack(runs), times_drawn)
    return np.hsplit(sums, np.cumsum([rows.shape[1] for rows in runs[:-1]], dtype=int))


def _weighted_sums(
    rows: Numbers, draw: Callable[[np.random.RandomState, tuple[int, int]], NDArray[np.integer]]
) -> Numbers:
    # NumPy promises that RandomState, unlike Generator, draws the same numbers in every version.
    random = np.random.RandomState(SEED)
    step = max(1, WEIGHTS_AT_ONCE // len(rows))
    shapes = [(min(step, RESAMPLES - done), len(rows)) for done in range(0, RESAMPLES, step)]
    return np.vstack([draw(random, shape).astype(float) @ rows for shape in shapes])
