"""A target component library: its packages, its catalogue and the names that its components go by."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache, cached_property, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct

from annotator.base.causes import coded
from annotator.base.errors import InputError
from annotator.base.text import gettext_noop
from annotator.design.entries import Entry
from annotator.design.libraries.npm import PackageSet, check_pins, invalid_library

BUILTIN_FOLDER = Path(__file__).with_name("builtin")
BUILTIN = tuple(sorted(path.stem for path in BUILTIN_FOLDER.glob("*.toml") if path.with_suffix(".json").exists()))
LIBRARY_NAME = r"[a-z0-9][a-z0-9._-]{0,63}"
ALWAYS_DROPPED = frozenset({"image", "icon", "avatar"})
MAX_ALIASES = 2_000
EXPORT_PATH = re.compile(r"[\w$]+(\.[\w$]+)*")
PACKAGE_PATH = re.compile(r"@?\w[\w.~-]*(/\w[\w.~-]*)*")
SEPARATORS = re.compile(r"[\s._-]+")

Answer = TypeVar("Answer")
PropKind = Literal["boolean", "enum", "number", "text", "options", "json"]
Framework = Literal["react", "vue"]
FRAMEWORK_PACKAGES: dict[Framework, tuple[str, ...]] = {"react": ("react", "react-dom"), "vue": ("vue",)}


class Prop(Struct, kw_only=True, omit_defaults=True):
    kind: PropKind
    """The kind of form field that edits this prop. `options` is a list of objects, each named by its `label_key`."""
    values: list[str | int | float | bool] = []
    """The allowed values of an enum prop, or suggested values for a prop of another kind."""
    default: Any = UNSET
    doc: str = ""
    signature: str = ""
    """The prop's TypeScript type, if that says more than `kind` does."""
    label_key: str = ""


class Component(Struct, kw_only=True, omit_defaults=True):
    package: str
    """The package that exports this component. The component's name is its export path, as in `Input.TextArea`."""
    doc: str = ""
    props: dict[str, Prop] = {}
    renders: list[str] = []
    """If outputs bring it themselves: the tags, or exports as `package#Name`, of which it must render one."""
    failure: str = ""
    """What it threw when the trial rendered it alone."""

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: prop.default for name, prop in self.props.items() if prop.default is not UNSET}


