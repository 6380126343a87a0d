"""Studies: the sample, blind rating, and the statistics against SciPy."""

import random
from collections import Counter

import msgspec
import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from annotator import blobs
from annotator.errors import Refused
from scoring.engine.metrics import READINGS
from scoring.engine.results import DesignResult
from scoring.erasing.actions import erase
from scoring.models import Rating, Result
from scoring.ratings.actions import draw_study, rate
from scoring.ratings.sampling import spread
from scoring.ratings.statistics import Resamples, alpha, percentiles
from tests import samples
from tests.releases import HALF, NOTHING, PERFECT

QUARTER, MOST = [4, 4, 1, 1], [4, 4, 3, 3]
SOURCE = "<script>alert('shown as text')</script>"


@pytest.fixture
def study(cast, release, finished):
    """Five rendered pages of two runs, of which one is not published."""
    finished("Secret model", [PERFECT, MOST, HALF], content=[PERFECT, HALF, MOST], published=False)
    finished("Other model", [HALF, QUARTER, NOTHING], task="t3")
    finished("Answers", [PERFECT] * 3, task="t2")
    stored = blobs.put(
        msgspec.msgpack.encode(DesignResult(status="scored", metrics={}, sources={"index.html": SOURCE}))
    )
    Result.objects.update(render=blobs.put(samples.IMAGE), explanation=stored)
    return draw_study(cast.manager, release, "First", 60)


def matched(specimen):
    return Result.objects.get(run=specimen.run, design=specimen.design).counts["type"][2]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 5), st.integers(0, 6)), min_size=3, max_size=40))
def test_the_rank_correlation_is_scipys_with_any_ties(rows):
    one, other, designs = np.array(rows).T
    found = Resamples(designs).spearman(one / 7, other.astype(float)).value
    if len(set(one)) == 1 or len(set(other)) == 1:
        assert found is None
    else:
        assert found == pytest.approx(stats.spearmanr(one, other).statistic)
    assert percentiles(one / 7) == pytest.approx((stats.rankdata(one) - 0.5) / len(one))


def test_the_intervals_are_those_of_scipys_bootstrap_over_designs():
    chance = np.random.default_rng(1)
    quality = chance.normal(size=(40, 1)) + 0.5 * chance.normal(size=(40, 3))
    metric = quality + chance.normal(size=(40, 1))
    opinion = (3 + quality + 0.5 * chance.normal(size=(40, 3))).round().clip(1, 5)
    resamples = Resamples(np.repeat(np.arange(40), 3))
    for found, statistic in (
        (resamples.spearman(metric.ravel(), opinion.ravel()), lambda x, y: stats.spearmanr(x, y).statistic),
        (resamples.mean(opinion.ravel()), lambda x, y: y.mean()),
    ):
        expected = stats.bootstrap(
            [np.arange(40)],
            lambda rows, statistic=statistic: statistic(metric[rows].ravel(), opinion[rows].ravel()),
            n_resamples=2000,
            vectorized=False,
            method="percentile",
            random_state=2,
        ).confidence_interval
        assert (found.low, found.high) == pytest.approx(expected, abs=0.08 * (expected.high - expected.low))


def test_alpha_is_that_of_krippendorffs_worked_example():
    raters = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    ratings = np.array([[np.nan if mark == "." else int(mark) for mark in rater] for rater in raters]).T
    assert alpha(ratings) == pytest.approx(0.815, abs=0.0005)
    assert (alpha(ratings[:, :1]), alpha(np.full((4, 2), 3.0)), alpha(np.empty((0, 0)))) == (None, None, None)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.integers(1, 100), st.integers(0, 9))
def test_a_sample_is_as_large_as_asked_and_even_over_runs_and_scores(sizes, size, seed):
    drawn = spread([[(run, rank) for rank in range(n)] for run, n in enumerate(sizes)], size, random.Random(seed))
    assert len(set(drawn)) == len(drawn) == min(size, sum(sizes))
    shares = Counter(run for run, _rank in drawn)
    for run, count in enumerate(sizes):
        assert shares[run] == count or shares[run] >= max(shares.values()) - 1
        lower = sum(rank < count / 2 for one, rank in drawn if one == run)
        assert abs(lower - shares[run] / 2) <= 1


