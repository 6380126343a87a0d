"""Every full page, as each role sees it, in light and dark: axe, horizontal overflow and the console."""

import re
from collections import defaultdict

import pytest
from django.db import transaction
from django.urls import reverse

from annotator.views.accounts import first_account_link
from tests.access.calls import Caller, address
from tests.access.table import TABLE
from tests.access.test_table import cases, data_of, kind_of
from tests.access.world import World
from tests.samples import ROOT

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text()
ROLES = ("admin", "reviewer", "annotator", "submitter", "anonymous")
"""The demo's manager is also its administrator."""
ROWS = [row for row in TABLE if row.method == "GET" and (row.route == "api-docs" or not row.route.startswith("api-"))]
NOT_PAGES = {
    *("health", "javascript-catalogue", "generation-manifest"),
    *("design-image", "design-layers", "design-thumbnail", "explanation-render", "explanation-image"),
    *("demo-sign-in", "project-home", "screening"),  # These only redirect.
    # Pages load these into themselves.
    *("run-activity", "figma-link", "design-actions", "design-timeline", "review-bulk", "flag-new", "explanation-flag"),
}
DRAWN_BY_SCRIPTS = {"editor", "review"}
"""Their markup does not tell whether a role sees something else."""
MARKUP = re.compile(r'<\w+|(?<= class=")[\w-]+')
AUDIT = """async (options) => {
  await new Promise(requestAnimationFrame); // Scripts hear of a change of theme with the next frame.
  for (const change of document.getAnimations()) if (change instanceof CSSTransition) change.finish();
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
  const spill = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id} (${nodes.length}) at ${nodes[0].html.slice(0, 160)}: ${nodes[0].failureSummary}`)
    .concat(spill > 0 ? [`${spill} px too wide`] : []);
}"""
THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
"""A theme changes only colours, so the other rules run once."""


class Auditor:
    def __init__(self, open_page):
        self.open_page, self.tabs, self.findings, self.errors, self.loading = open_page, {}, [], [], set()

    def tab(self, user):
        if user not in self.tabs:
            self.tabs[user] = page = self.open_page(user, reverse("health"), reduced_motion="reduce")
            page.on("console", lambda line: line.type == "error" and self.errors.append(line))
            page.on("request", lambda request: self.loading.add(request))
            for end in ("requestfinished", "requestfailed"):
                page.on(end, lambda request: self.loading.discard(request))
        return self.tabs[user]

    def visit(self, user, url, name):
        page = self.tab(user)
        page.goto(url)
        page.evaluate(AXE)  # The CSP refuses a script tag.
        while any(request.frame == page.main_frame for request in self.loading):
            page.wait_for_timeout(50)
        for theme, options in THEMES.items():
            page.emulate_media(color_scheme=theme)
            self.findings += [f"{name}, {theme}: {finding}" for finding in page.evaluate(AUDIT, options)]
        page.goto("about:blank")  # Stops any polling.
        self.findings += [f"{name}: {line.text} {line.location['url']}" for line in self.errors]
        self.errors.clear()
        self.loading.clear()


def sightings(world):
    """Each route, role and state that gives a full page, unless the route has shown all of that markup before."""
    call, seen = Caller(world.cast), defaultdict(set)
    for row in ROWS:
        for state, allowed, _people in cases(row):
            ids = world.ids(kind_of(row.route), state)
            for role in (role for role in ROLES if role in allowed and address(row.route, ids)):
                reply = call(role, "GET", row.route, address(row.route, ids), data_of(row, ids))
                if reply.status_code != 200 or not reply.body.lstrip().lower().startswith(b"<!doctype html"):
                    continue
                markup = {*MARKUP.findall(reply.text), role if row.route in DRAWN_BY_SCRIPTS else ""}
                if not markup <= seen[row.route]:
                    seen[row.route] |= markup
                    query = reply.request["QUERY_STRING"]
                    yield row.route, role, state, f"{address(row.route, ids)}?{query}"


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_every_page_is_accessible_fits_the_screen_and_logs_no_error(open_page):
    auditor, visited = Auditor(open_page), {"first-account"}
    auditor.visit(None, first_account_link(), "first-account")
    with transaction.atomic():
        world = World()
    for route, role, state, url in list(sightings(world)):
        auditor.visit(getattr(world.cast, role, None), url, f"{route} as {role}, {state}")
        visited.add(route)
    assert not auditor.findings, "\n".join(auditor.findings)
    assert visited == {row.route for row in ROWS} - NOT_PAGES
