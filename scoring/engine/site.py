"""All that a page can load. There is no server: the browser's requests are answered from here."""

import mimetypes
import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from annotator.design.files import Folder
from annotator.design.ids import linked_asset_path
from scoring.engine.build import Built
from scoring.engine.outputs import HTML_ENTRY
from scoring.engine.pages import Page

HOST = "page.invalid"
ADDRESS = f"http://{HOST}/"
TAILWIND = {
    "tailwind4": re.compile(r"[^/]+/(npm/|ajax/libs/)?(@tailwindcss/browser|tailwindcss-browser)([@/].*)?"),
    "tailwind3": re.compile(r"cdn\.tailwindcss\.com(/[\d.]*)?"),
}
# The sandbox takes the page's origin away, and with it storage, pop-ups, forms, dialogs and downloads. `connect-src`
# admits only what passes through the engine, so no WebSocket; workers and frames would be out of the engine's sight.
POLICY = (
    "sandbox allow-scripts; default-src http: https: data: blob: 'unsafe-inline' 'unsafe-eval'; "
    f"connect-src {ADDRESS} data: blob:; worker-src 'none'; frame-src 'none'; object-src 'none'; media-src 'none'"
)
REACT_HOST = (
    '<!doctype html><html><head><meta charset="utf-8"><style>body{margin:0}</style>'
    '<link rel="stylesheet" href="/-/library.css"><link rel="stylesheet" href="/-/page.css"></head>'
    '<body><div id="root"></div><script src="/-/page.js"></script></body></html>'
)
TYPES = mimetypes.MimeTypes()  # Python's own table, without the host's.


class Site:
    """An output's files with its design's assets, and the script that runs before the page."""

    def __init__(
        self, files: Mapping[str, bytes], assets: Mapping[str, bytes], prelude: str, script: Callable[[str], str]
    ) -> None:
        self.prelude = prelude
        self.react = "-/page.js" in files
        self.sheets: list[str] = []
        """The page's own style sheets that it has loaded."""
        self._files = Folder.of({**assets, **files})
        self._assets = Folder.of(assets)
        self._by_stem = {PurePosixPath(path).stem: path for path in assets}
        self._script = script

    @classmethod
    def of_html(cls, page: Page, assets: Mapping[str, bytes], script: Callable[[str], str]) -> "Site":
        return cls(_encoded(page.sources) | page.media, assets, script("host"), script)

    @classmethod
    def of_react(
        cls, page: Page, assets: Mapping[str, bytes], script: Callable[[str], str], built: Built, library: Built
    ) -> "Site":
        made = {HTML_ENTRY: REACT_HOST, "-/page.js": built.script, "-/page.css": built.style}
        made["-/library.css"] = library.style
        public = {path.removeprefix("public/"): data for path, data in page.media.items()}
        return cls(public | page.media | _encoded(page.sources | made), assets, library.script, script)

    def answer(self, url: str) -> tuple[str, bytes] | None:
        """A content type and a body, or None for a request that is to fail."""
        parts = urlsplit(url)
        path = unicodedata.normalize("NFC", unquote(parts.path)).lstrip("/")
        if parts.hostname == HOST:
            # A sheet in a folder may still mean the design's assets.
            file = self._files.file(path or HTML_ENTRY) or self._assets.file(path[max(0, path.find("assets/")) :])
        elif tool := next((name for name, form in TAILWIND.items() if form.fullmatch(parts.netloc + parts.path)), None):
            return "text/javascript; charset=utf-8", self._script(tool).encode()
        else:
            # An address from the design's metadata: a downloaded link, or one that ends in an asset's name.
            known = (
                linked_asset_path(url),
                linked_asset_path(unquote(url)),
                self._by_stem.get(PurePosixPath(path).stem),
            )
            file = next(filter(None, map(self._assets.file, filter(None, known))), None)
        if not file:
            return None
        kind, data = TYPES.types_map[True].get(file.suffix, "application/octet-stream"), file.read()
        if (
            kind == "text/css"
            and path != "-/library.css"
            and (text := data.decode(errors="replace")) not in self.sheets
        ):
            self.sheets.append(text)
        return f"{kind}; charset=utf-8", data


def _encoded(sources: Mapping[str, str]) -> dict[str, bytes]:
    return {path: text.encode() for path, text in sources.items()}
