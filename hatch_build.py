"""Compiles the translations, and puts the folders that the code reads inside the wheel's `layermark` package."""

from pathlib import Path

from babel.messages import mofile, pofile
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RESOURCES = ("templates", "static", "locale", "fixtures")


class Resources(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        for source in Path(self.root).glob("locale/*/LC_MESSAGES/*.po"):
            with source.open("rb") as text, source.with_suffix(".mo").open("wb") as compiled:
                mofile.write_mo(compiled, pofile.read_po(text))
        if version != "editable":
            build_data["force_include"] |= {folder: f"layermark/{folder}" for folder in RESOURCES}
