import pytest
from django.urls import reverse
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_manager_finds_a_component_and_gives_it_an_alias(cast, open_page):
    page = open_page(cast.manager, reverse("library-list", args=["shop"]))
    page.get_by_role("link", name="antd", exact=True).click()
    page.get_by_label("Find a component").fill("picker")
    expect(page.get_by_role("link", name="Affix")).to_have_count(0)
    page.get_by_role("link", name="TimePicker", exact=True).click()
    expect(page.get_by_role("heading", name="TimePicker", exact=True)).to_be_visible()
    expect(page.get_by_role("row", name="allowClear").first).to_contain_text("true")

    page.get_by_role("link", name="Aliases").click()
    page.get_by_role("textbox", name="Aliases").fill("时钟 = TimePicker")
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_text("Version 2 is in use.")).to_be_visible()
    page.get_by_role("link", name="Components").click()
    page.get_by_label("Find a component").fill("时钟")
    expect(page.get_by_text("Also called 时钟")).to_be_visible()
