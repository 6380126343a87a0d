import pytest
from click.testing import CliRunner

from annotator.design.bundle import open_bundle
from layermark.cli import main
from tests.exports import encoded, frame, mastergo, picture, write
from tests.samples import CONFORMANCE


@pytest.fixture
def convert(tmp_path):
    def run(*arguments, out="out"):
        return CliRunner().invoke(main, ["convert", *map(str, arguments), "--out", str(tmp_path / out)])

    return run


def test_exports_become_a_bundle_and_what_was_skipped_is_named(tmp_path, convert):
    write(tmp_path, {"a/Cart.json": frame(), "a/Cart.png": picture(), "a/bad.json": b"{", "a/abc123.png": b"photo"})
    write(tmp_path, {"b/cart.json": mastergo()})
    result = convert(tmp_path / "a/Cart.json", tmp_path / "a/bad.json", tmp_path / "b/cart.json", "--library", "antd")
    assert (result.exit_code, result.stderr.startswith("Skipped bad.json: The JSON stops")) == (0, True)
    assert "cart-2: 7 layers. It has no image yet. Missing assets: 1." in result.stdout
    with open_bundle(tmp_path / "out") as bundle:
        first, second = bundle
        assert (first.id, first.library.name, first.entries, first.image) == ("Cart", "antd", [], encoded(picture()))
        assert first.assets["assets/abc123.png"].read() == b"photo"
        assert (second.id, second.image) == ("cart-2", None)


def test_nothing_readable_exits_2_and_writes_nothing(tmp_path, convert):
    result = convert(write(tmp_path / "in", {"a.json": b"[]"}), tmp_path / "absent")
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert "Skipped absent: " in result.stderr


def test_converting_again_replaces_the_bundle_even_inside_its_source(tmp_path, convert):
    write(tmp_path, {"a.json": frame(), "b.json": frame()})
    convert(tmp_path)
    (tmp_path / "b.json").rename(tmp_path / "c.json")
    assert convert(tmp_path).exit_code == 0
    assert sorted(path.name for path in (tmp_path / "out/designs").iterdir()) == ["a", "c"]


def test_a_folder_with_work_in_it_is_never_replaced(tmp_path, convert):
    convert(CONFORMANCE / "html/bundle")
    reference = {"out/designs/folder/reference.json": {"groups": [{"rect": [0, 0, 9, 9]}]}, "notes/todo.txt": b""}
    write(tmp_path, reference)
    for out in ("out", "notes"):
        result = convert(CONFORMANCE / "html/bundle", out=out)
        assert (result.exit_code, "Choose a new folder" in result.stderr) == (2, True)
