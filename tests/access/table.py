"""Who may do what, in which state: every route and method, pages and API alike.

Whatever a row does not allow is refused and changes nothing. Whoever cannot see the route's object gets 404."""

from typing import Any, NamedTuple

from tests.releases import T2_ANSWER, zipped
from tests.review.steps import BUTTON, DASHED
from tests.samples import ENTRIES, PASSWORD

# `annotator` wrote the work and `reviewer` reviews it. `submitter`'s team made the runs, and `rival` is another
# team's. `stranger` manages another project, and `former` has been removed from this one.
NOBODY = frozenset()
ADMIN = frozenset({"admin"})
MANAGERS = ADMIN | {"manager"}
REVIEWERS = MANAGERS | {"reviewer", "reviewer2"}
ANNOTATORS = MANAGERS | {"annotator", "annotator2"}
STAFF = REVIEWERS | ANNOTATORS
SUBMITTERS = MANAGERS | {"submitter", "rival"}
MEMBERS = STAFF | SUBMITTERS
SIGNED_IN = MEMBERS | {"stranger", "former"}
ANYONE = SIGNED_IN | {"anonymous"}
AUTHOR = frozenset({"annotator"})
ITS_REVIEWER = MANAGERS | {"reviewer"}
ITS_TEAM = MANAGERS | {"submitter"}

# Who can tell that an object exists, by its kind and state.
SEEN_BY = {
    None: {None: SIGNED_IN},
    "project": {None: MEMBERS},
    "managed": {None: MANAGERS},
    "token": {None: {"manager"}},
    "reset": {"valid": ANYONE},
    "work": dict.fromkeys(["returned", "draft", "submitted", "noted", "approved", "set_aside"], STAFF)
    | dict.fromkeys(["withdrawn", "free", "imported"], STAFF)
    | dict.fromkeys(["blind_one_in", "blind_both_in"], STAFF)
    | {"deleted": NOBODY},
    "pair": dict.fromkeys(["blind_both_in", "blind_one_in"], REVIEWERS),
    "flag": {"open": MANAGERS | AUTHOR},
    "release": {"opened": MEMBERS, "sealed": MEMBERS},
    "export": dict.fromkeys(["opened_bundle", "opened_all_tasks", "opened_tasks", "sealed_tasks"], MEMBERS)
    | dict.fromkeys(["sealed_bundle", "sealed_all_tasks"], STAFF),
    "run": dict.fromkeys(["opened", "sealed", "cancelled"], ITS_TEAM)
    | dict.fromkeys(["opened_published", "sealed_published", "sealed_t3", "queued"], MEMBERS),
    "job": {"done": MANAGERS, "failed": MANAGERS, "submitters": ITS_TEAM},
    "generation": {"stopped": MANAGERS, "under_way": MANAGERS},
}
# A route's object is named by its first parameter.
KINDS = {
    "project": "project",
    "library_version": "project",
    "submission": "run",
    "uidb64": "reset",
    **dict.fromkeys(["annotation", "design", "design_version", "round", "note"], "work"),
    **dict.fromkeys(["invitation", "sample"], "managed"),
    **{kind: kind for kind in ("token", "pair", "flag", "release", "export", "run", "job", "generation")},
}


class Row(NamedTuple):
    method: str
    route: str
    who: Any
    """The people who may, in every state where they see the object; or a dict of them by state."""
    data: Any
    """The body or query, or a function that makes it from the world's ids."""


def may(who, *actions, data=None):
    """An action is methods and then routes. `+name` stands for a page and its twin, `api-name`."""
    rows = []
    for action in actions:
        methods, *names = action.split()
        for name in names:
            routes = [name[1:], f"api-{name[1:]}"] if name[0] == "+" else [name]
            rows += [Row(method, route, who, data or {}) for route in routes for method in methods.split(",")]
    return rows


def upload(**fields):
    return lambda ids: fields | {"files": zipped({f"{ids.key}.txt": T2_ANSWER})}


