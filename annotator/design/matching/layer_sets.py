"""Sets of members as bits, so that thousands of page-size entries on a large design fit in memory."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, islice
from operator import or_
from typing import Any

from msgspec import Struct

from annotator.design.geometry import Rect
from annotator.design.members import INSIDE_SHARE, RECT_SLACK, LayerTree

FEW_LAYERS = 300
"""A region with more members than this is measured against all layers at once."""
MIN_JACCARD = 0.02
"""The overlap of members below which nothing is named as nearest, so that a whole page is not named for a button."""
COMPARED_BITS = 1_000_000
"""How much is compared to find one set's nearest: the 20 likeliest sets on 50,000 layers, and 1,000 on 1,000."""


class LayerSet(Struct, frozen=True, gc=False):
    bits: int = 0
    """A bit for each painting layer, in drawing order."""
    unknown: frozenset[str] = frozenset()
    """The ids that the design does not have."""

    @property
    def size(self) -> int:
        return self.bits.bit_count() + len(self.unknown)


class LayerSets:
    """Makes the sets of one design. They hold the same layers as `LayerTree.members` gives."""

    def __init__(self, tree: LayerTree) -> None:
        self.tree = tree
        self.ids = list(tree.painting)
        self._places = {layer_id: place for place, layer_id in enumerate(self.ids)}
        self._regions: dict[Rect, LayerSet] = {}
        """The members of the rects met so far. A Group, its Alignment and their predictions often share one."""

    def under(self, layer_ids: Iterable[str]) -> LayerSet:
        named, bits = frozenset(layer_ids), 0
        for layer_id in named:
            first, end = self._ranges.get(layer_id, (0, 0))
            bits |= ((1 << end - first) - 1) << first
        return LayerSet(bits, named.difference(self._ranges))

    def inside(self, rect: Rect) -> LayerSet:
        if (members := self._regions.get(rect)) is None:
            few = list(islice(self.tree.inside(rect), FEW_LAYERS + 1))
            members = LayerSet(self._bits(few) if len(few) <= FEW_LAYERS else self._all_inside(rect))
            self._regions[rect] = members
        return members

    def names(self, bits: int) -> Iterator[str]:
        """Yield the ids of these layers. Texts come first, since people know them sooner than a "Frame 3232"."""
        return chain(self._each(bits & self._texts), self._each(bits & ~self._texts))

    def _each(self, bits: int) -> Iterator[str]:
        while bits:
            rest = bits & bits - 1
            yield self.ids[(bits ^ rest).bit_length() - 1]
            bits = rest

    def _bits(self, layer_ids: Iterable[str]) -> int:
        packed = bytearray(len(self.ids) // 8 + 1)
        for place in map(self._places.__getitem__, layer_ids):
            packed[place >> 3] |= 1 << (place & 7)
        return int.from_bytes(packed, "little")

    def _all_inside(self, rect: Rect) -> int:
        import numpy as np

        x0, y0, x1, y1, area = self._boxes
        left, top = rect.x - RECT_SLACK, rect.y - RECT_SLACK
        right, bottom = rect.right + RECT_SLACK, rect.bottom + RECT_SLACK
        inside = (x0 >= left) & (y0 >= top) & (x1 <= right) & (y1 <= bottom)
        cut = np.flatnonzero(~inside & (x0 < right) & (y0 < bottom) & (x1 > left) & (y1 > top))
        width = np.minimum(x1[cut], right) - np.maximum(x0[cut], left)
        height = np.minimum(y1[cut], bottom) - np.maximum(y0[cut], top)
        inside[cut] = width * height >= area[cut] * (INSIDE_SHARE - 1e-9)
        return int.from_bytes(np.packbits(inside, bitorder="little").tobytes(), "little")

    @cached_property
    def _boxes(self) -> Any:
        import numpy as np

        return np.array([(b.x, b.y, b.right, b.bottom, b.area) for b in self.tree.painting.values()]).T.copy()

    @cached_property
    def _texts(self) -> int:
        return self._bits(layer_id for layer_id in self.ids if self.tree.layers[layer_id].text)

    @cached_property
    def _ranges(self) -> dict[str, tuple[int, int]]:
        """The first bit of each layer's subtree and the bit after its last. In drawing order a subtree is one run."""
        ranges: dict[str, tuple[int, int]] = {}
        first = len(self.ids)
        for layer_id, layer in reversed(self.tree.layers.items()):
            end = ranges[layer.children[-1].id][1] if layer.children else first
            first -= layer_id in self._places
            ranges[layer_id] = first, end
        return ranges


class Neighbours:
    """One side of a matching (the entries or the candidates): each item's members, and which items are matched."""

    def __init__(self, sets: Sequence[LayerSet], taken: Container[int]) -> None:
        self._sets, self._taken = sets, taken

    def nearest(self, members: LayerSet) -> int | None:
        """Find the item whose members overlap most with these. A matched item needs a far larger overlap."""
        if not members.bits & self._held:
            return None
        import numpy as np

        sizes, firsts, ends, handicaps = self._outlines
        size, first, end = _outline(members)
        most = np.minimum(np.minimum(sizes, size), np.minimum(ends, end) - np.maximum(firsts, first))
        hopes = most / (sizes + size - most) - handicaps
        likely = np.flatnonzero(hopes > MIN_JACCARD)
        best, nearest = MIN_JACCARD, None
        for number in likely[np.argsort(-hopes[likely], kind="stable")][: COMPARED_BITS // end + 1].tolist():
            if hopes[number] <= best:
                break
            shared = (members.bits & self._sets[number].bits).bit_count()
            if (jaccard := shared / (sizes[number] + size - shared) - handicaps[number]) > best:
                best, nearest = jaccard, number
        return nearest

    @cached_property
    def _held(self) -> int:
        return reduce(or_, (each.bits for each in self._sets), 0)

    @cached_property
    def _outlines(self) -> Any:
        import numpy as np

        rows = [(*_outline(each), 0.5 * (number in self._taken)) for number, each in enumerate(self._sets)]
        return np.array(rows).T.copy()


def _outline(members: LayerSet) -> tuple[int, int, int]:
    """Return a set's size, its first bit and the bit after its last."""
    return members.size, (members.bits & -members.bits).bit_length() - 1, members.bits.bit_length()
