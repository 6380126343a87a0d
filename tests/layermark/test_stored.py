"""What each release stored must open whole in every later one. Add a folder to tests/stored; never change one."""

import json
import shutil

import pytest

from tests.installation import Installation
from tests.samples import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*")), ids=lambda p: p.name),
]

NEW_TOKEN = """
from annotator.actions.accounts import create_token
print(create_token(User.objects.get(username="manager"), "test")[1])
"""


def narrowed(now, then):
    """`now` without the fields that were added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: narrowed(now[key], value) for key, value in then.items() if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [narrowed(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_a_stored_data_folder_gives_the_replies_that_it_gave(stored):
    replies = json.loads((stored / "replies.json").read_bytes())
    with Installation() as installation:
        shutil.unpack_archive(stored / "data.zip", installation.data)
        installation.start_web()
        client = installation.client(installation.run("shell", "-c", NEW_TOKEN, module="django").split()[-1])
        assert narrowed({url: client.get(url).json() for url in replies}, replies) == replies
        assert client.get("design-versions/1/image").content.startswith(b"\x89PNG")


def test_a_stored_bundle_imports_and_scores_as_it_did(stored):
    then = json.loads((stored / "replies.json").read_bytes())["runs/1/report/"]
    with Installation() as installation:
        report = installation.run("score", stored / "bundle.zip", stored / "t2.zip", "--task", "t2", "--json")
        assert json.loads(report)["metrics"] == then["metrics"]
        installation.seed()
        installation.run("import", stored / "bundle.zip", "--approved")
        installation.start_web()
        designs = installation.client().get("projects/shop/designs/?state=approved").json()["results"]
        assert {design["key"] for design in designs} >= set(then["designs"])
