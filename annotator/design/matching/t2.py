"""Scoring T2: a predicted requirement matches a reference entry that has the same members and values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Generic, TypeVar

from msgspec import Struct

from annotator.design.entries import KINDS, Entry, Kind
from annotator.design.geometry import bounds
from annotator.design.libraries.library import Library
from annotator.design.matching.answers import Answer, Prediction, answer_entries, parse_answer
from annotator.design.matching.assignment import Counts, Edge, count, match
from annotator.design.matching.findings import Code, Finding, Item, Reason, entry_item, value_label
from annotator.design.matching.layer_sets import LayerSet, LayerSets, Neighbours
from annotator.design.matching.values import value_differences
from annotator.design.members import LayerTree

__all__ = ["Answer", "Matching", "Scored", "answer_entries", "match_entries", "parse_answer", "score_answer"]

NAMED_LAYERS = 12
MEMBER_CODES: tuple[Code, Code] = ("lacking", "surplus")

Candidate = TypeVar("Candidate", Entry, Prediction)


class Scored(Struct):
    counts: dict[str, Counts]
    findings: list[Finding]
    left_out: int
    """How many reference entries have no members."""


class Matching(Generic[Candidate]):
    """The one-to-one matching of one kind's entries and candidates. `links` holds indexes into both lists."""

    def __init__(self, entries: list[Entry], candidates: list[Candidate], sets: LayerSets, library: Library) -> None:
        self.sets, self.library = sets, library
        held = [(entry, members) for entry in entries if (members := self._members(entry)).size]
        self.left_out = len(entries) - len(held)
        self.entries = [entry for entry, _members in held]
        self.entry_members = [members for _entry, members in held]
        self.candidates: list[Candidate] = candidates
        self.candidate_members = [self._members(candidate) for candidate in candidates]
        required = [entry.required for entry in self.entries]
        self.links = match(self._edges(required), required)
        self.counts = count(self.links, required, len(candidates))

    @property
    def pairs(self) -> list[tuple[Entry, Candidate]]:
        return [(self.entries[link.entry], self.candidates[link.candidate]) for link in sorted(self.links)]

    @property
    def missed(self) -> list[Entry]:
        """The entries that no candidate matched, optional ones included."""
        linked = {link.entry for link in self.links}
        return [entry for number, entry in enumerate(self.entries) if number not in linked]

    @property
    def extra(self) -> list[Candidate]:
        linked = {link.candidate for link in self.links}
        return [candidate for number, candidate in enumerate(self.candidates) if number not in linked]

    def differences(self, entry: Entry, candidate: Candidate) -> list[Reason]:
        """List the candidate's values that the entry does not accept, with its type in the library's spelling."""
        name = candidate.type and (self.library.spelling(candidate.type) or candidate.type)
        return value_differences(
            entry, self.library, type=name, axis=candidate.axis, rule=candidate.rule, mode=candidate.mode
        )

    def _members(self, item: Entry | Prediction) -> LayerSet:
        if isinstance(item, Prediction) and item.fault:
            return LayerSet()
        if item.kind == "component" or item.rect is None:
            return self.sets.under(item.member_ids)
        return self.sets.inside(item.rect)

    def _edges(self, required: list[bool]) -> Iterator[Edge]:
        wanted = defaultdict(list)
        for number in sorted(range(len(required)), key=required.__getitem__, reverse=True):
            # An entry that names an unknown layer matches nothing, even if a candidate names that layer too.
            if not (members := self.entry_members[number]).unknown:
                wanted[members].append(number)
        copies = defaultdict(list)
        for number, (each, members) in enumerate(zip(self.candidates, self.candidate_members, strict=True)):
            if members in wanted:
                copies[members, each.type, each.axis, each.rule, each.mode].append(number)
        fitting = [
            [entry for entry in wanted[key[0]] if not self.differences(self.entries[entry], self.candidates[equal[0]])]
            for key, equal in copies.items()
        ]
        contested = {entry for entry, choices in Counter(chain.from_iterable(fitting)).items() if choices > 1}
        for equal, fit in zip(copies.values(), fitting, strict=True):
            if contested.isdisjoint(fit):  # Any pairing of equal candidates is as good as another.
                yield from map(Edge, fit, equal)
            else:
                yield from (Edge(entry, candidate) for entry in fit for candidate in equal[: len(fit)])


