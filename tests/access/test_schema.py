"""Schemathesis against the API's own schema, on the world's objects. FUZZ_EXAMPLES=200 makes a longer, random run."""

import os
import re

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from annotator.actions.accounts import create_token
from tests.access.calls import ROUTES, address, data_of, kind_of, takes_json, undone
from tests.access.table import TABLE
from tests.access.test_table import usual_case

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "0"))
OPERATIONS = {
    (row.method, row.route): row
    for row in TABLE
    if row.route.startswith("api-") and row.route not in ("api-schema", "api-docs")
}


@pytest.fixture(scope="module")
def schema():
    """It is served in this process, inside the test's transaction, and every request is undone."""
    django = get_wsgi_application()

    def application(environ, start_response):
        with undone():
            return list(django(environ, start_response))

    found = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    found.app = application
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield found
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def path_of(route):
    return "/api/v1/" + re.sub(r"<\w+:(\w+)>", r"{\1}", str(ROUTES[route].pattern))


def test_the_schema_has_every_operation_and_no_other(schema):
    described = {(method.upper(), path) for path, methods in schema.raw_schema["paths"].items() for method in methods}
    assert described == {(method, path_of(route)) for method, route in OPERATIONS}


@pytest.mark.slow
@pytest.mark.parametrize("row", OPERATIONS.values(), ids=lambda row: f"{row.method} {row.route}")
def test_no_request_gets_a_server_error_or_a_reply_that_the_schema_lacks(world, schema, row):
    state, allowed = usual_case(row)
    ids = world.ids(kind_of(row.route), state)
    secret = create_token(getattr(world.cast, "manager" if "manager" in allowed else min(allowed)), "Fuzz")[1]
    operation = schema[path_of(row.route)][row.method]
    place = {"path_parameters": resolve(address(row.route, ids)).kwargs}
    has_input = bool(operation.body or operation.query)
    modes = list(schemathesis.GenerationMode) if has_input else [schemathesis.GenerationMode.POSITIVE]

    @settings(max_examples=(EXAMPLES or 8) if has_input else 1, derandomize=not EXAMPLES, phases=[Phase.generate])
    @given(st.one_of(operation.as_strategy(generation_mode=mode, **place) for mode in modes), st.data())
    def check(case, data):
        if isinstance(case.body, dict) and takes_json(row.route):
            # Made-up ids stop at the first lookup, so some fields take the table's values.
            valid = data_of(row, ids)
            case.body = case.body | {name: valid[name] for name in valid if data.draw(st.booleans())}
        reply = case.call(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})
        case.validate_response(reply, checks=[not_a_server_error, status_code_conformance, response_schema_conformance])

    check()
