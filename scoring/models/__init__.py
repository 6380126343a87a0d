from scoring.models.generation import Endpoint, Generation, PaidReply
from scoring.models.releases import Export, FrozenDesign, Reference, Release
from scoring.models.runs import Result, Run, Submission

__all__ = [
    "Endpoint",
    "Export",
    "FrozenDesign",
    "Generation",
    "PaidReply",
    "Reference",
    "Release",
    "Result",
    "Run",
    "Submission",
]
