"""Reviewing and settling in a real browser, by keyboard."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.design.entries import load_entries
from review.actions import rounds
from review.actions.agreement import double_annotate
from review.models import ActiveTime, Note, Pair, Reply, Round
from tests.editing import Held, answered, told
from tests.review.steps import BUTTON, BY_ID, DASHED, fresh, send_back, submit
from tests.samples import ENTRIES
from tests.services import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def from_inbox(page, queue):
    page.goto("/")
    page.locator(f"[data-queue={queue}]").get_by_role("link", name="orders").click()
    return answered(page)


def decide(page, key="Control+Enter"):
    press(page, key)
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()


def show(page, entry_id):
    answered(page).goto(f"{page.url.partition('?')[0]}?entry={entry_id}")
    answered(page)


def write_note(page, text="", cause=None):
    press(page, "f", *([f"Alt+{cause}"] if cause else []))
    page.keyboard.type(text)
    press(page, "Enter")
    expect(page.locator(".composer")).to_be_hidden()


@pytest.fixture
def draft(cast, make_annotation):
    return make_annotation(entries=ENTRIES, assignee=cast.annotator)


def test_three_rounds_with_three_accounts(cast, project, make_annotation, open_page):
    annotation = make_annotation(entries=[entry for entry in ENTRIES if entry["id"] != "group-3"])
    manager = open_page(cast.manager, reverse("design-list", args=["shop"]))
    manager.get_by_role("checkbox", name="orders").check()
    manager.get_by_label("Annotator", exact=True).select_option(label="annotator")
    manager.get_by_role("button", name="Assign", exact=True).click()
    expect(manager.get_by_text("1 design was changed.")).to_be_visible()
    author, reviewer = open_page(cast.annotator), open_page(cast.reviewer)
    decide(from_inbox(author, "drafts"))

    # Round 1: one entry gets a correction, one a plain note, and the rest are accepted.
    from_inbox(reviewer, "review")
    press(reviewer, "a", "a")
    expect(reviewer.get_by_text(f"2 of {len(ENTRIES) - 1} accepted")).to_be_visible()
    show(reviewer, "component-1")
    with told(reviewer, "Press F to attach your edit"):
        press(reviewer, "o", "Control+Enter")
    press(reviewer, "j")
    write_note(reviewer)
    show(reviewer, "group-4")
    write_note(reviewer, "These are two separate things", cause=6)
    press(reviewer, "Shift+A")
    decide(reviewer)
    assert list(Note.objects.values_list("cause", "text")) == [
        ("type_or_props", ""),
        ("position_drift", "These are two separate things"),
    ]

    # The author takes the correction with one key, and answers the other note.
    from_inbox(author, "returned")
    expect(author.get_by_role("button", name="Accept the correction")).to_be_visible()
    resolving = Held(author, "**/resolve/")
    press(author, "a", "Delete", "w")
    author.keyboard.type("Removed")
    resolving.release()
    expect(author.get_by_text("Resolved by annotator")).to_be_visible()
    author.keyboard.type(" it")
    press(author, "Enter")
    expect(author.locator(".reply")).to_contain_text("Removed it")
    decide(author)

    # Round 2 holds only the two changes, each beside its note. Something is missing, too.
    from_inbox(reviewer, "review")
    expect(reviewer.get_by_text("2 left to look at")).to_be_visible()
    expect(reviewer.locator(".board-card.current")).to_contain_text(re.compile("Changed.*Required.*Yes → No"))
    press(reviewer, "a")
    expect(reviewer.locator(".board-card.current")).to_contain_text(re.compile("Removed.*separate things.*Removed it"))
    press(reviewer, "a", "r")
    box, rect = reviewer.locator(".stage").bounding_box(), BY_ID["group-3"]["rect"]
    reviewer.mouse.move(box["x"] + rect["x"], box["y"] + rect["y"])
    reviewer.mouse.down()
    reviewer.mouse.move(box["x"] + rect["x"] + rect["width"], box["y"] + rect["y"] + rect["height"], steps=3)
    reviewer.mouse.up()
    write_note(reviewer, "Name and price belong together")
    decide(reviewer)

    # The note's region is selected for the author, so one key makes the Group.
    from_inbox(author, "returned")
    expect(author.locator(".board-card.current")).to_contain_text("Missing element")
    press(author, "2")
    decide(author)

    from_inbox(reviewer, "review")
    expect(reviewer.locator(".board-card.current")).to_contain_text(re.compile("Added.*belong together"))
    press(reviewer, "a")
    decide(reviewer)

    (approved,) = Round.objects.for_release(project)
    entries, tree = {entry.id: entry for entry in approved.get_entries()}, annotation.design_version.tree()
    (added,) = entries.keys() - BY_ID.keys()
    assert (approved.number, entries["component-1"].required, "group-4" in entries) == (3, False, False)
    assert tree.members(entries[added]) == {"name", "price"}
    manager.goto(reverse("design-detail", args=[annotation.design_id]))
    expect(manager.locator(".timeline li").first).to_contain_text("reviewer approved round 3.")


def test_a_reviewer_fixes_a_small_thing_and_approves(cast, project, draft, open_page):
    submit(draft)
    page = answered(open_page(cast.reviewer, f"{reverse('review', args=[draft.pk])}?entry=group-5"))
    press(page, "Delete")
    write_note(page)
    show(page, "group-5")
    with told(page, "Your correction stays."):
        page.get_by_role("button", name="Accept this").click()
    press(page, "Control+Shift+Enter")
    expect(page.get_by_role("button", name="Fix and approve anyway")).to_be_visible()
    assert len(fresh(draft).entries) == len(ENTRIES)
    decide(page, "Control+Shift+Enter")
    (fixed,) = Round.objects.for_release(project)
    assert (fixed.origin, {entry["id"] for entry in fixed.entries}) == ("fixed", BY_ID.keys() - {"group-5"})


def test_entries_of_a_hidden_kind_still_wait_for_the_reviewer(cast, draft, open_page):
    submit(draft)
    page = answered(open_page(cast.reviewer, reverse("review", args=[draft.pk])))
    page.locator("[data-filter=group]").click()
    expect(page.get_by_text(f"{len(ENTRIES)} left to look at")).to_be_visible()


def test_a_lost_connection_loses_no_note_and_shows_no_false_acceptance(cast, draft, open_page):
    round_ = submit(draft)
    page = answered(open_page(cast.reviewer, reverse("review", args=[draft.pk])))
    assert Round.objects.get(pk=round_.pk).opened_at
    page.context.set_offline(True)
    with told(page, *["The server cannot be reached."] * 2):
        press(page, "a", "f")
        page.keyboard.type("<b>Too wide</b>")
        press(page, "Enter")
    expect(page.get_by_text(f"0 of {len(ENTRIES)} accepted")).to_be_visible()
    page.context.set_offline(False)
    # This time the server stores the note, and its answer is lost.
    held = Held(page, "**/notes/")
    with told(page, "The server cannot be reached."):
        press(page, "Enter")
        (route := held.next()).fetch()
        route.abort()
    held.release()
    press(page, "Enter")
    expect(page.locator(".thread")).to_contain_text("<b>Too wide</b>")
    assert Note.objects.get().text == "<b>Too wide</b>"

    press(page, "n", "Shift+F")
    page.get_by_label("What is wrong?").fill("Too narrow")
    press(page, "Enter")
    expect(page.locator(".thread")).to_contain_text("Too narrow")
    page.get_by_role("button", name="Edit or delete").click()
    page.get_by_role("button", name="Delete the note").click()
    expect(page.get_by_text(f"{len(ENTRIES)} left to look at")).to_be_visible()
    assert not Note.objects.exists()


def test_a_correction_keeps_what_the_author_changed_in_other_fields(cast, draft, open_page):
    send_back(cast.reviewer, submit(draft), correction=load_entries([DASHED])[0])
    page = answered(open_page(cast.annotator, reverse("editor", args=[draft.pk])))
    expect(page.get_by_role("button", name="Accept the correction")).to_be_visible()
    press(page, "o", "a")
    expect(page.get_by_text("Resolved by annotator")).to_be_visible()
    assert fresh(draft).entries[0] == DASHED | {"required": False}


def test_a_correction_lists_a_change_of_kind(cast, draft, open_page):
    pinned = load_entries([BY_ID["group-1"] | {"kind": "position", "mode": "sticky"}])[0]
    send_back(cast.reviewer, submit(draft), entry_id="group-1", correction=pinned)
    page = answered(open_page(cast.annotator, reverse("editor", args=[draft.pk])))
    expect(page.locator(".correction dd")).to_have_text(["Group → Position", "– → sticky"])


def test_a_reviewer_settles_a_pair_and_a_reload_keeps_the_choices(cast, project, make_annotation, open_page):
    make_annotation()
    double_annotate(cast.manager, project, project.designs.all(), 1, cast.annotator, cast.annotator2)
    pair, field, group = Pair.objects.get(), BY_ID["component-2"], BY_ID["group-2"]
    submit(pair.first, put=[BUTTON, field, group, BY_ID["group-1"]])
    submit(pair.second, put=[DASHED, field | {"type": "Select", "props": {}}, BY_ID["group-1"] | {"id": "group-2"}])

    page = from_inbox(open_page(cast.reviewer), "review")
    expect(page.get_by_text("3 differences left")).to_be_visible()
    with told(page, "Choose a side for every difference first."):
        press(page, "b", "Control+Enter")
    page.reload()
    expect(answered(page).get_by_text("2 differences left")).to_be_visible()
    press(page, "x", "Control+z")
    expect(page.get_by_text("2 differences left")).to_be_visible()
    press(page, "x", "e")
    page.get_by_role("tab", name="Entries").click()
    page.get_by_role("tree", name="Entries").locator("[data-id=group-1] .title").click()
    press(page, "2", "Escape", "Control+Enter")
    expect(page.locator(".problem[aria-current]")).to_contain_text(re.compile("Group.*has the same layers"))
    press(answered(page), "Control+z")
    decide(page)

    settled = {entry.type or entry.kind: entry for entry in Round.objects.for_release(project).get().get_entries()}
    assert settled.keys() == {"Button", "Input", "group"}
    assert (settled["Button"].props, settled["group"].id) == (DASHED["props"], "group-1")
    assert [other.type for other in settled["Input"].alternatives] == ["Select"]
    page.goto(reverse("settle", args=[pair.pk]))
    expect(page.locator(".side[aria-pressed=true]")).to_contain_text(["dashed", "No entry", "Input"])


def test_a_verdict_waits_for_the_note_that_was_just_resolved(cast, draft, open_page):
    submit(draft)
    page = answered(open_page(cast.reviewer, reverse("review", args=[draft.pk])))
    write_note(page, "On second thoughts, this is right")
    held = Held(page, "**/resolve/")
    press(page, "n", "e", "Control+Enter")
    held.wait().release()
    # Entries that were never looked at take a second word.
    page.get_by_role("button", name="Approve anyway").click()
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    assert fresh(draft).state == "approved"


def test_an_author_takes_a_design_withdraws_it_and_sets_it_aside(cast, make_annotation, open_page):
    annotation = make_annotation(entries=ENTRIES)
    page = open_page(cast.annotator, reverse("editor", args=[annotation.pk]))
    page.get_by_role("button", name="Take this design").click()
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("button", name="Withdraw", exact=True).click()
    page.get_by_role("button", name="Set aside").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("The image is blank")
    page.get_by_role("dialog").get_by_role("button", name="Set aside").click()
    expect(page.get_by_text("No work is assigned to you")).to_be_visible()
    assert fresh(annotation).state == "set_aside"


def test_ctrl_enter_sends_a_typed_reply_and_hands_the_work_on_only_from_an_empty_field(cast, draft, open_page):
    send_back(cast.reviewer, submit(draft))
    page = answered(open_page(cast.annotator, reverse("editor", args=[draft.pk])))
    page.get_by_label("Reply (W)").fill("I will look")
    press(page, "Control+Enter")
    expect(page.locator(".reply")).to_contain_text("I will look")
    press(answered(page), "e")
    expect(page.get_by_text("Resolved by annotator")).to_be_visible()
    assert fresh(draft).state == "returned"
    page.get_by_label("Reply (W)").focus()
    decide(page)


def test_a_typed_reply_is_sent_with_whatever_comes_next(cast, draft, open_page):
    send_back(cast.reviewer, submit(draft))

    def type_reply(page, text, then):
        page.get_by_label("Reply (W)").fill(text)
        page.get_by_role("button", name=then).click()

    author = answered(open_page(cast.annotator, reverse("editor", args=[draft.pk])))
    type_reply(author, "Sent", "Send")
    expect(author.locator(".reply")).to_have_count(1)
    type_reply(author, "Resolved", "Resolve")
    expect(author.get_by_text("Resolved by annotator")).to_be_visible()
    type_reply(author, "Submitted", "Submit")
    expect(author.get_by_role("heading", name="Inbox")).to_be_visible()

    # A manager's first key in someone else's review changes nothing.
    rounds.open_round(cast.reviewer, draft.rounds.get(number=2))
    manager = answered(open_page(cast.manager, reverse("review", args=[draft.pk])))
    with told(manager, "reviewer is reviewing this."):
        press(manager, "a")
    assert fresh(draft).reviewer == cast.reviewer
    manager.get_by_role("button", name="Take over the review").click()
    expect(manager.get_by_role("button", name="Accept this")).to_be_visible()
    press(answered(manager), "n", "e")
    type_reply(answered(manager), "Returned", re.compile("^Return"))
    expect(manager.get_by_role("heading", name="Inbox")).to_be_visible()
    assert [reply.text for reply in Reply.objects.all()] == ["Sent", "Resolved", "Submitted", "Returned"]


def test_a_second_press_on_an_approval_does_not_settle_the_next_pair(cast, project, draft, make_annotation, open_page):
    submit(draft)
    make_annotation("twice")
    double_annotate(cast.manager, project, project.designs.filter(key="twice"), 1, cast.annotator, cast.annotator2)
    for side in (Pair.objects.get().first, Pair.objects.get().second):
        submit(side, put=[BUTTON])
    page = answered(open_page(cast.reviewer, reverse("review", args=[draft.pk])))
    press(page, "j")
    page.evaluate("const now = Date.now; Date.now = () => now() + 20_000")
    press(page, "Shift+A", "Control+Enter")
    page.wait_for_url("**/pairs/**")
    press(answered(page), "Control+Enter")
    expect(page.get_by_role("button", name="Settle anyway")).to_be_visible()
    assert (fresh(draft).state, Pair.objects.get().settled_at) == ("approved", None)
    wait_until(ActiveTime.objects.filter(annotation=draft, activity="reviewing", seconds__gte=20).exists)
    decide(page)


def test_sweeping_changes_ask_first_and_a_double_click_claims_once(cast, project, make_annotation, open_page):
    for key in ("orders", "cart"):
        make_annotation(key)
    page, asked = open_page(cast.manager, reverse("design-list", args=["shop"])), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message.split()[:2]), dialog.dismiss()))
    page.get_by_label("Tick all on this page").check()
    for name in ("Delete", "Move", "Assign"):
        page.get_by_role("button", name=name, exact=True).click()
    page.get_by_role("combobox", name="Collection").last.fill("Spring")
    page.get_by_role("button", name="Move", exact=True).click()
    expect(page.get_by_text("2 designs were changed.")).to_be_visible()
    assert asked == [["Delete", "these"], ["No", "collection"], ["No", "annotator"]]

    page.goto("/")
    page.get_by_role("button", name="Claim the next").dblclick(delay=30)
    answered(page)
    assert (project.designs.active().count(), cast.manager.annotations.count()) == (2, 1)
