"""Seeded stratified sampling, with Figma2Code's oversampled candidates."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

LARGEST_SEED = 2**53 - 1

Labels = tuple[str, ...]


class Stratum(NamedTuple):
    labels: Labels
    population: int
    target: int
    candidates: list[str]
    """Design ids in the order drawn, so that the first `target` of them are a plain random sample."""


def draw(designs: Mapping[str, Labels], size: int, seed: int) -> list[Stratum]:
    """The strata that get a share of `size`. The draw depends on the ids, labels and seed alone."""

    def lot(name: object) -> bytes:
        return hashlib.sha256(f"{seed} {name}".encode()).digest()

    strata: dict[Labels, list[str]] = defaultdict(list)
    for key in sorted(designs, key=lot):
        strata[designs[key]].append(key)
    # Largest remainders make the shares add up to the size exactly.
    shares = {labels: divmod(size * len(keys), len(designs)) for labels, keys in strata.items()}
    left = size - sum(whole for whole, _rest in shares.values())
    rounded_up = set(sorted(strata, key=lambda labels: (-shares[labels][1], lot(labels)))[:left])
    return [
        Stratum(labels, len(keys), target, keys[: oversampled(target)])
        for labels, keys in sorted(strata.items())
        if (target := shares[labels][0] + (labels in rounded_up))
    ]


def oversampled(target: int) -> int:
    return 6 if target < 3 else 3 * target if target <= 5 else 2 * target
