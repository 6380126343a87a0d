"""A correction gives the same entry whether the author accepts it in the editor or the reviewer applies it."""

import json
import random
import subprocess

from annotator.design.entries import dump_entries, load_entries
from annotator.design.libraries import npm
from review.corrections import apply_corrections
from review.models import Note
from tests import samples

IN_THE_EDITOR = """
import { readFileSync } from "node:fs";
import { corrected } from "./static/review/fields.js";
const cases = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([entry, correction, current]) => corrected({ entry, correction }, current))));
"""
HERE, THERE = ({"x": x, "y": 0, "width": 40, "height": 20} for x in (0, 100))
PLACE = {"id": "e", "rect": HERE, "member_ids": ["a", "b"], "misfit": True}
MOVE = {"rect": THERE, "member_ids": ["c"], "misfit": False}
EDITS = [MOVE, {"required": False}, {"remark": "Sticky"}]
KINDS = [
    (
        {"kind": "component", "type": "Button", "props": {"size": "small", "block": True}},
        [{"type": "Tag"}, {"alternatives": [{"type": "Link"}]}, {"props": {"size": "large", "danger": True}}],
    ),
    ({"kind": "alignment", "axis": "row", "rule": "center"}, [{"axis": "column"}, {"rule": "flex-end"}]),
    ({"kind": "position", "mode": "fixed"}, [{"mode": "absolute"}]),
    ({"kind": "group"}, [{"kind": "position", "mode": "fixed"}]),
]


def case(dice):
    """An entry, a correction of it and the author's later version. No field is changed by both."""
    values, edits = dice.choice(KINDS)
    forms = [PLACE | values for _ in range(3)]
    for edit in EDITS + edits:
        dice.choice([{}, *forms[1:]]).update(edit)
    return dump_entries(load_entries(forms))


def test_the_editor_and_the_server_merge_a_correction_alike():
    cases = [case(random.Random(seed)) for seed in range(300)]
    command = [npm.node(), "--input-type=module", "--eval", IN_THE_EDITOR]

    printed = subprocess.check_output(command, input=json.dumps(cases).encode(), cwd=samples.ROOT)

    for (entry, correction, current), merged in zip(cases, load_entries(json.loads(printed)), strict=True):
        note = Note(entry=entry, correction=correction)
        assert apply_corrections(load_entries([current]), [note], tree=None) == [merged]
