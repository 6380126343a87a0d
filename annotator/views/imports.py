"""The upload page, and what an import did. The page sends its files to the API."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from annotator.access import get_project
from annotator.actions.imports import Change
from annotator.actions.libraries import library_names
from annotator.design import limits
from annotator.http import Request, page_of
from annotator.importing.report import import_jobs, lines_of
from annotator.models import Design, DesignVersion, Job, Role


@require_safe
def upload(request: Request, project: str) -> HttpResponse:
    found = get_project(request.user, project, Role.MANAGER)
    designs = Design.objects.for_user(request.user).filter(project=found)
    key = request.GET.get("design")
    context = {
        "project": found,
        "section": "import",
        "libraries": library_names(found),
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES - 10,
        "most_bytes": limits.UPLOAD_BYTES,
        "design": get_object_or_404(designs, key=key) if key else None,
        "waiting": designs.filter(version__image="").count(),
        "jobs": import_jobs(request.user).filter(project=found)[:8],
    }
    return render(request, "annotator/import.html", context)


@require_safe
def report(request: Request, job: int) -> HttpResponse:
    found = get_object_or_404(import_jobs(request.user), pk=job)
    if found.state != Job.State.DONE:
        return redirect(found)
    page = page_of(request, lines_of(found), 100)
    designs = Design.objects.for_user(request.user).filter(pk__in=[line.design for line in page])
    versions: dict[int, DesignVersion | None] = {d.pk: d.version for d in designs.select_related("version")}
    counts = found.result["counts"]
    context = {
        "project": found.project,
        "section": "import",
        "job": found,
        "page": page,
        "rows": [(line, versions.get(line.design)) for line in page],
        "counts": [(change.label, counts[change]) for change in Change if counts[change]],
    }
    return render(request, "annotator/import_report.html", context)


urlpatterns = [
    path("projects/<slug:project>/import/", upload, name="import"),
    path("jobs/<int:job>/imported/", report, name="import-report"),
]
