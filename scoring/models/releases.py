"""A release: approved rounds compiled into references and frozen under a hash."""

from functools import partial
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator import blobs
from annotator.design.bundle import IMAGE, LAYERS, REFERENCE, BundleDesign, Listing, StoredDesign
from annotator.design.ids import make_id
from annotator.design.libraries.library import NO_LIBRARY
from annotator.models import STAFF, Design, DesignVersion, Job, LibraryVersion, Project, User
from review.models import Round

DAILY_QUOTA = 5
MIN_COVERAGE = 90


class Reference(models.Model):
    """An approved round, compiled to reference.json. A round never changes, so it is compiled once."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="reference")
    digest = models.CharField(max_length=64)
    counts = models.JSONField()
    """The numbers of scored entries of each kind, as `[required, optional]`."""
    left_out = models.PositiveIntegerField()
    """The number of entries that are left out of scoring because they have no member layers."""

    STORED_FILES = ["digest"]


class LayerProfile(models.Model):
    """The measurements of a design version's layer tree for the data set's statistics. They are taken once."""

    version = models.OneToOneField(DesignVersion, models.CASCADE, primary_key=True, related_name="profile")
    tokens = models.PositiveIntegerField()
    """An estimate of the layer tree's length in a prompt."""
    depth = models.PositiveIntegerField()
    types = models.JSONField()
    """The number of layers of each type."""
    directions = models.JSONField()
    """The directions of auto-layout that occur in it."""


class ReleaseQuerySet(models.QuerySet["Release"]):
    def for_user(self, user: User) -> Self:
        return self.filter(project__in=Project.objects.for_user(user))

    def readable(self, user: User) -> Self:
        """Return the releases whose references the user may see: all for staff, and the opened ones for a submitter."""
        return self.for_user(user).filter(unsealed_to(user))


def unsealed_to(user: User, path: str = "") -> Q:
    """Build a filter for the releases whose references a project member may see. `path` is the lookup to the
    release."""
    staffed = Project.objects.for_user(user, *STAFF)
    return Q(**{f"{path}opened_at__isnull": False}) | Q(**{f"{path}project__in": staffed})


class Release(models.Model):
    """A frozen set of designs and references. It can be opened once, and only its terms for submitters can be
    edited."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(_("name"), max_length=100)
    hash = models.CharField(max_length=64)
    """The hash of the release's content, which equals the hash of its bundle."""
    licence = models.CharField(_("licence"), max_length=200, blank=True)
    credits = models.TextField(_("credits"), max_length=20_000, blank=True)
    design_count = models.PositiveIntegerField()
    counts = models.JSONField()
    """The numbers of entries of each kind in all its designs, as `[required, optional]`."""
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, blank=True)
    daily_quota = models.PositiveSmallIntegerField(_("runs a day for each team"), default=DAILY_QUOTA)
    min_coverage = models.PositiveSmallIntegerField(_("minimum coverage, in percent"), default=MIN_COVERAGE)
    public_key = models.CharField(max_length=32, blank=True, db_index=True)
    """The random part of its public leaderboard's address. It is blank while the leaderboard is for members only."""

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="release_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("release-detail", args=[self.pk])

    @property
    def sealed(self) -> bool:
        return self.opened_at is None

    @property
    def required(self) -> dict[str, int]:
        """The number of required entries of each kind."""
        return {kind: required for kind, (required, _optional) in self.counts.items()}

    @property
    def public_url(self) -> str | None:
        return reverse("public-leaderboard", args=[self.public_key]) if self.public_key else None

    def readable_by(self, user: User) -> bool:
        return Release.objects.readable(user).filter(pk=self.pk).exists()

    def previous(self) -> "Release | None":
        return self.project.releases.filter(pk__lt=self.pk).first()

    def library_versions(self) -> models.QuerySet[LibraryVersion]:
        used = self.designs.values("library_version")
        return LibraryVersion.objects.filter(pk__in=used).select_related("library").order_by("library__name")

    def overlapping(self) -> ReleaseQuerySet:
        """Return the releases that share a design with this one, including this one."""
        shared = FrozenDesign.objects.filter(design__in=self.designs.values("design"))
        return Release.objects.filter(pk__in=shared.values("release"))


