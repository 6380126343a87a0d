"""An annotation: the entries on one version of a design, and their state in the review workflow."""

from collections import Counter
from itertools import product
from typing import Self

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.design.entries import KINDS, Entry, dump_entries, load_entries
from annotator.models.accounts import User
from annotator.models.designs import Design, DesignVersion
from annotator.models.projects import STAFF, Project, Role

UNSUBMITTED = ~Q(state="submitted")
ASSIGNABLE = Q(state__in=["draft", "returned"]) | Q(state="submitted", assignee=None, blind=False)
"""Matches the annotations that can be given an annotator, including submitted work whose author has left."""


def _either_side(condition: Q) -> Exists:
    return Exists(Annotation.objects.filter(condition, design=OuterRef("design"), blind=True))


def readable_by(user: User) -> Q:
    """Build the condition under which the user may also read the entries of an annotation that is listed for them."""
    return Q(blind=False) | Q(assignee=user) | ~Q(_either_side(UNSUBMITTED))


def progress() -> Case:
    """Select the state of a design, given its annotation for release. A blind pair is as far as its slower side."""
    states = ("set_aside", "returned", "draft")
    slower = (When(_either_side(Q(state=state)), then=Value(state)) for state in states)
    return Case(When(blind=False, then="state"), *slower, default="state", output_field=models.CharField())


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def for_user(self, user: User) -> Self:
        """Keep the annotations whose entries the user may read.

        A blind one is its author's alone until both sides submit.
        """
        return self._shown(user, Q(assignee=user) | UNSUBMITTED)

    def listed_for(self, user: User) -> Self:
        """Keep the annotations whose state and people the user may see.

        Staff see all but the other side of a blind pair.
        """
        return self._shown(user, Q(assignee=user))

    def _shown(self, user: User, hiding: Q) -> Self:
        """Hide others' blind annotations, except from reviewers when neither side of the pair matches `hiding`."""
        reviews = Q(design__project__in=Project.objects.for_user(user, Role.REVIEWER))
        return self.filter(
            Q(blind=False) | Q(assignee=user) | (reviews & ~_either_side(hiding)),
            design__project__in=Project.objects.for_user(user, *STAFF),
            design__deleted_at=None,
        )

    def lock(self, annotation: "Annotation") -> "Annotation":
        """Reload the annotation and lock its row until the transaction ends."""
        rows = self.select_for_update(of=["self"]).select_related("design__project", "design_version")
        return rows.get(pk=annotation.pk)


class Annotation(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft", _("Not submitted")
        SUBMITTED = "submitted", _("Submitted")
        RETURNED = "returned", _("Returned")
        APPROVED = "approved", _("Approved")
        SET_ASIDE = "set_aside", _("Set aside")
        SETTLED = "settled", _("Settled")
        """The state of a pair's second side once it is merged, or of the side that a dissolved pair dropped."""

    EDITABLE = (State.DRAFT, State.RETURNED)
    ENTRY_FIELDS = ("entries", "version", "updated_at", *map("_".join, product(KINDS, ("count", "optional"))))
    """The fields that `set_entries` changes."""

    design = models.ForeignKey(Design, models.CASCADE, related_name="annotations")
    design_version = models.ForeignKey(DesignVersion, models.PROTECT, related_name="annotations")
    state = models.CharField(max_length=12, choices=State, default=State.DRAFT)
    version = models.PositiveIntegerField(default=0)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="annotations")
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="reviews")
    for_release = models.BooleanField(default=True)
    blind = models.BooleanField(default=False)
    updated_at = models.DateTimeField(default=timezone.now)

    # Kept by `set_entries`, so that lists and statistics read no entries.
    component_count = models.PositiveIntegerField(default=0)
    group_count = models.PositiveIntegerField(default=0)
    alignment_count = models.PositiveIntegerField(default=0)
    position_count = models.PositiveIntegerField(default=0)
    component_optional = models.PositiveIntegerField(default=0)
    group_optional = models.PositiveIntegerField(default=0)
    alignment_optional = models.PositiveIntegerField(default=0)
    position_optional = models.PositiveIntegerField(default=0)

    last_save = models.CharField(max_length=64, blank=True)
    """The editor's id for the latest write, by which a retry is recognised."""
    dismissed = models.JSONField(default=list)
    """The ids of suggestions that the author turned down."""
    entries = models.JSONField(default=list)

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["design"], condition=Q(for_release=True), name="one_annotation_for_release")
        ]
        indexes = [models.Index(fields=["state", "assignee"])]

    @property
    def entry_count(self) -> int:
        return sum(getattr(self, f"{kind}_count") for kind in KINDS)

    def get_entries(self) -> list[Entry]:
        return load_entries(self.entries)

    def set_entries(self, entries: list[Entry]) -> None:
        """Replace the entries, advance the version and update the counts. The calling action saves."""
        self.entries = dump_entries(entries)
        self.version += 1
        self.updated_at = timezone.now()
        counts = Counter((entry.kind, entry.required) for entry in entries)
        for kind in KINDS:
            setattr(self, f"{kind}_count", counts[kind, True] + counts[kind, False])
            setattr(self, f"{kind}_optional", counts[kind, False])
