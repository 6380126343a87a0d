"""Submissions, their runs on releases, and each run's results."""

from collections.abc import Iterator
from typing import Any, Self

import msgspec
from django.db import models
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator import spans
from annotator.design.matching.assignment import Counts
from annotator.models import STAFF, Job, Membership, Project, Role, Team, User
from annotator.models.fields import CauseField
from scoring.engine.results import RULES_VERSION, DesignResult
from scoring.methods.plan import BASELINES
from scoring.models.releases import FrozenDesign, Release


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def for_user(self, user: User) -> Self:
        published = Q(published_at__isnull=False, project__in=Project.objects.for_user(user))
        return self.filter(published | _owned_by(user))

    def owned_by(self, user: User) -> Self:
        """Select the submissions of the user's team or, for a manager, all of the project's."""
        return self.filter(_owned_by(user))

    def to_rescore(self, release: Release) -> Self:
        """Select the submissions in the release's project that have been scored, but whose run on it under the present
        rules is absent or has failed. Another release's baseline is left out, since it lacks the new designs."""
        scored = self.filter(project=release.project_id, pk__in=Run.objects.done().values("submission"))
        present = release.runs.filter(rules=RULES_VERSION).exclude(state=Run.State.FAILED)
        elsewhere = self.baselines().exclude(generation__release=release)
        return scored.exclude(pk__in=present.values("submission")).exclude(pk__in=elsewhere)

    def baselines(self) -> Self:
        return self.filter(generation__method__in=BASELINES)


def _owned_by(user: User, path: str = "") -> Q:
    teams = Membership.objects.filter(user=user.pk, role=Role.SUBMITTER, project__deleted_at=None).values("team")
    return Q(**{f"{path}team__in": teams}) | Q(**{f"{path}project__in": Project.objects.for_user(user, Role.MANAGER)})


class Submission(models.Model):
    """One model's outputs for one task, kept as they were uploaded."""

    class Task(models.TextChoices):
        T1 = "t1", _("T1: code from the design")
        T2 = "t2", _("T2: requirements from the design")
        T3 = "t3", _("T3: code from the design and its requirements")

    project = models.ForeignKey(Project, models.CASCADE, related_name="submissions")
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="submissions")
    """The team that submitted it; null for a submission of the managers' own."""
    name = models.CharField(_("model"), max_length=100)
    task = models.CharField(_("task"), max_length=2, choices=Task)
    upload = models.CharField(max_length=64)
    filename = models.CharField(max_length=255)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True, blank=True)
    by_insider = models.BooleanField(default=False)
    """Whether its uploader, or one of its team, had held a role that reads references by the time of the upload."""

    STORED_FILES = ["upload"]

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def is_owned_by(self, user: User) -> bool:
        return Submission.objects.owned_by(user).filter(pk=self.pk).exists()


class RunQuerySet(models.QuerySet["Run"]):
    def for_user(self, user: User) -> Self:
        """Select the runs whose pooled scores the user may see. Others' runs show once they are published and done."""
        published = Q(submission__published_at__isnull=False, submission__project__in=Project.objects.for_user(user))
        return self.filter((published & Q(state=Run.State.DONE)) | _owned_by(user, "submission__"))

    def explainable(self, user: User) -> Self:
        """Select the runs whose scores by design, findings, renders and sources the user may see."""
        return self.for_user(user).filter(_explainable_to(user))

    def inspectable(self, user: User) -> Self:
        """Select the runs whose failed designs the user may see with their causes.

        T3's causes may quote the references."""
        own = _owned_by(user, "submission__") & ~Q(submission__task=Submission.Task.T3)
        return self.for_user(user).filter(own | _explainable_to(user))

    def seen_by(self, user: User) -> Any:
        """Select the runs of `for_user` for a list.

        Each has `own`, `readable` and `ended`, the number of designs with a result."""
        ended = Result.objects.ended().filter(run=OuterRef("pk")).order_by().values("run").annotate(count=Count("*"))
        runs = self.for_user(user).select_related("submission__team", "release__project").defer("release__credits")
        return runs.annotate(
            own=_owned_by(user, "submission__"),
            readable=_explainable_to(user),
            ended=Coalesce(Subquery(ended.values("count")), 0),
        )

    def done(self) -> Self:
        return self.filter(state=Run.State.DONE)


def _explainable_to(user: User) -> Q:
    """Match the runs that a user may see explained.

    T3 outputs repeat the references that they were made from, so they stay closed while that release is sealed."""
    made_under_seal = Exists(
        Run.objects.filter(
            submission=OuterRef("submission"),
            submission__task=Submission.Task.T3,
            pk__lt=OuterRef("pk"),
            release__opened_at=None,
        )
    )
    staffed = Q(release__project__in=Project.objects.for_user(user, *STAFF))
    return staffed | Q(~made_under_seal, release__opened_at__isnull=False)


