import subprocess
import sys

import pytest
from django.core.management import call_command
from django.urls import reverse

from tests.processes import environment
from tests.samples import ROOT


def test_pages_have_a_strict_content_security_policy(cast, client_for):
    policy = client_for(cast.manager).get("/account/")["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_stored_files_are_sandboxed_and_never_sniffed(cast, make_annotation, client_for):
    response = client_for(cast.annotator).get(f"/design-versions/{make_annotation().design_version_id}/layers")
    assert "sandbox" in response["Content-Security-Policy"]
    assert response["X-Content-Type-Options"] == "nosniff"
    assert response["Cache-Control"].startswith("private")


@pytest.mark.parametrize("route", ["design-image", "design-thumbnail", "design-layers", "api-layers"])
def test_a_browser_keeps_a_file_for_good_only_under_its_digest(cast, make_annotation, client_for, route):
    """The demo and a team's own data folder, served on one address in turn, both have a design version 1."""
    version, browser = make_annotation().design_version, client_for(cast.annotator)
    url, digest = reverse(route, args=[version.pk]), getattr(version, route.partition("-")[2])
    by_id = browser.get(url)
    assert by_id["Cache-Control"] == "private, no-cache"
    assert browser.get(url, headers={"If-None-Match": by_id["ETag"]}).status_code == 304
    assert browser.get(url, headers={"If-None-Match": '"another"'}).status_code == 200
    assert "immutable" in browser.get(url, {"v": digest[:16]})["Cache-Control"]


def test_an_upload_past_the_limit_is_refused_unread(cast, client_for):
    response = client_for(cast.manager).post("/api/v1/tokens/", CONTENT_LENGTH=str(2**33))
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize("body", ['{"name": NaN}', "[]", "{", "[" * 100_000, '{"name": 1e999}', '{"name": []}'])
def test_a_bad_json_body_gets_the_one_error_shape(cast, client_for, body):
    response = client_for(cast.manager).post("/api/v1/tokens/", body, content_type="application/json")
    assert response.status_code == 400
    assert response.json()["error"].keys() == {"code", "message", "fields"}


def test_nul_and_lone_surrogates_do_no_harm(cast, client_for):
    body = rb'{"name": "a\u0000\ud800"}'
    response = client_for(cast.manager).post("/api/v1/tokens/", body, content_type="application/json")
    assert response.json()["name"] == "a\ufffd\ufffd"


def test_a_refused_form_goes_back_to_its_page_with_the_cause(cast, client_for):
    url, back = f"/projects/shop/team/{cast.manager.pk}/", {"Referer": "http://testserver/projects/shop/team/"}
    page = client_for(cast.manager).post(url, {"remove": ""}, headers=back, follow=True)
    assert "A project needs at least one manager." in page.text


def test_health_needs_no_sign_in(db, client):
    assert client.get("/health/").json() == {"database": True, "queues": []}


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_the_deployment_check_is_clean_behind_tls():
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    settings = environment(URL="https://layermark.example.com") | {"DJANGO_SETTINGS_MODULE": "layermark.settings"}
    done = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
