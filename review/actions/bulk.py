"""Changing many annotations in a few queries."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from annotator.models import Annotation, Design, Event, Project, User

BATCH = 500


def chosen(project: Project, designs: QuerySet[Design]) -> QuerySet[Annotation]:
    active = Design.objects.filter(project=project, pk__in=designs.values("pk")).active()
    return Annotation.objects.filter(design__in=active)


def locked(rows: QuerySet[Annotation]) -> list[tuple[int, int]]:
    """Each annotation's id and its design's."""
    return list(rows.select_for_update(of=["self"]).values_list("pk", "design"))


def update(found: list[tuple[int, int]], **values: Any) -> None:
    for start in range(0, len(found), BATCH):
        Annotation.objects.filter(pk__in=[pk for pk, _design in found[start : start + BATCH]]).update(**values)


def log(actor: User, project: Project, found: Iterable[tuple[int, int]], verb: str, **data: Any) -> None:
    events = (
        Event(project=project, design_id=design, annotation_id=pk, actor=actor, verb=verb, data=data)
        for pk, design in found
    )
    Event.objects.bulk_create(events, batch_size=BATCH)