class Run(models.Model):
    """A submission scored on a release under one version of the rules."""

    class State(models.TextChoices):
        READY = "ready", _("Not started")
        QUEUED = "queued", _("Queued")
        UNPACKING = "unpacking", _("Unpacking")
        SCORING = "scoring", _("Scoring")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    ACTIVE = (State.QUEUED, State.UNPACKING, State.SCORING)

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="runs")
    release = models.ForeignKey(Release, models.CASCADE, related_name="runs")
    rules = models.CharField(max_length=20)
    after_opening = models.BooleanField(default=False)
    """Whether the submission's makers could read the references of any of its designs: by their role, or because a
    release had been opened."""
    browser = models.CharField(max_length=200, blank=True)
    """The browser and platform that render all its pages. It is blank for T2, and until a worker takes the run."""
    browser_seen_at = models.DateTimeField(null=True)
    """When a worker with that browser last took work from the run."""
    state = models.CharField(max_length=10, choices=State, default=State.READY, db_index=True)
    error = models.TextField(blank=True)
    error_cause = CauseField(null=True, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    metered = models.BooleanField(default=False)
    """Whether the run counts against its team's quota."""
    served_at = models.DateTimeField(default=timezone.now)
    """When a worker last took work from the run. It decides whose turn is next, and dates the lease on unpacking."""
    claim = models.CharField(max_length=32, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    ves_missing = models.BooleanField(default=False, db_index=True)
    ves_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    given = models.PositiveIntegerField(default=0)
    """How many of the release's designs have exactly one output."""
    gaps = models.JSONField(default=dict)
    """What is wrong with the upload: `missing` ids, `unknown` names, and the names given `twice` by id."""
    report = models.JSONField(null=True)
    """The engine's report without its `designs`; null until the run is done."""
    board = models.BinaryField(null=True)
    """The summary that the leaderboard reads instead of the results; null until the run is done."""
    matrix = models.CharField(max_length=64, blank=True)
    """The blob that `board` names. It is repeated here so that backups and erasing can find it."""

    STORED_FILES = ["matrix"]

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["submission", "release", "rules"], name="run_once")]

    def get_absolute_url(self) -> str:
        return reverse("run-detail", args=[self.pk])

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def coverage(self) -> float:
        return self.given / self.release.design_count

    @property
    def renders(self) -> bool:
        return self.submission.task != Submission.Task.T2

    @property
    def outdated(self) -> bool:
        """Whether it was made under an earlier version of the rules."""
        return self.rules != RULES_VERSION


class ResultQuerySet(models.QuerySet["Result"]):
    def for_user(self, user: User) -> Self:
        return self.ended().filter(run__in=Run.objects.explainable(user))

    def ended(self) -> Self:
        return self.exclude(status=Result.Status.PENDING)

    def pending(self) -> Self:
        return self.filter(status=Result.Status.PENDING)

    def numbers(self) -> Iterator[tuple[str, DesignResult]]:
        """Yield each design's id and the part of its result that a report needs, without reading a file."""
        for key, *values in self.values_list("design__key", *NUMBER_FIELDS).iterator(1000):
            yield key, _numbers(*values)


class Result(models.Model):
    """A run's score on one design. Until it has one, it is the piece of work that a worker claims."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        SCORED = "scored", _("Scored")
        FAILED = "failed", _("Failed")
        MISSING = "missing", _("Missing")

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    design = models.ForeignKey(FrozenDesign, models.CASCADE, related_name="results")
    status = models.CharField(max_length=8, choices=Status, default=Status.PENDING)
    output = models.CharField(max_length=spans.LONGEST_ADDRESS, blank=True)
    """The address of the engine's `Output`; blank if it is missing."""
    inputs = models.CharField(max_length=64, db_index=True)
    """The hash of rules, browser, task, design and output. Results with the same inputs are the same."""
    claim = models.CharField(max_length=32, blank=True)
    leased_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)

    error = models.TextField(blank=True)
    error_cause = CauseField(null=True, blank=True)
    counts = models.JSONField(default=dict)
    """The counts `[predicted, required, matched, matched_required]` of each dimension, by place."""
    content_counts = models.JSONField(default=dict)
    """The same by content. It is empty for T2, and under version 1 of the rules."""
    reward = models.FloatField(null=True)
    """It is null under version 1 of the rules."""
    visual = models.JSONField(default=dict)
    quality = models.JSONField(default=dict)
    left_out = models.PositiveIntegerField(default=0)
    versions = models.JSONField(default=dict)
    ves_unavailable = models.TextField(blank=True)
    ves_unavailable_cause = CauseField(null=True, blank=True)
    types = models.JSONField(default=dict)
    """The result's findings, tallied by component type."""
    explanation = models.CharField(max_length=spans.LONGEST_ADDRESS, blank=True)
    """The address that `explained` reads."""
    render = models.CharField(max_length=64, blank=True)
    """The blob of the rendered page, a PNG."""

    STORED_FILES = ["output", "explanation", "render"]

    objects = ResultQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "design"], name="result_once")]
        indexes = [models.Index(fields=["run", "status", "claim", "id"])]

    def explained(self) -> DesignResult:
        """Load all that the engine returned, with findings and sources."""
        return msgspec.msgpack.decode(spans.read(self.explanation), type=DesignResult)

    def numbers(self) -> DesignResult:
        """Return the part of the result that a report needs, without reading a file."""
        return _numbers(*(getattr(self, name) for name in NUMBER_FIELDS))


NUMBER_FIELDS = (
    *("status", "error", "counts", "content_counts", "reward", "visual", "quality"),
    *("left_out", "versions", "ves_unavailable"),
)


def _numbers(*values: Any) -> DesignResult:
    status, error, counts, content_counts, reward, visual, quality, left_out, versions, ves_unavailable = values
    return DesignResult(
        status=status,
        error=error or None,
        metrics={dimension: Counts(*four) for dimension, four in counts.items()},
        content_metrics={dimension: Counts(*four) for dimension, four in content_counts.items()},
        reward=reward,
        visual=visual,
        quality=quality,
        left_out=left_out,
        versions=versions,
        ves_unavailable=ves_unavailable or None,
    )
