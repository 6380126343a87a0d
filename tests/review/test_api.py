import pytest
from django.urls import reverse

from review.actions import flags, rounds
from tests.review.steps import submit
from tests.samples import ENTRIES


def test_a_manager_pairs_designs_and_a_reviewer_reads_their_agreement(cast, api_for, make_annotation):
    design, pairs = make_annotation().design, reverse("api-pair-list", args=["shop"])
    manager, reviewer = api_for(cast.manager), api_for(cast.reviewer)
    body = {"designs": [design.pk], "share": 1, "first": "annotator"}
    assert manager.post(pairs, body).json() == {"changed": 1}
    claimed = api_for(cast.annotator2).post(reverse("api-claim", args=["shop"])).json()["annotation"]
    assert (claimed["key"], claimed["blind"]) == ("orders", True)
    for annotation in design.annotations.all():
        submit(annotation, put=ENTRIES)

    (pair,) = reviewer.get(pairs, {"settled": False}).json()["results"]
    assert reviewer.get(reverse("api-inbox"), {"queue": "review"}).json()["results"][0]["id"] == pair["first"]
    assert all(row["agreed"] for row in reviewer.get(reverse("api-pair-rows", args=[pair["id"]])).json())
    totals = reviewer.get(reverse("api-agreement", args=["shop"])).json()
    assert totals["all"] == dict.fromkeys(("first", "second", "matched"), len(ENTRIES))


def test_a_manager_lists_and_closes_a_submitter_s_flag(cast, api_for, waiting):
    rounds.approve(cast.reviewer, waiting)
    waiting.refresh_from_db()
    flag = flags.raise_flag(cast.submitter, waiting, "A Group is missing")
    manager, url = api_for(cast.manager), reverse("api-flag-list", args=["shop"])
    assert manager.get(url, {"open": True}).json()["results"][0]["author"] == "submitter"
    assert [manager.post(reverse("api-flag-close", args=[flag.pk])).status_code for _ in range(2)] == [204, 409]
    assert manager.get(url, {"open": True}).json()["count"] == 0


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("api-assign", {"person": "stranger"}, "no member"),
        ("api-assign", {"person": "annotator", "designs": [10**30]}, "designs"),
        ("api-pair-list", {"share": 0}, "above 0"),
        ("api-pair-list", {"share": "nan"}, "share"),
        ("api-pair-list", {"share": 1, "first": "annotator", "second": "annotator"}, "two different"),
    ],
)
def test_a_bad_bulk_request_is_refused_with_its_cause(cast, api_for, route, body, cause):
    reply = api_for(cast.manager).post(reverse(route, args=["shop"]), {"designs": []} | body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]["message"]
