import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from annotator import assistance
from annotator.actions.entries import save_entries
from annotator.actions.team import set_roles
from annotator.design.entries import load_entries
from annotator.errors import Refused
from annotator.models import Annotation, Membership
from review import queues
from review.actions import agreement, assignment, lifecycle, rounds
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


@pytest.fixture
def half_free(cast, project, pair):
    """`annotator` has begun the first side and the second is free. `reviewer` annotates too."""
    Membership.objects.create(project=project, user=cast.reviewer, role="annotator")
    save_entries(cast.annotator, pair.first, 0, ENTRIES)
    Annotation.objects.filter(pk=pair.second_id).update(assignee=None)
    return pair


def can_get(person, cast, project, side):
    """Whether they can claim the side, be handed it as the next, or be assigned it. The three must agree."""
    answers = {side in queues.unclaimed(person), side in queues.claimable(person)}
    assignment.assign(cast.manager, project, project.designs.all(), person)
    (answer,) = answers | {fresh(side).assignee == person}
    return answer


def test_someone_who_also_reviews_may_join_a_pair_since_they_cannot_read_it_yet(cast, project, client_for, half_free):
    submit(half_free.first)
    client = client_for(cast.reviewer)
    assert client.get(reverse("api-entries", args=[half_free.first_id])).status_code == 404
    listed = client.get(reverse("api-design", args=[half_free.design_id])).json()["annotations"]
    assert [(work["state"], work["entry_count"]) for work in listed] == [("submitted", None), ("draft", None)]
    assert reverse("editor", args=[half_free.first_id]) not in client.get(reverse("design-list", args=["shop"])).text
    assert can_get(cast.reviewer, cast, project, half_free.second)


@pytest.mark.parametrize("how", ["unassigned", "removed"])
def test_whoever_has_held_one_side_never_gets_the_other(cast, project, half_free, how):
    Annotation.objects.filter(pk=half_free.first_id).update(assignee=cast.reviewer)  # They read it and edit nothing.
    if how == "unassigned":
        assignment.assign(cast.manager, project, project.designs.all(), None)
    else:
        set_roles(cast.manager, project, cast.reviewer, [])
        set_roles(cast.manager, project, cast.reviewer, ["annotator"])
    assignment.claim(cast.annotator, fresh(half_free.first))
    assert not can_get(cast.reviewer, cast, project, half_free.second)
    assert can_get(cast.annotator2, cast, project, half_free.second)


def test_once_reviewers_could_read_a_pair_its_sides_go_back_only_to_their_authors(cast, project, ready):
    rounds.withdraw_submission(cast.annotator2, ready.second)
    assignment.assign(cast.manager, project, project.designs.all(), None)
    assert not can_get(cast.manager, cast, project, ready.second)
    assert can_get(cast.annotator2, cast, project, ready.second)


@pytest.mark.parametrize("keep", ["first", "second"])
def test_dissolving_lets_the_other_side_of_a_set_aside_one_be_reviewed_alone(cast, project, client_for, pair, keep):
    kept, dropped = (pair.first, pair.second) if keep == "first" else (pair.second, pair.first)
    round_ = submit(kept, put=ENTRIES)
    lifecycle.set_aside(dropped.assignee, dropped, "Too blurry for me")
    assert list(queues.set_aside(cast.manager)) == [dropped]
    client = client_for(cast.manager)
    assert "Dissolve the pair" in client.get(reverse("design-actions", args=[pair.design_id])).text

    client.post(reverse("design-dissolve", args=[pair.design_id]), {"keep": keep})

    assert (list(queues.to_review(cast.reviewer)), list(queues.set_aside(cast.manager))) == ([kept], [])
    rounds.approve(cast.reviewer, round_)
    assert list(Round.objects.for_release(project)) == [round_]
    assert not Pair.objects.exists()


def test_dissolving_ends_the_dropped_sides_round_and_keeps_its_entries(cast, ready):
    agreement.dissolve(cast.manager, ready.design, "first")
    dropped = ready.second.rounds.get()
    assert (dropped.verdict, dropped.get_entries()) == ("withdrawn", load_entries(THEIRS))
    assert not queues.with_reviewer(cast.annotator2)