def t2_file(ids):
    file = zipped({})
    file.write(T2_ANSWER.encode())
    file.seek(0)
    return {"file": file}


EDITING = dict.fromkeys(["returned", "draft"], AUTHOR)
IN_REVIEW = dict.fromkeys(["submitted", "noted"], ITS_REVIEWER)
THREAD = IN_REVIEW | {"returned": ITS_REVIEWER | AUTHOR}
WORK = SEEN_BY["work"]
LISTED = WORK | dict.fromkeys(["blind_one_in", "blind_both_in"], REVIEWERS | AUTHOR)
READABLE = LISTED | {"blind_one_in": AUTHOR}
IN_THE_FLOW = {state: MANAGERS for state in WORK if state not in ("withdrawn", "deleted")}
RUNS = SEEN_BY["run"] | {"queued": ITS_TEAM}
FINISHED = {state: who for state, who in RUNS.items() if state not in ("queued", "cancelled")}
EXPLAINED = FINISHED | {"sealed": MANAGERS, "sealed_published": STAFF, "sealed_t3": STAFF}
UNFINISHED = dict.fromkeys(["queued", "cancelled"], MANAGERS)
UNSEALED = {"opened": MEMBERS, "sealed": STAFF}

REASON, TEXT, NAME = {"reason": "Because"}, {"text": "Why?"}, {"name": "New"}
PLACE = {"layer_ids": BUTTON["member_ids"], "rect": BUTTON["rect"]}
NEW_PASSWORD = {"old_password": PASSWORD} | dict.fromkeys(["new_password1", "new_password2"], PASSWORD[::-1])
NEW_ACCOUNT = {"username": "new"} | dict.fromkeys(["password1", "password2"], PASSWORD)
ENDPOINT = NAME | {"url": "https://models.invalid/v1", "model": "m", "ceiling": 9, "timeout": 9, "concurrency": 1}
FIGMA = {"link": "https://www.figma.com/design/aBcDeFgHiJkLmNoPqRsTuV/Shop", "token": "none"}

