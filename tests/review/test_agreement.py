import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from annotator import assistance
from annotator.actions.entries import save_entries
from annotator.design.entries import load_entries
from annotator.errors import Refused
from annotator.models import Annotation, Membership
from review import queues
from review.actions import agreement, lifecycle, rounds
from review.agreement import Agreement, Comparison, project_agreement
from review.models import Pair, Round
from tests.review.steps import BUTTON, BY_ID, DASHED, fresh, submit
from tests.samples import ENTRIES

# Against ENTRIES: the Button has other props, the Input is called a Select, the Switch and one Group are missing.
THEIRS = [
    entry | {"id": f"their-{entry['id']}"}
    for entry in (BY_ID | {"component-1": DASHED, "component-2": BY_ID["component-2"] | {"type": "Select"}}).values()
    if entry["id"] not in ("component-3", "group-5")
]


@pytest.fixture
def ready(pair):
    submit(pair.first, put=ENTRIES)
    submit(pair.second, put=THEIRS)
    return Pair.objects.get()


def test_a_share_is_drawn_from_untouched_designs_and_asking_again_adds_none(cast, project, make_annotation):
    for number in range(7):
        make_annotation(f"untouched-{number}")
    make_annotation("imported", entries=ENTRIES)
    emptied = make_annotation("emptied", assignee=cast.annotator)
    save_entries(cast.annotator, emptied, 0, [])
    submit(make_annotation("submitted", assignee=cast.annotator))
    drawn = [agreement.double_annotate(cast.manager, project, project.designs.all(), share) for share in (0.3, 0.3, 1)]
    assert drawn == [3, 0, 4]
    assert all(pair.design.key.startswith("untouched") for pair in Pair.objects.all())


def test_neither_side_sees_the_other_or_any_suggestion_even_as_a_manager(cast, project, client_for, ready):
    Membership.objects.create(project=project, user=cast.annotator, role="manager")
    client, theirs = client_for(cast.annotator), ready.second.rounds.get()
    hidden = [
        *((route, ready.second_id) for route in ("editor", "review", "api-entries", "api-round-list")),
        *((route, ready.pk) for route in ("settle", "api-pair-rows")),
        ("api-round-detail", theirs.pk),
    ]
    assert {client.get(reverse(route, args=[pk])).status_code for route, pk in hidden} == {404}
    assert "annotator2" not in client.get(reverse("design-timeline", args=[ready.design_id])).text
    assert project_agreement(cast.annotator, project)["all"] == Agreement()
    assert client.get(reverse("api-dashboard", args=["shop"])).json()["dataset"]["entries"] is None
    assert assistance.suggestions(fresh(ready.first), []) == []
    with pytest.raises(PermissionDenied):
        agreement.settle(cast.annotator, ready, [])


def test_a_pair_reaches_reviewers_once_and_only_when_both_sides_are_in(cast, pair):
    round_ = submit(pair.first, put=ENTRIES)
    assert not queues.to_review(cast.reviewer)
    with pytest.raises(Refused, match="twice"):
        rounds.approve(cast.reviewer, round_)
    submit(pair.second, put=THEIRS)
    assert list(queues.to_review(cast.reviewer)) == [pair.first]
    rounds.withdraw_submission(cast.annotator2, pair.second)
    assert not queues.to_review(cast.reviewer)
    with pytest.raises(Refused, match="Both"):
        agreement.settle(cast.reviewer, pair, [])


def test_agreement_is_the_f1_of_the_t2_matching(cast, project, client_for, ready):
    found = project_agreement(cast.reviewer, project)
    # T2 ignores props, so the Buttons match: 2 × 1 / (3 + 2). Groups: 2 × 4 / (5 + 4).
    assert (found["component"], found["group"]) == (Agreement(3, 2, 1), Agreement(5, 4, 4))
    assert (found["component"].percent, found["alignment"].percent) == (40, 100)
    assert "88.9%" in client_for(cast.reviewer).get(reverse("agreement", args=["shop"])).text


def test_settling_shows_every_difference_also_those_that_t2_ignores(ready):
    rows = Comparison(ready).rows()
    differing = {row.first.id: [field.field for field in row.fields] for row in rows if not row.agreed}
    assert differing == {"component-1": ["props.type"], "component-2": ["type"], "component-3": [], "group-5": []}
    assert len(rows) == len(ENTRIES)


def test_a_type_that_scoring_drops_is_not_lost_in_settling(pair):
    icon = BUTTON | {"id": "icon", "type": "icon", "props": {}, "member_ids": ["photo"]}
    submit(pair.first, put=[icon])
    submit(pair.second, put=[icon | {"id": "other"}])
    assert [row.agreed for row in Comparison(pair).rows()] == [True]


def test_settling_approves_one_annotation_and_keeps_both_submissions(cast, project, api_for, ready):
    reply = api_for(cast.reviewer).post(reverse("api-pair-settle", args=[ready.pk]), {"entries": THEIRS})
    (released,) = Round.objects.for_release(project)
    assert (released.pk, released.author, released.origin) == (reply.json()["round"]["id"], cast.reviewer, "settled")
    assert released.get_entries() == load_entries(THEIRS)
    assert dict(Annotation.objects.values_list("for_release", "state")) == {True: "approved", False: "settled"}

    lifecycle.reopen(cast.manager, ready.first, "One more look")
    rounds.approve(cast.reviewer, submit(ready.first, delete=["their-group-1"]))
    settled = Pair.objects.get()
    assert Comparison(settled).counts() == settled.counts == ready.counts


def test_a_settlement_with_an_error_changes_nothing(cast, ready):
    with pytest.raises(Refused, match="error"):
        agreement.settle(cast.reviewer, ready, load_entries([BUTTON, BUTTON | {"id": "again"}]))
    assert set(Annotation.objects.values_list("state", "blind")) == {("submitted", True)}
