"""Where the code's own files and the user's data are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent

RESOURCES = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
"""Holds templates, static files, translations and fixtures: inside the package in a wheel, beside it in a checkout."""

ADDRESS_FILE = "address"
"""In the data folder: where `serve` last listened, for the links that other commands print."""


def data_folder() -> Path:
    return Path(os.environ.get("LAYERMARK_DATA") or user_data_path("layermark")).expanduser().resolve()


def demo_folder() -> Path:
    """Apart from the default, or a later `import` or `backup` would work on the demo without saying so."""
    return user_data_path("layermark-demo")