# fmt: off
TABLE = [
    # Accounts and the installation
    *may(ANYONE, "GET health javascript-catalogue sign-in first-account password-recover password_reset_confirm"),
    *may(ANYONE, "POST set-language first-account password-recover", data={"language": "en", "email": "a@b.invalid"}),
    *may(ANYONE, "POST sign-in", data={"username": "manager", "password": PASSWORD}),
    *may(ANYONE, "POST password_reset_confirm", data=NEW_PASSWORD),
    *may(ANYONE, "GET,POST invitation", data=NEW_ACCOUNT),
    *may(ANYONE, "GET api-schema api-docs"),
    *may(NOBODY, "GET demo-sign-in"),
    *may(SIGNED_IN, "GET +inbox +project-list +job-list run-activity api-library-version-list api-me", "POST sign-out"),
    *may(SIGNED_IN, "GET,POST account api-token-list", data=NAME),
    *may(SIGNED_IN, "GET,POST password-change", "POST email-change", data=NEW_PASSWORD),
    *may({"manager"}, "POST token-revoke", "DELETE api-token"),
    *may(ADMIN, "GET administration api-user-list", "POST +user-password-link host-forbid", "DELETE api-host"),
    *may(ADMIN, "POST user-change", "PUT api-user", data={"is_active": True, "is_superuser": True}),
    *may(ADMIN, "POST host-allow project-create api-project-list", "GET,POST api-host-list", data=NAME),
    *may(ADMIN, "GET,POST +endpoint-list endpoint-detail", "GET,PATCH,DELETE api-endpoint", data=ENDPOINT),
    *may(ADMIN, "POST endpoint-delete"),

    # Projects, teams and jobs
    *may(MEMBERS, "GET project-home api-project"),
    *may(STAFF, "GET api-project-guidelines"),
    *may(MANAGERS, "GET,POST project-settings", "GET,PATCH api-project-settings", data=NAME),
    *may(MANAGERS, "POST project-delete +project-restore invitation-revoke", "DELETE api-project api-invitation"),
    *may(MANAGERS, "GET,POST team api-invitation-list", "POST member-change", data={"roles": ["reviewer"]}),
    *may(MANAGERS, "GET api-member-list", "PUT,DELETE api-member", data={"roles": ["reviewer"]}),
    *may(ITS_TEAM, "GET job-detail api-job", "POST +job-retry"),

    # Libraries. Only an administrator has packages installed.
    *may(MEMBERS, "GET +library-list +library-catalogue library-aliases library-versions"),
    *may(MANAGERS, "POST library-aliases +library-use", data={"aliases": "Btn = Button"}),
    *may(MANAGERS, "POST api-library-aliases", data={"aliases": {"Btn": "Button"}}),
    *may(ADMIN, "POST +library-list +library-approve", data={"package": "@acme/ui@2.1.0"}),

    # Importing and curating
    *may(MANAGERS, "GET import", "GET,POST figma-link", "POST api-figma-imports", data=FIGMA),
    *may(MANAGERS, "POST api-imports", data=upload()),
    *may({"done": MANAGERS, "failed": MANAGERS}, "GET import-report api-imported"),
    *may(MANAGERS, "GET curation screening api-screening-list", "POST curation-flag", "GET,POST api-design-flags"),
    *may(MANAGERS, "POST curation-content api-content-labels", data=lambda ids: {"endpoint": ids.endpoint}),
    *may(MANAGERS, "GET,POST design-screening", "PUT api-screening", data={"keep": True}),
    *may(MANAGERS, "POST sample-draw", "GET,POST api-sample-list", data=NAME | {"size": 1, "seed": 1}),
    *may(MANAGERS, "GET,POST sample-detail", "GET,PUT api-sample", data={"key": ["free"], "picked": ["free"]}),

    # Designs
    *may(STAFF, "GET +design-list +dashboard design-detail api-design design-actions +design-timeline api-flag-list"),
    *may(STAFF, "GET +design-image +design-layers design-thumbnail api-layers api-collection-list"),
    *may(STAFF, "GET dashboard-rounds", data={"cause": "type_or_props"}),
    *may(STAFF, "POST api-members api-alignment", data=PLACE),
    *may(MANAGERS, "POST +design-change", data=lambda ids: {"change": "delete", "all": True, "designs": [ids.design]}),
    *may(IN_THE_FLOW, "POST +design-withdraw", data=REASON),
    *may({"withdrawn": MANAGERS}, "POST +design-reinstate"),

    # Handing out work
    *may(MANAGERS, "GET,POST review-bulk", data={"step": "assign", "all": True}),
    *may(MANAGERS, "POST api-assign", data=lambda ids: {"designs": [ids.design], "person": "annotator2"}),
    *may(ANNOTATORS, "POST +claim"),
    *may({"free": ANNOTATORS, "imported": ANNOTATORS}, "POST +annotation-claim"),
    *may({"imported": MANAGERS}, "POST +annotation-approve-imported"),
    *may(MANAGERS, "POST api-approve-imported", data=lambda ids: {"designs": [ids.imported_design]}),

    # Annotating
    *may(LISTED, "GET api-annotation-standing"),
    *may(READABLE, "GET editor api-entries api-checks api-suggestions"),
    *may(READABLE, "POST api-similar api-suggestions-guess", data=PLACE),
    *may(EDITING, "POST api-entries", data=lambda ids: {"version": ids.version, "put": [DASHED]}),
    *may(EDITING, "POST api-suggestions-dismiss api-suggestions-restore", data={"ids": ["a"]}),
    *may(EDITING, "POST api-suggestions-load", data=t2_file),
    *may(EDITING, "POST api-annotation-submit", data=lambda ids: {"version": ids.version}),
    *may(EDITING, "POST +annotation-set-aside", data=REASON),
    *may(dict.fromkeys(["submitted", "blind_one_in", "blind_both_in"], AUTHOR), "POST +annotation-withdraw"),

    # Reviewing
    *may(READABLE, "GET review api-round-list api-note-list api-round-detail flag-new"),
    *may(READABLE, "GET api-round-differences", data={"since": 1}),
    *may(IN_REVIEW, "POST api-round-open api-round-accept", data={"entry_ids": ["group-2"]}),
    *may(IN_REVIEW, "POST api-note-add", data=TEXT | {"cause": "grouping", "entry_id": "group-1"}),
    *may(THREAD, "POST api-note-reply api-note-resolve api-note-reopen", data=TEXT),
    *may({"submitted": ITS_REVIEWER}, "POST api-round-approve"),
    *may({"noted": ITS_REVIEWER}, "POST api-round-return api-round-fix"),
    *may({"approved": MANAGERS, "set_aside": MANAGERS}, "POST +annotation-reopen", data=REASON),
    *may({"approved": STAFF}, "POST flag-new api-flag-raise", data=TEXT),
    *may(MANAGERS, "POST +flag-close"),

    # Agreement
    *may(REVIEWERS, "GET +agreement api-pair-list settle"),
    *may(MANAGERS, "POST agreement-double api-pair-list", data=lambda ids: {"share": 1, "designs": [ids.free_design]}),
    *may({"blind_both_in": REVIEWERS}, "GET api-pair-rows", "POST api-pair-open"),
    *may({"blind_both_in": REVIEWERS}, "POST api-pair-checks api-pair-settle", data={"entries": ENTRIES}),
    *may({"blind_one_in": MANAGERS, "blind_both_in": MANAGERS}, "POST +design-dissolve", data={"keep": "second"}),

    # Releases
    *may(MEMBERS, "GET +release-list release-detail api-release api-release-designs api-export api-export-file"),
    *may(UNSEALED, "GET api-release-changes"),
    *may(MANAGERS, "GET,POST release-new", "POST api-release-list +release-preview +release-open", data=NAME),
    *may(MANAGERS, "POST release-terms", "PATCH api-release", data={"daily_quota": 1, "min_coverage": 1}),
    *may(MEMBERS, "POST release-export api-release-exports", data={"kind": "tasks"}),
    *may(UNSEALED, "POST release-export api-release-exports", data={"kind": "all-tasks"}),
    *may(UNSEALED, "POST release-export api-release-exports", data={"kind": "bundle"}),

    # Submissions and runs
    *may(MEMBERS, "GET +submission-list api-run-list api-submission"),
    *may(SUBMITTERS, "GET submission-new"),
    *may(SUBMITTERS, "POST api-submit", data=upload(name="m", task="t2")),
    *may(ITS_TEAM, "POST api-submit", data=upload(name="m", task="t2", team="submitter team")),
    *may({"opened": SUBMITTERS, "sealed": MANAGERS}, "POST api-submit", data=upload(name="m", task="t3")),
    *may(ITS_TEAM, "POST +submission-publish", data={"published": True}),
    *may({"cancelled": ITS_TEAM}, "POST submission-discard +run-start", "DELETE api-submission"),
    *may({"queued": ITS_TEAM}, "POST +run-cancel"),
    *may(dict.fromkeys(FINISHED, ITS_TEAM), "POST +run-ves"),
    *may(dict.fromkeys(RUNS, ITS_TEAM) | {"sealed_t3": MANAGERS}, "POST +submission-rescore",
         data=lambda ids: {"release": ids.spare_release}),
    *may(MANAGERS, "POST +release-rescore"),

    # Scores. What is by design or by type shows the references, and so may a T3's failures.
    *may(RUNS, "GET run-detail api-run"),
    *may(FINISHED, "GET api-run-report"),
    *may(FINISHED, "GET api-run-comparison", data=lambda ids: {"second": ids.run}),
    *may(EXPLAINED | UNFINISHED, "GET api-run-results"),
    *may(EXPLAINED | dict.fromkeys(["sealed", *UNFINISHED], ITS_TEAM) | {"sealed_published": STAFF | ITS_TEAM},
         "GET api-run-failures"),
    *may(EXPLAINED, "GET +explanation +explanation-render explanation-image api-run-components"),
    *may(EXPLAINED, "GET,POST explanation-flag", "POST api-explanation-flag", data=TEXT),
    *may(MEMBERS, "GET +leaderboard leaderboard-charts leaderboard-components leaderboard-compare"),
    *may(MEMBERS, "GET api-leaderboard-export"),
    *may(UNSEALED, "GET api-leaderboard api-leaderboard-export", data={"slice": "domain=B"}),

    # Generating
    *may(MANAGERS, "GET generate api-generation-list api-project-endpoints"),
    *may(MANAGERS, "POST generate api-generation-list",
         data=lambda ids: {"release": ids.release, "endpoint": ids.endpoint, "task": "t2", "method": "direct"}),
    *may(MANAGERS, "POST baseline-add api-baseline", data={"method": "rules", "baseline": "rules"}),
    *may(MANAGERS, "GET generation-detail api-generation +generation-manifest"),
    *may({"under_way": MANAGERS}, "POST +generation-stop"),
    *may({"stopped": MANAGERS}, "POST +generation-resume"),
]

