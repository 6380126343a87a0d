"""Finding a T2 answer in a reply: the last complete JSON object that has one of the four arrays."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Raw

from annotator.base.causes import coded
from annotator.base.errors import InputError
from annotator.base.jsonio import decode_json
from annotator.base.text import gettext_noop
from annotator.design.entries import KINDS, Kind, check_entry_count
from annotator.design.reference import ARRAYS

MOST_BRACES = 500_000
MOST_OBJECTS = 100

KIND_OF_KEY = {f"{kind}s": kind for kind in KINDS} | {array: kind for kind, array in ARRAYS.items()}
ARRAY_KEY = re.compile(rf'"(?:{"|".join(KIND_OF_KEY)})"\s*+:', re.IGNORECASE)
OBJECT_START = re.compile(r"""\{\s*+(?:["}/]|'\w++'\s*+:)""")
# The last group is a brace, or what no JSON holds outside a string: a fence, a string's broken end or the text's end.
NEXT_BRACE = re.compile(r'(?P<between>(?:[^"{}`~]++|"(?:[^"\\\n]|\\.)*+")*+)(?P<mark>.|\Z)', re.DOTALL)
BEFORE_VALUE = re.compile(r'(?:[\[,]|"\s*:)\Z|\A\Z')
LINE_END = re.compile(r"[ \t]*+(?:```|\n|\Z)")
EMPTY = re.compile(r"\{\s*+\}")


class Array(NamedTuple):
    kind: Kind
    key: str
    """The array's name as the reply spells it."""
    items: list[Raw]


def find_arrays(text: str) -> tuple[int, list[Array]]:
    """Return where the answer starts in a reply, and its arrays."""
    spans = list(_objects(text))
    named = [span for span in spans if ARRAY_KEY.search(text, *span)]
    faults: list[InputError] = []
    quoted = None
    for start, end in reversed(named[-MOST_OBJECTS:]):
        try:
            arrays = _arrays(_decode(text, start, end))
        except InputError as fault:
            faults.append(fault)
            continue
        if any(array.items for array in arrays) or (arrays and LINE_END.match(text, end)):
            return start, arrays
        if arrays:  # Empty arrays in the middle of a sentence are more likely a remark than the answer.
            quoted = quoted or (start, arrays)
    if faults:
        raise faults[0]
    if quoted:
        return quoted
    if not spans:
        raise InputError(
            coded("answer_without_json", gettext_noop("The answer holds no JSON object, alone or in a code fence."))
        )
    start, end = spans[-1]
    if EMPTY.fullmatch(text, start, end) and LINE_END.match(text, end):
        return start, []
    keys = ", ".join(list(_decode(text, start, end))[:8])[:200]
    raise InputError(
        coded(
            "answer_without_arrays",
            gettext_noop("The answer has none of the arrays %(arrays)s. Its keys are: %(keys)s."),
            arrays=", ".join(ARRAYS.values()),
            keys=keys or coded("nothing", gettext_noop("nothing")),
        )
    )


def _objects(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each outermost JSON object, whether it is well formed, malformed or cut short."""
    position = braces = 0
    if whole := _only_object(text):
        yield whole
        position = whole[1]
    while opening := OBJECT_START.search(text, position):
        position, depth = opening.start() + 1, 1
        while depth:
            step = NEXT_BRACE.match(text, position)
            assert step
            if (braces := braces + 1) > MOST_BRACES:
                raise InputError(coded("answer_too_intricate", gettext_noop("The answer holds too many objects.")))
            nested = step["mark"] == "{" and BEFORE_VALUE.search(step["between"].strip()[-9:])
            if not nested and step["mark"] != "}":
                position = step.start("mark")
                break
            position, depth = step.end(), depth + (1 if nested else -1)
        yield opening.start(), position


def _only_object(text: str) -> tuple[int, int] | None:
    """Return the span from the first object to the last brace, if it is well formed. Most replies need no more."""
    if (opening := OBJECT_START.search(text)) and 2 * text.count("{") <= MOST_BRACES:
        start, end = opening.start(), text.rfind("}") + 1
        with suppress(msgspec.DecodeError, RecursionError):
            msgspec.json.decode(text[start:end], type=Raw)
            return start, end
    return None


def _decode(text: str, start: int, end: int) -> dict[str, Raw]:
    # The blank lines make an error name its line in the whole reply.
    return decode_json(b"\n" * text.count("\n", 0, start) + text[start:end].encode(), dict[str, Raw])


def _arrays(answer: dict[str, Raw]) -> list[Array]:
    """Return an object's arrays, or those of the one object that it wraps."""
    if not any(key.lower() in KIND_OF_KEY for key in answer):
        texts = (bytes(value).decode() for value in answer.values())
        wrapped = [text for text in texts if text.startswith("{") and ARRAY_KEY.search(text)]
        answer = msgspec.json.decode(wrapped[0], type=dict[str, Raw]) if len(wrapped) == 1 else {}
    arrays = []
    for key, value in answer.items():
        if kind := KIND_OF_KEY.get(key.lower()):
            try:
                arrays.append(Array(kind, key, msgspec.json.decode(value, type=list[Raw] | None) or []))
            except msgspec.ValidationError as error:
                cause = f"{error} - at `$.{key}`"
                raise InputError(
                    coded("invalid_answer", gettext_noop("The answer is not valid: %(cause)s"), cause=cause)
                ) from error
    check_entry_count(sum(len(array.items) for array in arrays))
    return sorted(arrays, key=lambda array: KINDS.index(array.kind))
