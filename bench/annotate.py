"""Annotates a real design completely, through the page, and counts the keys and clicks that it takes.

python -m bench.annotate FOLDER

FOLDER holds the export and render of the design that bench/shop_targets.py describes. The script accepts every
suggestion, then corrects until the saved entries equal the targets in members, type and every prop. A drag or a click
with a modifier counts as one, a choice from a drop-down as two; typed text is free, and scrolling is counted apart.
"""

import argparse
import os
from collections import Counter, defaultdict
from pathlib import Path

from playwright.sync_api import expect

from annotator.design.entries import KINDS, Entry
from annotator.design.geometry import Rect, bounds
from bench import shop_targets as shop
from bench.editor import PAINTED, signed_in_page
from bench.seed import open_installation, seed_project, serving

SLACK = 3
"""How far a box read off the picture may miss, in the design's pixels."""


def read_targets(tree):
    scale = tree.root.rect.width / shop.PICTURE_WIDTH

    def target(kind, box, **values):
        left, top, right, bottom = (edge * scale for edge in box)
        rect = Rect(left, top, right - left, bottom - top).grown(SLACK)
        members = [layer_id for layer_id in tree.painting if layer_id in tree.members_in(rect)]
        text = next((tree.layers[layer_id].text for layer_id in members if tree.layers[layer_id].text), "")
        props = {name: text if value is shop.TEXT else value for name, value in values.pop("props", {}).items()}
        return Entry(id="target", kind=kind, rect=rect, member_ids=members, props=props, **values)

    return [
        *(target("component", box, type=name, props=props) for box, name, props in shop.COMPONENTS),
        *(target("group", box) for box in shop.GROUPS),
        *(target("alignment", box, axis=axis, rule=rule) for box, axis, rule in shop.ALIGNMENTS),
    ]


