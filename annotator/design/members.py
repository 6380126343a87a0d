"""Finding which layers are visible, and which of them are an entry's members."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import astuple

from annotator.design.entries import Entry
from annotator.design.geometry import Rect
from annotator.design.layers import Layer

INSIDE_SHARE = 0.9
RECT_SLACK = 0.5
PAINTING_TYPES = frozenset({"text", "shape", "image"})
CROWDED_BAND = 200
PILED_BAND = 1000

Members = frozenset[str]
Row = tuple[float, float, float, float, float, float, float, str]
Index = tuple[list[float], list[Row]]
"""The painting layers' centres along one axis, sorted, and their rows in the same order."""


class LayerTree:
    """A design's layers, indexed by id in drawing order (parents first, back to front)."""

    def __init__(self, root: Layer) -> None:
        self.root = root
        self.layers: dict[str, Layer] = {}
        self.parents: dict[str, Layer] = {}
        self.boxes: dict[str, Rect] = {}
        """The live (visible) layers, each with its rect clipped to the root and to its clipping ancestors and masks."""
        self.painting: dict[str, Rect] = {}
        """The live layers that paint something. Only these can be members of an entry."""

        stack: list[tuple[Layer, Rect | None, bool]] = [(root, root.rect, True)]
        while stack:
            layer, clip, drawn = stack.pop()
            self.layers[layer.id] = layer
            style, drawn = layer.style, drawn and layer.drawn
            if not layer.visible or style.opacity == 0:
                clip = None
            if clip is not None:
                if layer.mask_box:
                    clip = clip.cut(layer.mask_box)
                box = layer.rect if clip.contains(layer.rect) else layer.rect.cut(clip)
                if box.width > 0 and box.height > 0:
                    self.boxes[layer.id] = box
                    if (
                        drawn
                        and layer is not root
                        and (layer.type in PAINTING_TYPES or style.fill or style.stroke or style.shadow)
                    ):
                        self.painting[layer.id] = box
                if layer.clips:
                    clip = box
            for child in reversed(layer.children):
                self.parents[child.id] = layer
                stack.append((child, clip, drawn))

    def ancestors(self, layer_id: str) -> Iterator[Layer]:
        """Yield a layer's ancestors, from its parent up to the root."""
        while parent := self.parents.get(layer_id):
            yield parent
            layer_id = parent.id

    def members(self, entry: Entry) -> Members:
        return self.members_under(entry.member_ids) if entry.kind == "component" else self.members_in(entry.rect)

    def members_under(self, layer_ids: Iterable[str]) -> Members:
        """Return the painting layers among these and their descendants.

        Unknown ids are kept, so that they match nothing.
        """
        found: set[str] = set()
        for layer_id in set(layer_ids):
            if layer := self.layers.get(layer_id):
                found.update(below.id for below in layer.walk() if below.id in self.painting)
            else:
                found.add(layer_id)
        return frozenset(found)

    def members_in(self, rect: Rect) -> Members:
        """Return the painting layers that have at least 90% of their box inside the rect."""
        return frozenset(self.inside(rect))

    def inside(self, rect: Rect) -> Iterator[str]:
        """Yield the layers of `members_in` one at a time, for callers that may stop early."""
        left, top = rect.x - RECT_SLACK, rect.y - RECT_SLACK
        right, bottom = rect.right + RECT_SLACK, rect.bottom + RECT_SLACK
        for middle, centre, x0, y0, x1, y1, needed, layer_id in self._near(left, top, right, bottom):
            if left <= centre <= right and (
                (left <= x0 and top <= y0 and x1 <= right and y1 <= bottom)
                or (
                    top <= middle <= bottom
                    and (min(x1, right) - max(x0, left)) * (min(y1, bottom) - max(y0, top)) >= needed
                )
            ):
                yield layer_id

    def _near(self, left: float, top: float, right: float, bottom: float) -> Iterable[Row]:
        """Return the layers that might lie inside a rect.

        A box that is 90% inside has its centre inside, which rules out most.
        """
        rows, first, last = _between(self._downwards, top, bottom)
        if last - first > CROWDED_BAND:
            rows, first, last = min((rows, first, last), _between(self._across, left, right), key=lambda b: b[2] - b[1])
        if last - first <= PILED_BAND:
            return rows[first:last]
        # In a heap of layers all centres coincide, so filter by the inset boxes, which must lie wholly inside.
        rows, first, last = _between(self._downwards, top, bottom)
        x0, y0, x1, y1 = self._cores[:, first:last]
        return map(rows.__getitem__, first + ((x0 >= left) & (y0 >= top) & (x1 <= right) & (y1 <= bottom)).nonzero()[0])

    @cached_property
    def _downwards(self) -> Index:
        share = INSIDE_SHARE - 1e-9  # Exactly 90% is inside, whatever the rounding.
        rows = sorted(
            (y + height / 2, x + width / 2, x, y, x + width, y + height, width * height * share, layer_id)
            for layer_id, (x, y, width, height) in zip(self.painting, map(astuple, self.painting.values()), strict=True)
        )
        return [row[0] for row in rows], rows

    @cached_property
    def _across(self) -> Index:
        rows = sorted(self._downwards[1], key=lambda row: row[1])
        return [row[1] for row in rows], rows

    @cached_property
    def _cores(self) -> Any:
        """The four edges of each box, inset by a little more than the share that may lie outside a region."""
        import numpy as np

        x0, y0, x1, y1 = np.array([row[2:6] for row in self._downwards[1]]).T
        across, down = (1.01 - INSIDE_SHARE) * (x1 - x0), (1.01 - INSIDE_SHARE) * (y1 - y0)
        return np.array([x0 + across, y0 + down, x1 - across, y1 - down])


def _between(index: Index, start: float, end: float) -> tuple[list[Row], int, int]:
    centres, rows = index
    return rows, bisect_left(centres, start), bisect_right(centres, end)
