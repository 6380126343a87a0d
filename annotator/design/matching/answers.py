"""Reading a T2 answer: one JSON object with an array of predictions for each kind."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct

from annotator.base import limits
from annotator.base.causes import coded
from annotator.base.errors import InputError
from annotator.base.replies import reply_text, without_reasoning
from annotator.base.text import gettext_noop
from annotator.design.entries import Entry, Kind
from annotator.design.geometry import Length, Offset, Rect
from annotator.design.matching.answer_text import find_arrays
from annotator.design.members import LayerTree
from annotator.design.reference import component_rect, keyword

ANSWER_BYTES = 16 * limits.MIB
WIDEST_GAP = 20_000


class Prediction(Struct, gc=False):
    """One entry of an answer. Its values need not be allowed ones; such a prediction matches nothing."""

    kind: Kind
    line: int
    rect: Rect | None = None
    type: str = ""
    member_ids: list[str] = []
    axis: str = ""
    rule: str = ""
    mode: str = ""
    fault: str = ""
    """Why the prediction is malformed; empty if it is well formed."""
    source: bytes = b""


Answer = list[Prediction]


class _Typed(Struct):
    type: str


class _Component(_Typed):
    member_ids: list[str]


class _Props(Struct):
    props: dict[str, Any]


class _Group(Struct):
    rect: Rect | tuple[Offset, Offset, Length, Length]


class _Alignment(_Group):
    axis: str
    rule: str
    property: str | None = None


class _Position(_Group):
    mode: str


_SHAPES: dict[Kind, Any] = {"component": _Component, "group": _Group, "alignment": _Alignment, "position": _Position}


def parse_answer(data: bytes) -> Answer:
    """Parse the predictions in a model's reply. An InputError means that the design fails."""
    if len(data) > ANSWER_BYTES:
        raise InputError(
            coded(
                "answer_too_large",
                gettext_noop("An answer can be at most %(limit)d MiB."),
                limit=ANSWER_BYTES // limits.MIB,
            )
        )
    text = without_reasoning(reply_text(data))
    start, arrays = find_arrays(text)
    data, start = text.encode(), len(text[:start].encode())
    return [
        _predict(kind, source, line)
        for kind, key, items in arrays
        for source, line in _with_lines(data, max(start, data.find(f'"{key}"'.encode(), start)), items)
    ]


def answer_entries(answer: Answer, tree: LayerTree) -> list[Entry]:
    """Convert an answer's predictions to entries, leaving out those that are not valid."""
    entries = []
    for number, prediction in enumerate(answer, 1):
        if prediction.fault:
            continue
        fields = {name: value for name, value in msgspec.structs.asdict(prediction).items() if value}
        try:
            entry = msgspec.convert(fields | {"id": f"{prediction.kind}-{number}"}, Entry)
        except msgspec.ValidationError:
            continue
        if entry.kind == "component":
            entry.rect = component_rect(entry, tree)
            with suppress(msgspec.ValidationError):
                entry.props = _read(prediction.source, _Props).props
        entries.append(entry)
    return entries


def _with_lines(data: bytes, start: int, items: list[Raw]) -> Iterator[tuple[bytes, int]]:
    line = data.count(b"\n", 0, start) + 1
    for item in items:
        source = bytes(item)
        # An entry whose escapes were repaired is not found, and takes the line of the one before.
        found = data.find(source, start, start + len(source) + WIDEST_GAP)
        if found >= 0:
            line += data.count(b"\n", start, found + len(source))
            start = found + len(source)
        yield source, line - source.count(b"\n") * (found >= 0)


def _read(source: bytes, shape: Any) -> Any:
    """Parse one entry. Its keys and those of its rect may be in any case, and its numbers in quotes."""
    fields = _lower_keys(msgspec.json.decode(source))
    if isinstance(fields, dict) and "rect" in fields:
        fields["rect"] = _lower_keys(fields["rect"])
    return msgspec.convert(fields, shape, strict=False)


def _lower_keys(value: object) -> object:
    if not isinstance(value, dict) or ("".join(value).islower() and "memberids" not in value):
        return value
    return {key.lower().replace("memberids", "member_ids"): item for key, item in value.items()}


def _predict(kind: Kind, source: bytes, line: int) -> Prediction:
    try:
        item = _read(source, _SHAPES[kind])
    except msgspec.ValidationError as error:
        prediction = Prediction(kind, line, fault=str(error))
        if kind == "component":
            # A type that is left out of the counts stays out, whatever else is wrong with it.
            with suppress(msgspec.ValidationError):
                prediction.type = _read(source, _Typed).type
        return prediction
    if kind == "component":
        return Prediction(kind, line, type=item.type, member_ids=item.member_ids, source=source)
    prediction = Prediction(kind, line, item.rect if isinstance(item.rect, Rect) else Rect(*item.rect))
    if kind == "alignment":
        prediction.axis, prediction.rule = str(keyword(item.axis)), str(keyword(item.rule))
        if keyword(item.property) not in (None, "justify-content"):
            prediction.fault = "Expected `justify-content` - at `$.property`"
    elif kind == "position":
        prediction.mode = str(keyword(item.mode))
    return prediction
