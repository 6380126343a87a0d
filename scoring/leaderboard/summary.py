"""What a finished run keeps for the leaderboard, which therefore reads none of its results."""

import zlib
from typing import cast

import msgspec
import numpy as np
from msgspec import Struct

from annotator import blobs
from scoring.engine.results import Task
from scoring.leaderboard.statistics import Estimate, Numbers, design_row, estimates
from scoring.models import Result, Run


class Summary(Struct):
    task: Task
    scores: dict[str, Estimate]
    """Over all designs, by column key."""
    designs: int
    rows_blob: str
    """Kept apart, so that the tables open equally fast for any number of designs."""

    def rows(self) -> Numbers:
        """One for each design, in the order of their ids."""
        return np.frombuffer(zlib.decompress(blobs.read(self.rows_blob)), "<f8").reshape(self.designs, -1)


_decode = msgspec.msgpack.Decoder(Summary).decode


def task_of(run: Run) -> Task:
    return cast(Task, run.submission.task)


def summarize(run: Run) -> bytes:
    """For `Run.board`, once every result is in."""
    task = task_of(run)
    results = run.results.values_list("design__key", "status", "counts", "visual", "quality").iterator(1000)
    by_key = {
        key: design_row(task, status != Result.Status.MISSING, counts, visual | quality)
        for key, status, counts, visual, quality in results
    }
    rows = np.array([by_key[key] for key in sorted(by_key)], "<f8")
    blob = blobs.put(zlib.compress(rows.tobytes()))
    return msgspec.msgpack.encode(Summary(task, estimates([(task, rows)])[0], len(rows), blob))


def summary_of(run: Run) -> Summary:
    return _decode(run.board or b"")
