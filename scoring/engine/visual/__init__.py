"""Visual fidelity: MAE, VES and CV of a render against its design."""

from scoring.engine.visual.blocks import Block
from scoring.engine.visual.fidelity import WORST, DesignSide, Visual, compare, ves

__all__ = ["WORST", "Block", "DesignSide", "Visual", "compare", "ves"]
