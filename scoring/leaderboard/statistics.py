"""Bootstrap intervals and paired tests of pooled scores, from one row of terms for each design.

Terms only ever need adding up, so every resample of every run is one matrix product.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.design.matching.ratios import or_none
from scoring.engine.metrics import pooled_scores, terms_of
from scoring.engine.results import DesignResult, Task

Numbers = NDArray[np.float64]

SEED = 0
RESAMPLES = 2000
LEVEL = 0.95
WEIGHTS_AT_ONCE, FEWEST_AT_ONCE = 200_000, 100
"""Resamples are drawn in blocks that suit the processor's cache. A block's size does not change what is drawn."""


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Scores(dict[str, Estimate]):
    """A run's estimates by metric key. That of a metric which the run lacks is null."""

    def __missing__(self, key: str) -> Estimate:
        return Estimate()


class Difference(NamedTuple):
    """The first run's score minus the second's, with the p-value of that difference."""

    estimate: Estimate
    p: float | None


class Matrix(NamedTuple):
    """A run's terms, with a row for each design and a column for each name in `terms`."""

    task: Task
    terms: list[str]
    rows: Numbers

    @classmethod
    def of(cls, task: Task, results: Iterable[DesignResult]) -> "Matrix":
        terms = terms_of(task, results)
        return cls(task, list(terms), np.array(list(terms.values()), float).T)

    def with_terms(self, terms: list[str]) -> "Matrix":
        return Matrix(self.task, terms, self.rows[:, [self.terms.index(name) for name in terms]])

    def scores(self, sums: Numbers) -> dict[str, Numbers]:
        """Pool each row of `sums`, which has this matrix's columns, into scores by metric key. NaN stands for null."""
        with np.errstate(all="ignore"):
            return pooled_scores(self.task, dict(zip(self.terms, sums.T, strict=True)))


def estimates(runs: Sequence[Matrix]) -> list[dict[str, Estimate]]:
    """Estimate the scores of runs on the same designs, each with its percentile interval."""
    draws = _bootstrap([run.rows for run in runs])
    return [
        _estimates(run.scores(_total(run.rows)), run.scores(sums), len(run.rows))
        for run, sums in zip(runs, draws, strict=True)
    ]


def differences(one: Matrix, other: Matrix) -> dict[str, Difference]:
    """Test the difference in each metric that both runs have.

    Each interval resamples the same designs for both runs. Each p is two-sided, from swapping designs at random.
    """
    shared = one.with_terms([name for name in one.terms if name in other.terms])
    first, second = shared.rows, other.with_terms(shared.terms).rows

    def gaps(ours: Numbers, theirs: Numbers) -> dict[str, Numbers]:
        others = shared.scores(theirs)
        return {key: values - others[key] for key, values in shared.scores(ours).items()}

    observed = gaps(_total(first), _total(second))
    swaps = _weighted_sums(second - first, lambda random, shape: random.randint(2, size=shape))
    by_chance = gaps(_total(first) + swaps, _total(second) - swaps)
    found = {}
    for key, estimate in _estimates(observed, gaps(*_bootstrap([first, second])), len(first)).items():
        chance = np.abs(by_chance[key][np.isfinite(by_chance[key])])
        p = (1 + int((chance >= abs(observed[key]) - 1e-12).sum())) / (1 + len(chance))
        found[key] = Difference(estimate, None if estimate.value is None else p)
    return found


def _total(rows: Numbers) -> Numbers:
    return np.array([[math.fsum(column) for column in rows.T.tolist()]])


def _estimates(values: dict[str, Numbers], draws: dict[str, Numbers], designs: int) -> dict[str, Estimate]:
    if designs == 1:  # Every resample is the same, and an interval of no width would claim certainty.
        return {key: Estimate(or_none(value[0])) for key, value in values.items()}
    # NaN sorts last, so the resamples in which a score does not exist are passed over.
    ordered = np.sort(np.array(list(draws.values()))).round(9)
    last = np.maximum(np.isfinite(ordered).sum(axis=1) - 1, 0)
    tail = (last * (1 - LEVEL) / 2).astype(int)
    return {
        key: Estimate() if math.isnan(value[0]) else Estimate(*map(or_none, (value[0], row[low], row[high])))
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
    step = max(FEWEST_AT_ONCE, WEIGHTS_AT_ONCE // len(rows))
    shapes = [(min(step, RESAMPLES - done), len(rows)) for done in range(0, RESAMPLES, step)]
    return np.vstack([draw(random, shape).astype(float) @ rows for shape in shapes])
