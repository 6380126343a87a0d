"""A data set's statistics, as in Figma2Code's Appendix D. They come from layers and tags, and never from entries."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from statistics import fmean, median
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator import blobs
from annotator.design.layers import stored_layers
from annotator.models import DesignVersion
from review.dashboard import p90_of
from scoring.models import LayerProfile

BYTES_IN_A_TOKEN = 4
MOST_SIZES = 8
PROFILES_AT_ONCE = 200


class Quantity(NamedTuple):
    """One number of each design, with its spread over them."""

    name: str
    values: list[int]
    """The designs' numbers, in rising order."""

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def median(self) -> float:
        return median(self.values)

    @property
    def p90(self) -> int:
        return p90_of(self.values)


class Share(NamedTuple):
    label: str
    number: int
    percent: float
    url: str = ""
    """The address of the list of its designs, if there is one."""


class Statistics(NamedTuple):
    tokens: Quantity
    depth: Quantity
    layers: Quantity
    assets: Quantity
    width: Quantity
    height: Quantity
    layer_types: list[Share]
    auto_layout: list[Share]
    sizes: list[Share]

    @property
    def quantities(self) -> list[Quantity]:
        return [self.tokens, self.depth, self.layers, self.assets, self.width, self.height]


def measure(versions: QuerySet[DesignVersion], seconds: float = math.inf) -> int:
    """Store the profiles that the versions lack, for about `seconds` at most, and return how many are still lacking."""
    deadline = time.monotonic() + seconds
    waiting = list(versions.filter(profile=None).values_list("pk", "layers"))
    profiles = []
    while waiting:
        profiles.append(_profile(*waiting.pop()))
        if time.monotonic() > deadline:
            break
    LayerProfile.objects.bulk_create(profiles, PROFILES_AT_ONCE, ignore_conflicts=True)
    return len(waiting)


def _profile(version: int, digest: str) -> LayerProfile:
    content = blobs.read(digest)
    root = stored_layers(content)
    depth, level = 0, [root]
    while level:
        depth, level = depth + 1, [child for layer in level for child in layer.children]
    return LayerProfile(
        version_id=version,
        tokens=len(content) // BYTES_IN_A_TOKEN,
        depth=depth,
        types=Counter(layer.type for layer in root.walk()),
        directions=sorted({layer.layout.direction for layer in root.walk() if layer.layout}),
    )


def statistics_of(versions: QuerySet[DesignVersion]) -> Statistics:
    """Sum up one or more design versions that have all been measured."""
    profile = ("profile__tokens", "profile__depth", "profile__types", "profile__directions")
    rows = versions.values_list(*profile, "assets", "width", "height").iterator(1000)
    slim = [(*row[:4], len(row[4]), round(row[5]), round(row[6])) for row in rows]
    tokens, depths, types, directions, assets, widths, heights = zip(*slim, strict=True)
    layer_types: Counter[str] = Counter()
    for counts in types:
        layer_types.update(counts)
    sizes = shares(Counter(f"{width} × {height}" for width, height in zip(widths, heights, strict=True)))
    if others := sum(share.number for share in sizes[MOST_SIZES:]):
        sizes[MOST_SIZES:] = [Share(_("Other"), others, 100 * others / len(slim))]
    return Statistics(
        Quantity(_("Tokens of the layers (estimated)"), sorted(tokens)),
        Quantity(_("Depth of the layer tree"), sorted(depths)),
        Quantity(_("Layers"), sorted(sum(counts.values()) for counts in types)),
        Quantity(_("Assets"), sorted(assets)),
        Quantity(_("Width, in pixels"), sorted(widths)),
        Quantity(_("Height, in pixels"), sorted(heights)),
        shares(layer_types),
        shares(Counter(map(_auto_layout, directions))),
        sizes,
    )


def shares(counts: Counter[str]) -> list[Share]:
    """List each label's share of the total, the largest first."""
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    total = counts.total()
    return [Share(label, number, 100 * number / total) for label, number in ordered]


def _auto_layout(directions: Iterable[str]) -> str:
    match list(directions):
        case []:
            return _("No auto-layout")
        case ["row"]:
            return _("Only horizontal")
        case ["column"]:
            return _("Only vertical")
    return _("Both directions")
