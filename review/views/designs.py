"""What review adds to a design's page, and the forms that it posts."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST

from annotator.access import has_role
from annotator.http import Request, cleaned, page_of
from annotator.models import Annotation, Design, Role
from review import timeline
from review.actions import assignment, flags, lifecycle, rounds
from review.models import Flag, Round
from review.standing import standing


class ReasonForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), required=False)


class FlagForm(forms.Form):
    entry = forms.CharField(required=False, strip=False)
    text = forms.CharField(required=False)


def load_design(request: Request, design: int) -> Design:
    return get_object_or_404(Design.objects.for_user(request.user).select_related("project"), pk=design)


def design_actions(request: Request, design: int) -> HttpResponse:
    found = load_design(request, design)
    manages = has_role(request.user, found.project, Role.MANAGER)
    annotations = Annotation.objects.for_user(request.user).filter(design=found).defer("entries").order_by("pk")
    context = {
        "design": found,
        "manages": manages,
        "offers": [(annotation, standing(request.user, annotation)) for annotation in annotations],
        "flags": Flag.objects.for_user(request.user).filter(round__annotation__design=found, closed_at=None),
    }
    return render(request, "review/design_actions.html", context)


def design_timeline(request: Request, design: int) -> HttpResponse:
    page = page_of(request, timeline.events_for(request.user, load_design(request, design)), 20)
    steps = [{"event": event, "sentence": timeline.sentence(event)} for event in page]
    return render(request, "review/timeline.html", {"page": page, "steps": steps})


def changes(action: Callable[..., object], done: object, with_reason: bool = False) -> Callable[..., HttpResponse]:
    """The view for a form that calls an action on an annotation or a design."""

    @require_POST
    def view(request: Request, annotation: int | None = None, design: int = 0) -> HttpResponse:
        subject: Annotation | Design
        if annotation is None:
            subject = load_design(request, design)
        else:
            subject = get_object_or_404(Annotation.objects.for_user(request.user), pk=annotation)
            design = subject.design_id
        action(request.user, subject, *([cleaned(ReasonForm(request.POST))["reason"]] if with_reason else []))
        messages.success(request, str(done))
        to_work_on = action in (rounds.withdraw_submission, assignment.claim)
        return redirect("editor", annotation) if to_work_on else redirect("design-detail", design)

    return view


@require_http_methods(["GET", "POST"])
def new_flag(request: Request, round: int) -> HttpResponse:
    """A fragment for pages that show a released entry."""
    found = get_object_or_404(Round.objects.for_user(request.user), pk=round)
    if request.method == "GET":
        return render(request, "review/flag_form.html", {"entry": request.GET.get("entry", "")})
    form = cleaned(FlagForm(request.POST))
    flag = flags.raise_flag(request.user, found, form["text"], form["entry"])
    return render(request, "review/flag_form.html", {"flag": flag})


ANNOTATION_VIEWS = {
    "claim": changes(assignment.claim, _("The design is yours.")),
    "withdraw": changes(rounds.withdraw_submission, _("The submission is withdrawn.")),
    "set-aside": changes(lifecycle.set_aside, _("The design is set aside."), with_reason=True),
    "reopen": changes(lifecycle.reopen, _("The annotation is reopened."), with_reason=True),
    "approve-imported": changes(rounds.approve_imported, _("The imported reference is approved.")),
}
DESIGN_VIEWS = {
    "actions": design_actions,
    "timeline": design_timeline,
    "withdraw": changes(lifecycle.withdraw_design, _("The design is withdrawn."), with_reason=True),
    "reinstate": changes(lifecycle.reinstate_design, _("The design is reinstated.")),
}

urlpatterns = [
    *(
        path(f"annotations/<int:annotation>/{name}/", view, name=f"annotation-{name}")
        for name, view in ANNOTATION_VIEWS.items()
    ),
    *(path(f"designs/<int:design>/{name}/", view, name=f"design-{name}") for name, view in DESIGN_VIEWS.items()),
    path("rounds/<int:round>/flag/", new_flag, name="flag-new"),
]