class Inheritance(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Props that a component sets for the components inside it."""

    parents: str = msgspec.field(name="from")
    to: str = "*"
    props: dict[str, str] = {}
    """Maps each inherited prop to the path of its value in the parent's props."""
    defaults: str = ""
    """The path of an object in the parent's props that holds any of the child's. `{name}` is the child's name."""


class Relations(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a library's components work together. Components are given as names or glob patterns, between spaces."""

    parts: dict[str, str] = {}
    """Maps compound components to those of their parts that are not named after them."""
    spare: str = ""
    """The components that can meet an entry, but are never extras."""
    labels: str = ""
    """The components that put their `label` beside a control, which then counts with that label."""
    inherits: list[Inheritance] = []
    same_values: dict[str, str] = {}
    """Maps each value of an enum prop that is only another name to the value that it means."""
    only_own_packages: bool = False
    """Whether even a whole project may import only the library's packages and a router."""


class Library(PackageSet, kw_only=True, omit_defaults=True, dict=True):
    """One fixed version of a component library. Outputs may import any of `packages`, which include its framework."""

    name: Annotated[str, Meta(max_length=64)]
    icon_packages: list[str] = []
    """Packages whose every export has the type `icon`."""
    components: dict[str, Component] = {}
    aliases: dict[str, str] = {}
    """Maps each alias to the name of the component that it stands for."""
    plain_containers: list[str] = []
    framework: Framework = "react"
    sheets: list[str] = []
    """The style sheets in its packages that every page gets."""
    provider: str = ""
    """The component that every page is rendered in."""
    plugin: str = ""
    """The function that makes the Vue plug-in which every page gets, as `package#name`."""
    subpaths: list[str] = []
    """Paths in its packages that pages often import, which are therefore bundled with it."""
    tailwind: str = ""
    """The Tailwind 4 source for a page that has no Tailwind set-up of its own."""
    instructions: str = ""
    """What a prompt tells a model about writing pages with this library."""
    relations: Relations | None = None
    """Those of a team's own recipe. The built-in recipes' relations belong to the scoring rules."""

    @property
    def modules(self) -> set[str]:
        """The packages, and the paths in them, that are bundled with it."""
        return {*self.packages, *self.subpaths}

    @property
    def own_components(self) -> bool:
        """Whether outputs bring the components themselves, in `components/ui`."""
        return any(component.renders for component in self.components.values())

    def canonical(self, name: str) -> str:
        """Normalise a component type's name and resolve aliases. Two types are the same if this gives the same
        string."""
        key = name_key(name)
        return self._alias_keys.get(key, key)

    def value_key(self, entry: Entry) -> tuple[str | None, ...]:
        """Return an entry's type, axis, rule and mode, in a form that is equal for entries that ask for the same."""
        return self.canonical(entry.type), entry.axis, entry.rule, entry.mode

    def dropped(self, name: str) -> bool:
        """Return whether components of this type are left out of every count, as icons and plain containers are."""
        return (key := self.canonical(name)) in ALWAYS_DROPPED or key in self._plain_keys

    def is_plain(self, name: str) -> bool:
        """Return whether this type is a plain layout container, such as `Flex` or `Space`."""
        return self.canonical(name) in self._plain_keys

    def spelling(self, name: str) -> str | None:
        """Return the catalogue's spelling of a component type or alias, or None if the type is not in the catalogue."""
        return self._spellings.get(self.canonical(name))

    def component(self, name: str) -> Component | None:
        return self.components.get(self.spelling(name) or "")

    def defaults(self, name: str) -> dict[str, Any]:
        """Return the default value of each prop of a component type, for the props that have one."""
        component = self.component(name)
        return component.defaults if component else {}

    def checked(self, aliases: dict[str, str]) -> dict[str, str]:
        """Validate aliases and return them sorted. Each must point directly at a catalogue component or a dropped
        type."""
        if len(aliases) > MAX_ALIASES:
            raise InputError(
                coded(
                    "too_many_aliases", gettext_noop("A library can have at most %(limit)d aliases."), limit=MAX_ALIASES
                )
            )
        targets = {name: name for name in ALWAYS_DROPPED} | self._spellings
        keys = {name_key(alias): name_key(name) for alias, name in aliases.items()}
        for alias, name in aliases.items():
            key, target, names = name_key(alias), name_key(name), {"alias": alias[:100], "name": name[:100]}
            if not key or len(alias) > 100 or not alias.isprintable():
                raise InputError(
                    coded(
                        "bad_alias",
                        gettext_noop("“%(alias)s” cannot be an alias: it must be a name of up to 100 letters."),
                        **names,
                    )
                )
            if target not in targets:
                raise InputError(
                    coded(
                        "alias_target_unknown",
                        gettext_noop("The alias %(alias)s leads to %(name)s, which is not in the catalogue."),
                        **names,
                    )
                )
            if target in keys:
                raise InputError(
                    coded(
                        "alias_of_alias",
                        gettext_noop("The alias %(alias)s leads to %(name)s, which is itself an alias."),
                        **names,
                    )
                )
            if keys[key] != target:
                raise InputError(
                    coded(
                        "duplicate_alias",
                        gettext_noop("The alias %(alias)s is given twice, for different components."),
                        **names,
                    )
                )
        return {alias.strip(): targets[name_key(name)] for alias, name in sorted(aliases.items())}

    @cached_property
    def _alias_keys(self) -> dict[str, str]:
        return {name_key(alias): name_key(name) for alias, name in self.aliases.items()}

    @cached_property
    def _plain_keys(self) -> frozenset[str]:
        return frozenset(map(self.canonical, self.plain_containers))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name_key(name): name for name in self.components}


class NamedLibrary(Library):
    """A library that a bundle only names, because the project into which it is imported has it."""


NO_LIBRARY = Library(name="")
"""The empty library, which is used for a design that targets none."""


def cached_per_library(compute: Callable[[Library], Answer]) -> Callable[[Library], Answer]:
    """Keep a function's answer on the library itself. `functools.cache` cannot, because libraries are not hashable."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def cached(library: Library) -> Answer:
        if key not in (known := vars(library)):
            known[key] = compute(library)
        return known[key]

    return cached


def name_key(name: str) -> str:
    return (name if name.isalnum() else SEPARATORS.sub("", name)).casefold()


def matches(name: str, patterns: str) -> bool:
    """Return whether a component's name fits one of some glob patterns, which are separated by spaces."""
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def package_of(specifier: str) -> str:
    """Return the package that an import's specifier leads into."""
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


@cache
def builtin_library(name: str) -> Library:
    if name not in BUILTIN:
        raise InputError(
            coded(
                "unknown_built_in_library",
                gettext_noop("There is no built-in library “%(name)s”. There are: %(names)s."),
                name=name,
                names=", ".join(BUILTIN),
            )
        )
    return msgspec.json.decode((BUILTIN_FOLDER / f"{name}.json").read_bytes(), type=Library)


def read_library(data: object) -> Library:
    """Validate the parsed JSON of a bundle's `libraries/<name>.json`, and return its library."""
    try:
        library = msgspec.convert(data, Library)
    except msgspec.ValidationError as error:
        raise invalid_library(error) from error
    check_name(library.name)
    check_pins(library)
    for path, component in library.components.items():
        if not (component.renders or component.package in library.modules) or not EXPORT_PATH.fullmatch(path):
            raise InputError(
                coded(
                    "not_a_library_export",
                    gettext_noop("%(name)s is not an export of one of the library's packages."),
                    name=path[:100],
                )
            )
    check_paths(library)
    return library


def check_paths(library: Library) -> None:
    """Refuse a library whose sheets, subpaths, primitives, plug-in or provider lie outside its packages."""
    primitives = [made.partition("#")[0] for one in library.components.values() for made in one.renders if "#" in made]
    primitives += [library.plugin.partition("#")[0]] if library.plugin else []
    wrong = [
        path
        for path in (*library.sheets, *library.subpaths, *primitives)
        if package_of(path) not in library.packages or not PACKAGE_PATH.fullmatch(path)
    ]
    if library.provider and library.provider not in library.components:
        wrong.append(library.provider)
    if wrong:
        raise InputError(
            coded(
                "not_in_library_packages",
                gettext_noop("The library's packages do not hold %(names)s."),
                names=", ".join(wrong)[:500],
            )
        )


def encode_library(library: Library) -> bytes:
    """Encode a library as JSON. Keys keep their order, since forms show the most used props first."""
    return msgspec.json.encode(library)


def check_name(name: str) -> None:
    if not re.fullmatch(LIBRARY_NAME, name):
        raise InputError(
            coded(
                "bad_library_name",
                gettext_noop(
                    "A library cannot be called “%(name)s”. Use up to 64 lowercase letters, digits, dots and hyphens."
                ),
                name=name,
            )
        )