def match_entries(
    entries: Iterable[Entry], candidates: Iterable[Candidate], tree: LayerTree, library: Library
) -> dict[Kind, Matching[Candidate]]:
    """Match an answer, or a second annotator's entries, with a reference."""
    ours, theirs = _by_kind(entries, library), _by_kind(candidates, library)
    sets = LayerSets(tree)
    return {kind: Matching(ours[kind], theirs[kind], sets, library) for kind in KINDS}


def score_answer(
    answer: Answer | None, entries: Iterable[Entry], tree: LayerTree, library: Library, explain: bool = True
) -> Scored:
    """Count and explain one design's matches. `answer` is None if the output is missing or unreadable."""
    matchings = match_entries(entries, answer or [], tree, library)
    return Scored(
        counts={kind: matching.counts for kind, matching in matchings.items()},
        findings=[finding for kind in KINDS for finding in _explain(kind, matchings[kind])] if explain else [],
        left_out=sum(matching.left_out for matching in matchings.values()),
    )


def _by_kind(items: Iterable[Candidate], library: Library) -> dict[Kind, list[Candidate]]:
    kinds: dict[Kind, list[Candidate]] = {kind: [] for kind in KINDS}
    for item in items:
        if item.kind != "component" or not library.dropped(item.type):
            kinds[item.kind].append(item)
    return kinds


def _explain(kind: Kind, matching: Matching[Prediction]) -> Iterator[Finding]:
    sets, tree = matching.sets, matching.sets.tree
    entries = [entry_item(entry, tree) for entry in matching.entries]
    candidates = [_item(prediction, tree) for prediction in matching.candidates]
    partners = {link.entry: link.candidate for link in matching.links}
    used = set(partners.values())
    near_entry, near_candidate = (
        Neighbours(matching.entry_members, partners),
        Neighbours(matching.candidate_members, used),
    )

    def reasons(entry: int, candidate: int) -> list[Reason]:
        wanted, given = matching.entry_members[entry], matching.candidate_members[candidate]
        return [
            *matching.differences(matching.entries[entry], matching.candidates[candidate]),
            *_member_reasons(wanted, given, sets),
        ] or [Reason("taken")]

    for number, entry in enumerate(entries):
        if number in partners:
            yield Finding(kind, "matched", entry, candidates[partners[number]])
        elif (near := near_candidate.nearest(matching.entry_members[number])) is None:
            own = matching.entry_members[number]
            yield Finding(kind, "missed", entry, reasons=_member_reasons(own, own, sets) or [Reason("absent")])
        else:
            yield Finding(kind, "missed", entry, candidates[near], reasons(number, near))

    for number, candidate in enumerate(candidates):
        if number in used:
            continue
        members = matching.candidate_members[number]
        if fault := matching.candidates[number].fault:
            yield Finding(kind, "extra", None, candidate, [Reason("malformed", fault)])
        elif (near := near_entry.nearest(members)) is None:
            alone = _member_reasons(members, members, sets)
            yield Finding(kind, "extra", None, candidate, alone or [Reason("absent" if members.size else "empty")])
        else:
            yield Finding(kind, "extra", entries[near], candidate, reasons(near, number))


def _item(prediction: Prediction, tree: LayerTree) -> Item:
    boxes = [tree.boxes[layer_id] for layer_id in prediction.member_ids if layer_id in tree.boxes]
    return Item(value_label(prediction), bounds(boxes) if boxes else prediction.rect, line=prediction.line)


def _member_reasons(wanted: LayerSet, given: LayerSet, sets: LayerSets) -> list[Reason]:
    reasons = [
        Reason(code, layers=list(islice(sets.names(bits), NAMED_LAYERS)), count=bits.bit_count())
        for code, bits in zip(MEMBER_CODES, (wanted.bits & ~given.bits, given.bits & ~wanted.bits), strict=True)
        if bits
    ]
    if unknown := wanted.unknown | given.unknown:
        reasons.append(Reason("unknown", layers=sorted(unknown)[:NAMED_LAYERS], count=len(unknown)))
    return reasons