# A second object, named in a body or query. To `manager`, another project's is the same as one that does not exist.
SECOND_OBJECTS = [
    *may(MANAGERS, "POST design-change", data=lambda ids: {"change": "delete", "design": ids.design}),
    *may(MANAGERS, "POST api-design-change", data=lambda ids: {"change": "delete", "designs": [ids.design]}),
    *may(MANAGERS, "POST review-bulk", data=lambda ids: {"step": "approve", "design": ids.design}),
    *may(MANAGERS, "POST review-bulk", data=lambda ids: {"step": "assign", "all": True, "assignee": ids.user}),
    *may(MANAGERS, "POST api-assign api-pair-list api-approve-imported",
         data=lambda ids: {"designs": [ids.design], "person": "annotator", "share": 1}),
    *may(MANAGERS, "POST api-assign api-pair-list",
         data=lambda ids: {"designs": [], "person": ids.username, "first": ids.username, "share": 1}),
    *may(MANAGERS, "POST agreement-double", data=lambda ids: {"share": 100, "first": ids.user}),
    *may(MANAGERS, "GET +dashboard", data=lambda ids: {"collection": ids.collection}),
    *may(MANAGERS, "GET import", data=lambda ids: {"design": ids.key}),
    *may(MANAGERS, "GET api-job-list api-library-version-list", data=lambda ids: {"project": ids.project}),
    *may(MANAGERS, "POST curation-content api-content-labels", data=lambda ids: {"endpoint": ids.endpoint}),
    *may(MANAGERS, "POST sample-detail", "PUT api-sample", data=lambda ids: {"key": [ids.key], "picked": [ids.key]}),
    *may(MANAGERS, "POST api-release-list api-release-preview", data=lambda ids: NAME | {"ids": [ids.key]}),
    *may(MANAGERS, "POST +submission-rescore", "GET leaderboard submission-list api-run-list",
         data=lambda ids: {"release": ids.release}),
    *may(MANAGERS, "GET leaderboard-compare leaderboard-components api-run-comparison",
         data=lambda ids: {"first": ids.run, "second": ids.run}),
    *may(MANAGERS, "POST api-submit", data=lambda ids: NAME | {"task": "t2", "team": ids.team, "files": zipped({})}),
    *may(MANAGERS, "POST generate api-generation-list",
         data=lambda ids: {"release": ids.release, "endpoint": ids.endpoint, "task": "t2", "method": "direct"}),
]
# fmt: on
