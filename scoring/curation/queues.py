"""Which designs there are to screen, and which may be sampled."""

from collections import defaultdict

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from annotator.models import Design, Project, Tag
from scoring.curation.labels import LABELS, NEVER_SAMPLED_QUALITY, QUALITY
from scoring.curation.sampling import Labels
from scoring.models.curation import DesignFlag

FLAGGED = Q(Exists(DesignFlag.objects.filter(design=OuterRef("pk"))))
QUEUES = {
    "open": (_("To screen"), Q(screening=None)),
    "flagged": (_("Flagged, to screen"), Q(screening=None) & FLAGGED),
    "kept": (_("Kept"), Q(screening__keep=True)),
    "dropped": (_("Dropped"), Q(screening__keep=False)),
}


def curated(project: Project) -> QuerySet[Design]:
    return Design.objects.active().filter(project=project).order_by("pk")


def not_dropped(project: Project) -> QuerySet[Design]:
    return curated(project).exclude(screening__keep=False)


def queue(project: Project, name: str) -> QuerySet[Design]:
    return curated(project).filter(QUEUES[name][1])


def queue_sizes(project: Project) -> dict[str, int]:
    return curated(project).aggregate(**{name: Count("pk", filter=rule) for name, (_title, rule) in QUEUES.items()})


def following(designs: QuerySet[Design], design: Design) -> Design | None:
    return designs.filter(pk__gt=design.pk).first() or designs.exclude(pk=design.pk).first()


def sampling_pool(project: Project) -> dict[str, Labels]:
    """Kept designs, and those that came with all four labels and have no flag; never those of the lowest quality."""
    designs = curated(project).filter(Q(screening__keep=True) | (Q(screening=None) & ~FLAGGED))
    tags: dict[int, dict[str, str]] = defaultdict(dict)
    rows = Tag.objects.filter(design__project=project, name__in=[label.name for label in LABELS])
    for pk, name, value in rows.values_list("design", "name", "value"):
        tags[pk][name] = value
    return {
        key: tuple(label.spelled(tags[pk].get(label.name, "")) for label in LABELS)
        for pk, key, kept in designs.values_list("pk", "key", "screening__keep")
        if (kept or len(tags[pk]) == len(LABELS)) and tags[pk].get(QUALITY.name) != NEVER_SAMPLED_QUALITY
    }
