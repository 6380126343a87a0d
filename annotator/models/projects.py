"""Projects, and who has which role in them."""

from typing import Any, Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.models.accounts import SecretQuerySet, User


class Role(models.TextChoices):
    MANAGER = "manager", _("Manager")
    ANNOTATOR = "annotator", _("Annotator")
    REVIEWER = "reviewer", _("Reviewer")
    SUBMITTER = "submitter", _("Submitter")


STAFF = (Role.MANAGER, Role.ANNOTATOR, Role.REVIEWER)
"""The roles that may see entries."""


class ProjectQuerySet(models.QuerySet["Project"]):
    def for_user(self, user: User | AnonymousUser, *roles: str) -> Self:
        """Keep the user's projects. If roles are given, keep those where the user has one of them or is a manager."""
        return self.including_deleted(user, *roles).filter(deleted_at=None)

    def including_deleted(self, user: User | AnonymousUser, *roles: str) -> Self:
        if user.is_superuser:
            return self.all()
        memberships = Membership.objects.filter(user=user.pk, role__in=[Role.MANAGER, *(roles or Role)])
        return self.filter(pk__in=memberships.values("project"))


class Project(models.Model):
    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(unique=True, max_length=60)
    guidelines = models.TextField(_("guidelines"), blank=True, max_length=50_000)
    default_library = models.CharField(_("default library"), max_length=214, blank=True, default="antd")
    suggestions = models.BooleanField(_("suggest entries in the editor"), default=True)
    claiming = models.BooleanField(_("let annotators claim the next design"), default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def members(self, *roles: str) -> models.QuerySet[User]:
        """Return the members who can sign in and have one of the roles, or any role if none is given."""
        memberships = self.memberships.filter(role__in=roles or Role.values)
        return User.objects.filter(pk__in=memberships.values("user"), is_active=True).order_by("username")

    def roster(self) -> list[dict[str, Any]]:
        """List each member, deactivated ones too, with their roles and team."""
        people: dict[int, dict[str, Any]] = {}
        for each in self.memberships.select_related("user", "team").order_by("user__username", "role"):
            user = each.user
            new = {"id": user.pk, "username": user.username, "is_active": user.is_active, "roles": [], "team": ""}
            person = people.setdefault(each.user_id, new)
            person["roles"].append(each.role)
            person["team"] = each.team.name if each.team else person["team"]
        return list(people.values())


class Team(models.Model):
    """A group of submitters who share submissions and a quota."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=150)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="team_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """One role of one person in a project. A person may have several, and a submitter's membership names a team."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=12, choices=Role)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user", "role"], name="membership_role")]


class InvitationQuerySet(SecretQuerySet):
    def for_user(self, user: User) -> Self:
        return self.filter(project__in=Project.objects.for_user(user, Role.MANAGER))

    def usable(self) -> Self:
        """Keep the invitations that are unused and in date, and whose maker could still make them."""
        manages = Membership.objects.filter(user=OuterRef("created_by"), project=OuterRef("project"), role=Role.MANAGER)
        backed = self.filter(Exists(manages) | Q(created_by__is_superuser=True), created_by__is_active=True)
        return backed.filter(used_by=None, expires_at__gt=timezone.now(), project__deleted_at=None)


class Invitation(models.Model):
    """A link that gives its roles to whoever opens it first."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    secret_hash = models.CharField(max_length=64, unique=True)
    roles = models.JSONField()
    team = models.CharField(max_length=150, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = InvitationQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    @property
    def role_names(self) -> list[str]:
        return [str(Role(role).label) for role in self.roles]
