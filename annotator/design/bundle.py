"""Reading a bundle, one design at a time. `bundle_writer` writes them."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from annotator.base.causes import coded, placed
from annotator.base.errors import InputError
from annotator.base.files import Content, File, Folder, open_files
from annotator.base.jsonio import checked_json, decode_json
from annotator.base.structs import decode_loosely
from annotator.base.text import gettext_noop
from annotator.design.entries import Entry
from annotator.design.ids import check_id, id_key
from annotator.design.layers import Layer, read_layers, stored_layers
from annotator.design.libraries.library import BUILTIN, NO_LIBRARY, Library, NamedLibrary, builtin_library, read_library
from annotator.design.members import LayerTree
from annotator.design.reference import read_reference

MANIFEST, LAYERS, IMAGE, REFERENCE = "manifest.json", "layers.json", "image.png", "reference.json"
STRICT_FIELDS = frozenset({"library", "tags", "files"})
"""The optional manifest fields that must be valid if they are present."""
CONTENT_FOLDERS = ("designs", "libraries")

T = TypeVar("T")


class BundleError(InputError):
    """A fault in the bundle itself, which is never blamed on the output that is being scored."""


class Listing(Struct, kw_only=True, omit_defaults=True):
    """One design's record in the manifest."""

    id: str
    library: str | None = None
    tags: dict[str, str | int | float | bool] | None = None
    name: str = ""
    collection: str = ""
    source: str = ""
    """The frame's origin, such as `<file key>/<node id>`, by which an import recognises a frame that it already has."""
    source_url: str = ""
    model_labelled: list[str] = []
    """The tags whose values a model proposed."""
    description: str = ""
    """A model's description of the design."""


class Manifest(Struct, kw_only=True):
    """A bundle's table of contents."""

    format: Literal["layermark-bundle"]
    version: Literal[1]
    name: str = ""
    designs: list[Listing]
    about: dict[str, Any] = {}
    """Facts about the whole set, such as its licence and credits."""
    files: dict[str, str] = {}
    """The SHA-256 of every other file, by path. A bundle written by hand needs none."""


class cached_part(cached_property[T]):
    """A cached property without a lock.

    Python 3.11's shares one among all instances, so a slow read would block other threads.
    """

    def __init__(self, read: Callable[[Any], T]) -> None:
        super().__init__(read)
        self.lock = nullcontext()


class BundleDesign:
    """One design of a bundle. Each part is read, checked and parsed on first use."""

    def __init__(self, listing: Listing, files: Folder, library: Callable[[], Library]) -> None:
        self.listing = listing
        self.id = listing.id
        self.files = files
        """The contents of the folder `designs/<id>/`."""
        self._library = library

    @classmethod
    def of(
        cls,
        listing: Listing,
        *,
        layers: Content,
        reference: Content = b"{}",
        image: Content | None = None,
        assets: Mapping[str, Content] | None = None,
        library: Library = NO_LIBRARY,
    ) -> "BundleDesign":
        """Build a design from stored bytes, or from functions that fetch them. Asset paths start with `assets/`."""
        files = {**(assets or {}), LAYERS: layers, REFERENCE: reference} | ({IMAGE: image} if image else {})
        listing = msgspec.structs.replace(listing, library=library.name or None)
        return cls(listing, Folder.of(files), lambda: library)

    @property
    def tags(self) -> dict[str, str]:
        return tag_texts(self.listing)

    @property
    def library(self) -> Library:
        """The design's component library, or `NO_LIBRARY` if it has none."""
        return self._library()

    @property
    def layers_file(self) -> bytes:
        with _errors_naming(f"designs/{self.id}/{LAYERS}"):
            return _required_file(self.files, LAYERS).read()

    @cached_part
    def root(self) -> Layer:
        with _errors_naming(f"designs/{self.id}/{LAYERS}"):
            return read_layers(self.layers_file)

    @cached_part
    def tree(self) -> LayerTree:
        return LayerTree(self.root)

    @cached_part
    def entries(self) -> list[Entry]:
        with _errors_naming(f"designs/{self.id}/{REFERENCE}"):
            return read_reference(_required_file(self.files, REFERENCE).read())

    @property
    def image(self) -> bytes | None:
        file = self.files.file(IMAGE)
        return file.read() if file else None

    @cached_part
    def assets(self) -> dict[str, File]:
        """The design's assets, keyed by the path `assets/...` that a page loads them from."""
        folder = self.files.folder("assets")
        return {f"assets/{path}": file for path, file in folder.walk()} if folder else {}


class StoredDesign(BundleDesign):
    """A design of a project, whose layers were checked when it was imported."""

    @cached_part
    def root(self) -> Layer:
        return stored_layers(self.layers_file)


