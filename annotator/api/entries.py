"""API endpoints that read, save, check and copy an annotation's entries."""

from typing import Annotated

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.urls import path
from msgspec import Meta, Struct

from annotator import assistance
from annotator.actions.entries import save_entries
from annotator.base import limits
from annotator.base.errors import InputError
from annotator.design.assist.checks import Problem
from annotator.design.assist.similar import Repeats, apply_to_similar
from annotator.design.entries import Entry
from annotator.loading import get_annotation
from annotator.models import Annotation
from annotator.serializers import SavedEntries, saved_entries
from annotator.web.openapi import documented
from annotator.web.rest import Request, View, struct_response


class EntryChange(Struct, forbid_unknown_fields=True):
    """A change to the entries, based on `version`. A request with a client-chosen `save_id` is safe to retry."""

    version: int
    put: Annotated[list[Entry], Meta(max_length=limits.ENTRIES)] = []
    delete: list[str] = []
    save_id: Annotated[str, Meta(max_length=64)] = ""


class SavedVersion(Struct):
    version: int


class Problems(Struct):
    version: int
    problems: list[Problem]


class ChosenLayers(Struct):
    layer_ids: Annotated[list[str], Meta(min_length=1, max_length=limits.LAYERS)]


class Entries(View):
    @documented(SavedEntries)
    def get(self, request: Request, annotation: int) -> HttpResponse:
        return struct_response(saved_entries(request.user, get_annotation(request.user, annotation)))

    @documented(SavedVersion, EntryChange)
    def post(self, request: Request, annotation: int) -> HttpResponse:
        """Put and delete entries. The reply is 409 if `version` is not the latest or the annotation is locked."""
        try:
            named, change = Annotation(pk=annotation), self.body(EntryChange)
            saved = save_entries(request.user, named, change.version, change.put, change.delete, change.save_id)
        except (Annotation.DoesNotExist, PermissionDenied, InputError):
            get_annotation(request.user, annotation)  # Only those who may see the annotation are told the cause.
            raise
        return struct_response(SavedVersion(saved.version))


class Checks(View):
    @documented(Problems)
    def get(self, request: Request, annotation: int) -> HttpResponse:
        """Check the saved entries. Errors block a submission; warnings do not."""
        found = get_annotation(request.user, annotation)
        return struct_response(Problems(found.version, assistance.problems(found, found.get_entries())))


class Similar(View):
    @documented(Repeats, ChosenLayers)
    def post(self, request: Request, annotation: int) -> HttpResponse:
        """Find the repeats of these layers, and copy the layers' entries to each repeat. Nothing is saved."""
        found = get_annotation(request.user, annotation)
        layer_ids = self.body(ChosenLayers).layer_ids
        return struct_response(apply_to_similar(layer_ids, found.get_entries(), assistance.guesser(found)))


urlpatterns = [
    path("annotations/<int:annotation>/entries/", Entries.as_view(), name="api-entries"),
    path("annotations/<int:annotation>/checks/", Checks.as_view(), name="api-checks"),
    path("annotations/<int:annotation>/similar/", Similar.as_view(), name="api-similar"),
]
