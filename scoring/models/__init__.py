from scoring.models.curation import DesignFlag, Embedding, Sample, Screening
from scoring.models.generation import Endpoint, Generation, PaidReply
from scoring.models.releases import Export, FrozenDesign, Reference, Release
from scoring.models.runs import Result, Run, Submission

__all__ = [
    "DesignFlag",
    "Embedding",
    "Endpoint",
    "Export",
    "FrozenDesign",
    "Generation",
    "PaidReply",
    "Reference",
    "Release",
    "Result",
    "Run",
    "Sample",
    "Screening",
    "Submission",
]
