"""Two annotations of one design, made blind to each other."""

from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef

from annotator.models import Annotation, Design, User


class PairQuerySet(models.QuerySet["Pair"]):
    def for_user(self, user: User) -> Self:
        """A pair shows to those for whom both sides are listed. They can read them once it has `counts`."""
        visible = Annotation.objects.listed_for(user)
        return self.filter(*(Exists(visible.filter(pk=OuterRef(side))) for side in ("first", "second")))


class Pair(models.Model):
    design = models.OneToOneField(Design, models.CASCADE, related_name="pair")
    first = models.OneToOneField(Annotation, models.CASCADE, related_name="+")
    """The annotation for release, which takes the settled entries."""
    second = models.OneToOneField(Annotation, models.CASCADE, related_name="+")
    settled_at = models.DateTimeField(null=True, blank=True)
    counts = models.JSONField(null=True, blank=True)
    """For each kind, `[first's entries, second's entries, matched]`. Null unless both sides were submitted."""

    objects = PairQuerySet.as_manager()
