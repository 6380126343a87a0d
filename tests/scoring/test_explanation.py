import pytest
from django.urls import reverse

from review.models import Flag
from scoring.actions.releases import open_release
from scoring.engine.explain.explanation import _remarks
from scoring.engine.results import DesignResult
from tests.releases import T2_ANSWER, answers, hand_in

WRONG = T2_ANSWER.replace('"Switch"', '"</script><b>Checkbox"')


@pytest.fixture
def run(eager, cast, release):
    return hand_in(cast.submitter, release, answers(answer=WRONG))


def test_a_team_gets_explanations_only_once_the_release_is_open(cast, release, run, client_for):
    routes = ("explanation", "explanation-image", "explanation-flag", "api-explanation")

    def statuses(user):
        return {client_for(user).get(reverse(route, args=[run.pk, "订单"])).status_code for route in routes}

    assert (statuses(cast.manager), statuses(cast.submitter)) == ({200}, {404})
    open_release(cast.manager, release)
    assert (statuses(cast.submitter), statuses(cast.rival), statuses(cast.stranger)) == ({200}, {404}, {404})


def test_a_miss_has_its_reason_and_its_place_in_the_source(cast, run, api_for):
    points = api_for(cast.manager).get(reverse("api-explanation", args=[run.pk, "cart"])).json()["points"]

    (miss,) = (point for point in points if point["outcome"] == "missed")
    assert miss["reasons"] == ["</script><b>Checkbox where Switch is required"]
    assert (miss["candidate"]["file"], miss["candidate"]["line"]) == ("cart.json", 1)


def test_an_output_stays_text_in_the_page_which_leads_to_its_neighbours(cast, run, client_for):
    reply = client_for(cast.manager).get(reverse("explanation", args=[run.pk, "cart"]))

    assert b"<b>" not in reply.content
    links = reply.context["data"]["links"]
    assert (links["previous"], links["next"]) == (None, reverse("explanation", args=[run.pk, "orders"]))


def test_a_team_can_flag_an_entry_of_an_open_release(cast, release, run, api_for):
    url, round_ = reverse("api-explanation-flag", args=[run.pk, "cart"]), release.designs.get(key="cart").round
    body = {"entry_id": round_.entries[0]["id"], "text": "This is a link."}
    assert api_for(cast.submitter).post(url, body).status_code == 404
    open_release(cast.manager, release)

    assert api_for(cast.submitter).post(url, body | {"entry_id": "gone"}).status_code == 400
    assert api_for(cast.submitter).post(url, body).status_code == 201
    assert list(Flag.objects.values_list("round", "entry_id", "author")) == [
        (round_.pk, body["entry_id"], cast.submitter.pk)
    ]


def test_only_a_shift_of_a_pixel_or_more_is_remarked_on():
    slight, whole = (_remarks(DesignResult(status="scored", metrics={}, offset=(0, down))) for down in (0.8, -1))

    assert slight == []
    assert "sits +0.0 px across and -1.0 px down" in whole[0]
