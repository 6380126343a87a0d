"""Messages that a worker stored in English, shown in the reader's language.

Results and their cache are the same for every reader, so a cause is found in the catalogue again by its words."""

import re
from functools import cache
from typing import Any

from django import template
from django.conf import settings
from django.utils.translation import get_language, gettext, trans_real

register = template.Library()

PLACEHOLDER = re.compile(r"%\((\w+)\)[+\d.]*[a-z]")
PLACE = re.compile(r"(\S+:\d+: )?")
FEWEST_LETTERS = 6
"""A message with fewer of its own would fit almost any text."""


@register.filter
def retranslate(stored: str | None, depth: int = 3) -> str:
    """`depth` is how far causes within causes are followed."""
    text = stored or ""
    if not (text and depth) or get_language() == settings.LANGUAGE_CODE:
        return text
    if (whole := gettext(text)) != text:
        return whole
    for pattern, message in _patterns(get_language()):
        if found := pattern.fullmatch(text):
            return _filled(gettext(message), found.groupdict(), depth)
    return text


def _filled(message: str, values: dict[str, str], depth: int) -> str:
    for name in values.keys() & {"cause", "kind"}:  # These hold messages themselves.
        place: Any = PLACE.match(values[name])
        values[name] = place[0] + retranslate(values[name][place.end() :], depth - 1)
    return PLACEHOLDER.sub(lambda name: values[name[1]], message.replace("%%", "%"))


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with most words of their own come first. Atomic groups keep a match linear in the text's length."""
    catalogue: Any = trans_real.translation(language)
    patterns = []
    for message in catalogue._catalog.keys():  # noqa: SIM118 It is no mapping.
        start, *parts = PLACEHOLDER.split(message) if isinstance(message, str) else [""]
        names, words = parts[::2], [re.escape(part.replace("%%", "%")) for part in (start, *parts[1::2])]
        letters = sum(map(str.isalpha, "".join(words)))
        if names and len(set(names)) == len(names) and letters >= FEWEST_LETTERS:
            words[-1] += r"\Z"
            groups = (f"(?>(?P<{name}>.*?){after})" for name, after in zip(names, words[1:], strict=True))
            patterns.append((-letters, words[0] + "".join(groups), message))
    return [(re.compile(pattern, re.DOTALL), message) for _letters, pattern, message in sorted(patterns)]
