"""Where the code's own files and the user's data are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent

RESOURCES = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
"""Holds templates, static files, translations and fixtures: inside the package in a wheel, beside it in a checkout."""


def data_folder() -> Path:
    return Path(os.environ.get("LAYERMARK_DATA") or user_data_path("layermark")).expanduser().resolve()
