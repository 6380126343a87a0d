"""How boxes lie beside and over each other."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from annotator.design.entries import Axis
from annotator.design.geometry import Rect

TOUCH = 2.0
"""Boxes that overlap by no more than this still count as following one another."""

Run = tuple[float, float, list[int]]
"""A start and an end along an axis, and the boxes between them, by index."""


def span(rect: Rect, axis: Axis) -> tuple[float, float]:
    return (rect.x, rect.right) if axis == "row" else (rect.y, rect.bottom)


def length(rect: Rect, axis: Axis) -> float:
    return rect.width if axis == "row" else rect.height


def across(axis: Axis) -> Axis:
    return "column" if axis == "row" else "row"


def runs(rects: Sequence[Rect], axis: Axis) -> list[Run]:
    """The stretches of the axis that the boxes cover, in order."""
    found: list[Run] = []
    for (start, end), index in sorted((span(rect, axis), index) for index, rect in enumerate(rects)):
        if found and start < found[-1][1] - TOUCH:
            found[-1][2].append(index)
            found[-1] = (found[-1][0], max(end, found[-1][1]), found[-1][2])
        else:
            found.append((start, end, [index]))
    return found


def gaps(found: Sequence[Run]) -> list[float]:
    return [max(0.0, after[0] - before[1]) for before, after in pairwise(found)]


def share(part: Rect, of: Rect) -> float:
    """How much of the second box the first covers."""
    return of.cut(part).area / of.area if of.area else 0.0


def meeting(these: Sequence[Rect], those: Sequence[Rect], most: int | None = None) -> Iterator[tuple[int, int]]:
    """The pairs that overlap or touch, by index and in order; for each of these, the `most` nearest by index."""
    if not these or not those:
        return
    import numpy as np
    import shapely

    first, second = (
        shapely.box(*zip(*((rect.x, rect.y, rect.right, rect.bottom) for rect in rects), strict=True))
        for rects in (these, those)
    )
    index = shapely.STRtree(second)
    for one, box in enumerate(first):
        others = index.query(box)
        if most and len(others) > most:
            others = others[np.argpartition(abs(others - one), most)[:most]]
        for other in sorted(others.tolist()):
            yield one, other