class Bundle:
    """An open bundle, of which only the manifest has been read.

    Reading a file with a wrong checksum raises `BundleError`.
    """

    def __init__(self, folder: Folder) -> None:
        folder = folder.unwrapped()
        with _errors_naming(MANIFEST):
            self.manifest = decode_loosely(
                checked_json(_required_file(folder, MANIFEST).read()), Manifest, STRICT_FIELDS
            )
            self.listings = _by_id(self.manifest.designs)
            self.files = _checksummed_folder(folder, self._sums) if self.manifest.files else folder
        self.name = self.manifest.name or folder.name
        self._libraries: dict[str | None, Library] = {None: NO_LIBRARY, "": NO_LIBRARY}

    def __len__(self) -> int:
        return len(self.listings)

    def __iter__(self) -> Iterator[BundleDesign]:
        """Yield the designs in the manifest's order. The bundle keeps no reference to what they parse."""
        return map(self.design, self.listings)

    def design(self, design_id: str) -> BundleDesign:
        listing = self.listings[design_id]
        files = self.files.folder(f"designs/{design_id}") or Folder.of({})
        return BundleDesign(listing, files, partial(self.library, listing.library))

    def library(self, name: str | None) -> Library:
        """Return the bundle's library of this name, or else the built-in one."""
        if name not in self._libraries:
            path = f"libraries/{name}.json"
            with _errors_naming(path):
                file = self.files.file(path)
                self._libraries[name] = read_library(decode_json(file.read())) if file else builtin_library(str(name))
        return self._libraries[name]

    def library_or_name(self, name: str | None) -> Library:
        """Return a library as `library` does, or only its name if the bundle lacks it and it is not built in."""
        if name and name not in BUILTIN and not self.files.file(f"libraries/{name}.json"):
            return NamedLibrary(name=name)
        return self.library(name)

    @cached_property
    def hash(self) -> str:
        return content_hash(
            self.listings.values(),
            self._sums or {path: sha256(file.read()) for path, file in self._content_files()},
        )

    def verify(self) -> None:
        """Check every listed file against its checksum, including files that the current task does not read."""
        for path in self.manifest.files:
            with _errors_naming(path):
                _required_file(self.files, path).read()

    @cached_property
    def _sums(self) -> dict[str, str]:
        return {unicodedata.normalize("NFC", path): digest.lower() for path, digest in self.manifest.files.items()}

    def _content_files(self) -> Iterator[tuple[str, File]]:
        for name in CONTENT_FOLDERS:
            if folder := self.files.folder(name):
                yield from ((f"{name}/{path}", file) for path, file in folder.walk())


@contextmanager
def open_bundle(source: Path | str | IO[bytes], name: str = "") -> Iterator[Bundle]:
    """Open the bundle in a folder or a zip."""
    with open_files(source, name) as folder:
        yield Bundle(folder)


def content_hash(listings: Iterable[Listing], checksums: Mapping[str, str]) -> str:
    """Hash a bundle's ids, tags, designs and libraries. Its name, dataset card and schemas are not covered."""
    designs = sorted((listing.id, listing.library or "", sorted(tag_texts(listing).items())) for listing in listings)
    files = sorted(item for item in checksums.items() if item[0].partition("/")[0] in CONTENT_FOLDERS)
    return sha256(msgspec.json.encode([designs, files]))


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def tag_texts(listing: Listing) -> dict[str, str]:
    tags = listing.tags or {}
    return {name: tag if isinstance(tag, str) else msgspec.json.encode(tag).decode() for name, tag in tags.items()}


def _by_id(listings: list[Listing]) -> dict[str, Listing]:
    seen = set()
    for listing in listings:
        listing.id = unicodedata.normalize("NFC", listing.id)
        check_id(listing.id)
        if id_key(listing.id) in seen:
            raise InputError(
                coded("duplicate_design_id", gettext_noop("Two designs have the id “%(id)s”."), id=listing.id)
            )
        seen.add(id_key(listing.id))
    return {listing.id: listing for listing in listings}


def _checksummed_folder(root: Folder, sums: Mapping[str, str]) -> Folder:
    """Build a folder of the manifest's files, in which reading a missing or altered file raises an error."""
    return Folder.of({path: partial(_read_checked, root, path, digest) for path, digest in sums.items()})


def _read_checked(root: Folder, path: str, digest: str) -> bytes:
    with _errors_naming(path):
        data = _required_file(root, path).read()
        if sha256(data) != digest:
            raise InputError(
                coded(
                    "checksum_mismatch",
                    gettext_noop("The file does not match its checksum: it was changed after the bundle was exported."),
                )
            )
        return data


def _required_file(folder: Folder, path: str) -> File:
    if file := folder.file(path):
        return file
    raise InputError(coded("bundle_lacks_file", gettext_noop("The bundle lacks this file.")))


@contextmanager
def _errors_naming(path: str) -> Iterator[None]:
    try:
        yield
    except BundleError:
        raise
    except InputError as error:
        raise BundleError(placed(path, error)) from error
