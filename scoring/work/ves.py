"""Filling in VES from stored renders, once the encoder's weights are there."""

from typing import Any

import msgspec

from annotator import blobs
from annotator.base.causes import (
    coded,
    get_message,
)
from annotator.base.text import gettext_noop
from annotator.errors import Refused
from annotator.models import Job
from scoring.engine.scorer import shared_scorer
from scoring.models import Run
from scoring.work.results import score_fields, summary_fields


def available() -> bool:
    from scoring.engine.visual.encoder import EncoderUnavailable, weights_path

    try:
        return bool(weights_path())
    except EncoderUnavailable:
        return False


def fill_in(job: Job) -> dict[str, Any]:
    run = Run.objects.select_related("submission", "release").get(pk=job.params["run"])
    ids = list(run.results.exclude(ves_unavailable="").values_list("pk", flat=True))
    for done, pk in enumerate(ids, 1):
        row = run.results.filter(pk=pk)
        result = row.get()
        filled = shared_scorer().fill_ves(result.design.load(), result.explained(), blobs.read(result.render))
        if cause := get_message(filled, "ves_unavailable"):
            raise Refused(
                coded("ves_still_unavailable", gettext_noop("VES is still unavailable: %(cause)s"), cause=cause)
            )
        explanation = blobs.put(msgspec.msgpack.encode(filled))
        row.update(**score_fields(filled) | {"reward": result.reward, "explanation": explanation})
        job.report(done, len(ids))
    Run.objects.filter(pk=run.pk).update(**summary_fields(run))
    return {"run": run.pk, "url": run.get_absolute_url()}
