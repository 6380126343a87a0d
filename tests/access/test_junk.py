"""Junk in any field of any form, query or address gets a refusal or does no harm."""

import os
from types import SimpleNamespace

import pytest
from django.http import QueryDict

from tests.access.calls import address, data_of, kind_of, parameters, takes_json
from tests.access.table import TABLE
from tests.access.test_table import usual_case

JUNK = ["a\0b", "9" * 30, "-1", "9" * 5000, "", "NaN", "1e999", "²", "%s{0}'\"<b>\\\r\n\u202e😀", "a=%00&q=%00&state=x"]
JSON_JUNK = [10**30, -1, 1e308, None, True, [], [[]], {}, {"a\0": "\ud800"}, [10**30], [None], ["a\0"]]
THOROUGH = bool(os.environ.get("FUZZ_EXAMPLES"))


def names_read(request):
    """The fields of the query and the form that serving a request looks for."""
    names = set()

    def watched(look_up):
        return lambda fields, name, *rest: names.add(name) or look_up(fields, name, *rest)

    with pytest.MonkeyPatch.context() as patch:
        for method in ("__getitem__", "__contains__", "getlist"):
            patch.setattr(QueryDict, method, watched(getattr(QueryDict, method)))
        request()
    return names - {"csrfmiddlewaretoken", None}


def changes(row, names):
    """Each field with NUL and a huge number, or with every junk in a long run."""
    junk = JUNK + JSON_JUNK * (row.method != "GET" and takes_json(row.route))
    return [{name: value} for name in sorted(names) for value in (junk if THOROUGH else junk[:2])]


@pytest.mark.slow
@pytest.mark.parametrize(
    "row", [row for row in TABLE if row.who and row.route != "api-schema"], ids=lambda row: f"{row.method} {row.route}"
)
def test_junk_gets_no_server_error(world, row):
    state, allowed = usual_case(row)
    ids, person = world.ids(kind_of(row.route), state), min(allowed, key=lambda name: (name != "anonymous", name))
    url = address(row.route, ids)
    names = names_read(lambda: world.call(person, row.method, row.route, url, data_of(row, ids)))
    if row.method != "GET" and takes_json(row.route):
        names = data_of(row, ids).keys()
    tries = [(url, change) for change in changes(row, names)]
    for name in parameters(row.route):
        junk = 10**30 if isinstance(getattr(ids, name), int) else "x" * 3000
        tries.append((address(row.route, SimpleNamespace(**vars(ids) | {name: junk})), {}))
    errors = [
        f"{at[:80]} {str(change)[:80]}: {reply.exc_info and repr(reply.exc_info[1])[:200]}"
        for at, change in tries
        if (reply := world.call(person, row.method, row.route, at, data_of(row, ids) | change)).status_code >= 500
    ]
    assert not errors, "\n".join(errors)
