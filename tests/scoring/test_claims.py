"""Who scores what, and what becomes of work that is dropped. Tasks are never delivered here; each test plays worker."""

import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator import blobs, spans
from annotator.leases import MAX_ATTEMPTS
from annotator.models import LibraryVersion
from scoring.actions.releases import open_release
from scoring.actions.runs import cancel_run, start_run
from scoring.models import Result, Run
from scoring.tasks import score_answers, sweep_runs
from scoring.work import batches, browsers, claims, unpacking
from tests.releases import KEYS, T2_ANSWER, answers, hand_in

pytestmark = pytest.mark.usefixtures("transactional_db")


@pytest.fixture(autouse=True)
def one_design_a_batch(monkeypatch):
    monkeypatch.setitem(claims.CLAIMED_AT_ONCE, "t2", 1)
    monkeypatch.setattr(batches, "BATCH_SECONDS", 0)


@pytest.fixture
def queued(settings):
    """Takes the tasks off the render queue, and counts them."""

    def take():
        return len([message.unlink() for message in settings.DATA.glob("queue/*.render.msg")])

    take()
    return take


def work(times=1):
    for _ in range(times):
        batches.work()


def leases_run_out():
    long_ago = timezone.now() - timedelta(hours=1)
    Run.objects.update(served_at=long_ago)
    Result.objects.exclude(leased_at=None).update(leased_at=long_ago)


def now(run):
    return Run.objects.get(pk=run.pk)


def test_a_small_submission_takes_turns_with_another_teams_many(cast, release):
    open_release(cast.manager, release)
    many = [hand_in(cast.rival, release, answers(answer=T2_ANSWER + " " * number)) for number in range(1, 7)]
    work(6)
    small = hand_in(cast.submitter, release)

    work(2 * (1 + len(KEYS)))  # Every other turn: one to unpack, and one for each design.

    assert now(small).state == "done"
    assert Result.objects.ended().filter(run__in=many).count() == 4


def test_each_batch_leaves_one_task_waiting_until_nothing_is_left(cast, release, queued):
    run = hand_in(cast.submitter, release)
    work()
    queued()

    sent = [work() or queued() for _ in range(len(KEYS) + 1)]

    assert (sent, now(run).state) == ([1, 1, 1, 0], "done")


def test_a_worker_whose_lease_ran_out_cannot_write_its_late_score(cast, release):
    run = hand_in(cast.submitter, release)
    work()
    held = claims.claim_results(run)
    leases_run_out()
    sweep_runs()
    second = claims.claim_results(run)

    assert held.update(status="failed") == 0
    assert second.get().attempts == 2


def test_scores_are_not_stored_if_their_lease_ran_out_meanwhile(cast, release, monkeypatch):
    run = hand_in(cast.submitter, release)
    work()
    monkeypatch.setattr(browsers, "require_same", lambda *_: leases_run_out() or sweep_runs())

    work()

    assert not run.results.ended().exists()


def test_the_default_queues_worker_helps_with_t2_and_leaves_pages_alone(cast, release, settings, monkeypatch):
    run = hand_in(cast.submitter, release)
    work()
    for message in settings.DATA.glob("queue/*.default.msg"):
        message.unlink()
    work()
    pages = hand_in(cast.manager, release, {f"{key}.html": "<p>" for key in KEYS}, task="t1")
    Run.objects.filter(pk=pages.pk).update(state="scoring")
    Result.objects.create(run=pages, design=release.designs.first())
    monkeypatch.setattr(batches, "BATCH_SECONDS", 600)

    score_answers()

    assert len(list(settings.DATA.glob("queue/*.default.msg"))) == 1
    assert (now(run).state, pages.results.get().attempts) == ("done", 0)


def test_designs_are_scored_while_the_rest_is_unpacked_and_the_run_ends_after_both(cast, release, monkeypatch):
    def helper(run):
        score_answers()
        seen.append((now(run).state, run.results.ended().count()))

    run, seen = hand_in(cast.submitter, release), []
    monkeypatch.setattr(unpacking, "DESIGNS_AT_ONCE", 1)
    monkeypatch.setattr(batches, "BATCH_SECONDS", 600)
    monkeypatch.setattr(claims, "wake_helper", helper)

    work()

    assert seen == [("unpacking", count) for count in range(len(KEYS) + 1)]
    assert (now(run).state, now(run).report["statuses"]["scored"]) == ("done", len(KEYS))


