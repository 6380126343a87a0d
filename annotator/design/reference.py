"""Reading and writing reference.json, which holds a design's entries in the four arrays of a T2 answer."""

from collections.abc import Callable, Iterable
from types import GenericAlias
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType

from annotator.base import limits
from annotator.base.causes import coded
from annotator.base.errors import InputError
from annotator.base.jsonio import checked_json, decode_checked
from annotator.base.text import gettext_noop
from annotator.design.entries import KIND_SPECS, Alternative, Entry, Kind, Origin, check_entry_count, load_entries
from annotator.design.geometry import EMPTY, Rect, bounds
from annotator.design.members import LayerTree

ARRAYS: dict[Kind, str] = {kind: spec.array for kind, spec in KIND_SPECS.items()}
SPELLINGS = {"start": "flex-start", "left": "flex-start", "end": "flex-end", "right": "flex-end"}


class _Record(Struct, kw_only=True):
    """The fields that reference.json gives an entry of any kind."""

    id: str = ""
    required: bool = True
    member_ids: list[str] = []
    alternatives: list[Alternative] = []
    remark: str = ""
    suggested: bool = False
    origins: list[Origin] | UnsetType = UNSET
    """It is left out where there are none, so that such a reference keeps the hash that it has always had."""


def _record_schema(kind: Kind) -> Any:
    """Build the schema of one array's items. Release hashes depend on the order of its fields."""
    fields: list[Any] = [("rect", Rect), *KIND_SPECS[kind].keywords.items()]
    if kind == "component":
        fields = [("type", str), ("rect", Rect, EMPTY), ("props", dict[str, Any], {})]
    elif kind == "alignment":
        fields.insert(2, ("property", Literal["justify-content"], "justify-content"))
    return msgspec.defstruct(KIND_SPECS[kind].label, fields, bases=(_Record,), module=__name__, kw_only=True)


Reference: Any = msgspec.defstruct(
    "Reference",
    [(array, GenericAlias(list, _record_schema(kind)), []) for kind, array in ARRAYS.items()],
    module=__name__,
    namespace={"__doc__": "The requirements on a design's code, in one array for each kind."},
)


class Arrays(Struct):
    """A reference or a T2 answer whose entries are still unparsed JSON."""

    components: list[Raw] | None = None
    groups: list[Raw] | None = None
    arrangements: list[Raw] | None = None
    stacks: list[Raw] | None = None

    def by_kind(self) -> dict[Kind, list[Raw]]:
        arrays = {kind: getattr(self, array) or [] for kind, array in ARRAYS.items()}
        check_entry_count(sum(map(len, arrays.values())))
        return arrays


def keyword(value: object) -> object:
    """Normalise the spelling of an axis, rule or mode: `END` and `right` both become `flex-end`."""
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    return SPELLINGS.get(word, word)


def _rect_fields(value: object) -> object:
    """Turn a rect written as `[x, y, width, height]` into an object."""
    if isinstance(value, list) and len(value) == 4:
        return dict(zip(Rect.__struct_fields__, value, strict=True))
    return value


def compile_reference(entries: Iterable[Entry], tree: LayerTree) -> Reference:
    """Lay the entries out as reference.json does, listing for each region the members inside its rect."""
    arrays: dict[str, list[dict[str, Any]]] = {array: [] for array in ARRAYS.values()}
    for entry in entries:
        fields = msgspec.to_builtins(entry)
        if entry.kind == "component":
            fields["rect"] = msgspec.to_builtins(component_rect(entry, tree))
        else:
            fields["rect"] = msgspec.to_builtins(entry.rect)
            fields["member_ids"] = sorted(tree.members(entry))
        arrays[ARRAYS[entry.kind]].append(fields)
    return _validate(arrays)


def component_rect(entry: Entry, tree: LayerTree) -> Rect:
    """Return a Component's rect, or the bounds of its layers if it has none."""
    if entry.rect.area:
        return entry.rect
    return bounds(tree.boxes[layer_id] for layer_id in entry.member_ids if layer_id in tree.boxes)


def read_reference(data: bytes) -> list[Entry]:
    """Parse a reference.json. A file with too many entries is refused before any entry is built."""
    data = checked_json(data)
    if data.count(b"{") > limits.ENTRIES:
        decode_checked(data, Arrays).by_kind()
    try:
        return _entries(decode_checked(data, Reference))
    except InputError:  # It may have been written by hand.
        return reference_entries(decode_checked(data))


def reference_entries(data: object) -> list[Entry]:
    """Read the entries of a parsed reference.json. An entry without an id is named after its kind and index."""
    if not isinstance(data, dict):
        raise InputError(coded("reference_not_object", gettext_noop("A reference must be a JSON object.")))
    try:
        reference = msgspec.convert(data, Reference)
    except msgspec.ValidationError:
        reference = _validate({array: _normalise(data.get(array) or []) for array in ARRAYS.values()})
    return _entries(reference)


def _entries(reference: Reference) -> list[Entry]:
    entries = load_entries(
        [
            msgspec.structs.asdict(item)
            | {"kind": kind, "id": item.id or f"{kind}-{number}", "origins": item.origins or []}
            for kind, array in ARRAYS.items()
            for number, item in enumerate(getattr(reference, array), 1)
        ]
    )
    check_entry_count(len(entries))
    if len({entry.id for entry in entries}) < len(entries):
        # Each array may number its entries on its own.
        entries = [msgspec.structs.replace(entry, id=f"{entry.kind}-{entry.id[:180]}") for entry in entries]
        if len({entry.id for entry in entries}) < len(entries):
            raise InputError(
                coded("duplicate_reference_entry_id", gettext_noop("Two entries of the reference have the same id."))
            )
    for entry in entries:
        for other in entry.alternatives:
            other.type = other.type or entry.type
    return entries


def _validate(arrays: object) -> Reference:
    try:
        return msgspec.convert(arrays, Reference)
    except msgspec.ValidationError as error:
        raise InputError(
            coded("invalid_reference", gettext_noop("The reference is not valid: %(cause)s"), cause=error)
        ) from error


def _normalise(items: object) -> object:
    """Drop the nulls of hand-written entries or alternatives, and normalise their keywords and rects."""
    if not isinstance(items, list):
        return items
    forms: dict[str, Callable[[object], object]] = {"id": str, "rect": _rect_fields, "alternatives": _normalise}
    forms |= dict.fromkeys(("axis", "property", "rule", "mode"), keyword)
    return [
        {name: forms[name](value) if name in forms else value for name, value in item.items() if value is not None}
        if isinstance(item, dict)
        else item
        for item in items
    ]
