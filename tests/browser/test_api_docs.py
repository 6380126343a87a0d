import pytest
from playwright.sync_api import expect


def tab_to(control):
    expect(control).to_be_enabled()
    for _press in range(30):
        if control.evaluate("(control) => control === document.activeElement"):
            break
        control.page.keyboard.press("Tab")
    expect(control).to_be_focused()
    expect(control).to_have_css("outline-style", "solid")
    return control


@pytest.mark.slow
def test_the_api_reference_calls_the_api_by_keyboard_and_loads_nothing_from_elsewhere(cast, live_server, open_page):
    page, asked = open_page(cast.manager, "/account/", color_scheme="dark"), []
    page.on("request", lambda request: asked.append(request.url))

    page.goto("/api/v1/docs/")
    tab_to(page.locator(".opblock-summary-control").first).press("Enter")
    tab_to(page.get_by_role("button", name="Try it out")).press("Enter")
    tab_to(page.get_by_role("textbox", name="annotation")).press("1")
    tab_to(page.get_by_role("button", name="Execute")).press("Enter")

    expect(page.locator(".live-responses-table")).to_contain_text("not_found")
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
