"""A release's designs, sliced by their tags."""

from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.design.bundle import Listing, tag_texts
from scoring.models import Release

SEALED_SLICE = 20
"""Whoever cannot read a release's references gets a slice only if it has this many designs, and so has the rest."""
LISTED_VALUES = 50


class Slices(NamedTuple):
    keys: list[str]
    """The designs' ids, in the order of a summary's rows."""
    places: dict[str, list[int]]
    """The rows of each `tag=value`."""
    model_labelled: set[str]
    """The slices that hold a design by a model's word."""

    def title(self, name: str) -> str:
        return _("%(tag)s (model-labelled)") % {"tag": name} if name in self.model_labelled else name

    def allowed(self, readable: bool) -> dict[str, list[int]]:
        return {
            name: places
            for name, places in self.places.items()
            if readable or SEALED_SLICE <= len(places) <= len(self.keys) - SEALED_SLICE
        }

    def listed(self, readable: bool) -> dict[str, int]:
        """The size of each slice worth offering. A tag such as a description has too many values."""
        values = Counter(name.partition("=")[0] for name in self.places)
        return {
            name: len(places)
            for name, places in self.allowed(readable).items()
            if values[name.partition("=")[0]] <= LISTED_VALUES
        }


@lru_cache(8)
def slices_of(release: Release, _content: str) -> Slices:
    """Give the release's hash too: a key may be used again, for instance after a backup is restored."""
    designs = sorted(release.designs.values_list("key", "tags", "model_labelled").iterator(2000))
    places, model_labelled = defaultdict(list), set()
    for place, (key, tags, by_model) in enumerate(designs):
        for tag, value in tag_texts(Listing(id=key, tags=tags)).items():
            places[f"{tag}={value}"].append(place)
            if tag in by_model:
                model_labelled.add(f"{tag}={value}")
    return Slices([design[0] for design in designs], dict(sorted(places.items())), model_labelled)