def test_only_rendered_pages_are_drawn_and_a_seed_draws_the_same_again(study, cast, release):
    def drawn(seed):
        return list(draw_study(cast.manager, release, "Again", 3, seed).specimens.values_list("run", "design"))

    assert Counter(study.specimens.values_list("run__submission__task", flat=True)) == {"t1": 3, "t3": 2}
    assert drawn(1) == drawn(1) != drawn(2)


def test_a_rater_meets_every_look_before_any_code_and_never_a_model_or_run(study, cast, client_for):
    client, aspects = client_for(cast.annotator), []
    page = client.get(reverse("study-rating", args=[study.pk]))
    while question := page.context.get("question"):
        assert not any(telling in page.text for telling in (" model", "/runs/", SOURCE))
        assert ("shown as text" in page.text) == (question.aspect == "code")
        aspects.append(question.aspect)
        url = reverse("specimen-rate", args=[question.specimen])
        page = client.post(url, {"aspect": question.aspect, "value": 4}, follow=True)
    assert aspects == ["look"] * 5 + ["code"] * 5
    assert client.post(url, {"aspect": "code", "value": 6}).status_code == 400
    client.post(url, {"aspect": "code", "value": 1})
    assert Counter(Rating.objects.values_list("value", flat=True)) == {4: 9, 1: 1}


def test_the_results_compare_every_metric_with_the_mean_of_peoples_ratings(study, cast, api_for):
    specimens = list(study.specimens.all())
    for specimen in specimens:
        rate(cast.annotator, specimen, "look", matched(specimen))
        rate(cast.reviewer, specimen, "look", matched(specimen) + 1)
        rate(cast.manager, specimen, "look", 5 - matched(specimen), model="A judge")
    url = reverse("api-study-results", args=[study.pk])
    found = api_for(cast.manager).get(url, {"metric": "content_f1"}).json()
    rho = {one["metric"]: one["spearman"]["value"] for one in found["metrics"]}
    assert rho.keys() >= {"reward", "cv", "rur", *(f"{reading.prefix}f1" for reading in READINGS.values())}
    assert (rho["f1"], rho["mae"], rho["ves"]) == (pytest.approx(1), pytest.approx(1), None)
    assert rho["content_f1"] == pytest.approx(stats.spearmanr([4, 3, 2, 2, 1], [4, 2, 3, 2, 1]).statistic)
    assert [(one["model"], one["mos"]["value"]) for one in found["runs"]] == [("Secret model", 3.5), ("Other model", 2)]
    assert {(one["design"], one["gap"]) for one in found["outputs"][:2]} == {("orders", -0.3), ("订单", 0.3)}
    assert ([one["name"] for one in found["by_rater"]], found["model_labelled"]) == (["annotator", "reviewer"], False)

    by_model = api_for(cast.manager).get(url, {"raters": "models"}).json()
    assert (by_model["model_labelled"], by_model["metrics"][0]["spearman"]["value"]) == (True, pytest.approx(-1))


def test_the_page_says_when_ratings_are_model_labelled_and_shows_any_metric(study, cast, client_for):
    client, url = client_for(cast.manager), study.get_absolute_url()
    assert "no such ratings" in client.get(url).text
    for specimen in study.specimens.all():
        rate(cast.manager, specimen, "look", 3, model="A judge")
    for metric in ("mae", "ves", "bc"):
        assert "These ratings are model-labelled" in client.get(url, {"metric": metric}).text
    assert client.get(url, {"metric": "none"}).status_code == 400


def test_erasing_a_submission_takes_its_outputs_and_ratings_out_of_the_study(study, cast):
    for specimen in study.specimens.all():
        rate(cast.annotator, specimen, "code", 2)
    erase(cast.admin, study.specimens.filter(run__submission__task="t1").first().run.submission)
    assert study.specimens.count() == Rating.objects.count() == 2


def test_a_release_without_a_rendered_page_has_nothing_to_rate(cast, release):
    with pytest.raises(Refused, match="no rendered page"):
        draw_study(cast.manager, release, "Early", 10)
