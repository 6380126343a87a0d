"""Source files as lines of coloured text. They stay text: the viewer never parses or runs them."""

import time
from collections.abc import Mapping
from pathlib import PurePosixPath

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType

LEXERS = dict.fromkeys((".ts", ".tsx", ".js", ".jsx", ".mjs"), "tsx") | {
    ".css": "css",
    ".less": "less",
    ".scss": "scss",
    ".html": "html",
    ".json": "json",
    ".md": "markdown",
}
COLOURS = {
    Comment: "comment",
    Keyword: "keyword",
    String: "string",
    Number: "number",
    Name.Tag: "tag",
    Name.Class: "tag",
    Name.Attribute: "attribute",
}
COLOURED_SECONDS = 1.0
COLOURED_CHARACTERS = 300_000
SHOWN_LINES, SHOWN_CHARACTERS = 20_000, 20_000
"""Of a file, and of a line."""

Line = list[tuple[str, str]]
"""Runs of text, each after its colour."""


def highlight(sources: Mapping[str, str]) -> dict[str, list[Line]]:
    """A lexer can be made slow on purpose, so what is left when the time is up stays plain."""
    deadline = time.thread_time() + COLOURED_SECONDS
    return {path: _lines(path, text, deadline) for path, text in sources.items()}


def _lines(path: str, text: str, deadline: float) -> list[Line]:
    *kept, last = text.split("\n", SHOWN_LINES)
    kept.append(last if len(kept) < SHOWN_LINES else "…")
    text = "\n".join(
        line.rstrip("\r") if len(line) <= SHOWN_CHARACTERS else f"{line[:SHOWN_CHARACTERS]}…" for line in kept
    )
    lines: list[Line] = [[]]

    def add(colour: str, run: str) -> None:
        for number, part in enumerate(run.split("\n")):
            if number:
                lines.append([])
            line = lines[-1]
            if line and (line[-1][0] == colour or part.isspace()):
                line[-1] = line[-1][0], line[-1][1] + part
            elif part:
                line.append((colour, part))

    done = 0
    if (lexer := LEXERS.get(PurePosixPath(path).suffix.lower())) and time.thread_time() < deadline:
        for _start, kind, run in get_lexer_by_name(lexer).get_tokens_unprocessed(text[:COLOURED_CHARACTERS]):
            if time.thread_time() > deadline or not text.startswith(run, done):
                break
            add(_colour(kind), run)
            done += len(run)
    add("", text[done:])
    return lines


def _colour(kind: _TokenType | None) -> str:
    while kind and kind not in COLOURS:
        kind = kind.parent
    return COLOURS[kind] if kind else ""
