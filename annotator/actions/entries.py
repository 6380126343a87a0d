"""Changing the entries of an annotation."""

from collections.abc import Collection

import msgspec
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from annotator.access import has_role
from annotator.base import limits
from annotator.base.errors import InputError
from annotator.commits import commit_together
from annotator.design.drafts import carry_entries, clean_draft
from annotator.design.entries import check_entry_count, load_entries
from annotator.errors import Conflict, Refused
from annotator.models import Annotation, DesignVersion, Event, Role, User

ANNOTATION_BYTES = 16 * limits.MIB
_TO_SAVE = Annotation.objects.select_related("design__project", "design_version").only(
    *("state", "version", "assignee", "last_save", "entries", "design_version__layers"),
    *("design__withdrawn_reason", "design__deleted_at", "design__project__deleted_at"),
)
"""Annotations with only the fields that a save reads."""


def editing_refusal(user: User, annotation: Annotation) -> PermissionDenied | Refused | None:
    """Return the error that stops this user from editing the entries now, or None if they may edit."""
    design = annotation.design
    if annotation.assignee_id != user.pk or not has_role(user, design.project, Role.ANNOTATOR):
        return PermissionDenied(_("Only the annotator that this design is assigned to can change its entries."))
    if design.withdrawn_reason or design.deleted_at or design.project.deleted_at:
        return Refused(_("This design has been withdrawn."))
    if annotation.state not in Annotation.EDITABLE:
        message = _("The annotation is locked, since its state is “%(state)s”.")
        return Refused(message % {"state": annotation.get_state_display()})
    return None


def lock_for_editing(actor: User, annotation: Annotation) -> Annotation:
    annotation = Annotation.objects.lock(annotation)
    if refusal := editing_refusal(actor, annotation):
        raise refusal
    return annotation


def save_entries(
    actor: User, annotation: Annotation, version: int, put: object, delete: Collection[str] = (), save_id: str = ""
) -> Annotation:
    """Add or replace the entries in `put` and remove those in `delete`, as the version after `version`.

    A request that is repeated with its `save_id`, because the reply was lost, succeeds and changes nothing.
    It takes no lock while it works, since SQLite has one for all writers: the write itself names what it replaces.
    """
    annotation = _TO_SAVE.get(pk=annotation.pk)
    if refusal := editing_refusal(actor, annotation):
        raise refusal
    if save_id and save_id == annotation.last_save and version + 1 == annotation.version:
        return annotation
    if version != annotation.version:
        raise Conflict(
            _("The annotation was changed elsewhere, and is now at version %(version)d.")
            % {"version": annotation.version}
        )

    entries = {entry.id: entry for entry in annotation.get_entries()}
    for entry_id in delete:
        entries.pop(entry_id, None)
    entries.update((entry.id, entry) for entry in clean_draft(load_entries(put), annotation.design_version.tree()))
    check_entry_count(len(entries))
    if len(msgspec.json.encode(entries)) > ANNOTATION_BYTES:
        message = _("A design's entries can take at most %(limit)d MiB.")
        raise InputError(message % {"limit": ANNOTATION_BYTES // limits.MIB})
    annotation.set_entries(list(entries.values()))
    annotation.last_save = save_id
    written = {name: getattr(annotation, name) for name in (*Annotation.ENTRY_FIELDS, "last_save")}
    unchanged = Annotation.objects.filter(pk=annotation.pk, version=version, state=annotation.state, assignee=actor)

    # One event stands for a run of saves, or the timeline would hold little else.
    begins_run = annotation.events.order_by("-pk").values_list("actor", "verb").first() != (actor.pk, "edited")

    def write() -> bool:
        saved = unchanged.update(**written) > 0
        if saved and begins_run:
            Event.log(actor, "edited", annotation)
        return saved

    if commit_together(write) if begins_run else write():  # One statement alone holds the lock for the least time.
        return annotation
    # Another change came first, and a second reading finds the right answer to it.
    return save_entries(actor, annotation, version, put, delete, save_id)


def carry_over(actor: User, annotation: Annotation, design_version: DesignVersion) -> None:
    """Move an editable annotation to another version of its design. The calling action holds the row's lock."""
    entries = carry_entries(annotation.get_entries(), annotation.design_version.tree(), design_version.tree())
    annotation.design_version, annotation.last_save = design_version, ""
    annotation.set_entries(entries)
    annotation.save()
    misfits = sum(entry.misfit for entry in entries)
    Event.log(actor, "carried_over", annotation, version=design_version.number, misfits=misfits)