class FrozenDesignQuerySet(models.QuerySet["FrozenDesign"]):
    def loaded(self) -> Self:
        """Fetch the related rows that `FrozenDesign.load` reads along with each design."""
        return self.select_related("design_version").prefetch_related("library_version")


class FrozenDesign(models.Model):
    """A design as it was when its release was frozen."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="designs")
    design = models.ForeignKey(Design, models.PROTECT, related_name="frozen")
    round = models.ForeignKey(Round, models.PROTECT, related_name="+")
    design_version = models.ForeignKey(DesignVersion, models.PROTECT, related_name="+")
    library_version = models.ForeignKey(LibraryVersion, models.PROTECT, null=True, related_name="+")
    key = models.CharField(max_length=200)
    name = models.TextField()
    collection = models.CharField(max_length=100, blank=True)
    source = models.CharField(max_length=700, blank=True)
    source_url = models.URLField(max_length=1000, blank=True)
    tags = models.JSONField()
    model_labelled = models.JSONField(default=list)
    """The names of the tags that a model gave."""
    image = models.CharField(max_length=64, blank=True)
    """The image's digest. It is copied here because a design version without an image can get one later."""
    reference = models.CharField(max_length=64)
    content = models.CharField(max_length=64)
    """The hash of everything that a score depends on: layers, image, assets, reference and library."""

    STORED_FILES = ["image", "reference"]

    objects = FrozenDesignQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["release", "key"], name="frozen_design_key")]

    def listing(self) -> Listing:
        library = self.library_version.load().name if self.library_version else None
        tags: dict[str, Any] = dict(sorted(self.tags.items()))
        return Listing(
            id=self.key,
            library=library,
            tags=tags,
            name=self.name,
            collection=self.collection,
            source=self.source,
            source_url=self.source_url,
            model_labelled=self.model_labelled,
        )

    def digests(self) -> dict[str, str]:
        """Return the digest of each file in this design's bundle folder, by path."""
        own = {LAYERS: self.design_version.layers, REFERENCE: self.reference}
        return self.design_version.assets | own | ({IMAGE: self.image} if self.image else {})

    def load(self) -> BundleDesign:
        """Load the design for the scorer, exactly as reading it from the release's bundle would."""
        files = {path: partial(blobs.read, digest) for path, digest in self.digests().items()}
        return StoredDesign.of(
            self.listing(),
            layers=files.pop(LAYERS),
            reference=files.pop(REFERENCE),
            image=files.pop(IMAGE, None),
            assets=files,
            library=self.library_version.load() if self.library_version else NO_LIBRARY,
        )


class ReleaseExportQuerySet(models.QuerySet["ReleaseExport"]):
    def for_user(self, user: User) -> Self:
        allowed = Q(kind=ReleaseExport.Kind.TASKS) | unsealed_to(user, "release__")
        return self.filter(allowed, release__project__in=Project.objects.for_user(user))


class ReleaseExport(models.Model):
    """A release's downloadable zip: its bundle or a task pack. A job writes it once."""

    class Kind(models.TextChoices):
        TASKS = "tasks", _("Task pack for T1 and T2")
        ALL_TASKS = "all-tasks", _("Task pack for T1, T2 and T3")
        BUNDLE = "bundle", _("Bundle")

    release = models.ForeignKey(Release, models.CASCADE, related_name="exports")
    kind = models.CharField(max_length=10, choices=Kind)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField(max_length=64, blank=True)
    """The zip's digest, which is blank until the whole file is stored."""
    size = models.PositiveBigIntegerField(default=0)

    STORED_FILES = ["digest"]

    objects = ReleaseExportQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["release", "kind"], name="export_kind")]

    @property
    def filename(self) -> str:
        return f"{make_id(self.release.name)}-{self.kind}.zip"