class Annotator:
    def __init__(self, editor):
        self.editor, self.page = editor, editor.page
        self.tree = editor.annotation.design_version.tree()
        self.targets = {self.place(target): target for target in read_targets(self.tree)}
        self.counts, self.scrolls = Counter(), 0
        self.stage, self.selected = "", []

    def place(self, entry):
        return entry.kind, self.tree.members(entry)

    def entries(self):
        """The saved entries, once the page has nothing more to ask or to save."""
        self.page.wait_for_timeout(600)
        self.editor.saved()
        self.editor.annotation.refresh_from_db()
        return self.editor.annotation.get_entries()

    def missing(self):
        found = {self.place(entry) for entry in self.entries()}
        return [target for place, target in self.targets.items() if place not in found]

    def press(self, key):
        self.counts[self.stage] += 1
        self.editor.press(key)

    def click(self, locator, **options):
        self.counts[self.stage] += 1
        locator.click(**options)

    def select(self, entries):
        ids = [entry.id for entry in entries]
        for number, entry_id in enumerate(ids if ids != self.selected else []):
            row = self.editor.row(entry_id)
            self.page.evaluate(PAINTED)
            self.scrolls += not row.count()
            for top in range(0, 4000, 300):
                if row.count():
                    break
                self.editor.list.evaluate("(list, top) => list.scrollTo(0, top)", top)
                self.page.evaluate(PAINTED)
            self.click(row.locator(".title"), modifiers=["Control"] if number else [])
        self.selected = ids

    def make(self, target):
        """A marquee and the kind's key, or a drawn region where no layer's box holds just those members."""
        box = bounds(self.tree.boxes[layer_id] for layer_id in target.member_ids)
        inside = [each for each in self.tree.boxes.values() if box.grown(SLACK).contains(each)]
        outer = max(inside, key=lambda each: each.area)
        corner = Rect(box.x - SLACK, box.y - SLACK, 0, 0)
        regions = [entry.rect for entry in self.entries() if entry.id in self.selected and entry.kind != "component"]
        if outer.iou(box) > 0.7 and self.tree.members_in(outer) != self.tree.members(target):
            if self.page.locator("input:focus, textarea:focus").count():
                self.press("Escape")
            self.press("r")
        elif any(region.grown(8).contains(corner) for region in regions):
            self.press("Escape")  # A drag that starts on the selected region would move it.
        self.counts[self.stage] += 1
        self.editor.drag((corner.x, corner.y), (box.right + SLACK, box.bottom + SLACK))
        self.press(str(KINDS.index(target.kind) + 1))
        made = self.entries()[-1]
        assert self.place(made) == self.place(target), f"The drag took other layers at {target.rect}"
        self.selected = [made.id]

    def make_parts(self, group):
        """If a new Group consists of missing Components, make them of its children."""
        parts = [part for part in self.missing() if part.type and set(part.member_ids) < set(group.member_ids)]
        if {layer_id for part in parts for layer_id in part.member_ids} != set(group.member_ids):
            return
        while len(self.editor.selected()) == 1:
            self.press("Enter")
        self.press("Alt+1")
        self.selected = [entry.id for entry in self.entries()[-len(parts) :]]

    def set_type(self, name):
        field = self.editor.inspector.get_by_role("combobox", name="Type", exact=True)
        if not field.evaluate("(field) => field === document.activeElement"):
            self.click(field)
        field.fill(name)
        self.press("Enter")

    def set_prop(self, name, value, was):
        inspector = self.editor.inspector
        field = inspector.get_by_label(name, exact=True)
        if not field.count() and not inspector.locator("details[open]").count():
            self.click(inspector.get_by_text("More props"))
        expect(field).to_be_visible()
        tag = field.evaluate("(field) => field.localName")
        if tag == "div":
            self.click(field.get_by_text(str(was if value is None else value).lower()))
        elif tag == "select":
            self.counts[self.stage] += 2
            field.select_option(value or "")
        else:
            self.click(field)
            field.fill(value or "")

    def corrections(self):
        """The entries that need each change, as (field, wanted value, present value). Types come first."""
        needs = defaultdict(list)
        for entry in self.entries():
            target = self.targets.get(self.place(entry), entry)
            for field in ("type", "axis", "rule"):
                if getattr(entry, field) != getattr(target, field):
                    needs[field, None, getattr(target, field), None].append(entry)
            for name in entry.props | target.props if entry.type == target.type else ():
                if (was := entry.props.get(name)) != (value := target.props.get(name)):
                    needs["props", name, value, was if isinstance(was, bool) else None].append(entry)
        return needs

    def correct(self):
        while needs := self.corrections():
            at_hand = (need for need in needs.items() if [entry.id for entry in need[1]] == self.selected)
            (field, name, value, was), entries = next(at_hand, next(iter(needs.items())))
            self.select(entries)
            if field == "type":
                self.set_type(value)
            elif field == "props":
                self.set_prop(name, value, was)
            else:
                self.click(self.editor.inspector.locator(f"[data-key={field}-{value}]"))
            assert self.corrections() != needs, f"Setting {field} {name} changed nothing"

    def delete_unwanted(self):
        if unwanted := [entry for entry in self.entries() if self.place(entry) not in self.targets]:
            self.select(unwanted)
            self.press("Delete")

    def run(self):
        self.stage = "accepting suggestions"
        self.press("s")
        expect(self.page.locator(".ghost").first).to_be_attached()
        self.press("Shift+a")
        offered, wrong = self.entries(), {entry.id for need in self.corrections().values() for entry in need}
        right = sum(self.place(entry) in self.targets and entry.id not in wrong for entry in offered)
        print(f"{len(offered)} suggestions, of which {right} equal a target")
        self.stage = "deleting unwanted entries"
        self.delete_unwanted()
        self.stage = "correcting types and props"
        self.correct()
        self.stage = "making missing entries"
        while missing := self.missing():
            target = min(missing, key=lambda target: target.kind != "group")
            self.make(target)
            self.make_parts(target)
            self.correct()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    # Playwright runs an event loop, beside which Django would refuse to read the database.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    open_installation()
    from annotator.importing.local import import_paths
    from annotator.importing.run import Options
    from annotator.models import Annotation
    from tests.editing import Editor

    project, manager = seed_project(0)
    (line,) = import_paths(manager, project, [folder], Options())
    annotation = Annotation.objects.get(design=line.design)
    annotation.assignee = manager
    annotation.save()
    with serving(manager) as client, signed_in_page(client) as page:
        annotator = Annotator(Editor(page, annotation).open(f"/annotations/{annotation.pk}/"))
        annotator.run()
        made = annotator.entries()
        assert (len(made), annotator.missing(), annotator.corrections()) == (len(annotator.targets), [], {})
    for stage, count in annotator.counts.items():
        print(f"{count:4} {stage}")
    total = annotator.counts.total()
    print(f"{total} keys and clicks for {len(made)} entries: {total / len(made):.2f} each (target 1 or less)")
    print(f"The list of entries was scrolled {annotator.scrolls} times")


if __name__ == "__main__":
    main()
