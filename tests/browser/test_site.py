"""What every page's script does."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_filter_chosen_by_keyboard_keeps_the_focus(cast, make_annotation, open_page):
    make_annotation("home")
    page = open_page(cast.manager, reverse("design-list", args=["shop"]))

    page.get_by_label("Order").press("ArrowDown")

    page.wait_for_url("**sort=name")
    expect(page.get_by_label("Order")).to_be_focused()


def test_the_sidebar_stays_on_the_project_that_was_visited_last(cast, open_page):
    page = open_page(cast.admin, reverse("team", args=["shop"]))

    page.get_by_role("link", name="Jobs").click()

    expect(page.get_by_role("heading", name="Jobs", exact=True)).to_be_visible()
    expect(page.locator(".switcher summary")).to_have_text("Shop")


def test_removing_a_member_asks_first(cast, project, open_page):
    page = open_page(cast.manager, reverse("team", args=["shop"]))
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="rival"))

    row.get_by_role("button", name="Remove").click()  # Playwright answers no.
    row.get_by_label("Reviewer").check()
    row.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_have_text("The roles of rival are saved.")

    page.once("dialog", lambda question: question.accept())
    row.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("alert")).to_contain_text("rival has left the project.")
