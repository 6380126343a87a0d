"""Designs, their immutable versions, and the collections and tags that organise them."""

from functools import lru_cache
from threading import Lock
from typing import Self

from django.db import models

from annotator import blobs
from annotator.design.layers import stored_layers
from annotator.design.members import LayerTree
from annotator.models.accounts import User
from annotator.models.projects import STAFF, Project


class CollectionQuerySet(models.QuerySet["Collection"]):
    def for_user(self, user: User) -> Self:
        return self.filter(project__in=Project.objects.for_user(user, *STAFF))


class Collection(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="collections")
    name = models.CharField(max_length=100)

    objects = CollectionQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="collection_name")]

    def __str__(self) -> str:
        return self.name


class DesignQuerySet(models.QuerySet["Design"]):
    def for_user(self, user: User) -> Self:
        return self.filter(project__in=Project.objects.for_user(user, *STAFF), deleted_at=None)

    def active(self) -> Self:
        """Keep the designs that are neither deleted nor withdrawn."""
        return self.filter(deleted_at=None, withdrawn_reason="")


class Design(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="designs")
    key = models.CharField(max_length=200)
    """The permanent id that names the design in bundles and its output files."""
    folded_key = models.CharField(max_length=600)
    """The result of `key.casefold()`, because keys are unique regardless of case."""
    name = models.TextField()
    description = models.TextField(blank=True, default="")
    """A model's description of the design."""
    source = models.CharField(max_length=700, blank=True)
    """The frame's origin, such as a file key and node id, by which a later import recognises the same frame."""
    source_url = models.URLField(max_length=1000, blank=True)
    library = models.CharField(max_length=214, blank=True)
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, blank=True, related_name="designs")
    version = models.ForeignKey("DesignVersion", models.PROTECT, null=True, related_name="+")
    """The latest version; null only inside the transaction that makes the design."""
    withdrawn_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = DesignQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "folded_key"], name="design_key")]
        indexes = [models.Index(fields=["project", "source"])]

    def __str__(self) -> str:
        return self.name or self.key


class DesignVersionQuerySet(models.QuerySet["DesignVersion"]):
    def for_user(self, user: User) -> Self:
        return self.filter(design__project__in=Project.objects.for_user(user, *STAFF), design__deleted_at=None)


class DesignVersion(models.Model):
    """A layer tree with its image and assets, as blob digests. It never changes, except to get an image it lacked."""

    design = models.ForeignKey(Design, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    layers = models.CharField(max_length=64, db_index=True)
    image = models.CharField(max_length=64, blank=True)
    """The digest of a PNG of exactly the root's area, or blank while the design has no image."""
    thumbnail = models.CharField(max_length=64, blank=True)
    """The digest of a WebP thumbnail."""
    assets = models.JSONField(default=dict)
    """The digest of each asset, keyed by its path."""
    missing_assets = models.PositiveIntegerField(default=0)
    width = models.FloatField()
    height = models.FloatField()
    layer_count = models.PositiveIntegerField()
    live_count = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    STORED_FILES = ["layers", "image", "thumbnail", "assets"]

    objects = DesignVersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["design", "number"], name="design_version_number")]

    def tree(self) -> LayerTree:
        """Load the layer tree. It is cached across requests, so do not change it."""
        with _reading(self.layers):
            return _tree(self.layers)


@lru_cache(maxsize=64)
def _reading(_digest: str) -> Lock:
    """Return the lock that makes requests which come together, as the editor's do, fetch and parse a tree once."""
    return Lock()


@lru_cache(maxsize=64)
def _tree(digest: str) -> LayerTree:
    return LayerTree(stored_layers(blobs.read(digest)))


class Tag(models.Model):
    design = models.ForeignKey(Design, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=100)
    value = models.CharField(max_length=200)
    model_labelled = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["design", "name"], name="tag_name")]
        indexes = [models.Index(fields=["name", "value"])]


class AllowedHost(models.Model):
    """A host that an administrator lets imports download assets from."""

    name = models.CharField(max_length=260, unique=True)

    class Meta:
        ordering = ["name"]
