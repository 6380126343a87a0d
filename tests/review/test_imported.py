from django.urls import reverse

from annotator import jobs
from annotator.actions.entries import save_entries
from annotator.models import Annotation, Job
from review.models import Round
from tests.samples import ENTRIES


def test_the_browser_approves_imported_drafts_and_leaves_all_other_work(cast, project, client_for, make_annotation):
    for key in ("one", "two", "unticked"):
        make_annotation(key, entries=ENTRIES)
    make_annotation("empty")
    edited, meanwhile = (make_annotation(key, entries=ENTRIES, assignee=cast.annotator) for key in ("edited", "late"))
    save_entries(cast.annotator, edited, edited.version, [], ["group-5"])
    form = {"step": "approve", "design": project.designs.exclude(key="unticked").values_list("pk", flat=True)}

    page = client_for(cast.manager).post(reverse("review-bulk", args=["shop"]), form, follow=True)
    save_entries(cast.annotator, meanwhile, meanwhile.version, [], ["group-5"])
    for _attempt in range(2):
        Job.objects.update(state="queued")
        jobs.run(Job.objects.get().pk)

    assert "Approve 3 imported references" in page.text
    assert Job.objects.get().result["approved"] == Round.objects.count() == 2
    assert set(Annotation.objects.filter(state="approved").values_list("design__key", flat=True)) == {"one", "two"}


def test_a_choice_with_no_imported_draft_is_told_so(cast, api_for, make_annotation):
    body = {"designs": [make_annotation().design_id]}
    reply = api_for(cast.manager).post(reverse("api-approve-imported", args=["shop"]), body)
    assert (reply.status_code, Job.objects.count()) == (409, 0)
