"""Importing from this machine's disk, for the command."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from annotator.design.errors import InputError
from annotator.design.exports.found import Found
from annotator.design.exports.sources import only_images, open_source
from annotator.design.files import open_files
from annotator.importing.images import attach_images
from annotator.importing.report import Line
from annotator.importing.run import Options, import_found
from annotator.models import Project, Role, User


def pick_project(slug: str | None) -> Project:
    projects = {project.slug: project for project in Project.objects.filter(deleted_at=None)}
    if not projects:
        raise InputError(_("There is no project yet. Make one in the app first."))
    if slug is None and len(projects) == 1:
        return next(iter(projects.values()))
    if slug not in projects:
        raise InputError(_("Name one of these with --project: %(slugs)s.") % {"slugs": ", ".join(projects)})
    return projects[slug]


def pick_manager(project: Project, name: str | None) -> User:
    for people in (project.members(Role.MANAGER), User.objects.filter(is_superuser=True)):
        if found := (people.filter(username=name) if name else people).filter(is_active=True).order_by("pk").first():
            return found
    raise InputError(_("Name a manager of the project with --user."))


def import_paths(actor: User, project: Project, sources: Sequence[Path], options: Options) -> Iterator[Line]:
    """The exports first, so that images given with them find their designs."""
    images = [source for source in sources if _holds_only_images(source)]

    def read() -> Iterator[Found]:
        for source in sources:
            if source not in images:
                with open_source(source) as parts:
                    yield from (found for part in parts for found in part)

    yield from import_found(actor, project, read(), options)
    for source in images:
        with open_files(source) as folder:
            yield from attach_images(actor, project, folder, "", lambda done, total: None)


def _holds_only_images(source: Path) -> bool:
    with suppress(InputError), open_files(source) as folder:
        return only_images(folder)
    return False
