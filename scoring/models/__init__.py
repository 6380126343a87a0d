from scoring.models.releases import Export, FrozenDesign, Reference, Release
from scoring.models.runs import Result, Run, Submission

__all__ = ["Export", "FrozenDesign", "Reference", "Release", "Result", "Run", "Submission"]