def test_a_score_whose_explanation_is_lost_is_not_reused(cast, release, monkeypatch):
    monkeypatch.setitem(claims.CLAIMED_AT_ONCE, "t2", 100)
    first = hand_in(cast.submitter, release)
    work(2)
    explained = [result.explained() for result in first.results.all()]
    blobs.delete(spans.digest_of(first.results.first().explanation))

    second = hand_in(cast.rival, release)
    work(2)

    assert [result.explained() for result in second.results.all()] == explained


def test_a_live_lease_is_left_alone_and_the_run_waits_for_it(cast, release):
    run = hand_in(cast.submitter, release)
    work()
    held = claims.claim_results(run)

    sweep_runs()
    work(5)

    assert (held.count(), run.results.ended().count(), now(run).state) == (1, 2, "scoring")


def test_the_sweep_sends_one_task_for_a_lost_queue(cast, release, queued):
    hand_in(cast.submitter, release), hand_in(cast.rival, release)
    queued()
    sweep_runs()
    assert queued() == 0

    leases_run_out()
    sweep_runs(), sweep_runs()
    assert queued() == 1


def test_a_design_that_keeps_killing_workers_fails_the_run_and_not_itself(cast, release):
    run = hand_in(cast.submitter, release)
    work(2)
    for _ in range(MAX_ATTEMPTS):
        claims.claim_results(run)
        leases_run_out()
        sweep_runs()

    assert (now(run).state, now(run).report) == ("failed", None)
    assert "“orders” went wrong 3 times" in now(run).error

    start_run(cast.submitter, run)
    work(3)
    assert now(run).report["statuses"] == {"scored": 3, "failed": 0, "missing": 0}
    assert list(run.results.values_list("attempts", flat=True)) == [1, 1, 1]


@pytest.mark.parametrize(("deaths", "state"), [(1, "done"), (MAX_ATTEMPTS, "failed")])
def test_unpacking_is_taken_over_from_a_dead_worker_but_not_for_ever(cast, release, deaths, state):
    run = hand_in(cast.submitter, release)
    for _ in range(deaths):
        claims.claim_run(run)
        leases_run_out()
        sweep_runs()
    work(4)
    assert now(run).state == state


def test_the_sweep_ends_a_run_whose_last_worker_died_before_summing_up(cast, release):
    run = hand_in(cast.submitter, release)
    work(4)
    report = now(run).report
    Run.objects.update(state="scoring", report=None)

    sweep_runs()

    assert (now(run).state, now(run).report) == ("done", report)


def test_a_full_disk_fails_the_run_with_that_cause(cast, release, monkeypatch):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device", "/a/private/path")

    run = hand_in(cast.manager, release, answers(answer='{"groups": null}'))
    work()
    with monkeypatch.context() as patch:
        patch.setattr(blobs.default_storage, "renew", no_room)
        work(MAX_ATTEMPTS)

    assert now(run).error.endswith("No space left on device")
    assert not run.results.ended().exists()


def test_a_worker_installs_no_library_that_is_not_approved(cast, release, monkeypatch):
    monkeypatch.setattr(browsers, "own_browser", lambda: "1.0")
    run = hand_in(cast.manager, release, {f"{key}.txt": "" for key in KEYS}, "t1")
    LibraryVersion.objects.update(approved=False)
    work(1 + MAX_ATTEMPTS)
    assert "administrator must approve" in now(run).error


def test_a_cancelled_run_stops_and_goes_on_from_there(cast, release):
    run = hand_in(cast.submitter, release)
    work(2)
    cancel_run(cast.submitter, run)
    work(3)
    assert (now(run).state, run.results.ended().count()) == ("cancelled", 1)

    start_run(cast.submitter, run)
    work(3)
    assert (now(run).state, list(run.results.values_list("attempts", flat=True))) == ("done", [1, 1, 1])


def test_a_run_is_never_scored_under_two_versions_of_the_rules(cast, release):
    run = hand_in(cast.submitter, release)
    work(2)
    Run.objects.update(rules="0")
    work(2)
    leases_run_out()
    sweep_runs()

    assert run.results.ended().count() == 1
    assert "rules changed" in now(run).error
