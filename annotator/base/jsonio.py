"""The one place where users' bytes become text and JSON values."""

import json
import re
from array import array
from itertools import accumulate
from typing import Any, TypeVar, overload

import msgspec

from annotator.base import limits
from annotator.base.causes import coded
from annotator.base.errors import InputError
from annotator.base.text import gettext_noop

T = TypeVar("T")

JSON_VALUES = 20_000_000
JSON_CONTAINERS = 5_000_000

# Neither NUL nor half a surrogate pair can be stored as text. Design tools write halves when they shorten a name.
SUSPECT_ESCAPE = re.compile(rb"\\u(?:0000|[dD][89a-fA-F])")
ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\u0000|\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, or the UTF-16 that Windows tools write, and drop any byte order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise not_utf8() from error


def not_utf8() -> InputError:
    return InputError(coded("not_utf8", gettext_noop("The text is not UTF-8. Save the file as UTF-8.")))


@overload
def decode_json(data: bytes) -> Any: ...
@overload
def decode_json(data: bytes, shape: type[T]) -> T: ...
def decode_json(data: bytes, shape: Any = Any) -> Any:
    """Parse JSON and validate it against `shape`. The value holds no NaN, infinity, NUL or lone surrogate."""
    return decode_checked(checked_json(data), shape)


def checked_json(data: bytes) -> bytes:
    """Check JSON against the limits of size and depth, and return it as plain UTF-8."""
    if not data.isascii() or json.detect_encoding(data) != "utf-8":
        data = decode_text(data).encode()
    if b"\\" in data and SUSPECT_ESCAPE.search(data):
        data = ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)
    _check_size(data)
    return data


def decode_checked(data: bytes, shape: Any = Any) -> Any:
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError as error:
        raise InputError(
            coded("unexpected_json", gettext_noop("The JSON is not as expected: %(cause)s"), cause=error)
        ) from error
    except msgspec.DecodeError as error:
        raise _malformed(data, str(error)) from error


def too_many_values() -> InputError:
    return InputError(
        coded("json_too_many_values", gettext_noop("The JSON holds too many values. Export fewer frames at a time."))
    )


def _check_size(data: bytes) -> None:
    """Refuse JSON that would exhaust the stack or the memory, before any of it is built."""
    if len(data) <= min(JSON_VALUES, JSON_CONTAINERS) and data.count(b"{") + data.count(b"[") < limits.JSON_DEPTH:
        return
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = data.translate(STEPS, NOT_STRUCTURE).replace(b'""', b"")
    if len(marks) > 2 * JSON_CONTAINERS or (len(data) > JSON_VALUES and data.count(b",") > JSON_VALUES):
        raise too_many_values()
    steps = b"".join(marks.split(b'"')[::2])
    # Dropping the innermost pairs is much cheaper than adding them up, and takes off one level.
    steps = steps.replace(b"\x01\xff", b"")
    if steps.count(1) >= limits.JSON_DEPTH and max(accumulate(array("b", steps))) >= limits.JSON_DEPTH:
        raise InputError(
            coded(
                "json_too_deep",
                gettext_noop("The JSON is nested more than %(limit)d levels deep."),
                limit=limits.JSON_DEPTH,
            )
        )


def _malformed(data: bytes, message: str) -> InputError:
    if not data.strip():
        return InputError(coded("empty_file", gettext_noop("The file is empty.")))
    found = re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", message)
    if not found:
        return InputError(
            coded("json_cut_short", gettext_noop("The JSON stops before its end: the file is cut short."))
        )
    # The parser names the byte after the first trailing one.
    offset = int(found[2]) - (found[1] == "trailing characters")
    line_start = data.rfind(b"\n", 0, offset) + 1
    return InputError(
        coded(
            "invalid_json",
            gettext_noop("Not valid JSON at line %(line)d, column %(column)d, near “%(text)s”: %(cause)s."),
            line=data.count(b"\n", 0, offset) + 1,
            column=len(data[line_start:offset].decode(errors="replace")) + 1,
            text=" ".join(data[offset : offset + 24].replace(b"\0", b" ").decode(errors="ignore").split()),
            cause=found[1],
        )
    )
