import pytest
from django.test import Client
from django.utils import timezone

from annotator.access import roles_in
from annotator.actions import team
from annotator.actions.projects import create_project
from annotator.errors import Refused
from annotator.models import Annotation, Invitation, Membership, User
from tests.samples import ENTRIES, PASSWORD

NEW = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


def test_an_invitation_makes_one_account_with_its_roles_and_team(cast, project, client, api_for):
    body = {"roles": ["annotator", "submitter"], "team": "模型组"}
    link = api_for(cast.manager).post("/api/v1/projects/shop/invitations/", body).json()["link"]
    assert client.post(link, NEW).status_code == 302
    newcomer = User.objects.get(username="newcomer")
    assert roles_in(newcomer, project) == {"annotator", "submitter"}
    assert Membership.objects.get(user=newcomer, role="submitter").team.name == "模型组"
    assert Client().post(link, NEW | {"username": "late"}).status_code == 404
    assert not User.objects.filter(username="late").exists()


def test_someone_with_an_account_joins_with_it(cast, project, client_for):
    _invitation, link = team.invite(cast.manager, project, ["reviewer"])
    browser = client_for(cast.stranger)
    browser.get(link)
    assert roles_in(cast.stranger, project) == set()
    browser.post(link)
    assert roles_in(cast.stranger, project) == {"reviewer"}


@pytest.mark.parametrize("end", ["revoked", "expired", "its maker left"])
def test_an_invitation_ends(cast, project, client, end):
    invitation, link = team.invite(cast.manager, project, ["manager"])
    if end == "revoked":
        team.revoke_invitation(cast.manager, invitation)
    elif end == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    else:
        team.set_roles(cast.admin, project, cast.reviewer, ["manager"])
        team.set_roles(cast.reviewer, project, cast.manager, [])
    assert client.post(link, NEW).status_code == 404


def test_removing_someone_keeps_their_work_and_frees_their_queue(cast, make_annotation, client_for):
    draft = make_annotation("draft", entries=ENTRIES, assignee=cast.annotator)
    approved = make_annotation("approved", assignee=cast.annotator, state="approved")
    client_for(cast.manager).post(f"/projects/shop/team/{cast.annotator.pk}/", {"remove": ""})
    draft.refresh_from_db()
    assert (draft.assignee, draft.entries) == (None, ENTRIES)
    assert Annotation.objects.get(pk=approved.pk).assignee == cast.annotator
    assert client_for(cast.annotator).get("/projects/shop/designs/").status_code == 404


def test_the_last_manager_cannot_leave(cast, project):
    with pytest.raises(Refused, match="at least one manager"):
        team.set_roles(cast.manager, project, cast.manager, ["reviewer"])
    assert roles_in(cast.manager, project) == {"manager"}


def test_projects_of_any_name_get_their_own_address(cast):
    slugs = [create_project(cast.admin, name).slug for name in ("Shop", "商城", "后台")]
    assert slugs == ["shop-2", "project", "project-2"]


def test_a_deleted_project_is_hidden_and_comes_back_whole(cast, make_annotation, client_for, api_for):
    annotation = make_annotation(entries=ENTRIES)
    client_for(cast.manager).post("/projects/shop/delete/")
    assert api_for(cast.manager).get(f"/api/v1/designs/{annotation.design_id}/").status_code == 404
    client_for(cast.manager).post("/projects/shop/restore/")
    design = api_for(cast.reviewer).get(f"/api/v1/designs/{annotation.design_id}/").json()
    assert design["annotations"][0]["entry_count"] == len(ENTRIES)


def test_settings_refuse_an_unknown_library_and_keep_the_rest(cast, api_for):
    api, url = api_for(cast.manager), "/api/v1/projects/shop/settings/"
    api.patch(url, {"guidelines": "<b>按钮</b> first"})
    assert api.patch(url, {"default_library": "nope", "name": "Other"}).status_code == 400
    assert api.get(url).json().items() >= {"guidelines": "<b>按钮</b> first", "name": "Shop"}.items()
