"""A small design with valid entries, and where the larger samples are."""

import json
from pathlib import Path

import pytest

from annotator.design.entries import dump_entries
from annotator.design.reference import reference_entries

ROOT = Path(__file__).parent.parent
CONFORMANCE = ROOT / "tests/conformance"
REAL = ROOT.parent / "shared/real"
needs_real = pytest.mark.skipif(not REAL.is_dir(), reason="the real designs are not beside the checkout")

PASSWORD = "correct horse battery"

_EXACT = CONFORMANCE / "t1/bundle/designs/exact"
LAYERS = json.loads((_EXACT / "layers.json").read_bytes())["root"]
IMAGE = (_EXACT / "image.png").read_bytes()
REFERENCE = json.loads((_EXACT / "reference.json").read_bytes())
ENTRIES = dump_entries(reference_entries(REFERENCE))
T1_REPLY = (CONFORMANCE / "t1/outputs/exact.txt").read_text(encoding="utf-8")
"""A page that meets every one of `ENTRIES`."""
