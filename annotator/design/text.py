"""Translation for code that runs with or without Django. The web app plugs its catalogue in at start."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def use_translation(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def _(message: str) -> str:
    return _translate(message)


def one_line(text: str) -> str:
    """Names from users' files must not break a line or steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def gettext_noop(message: str) -> str:
    """Mark a message for the catalogue; `_` translates it when it is shown."""
    return message
