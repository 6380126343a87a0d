from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotator.design.entries import load_entries
from review.differences import FieldChange, compare_entries, compare_fields
from tests.review.steps import BUTTON, BY_ID, DASHED, send_back, submit
from tests.samples import ENTRIES


def fields(before, after):
    return compare_fields(*load_entries([before, after]))


def test_props_are_compared_one_by_one():
    after = BUTTON | {"required": False, "props": {"children": "New", "danger": None}}
    assert fields(BUTTON, after) == [
        FieldChange("required", True, False),
        FieldChange("props.type", "primary", None),
        FieldChange("props.danger", None, None),
    ]


def test_true_is_not_one_but_a_whole_float_is():
    def with_value(value):
        return BUTTON | {"props": {"value": [value]}}

    assert fields(with_value(1), with_value(True))
    assert not fields(with_value(1), with_value(1.0))


def test_what_does_not_change_the_reference_is_no_change():
    group = BY_ID["group-1"]
    assert not fields(group, group | {"member_ids": [], "suggested": True})
    assert not fields(BUTTON | {"member_ids": ["a", "b"]}, BUTTON | {"member_ids": ["b", "a"]})


@given(*[st.lists(st.sampled_from([*ENTRIES, DASHED]), unique_by=lambda entry: entry["id"])] * 2)
def test_the_changes_turn_one_round_into_the_other(before, after):
    before, after = load_entries(before), load_entries(after)
    entries = {entry.id: entry for entry in before}
    for change in compare_entries(before, after):
        if change.after:
            entries[change.after.id] = change.after
        else:
            del entries[change.before.id]
    assert entries == {entry.id: entry for entry in after}


def test_any_two_rounds_can_be_compared(cast, api_for, client_for, draft, waiting):
    send_back(cast.reviewer, waiting)
    send_back(cast.reviewer, submit(draft, put=[DASHED]))
    third = submit(draft, delete=["group-5"])

    def by_api(round_, since):
        changes = api_for(cast.reviewer).get(reverse("api-round-differences", args=[round_.pk]), {"since": since})
        return [change["change"] for change in changes.json()]

    def on_the_page(**query):
        page = client_for(cast.reviewer).get(reverse("review", args=[draft.pk]), query).context["page"]
        return [change["change"] for change in page["review"]["changes"]]

    assert by_api(third, 2) == on_the_page() == ["removed"]
    assert by_api(third, 1) == on_the_page(since=1) == ["changed", "removed"]
    assert by_api(waiting, 3) == on_the_page(round=1, since=3) == ["changed", "added"]
