import pytest
from playwright.sync_api import expect


@pytest.mark.slow
def test_the_api_reference_calls_the_api_and_loads_nothing_from_elsewhere(cast, live_server, open_page):
    page, asked = open_page(cast.manager, "/account/"), []
    page.on("request", lambda request: asked.append(request.url))

    page.goto("/api/v1/docs/")
    page.locator(".opblock-summary-control").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("textbox", name="annotation").fill("1")
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text("not_found")
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
