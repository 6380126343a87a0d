import pytest
from PIL import Image
from playwright.sync_api import expect

from annotator.models import Design
from tests.exports import encoded, frame, mastergo, picture, whole_file, write
from tests.samples import ROOT

pytestmark = pytest.mark.slow

SCREENS = ["orders", "sales-dashboard", "team-invite", "shop-home"]


def raw_frames(folder):
    """Four different screens, a copy of the first, and a banner."""
    files = {"file.json": whole_file(*(frame(f"1:{at}", name) for at, name in enumerate([*SCREENS, "copy"])))}
    for at, name in enumerate([*SCREENS, SCREENS[0]]):
        screen = Image.open(ROOT / f"fixtures/bundle/designs/{name}/image.png")
        files[f"renders/1-{at}.png"] = screen.resize((400, 200) if at == 4 else (800, 400))
    return write(folder, files | {"zz banner.json": frame(size=(1200, 100)), "broken.json": b"{"})


def test_a_folder_of_raw_frames_becomes_a_sampled_collection(cast, open_page, worker, tmp_path):
    page = open_page(cast.manager, "/projects/shop/import/")
    page.get_by_label("Choose a folder").set_input_files(raw_frames(tmp_path / "原始"))
    page.get_by_role("button", name="Import 8 files").click()
    expect(page.locator(".stats")).to_have_text("1 Skipped6 Added", timeout=120_000)
    expect(page.get_by_role("row", name="原始/broken.json")).to_contain_text("cut short")

    page.get_by_role("link", name="Curation").click()
    page.get_by_role("button", name="Flag designs").click()
    expect(page.get_by_text("Duplicate across files · 1")).to_be_visible(timeout=300_000)

    def decide(key, *presses):
        expect(page).to_have_title(f"{key} · Layermark")
        page.wait_for_load_state()
        for press in presses:
            page.keyboard.press(press)

    page.get_by_role("link", name="Flagged, to screen").click()
    expect(page.get_by_text("It resembles file-1-0")).to_be_visible()
    decide("file-1-4", "x", "5")
    expect(page.get_by_text("One side is 12.0 times the other")).to_be_visible()
    decide("zz-banner", "x")
    page.get_by_label("Note").fill("just a banner")
    decide("zz-banner", "Enter", "4")

    page.get_by_role("link", name="Screen designs").click()
    decide("file-1-0", *"d3wi", "Enter")
    decide("file-1-1", *"d3qik")
    decide("file-1-2", "ArrowLeft")
    decide("file-1-1", *"wk")
    decide("file-1-2", *"d3wik")
    decide("file-1-3", *"2esk")

    page.get_by_label("Collection").fill("Benchmark")
    page.get_by_label("Designs").fill("3")
    page.get_by_role("button", name="Draw candidates").click()
    desktop = page.locator("section", has_text="Desktop · High · Good · Data and lists")
    expect(desktop).to_contain_text("2 of 2 picked")
    desktop.get_by_label("file-1-0").uncheck()
    desktop.get_by_label("file-1-1").check()
    desktop.get_by_label("file-1-2").check()
    page.get_by_role("button", name="Save the collection").click()
    page.get_by_role("link", name="Open the collection").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Designs 3")

    picked = Design.objects.filter(collection__name="Benchmark").order_by("key")
    assert [(design.key, design.tags.get(name="platform").value) for design in picked] == [
        ("file-1-1", "desktop"),
        ("file-1-2", "desktop"),
        ("file-1-3", "mobile"),
    ]
    banner = Design.objects.get(key="zz-banner").screening
    assert (banner.keep, banner.reason, banner.note) == (False, "abnormal", "just a banner")


def test_a_dropped_export_waits_for_its_dropped_image(cast, open_page, eager):
    def drop(name, content):
        files = page.evaluate_handle(
            "([name, bytes]) => { const data = new DataTransfer();"
            " data.items.add(new File([new Uint8Array(bytes)], name)); return data; }",
            [name, list(encoded(content))],
        )
        page.wait_for_load_state()
        page.dispatch_event("main", "drop", {"dataTransfer": files})
        page.get_by_role("button", name="Import 1 file").click()

    page = open_page(cast.manager, "/projects/shop/import/")
    page.get_by_label("Tags").fill("no value")
    drop("card.json", mastergo())
    expect(page.get_by_role("alert")).to_contain_text("name=value")
    page.get_by_label("Tags").clear()
    page.get_by_role("button", name="Import 1 file").click()
    expect(page.get_by_role("row", name="card")).to_contain_text("It has no image yet. Missing assets: 1.")

    page.get_by_role("link", name="Import more").click()
    expect(page.get_by_text("1 design waits for an image")).to_be_visible()
    drop("订单卡片@2x.png", picture())
    expect(page.get_by_role("row", name="card")).to_contain_text("Image attached")
