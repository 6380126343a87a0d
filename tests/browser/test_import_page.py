import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.models import Design
from tests.exports import frame, picture, write

pytestmark = pytest.mark.slow


def drop(page, *paths):
    """As from a file manager: Playwright's own drops cannot hold folders."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 200, "data": data})


def test_dropped_folders_arrive_whole_and_namesakes_stay_apart(cast, eager, open_page, tmp_path):
    many = {f"one/cart/assets/{number}.svg": b"<svg/>" for number in range(120)}
    write(tmp_path, many | {"one/cart/design.json": frame(), "one/cart/render.png": picture()})
    write(tmp_path, {"two/cart/design.json": frame(text="Buy"), "two/cart/.DS_Store": b""})
    page = open_page(cast.manager, reverse("import", args=["shop"]))
    drop(page, tmp_path / "one/cart", tmp_path / "two/cart")
    page.get_by_role("button", name="Import 123 files").click()
    expect(page.get_by_role("link", name="Go to the designs")).to_be_visible()
    designs = Design.objects.order_by("key")
    assert [(bool(design.version.image), len(design.version.assets)) for design in designs] == [(True, 120), (False, 0)]


def test_an_empty_folder_is_named_as_the_cause(cast, open_page, tmp_path):
    page = open_page(cast.manager, reverse("import", args=["shop"]))
    drop(page, tmp_path)
    expect(page.locator("#import").get_by_role("alert")).to_contain_text("holds no file")
