"""What a release asks of a run. Quota and coverage keep pooled scores from being used to probe a sealed one."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.access import has_role
from annotator.errors import Refused
from annotator.models import Project, Role, Team, User
from scoring.models import Release, Run, Submission

QUOTA_PERIOD = timedelta(days=1)


def team_of(user: User, project: Project) -> Team | None:
    return project.teams.filter(memberships__user=user, memberships__role=Role.SUBMITTER).first()


def is_metered(actor: User, release: Release) -> bool:
    return release.sealed and not has_role(actor, release.project, Role.MANAGER)


def runs_left(team: Team | None, release: Release) -> int:
    return max(0, release.daily_quota - _counted(team, release).count())


def _counted(team: Team | None, release: Release) -> QuerySet[Run]:
    """A run that was cancelled or failed showed no score, so it is free until it is tried again."""
    recent = release.runs.filter(submission__team=team, metered=True, started_at__gt=timezone.now() - QUOTA_PERIOD)
    return recent.filter(state__in=[*Run.ACTIVE, Run.State.DONE])


def require_admission(actor: User, submission: Submission, release: Release) -> None:
    """All that can be checked without opening the upload."""
    if is_metered(actor, release):
        if submission.task == Submission.Task.T3:
            raise Refused(_("Only a manager can run T3 on a sealed release."))
        if not runs_left(submission.team, release):
            raise Refused(_quota_message(submission.team, release))
    if submission.task != Submission.Task.T2:
        for version in release.library_versions():
            version.require_approved()


def _quota_message(team: Team | None, release: Release) -> str:
    starts = _counted(team, release).order_by("-started_at").values_list("started_at", flat=True)
    if not release.daily_quota or not (start := starts[release.daily_quota - 1]):
        return _("%(release)s takes no runs from teams at present.") % {"release": release.name}
    return _(
        "Your team has used today's quota on %(release)s (%(quota)d in 24 hours). The next run can start at %(time)s."
    ) % {
        "release": release.name,
        "quota": release.daily_quota,
        "time": f"{timezone.localtime(start + QUOTA_PERIOD + timedelta(minutes=1)):%Y-%m-%d %H:%M %Z}",
    }


def coverage_shortfall(run: Run) -> str:
    """Why a team may not see this run's scores, if it covers too few designs."""
    release = run.release
    needed = -(-release.design_count * release.min_coverage // 100)
    if not release.sealed or run.submission.team_id is None or run.given >= needed:
        return ""
    return _("A sealed release needs outputs for %(needed)d of its %(total)d designs, and this has %(given)d.") % {
        "needed": needed,
        "total": release.design_count,
        "given": run.given,
    }
