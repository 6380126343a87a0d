"""The checks that review's actions share."""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.access import has_role, require_role
from annotator.design.errors import InputError
from annotator.errors import Refused
from annotator.models import Annotation, Design, Event, Role, User
from review.models import Round
from review.models.notes import TEXT_LENGTH

AUTHORING = ("edited", "submitted")


def lock(annotation: Annotation) -> Annotation:
    """The annotation as it is now. Its design is locked first, so the two sides of a pair cannot deadlock."""
    design = Design.objects.select_for_update(no_key=True).get(pk=annotation.design_id)
    if design.withdrawn_reason or design.deleted_at:
        raise Refused(_("This design has been withdrawn."))
    return Annotation.objects.lock(annotation)


def move(annotation: Annotation, state: Annotation.State) -> None:
    annotation.state, annotation.updated_at = state, timezone.now()
    annotation.save()


def require_state(annotation: Annotation, *states: str) -> None:
    if annotation.state not in states:
        raise Refused(
            _("This cannot be done while the annotation is in the state “%(state)s”.")
            % {"state": annotation.get_state_display()}
        )


def require_author(actor: User, annotation: Annotation) -> None:
    require_role(actor, annotation.design.project, Role.ANNOTATOR)
    if annotation.assignee_id != actor.pk:
        raise PermissionDenied(_("Only the person that this annotation is assigned to can do this."))


def worked_on_by(user: User) -> Q:
    """For annotations: the user holds, has edited or has submitted this one or another of the same design."""
    holds = Annotation.objects.filter(design=OuterRef("design"), assignee=user)
    wrote = Event.objects.filter(design=OuterRef("design"), actor=user, verb__in=AUTHORING)
    return Q(Exists(holds)) | Q(Exists(wrote))


def closed_to(user: User) -> Q:
    """For blind annotations: the user may have read the other side, so this one cannot become theirs.

    Reviewers read a pair once both sides are submitted, so a side that was ever submitted goes to nobody else."""
    others = Annotation.objects.filter(design=OuterRef("design")).exclude(pk=OuterRef("pk"))
    steps = Event.objects.filter(design=OuterRef("design"), annotation__blind=True).exclude(annotation=OuterRef("pk"))
    had = Q(actor=user, verb__in=AUTHORING) | Q(verb__in=["freed", "unassigned"], data__user=user.username)
    by_another = Round.objects.filter(annotation=OuterRef("pk")).exclude(author=user)
    return Q(Exists(others.filter(assignee=user))) | Q(Exists(steps.filter(had))) | Q(Exists(by_another))


def lacks_reviewer(annotation: Annotation) -> bool:
    """Whether everyone who could review it has had a hand in it."""
    design = annotation.design
    holders = design.annotations.exclude(assignee=None).values("assignee")
    authors = design.events.filter(verb__in=AUTHORING).values("actor")
    reviewers = design.project.members(Role.MANAGER, Role.REVIEWER).filter(is_active=True)
    return not reviewers.exclude(pk__in=holders).exclude(pk__in=authors).exists()


def is_own_work(user: User, annotation: Annotation) -> bool:
    return Annotation.objects.filter(worked_on_by(user), pk=annotation.pk).exists()


def review_refusal(user: User, annotation: Annotation) -> str:
    """Why this person may not review the annotation, if so. A manager may take a review over."""
    project = annotation.design.project
    if not has_role(user, project, Role.REVIEWER):
        return _("Only a reviewer can do this.")
    if is_own_work(user, annotation):
        return _("Nobody reviews their own work.")
    if annotation.reviewer_id not in (None, user.pk) and not has_role(user, project):
        return _("%(name)s is reviewing this annotation.") % {"name": annotation.reviewer}
    return ""


def require_reviewer(actor: User, annotation: Annotation) -> None:
    if refusal := review_refusal(actor, annotation):
        raise PermissionDenied(refusal)


def take_review(actor: User, annotation: Annotation, rounds: QuerySet[Round]) -> None:
    """Make the actor the reviewer of the design's waiting rounds, which their authors can then not withdraw."""
    if rounds.filter(opened_at=None).update(opened_at=timezone.now()) or annotation.reviewer_id != actor.pk:
        Annotation.objects.filter(pk__in=rounds.values("annotation")).update(reviewer=actor)
        annotation.reviewer = actor
        Event.log(actor, "opened", annotation)


def under_review(actor: User, round_: Round) -> Round:
    """The round as it is now, locked, if the actor may review it."""
    annotation = lock(round_.annotation)
    require_reviewer(actor, annotation)
    rounds = Round.objects.filter(pk=round_.pk, verdict=Round.Verdict.PENDING)
    if not rounds.exists():
        raise Refused(_("This round is over. Reload the page to see where the annotation stands."))
    if annotation.blind:
        raise Refused(_("This design is annotated twice. Settle the two annotations instead."))
    take_review(actor, annotation, rounds)
    round_ = rounds.get()
    round_.annotation = annotation
    return round_


def clean_text(text: str, *, required: str = "") -> str:
    """`required` is the message for an empty text, where one is needed."""
    text = text.strip()
    if required and not text:
        raise InputError(required)
    if len(text) > TEXT_LENGTH:
        raise InputError(_("A text can have at most %(limit)d characters.") % {"limit": TEXT_LENGTH})
    return text
