"""The API's authentication, parsing, pagination and error handling, which the Django settings refer to."""

from collections.abc import Mapping
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, pagination, parsers
from rest_framework.response import Response

from annotator.base import limits
from annotator.base.errors import InputError
from annotator.base.jsonio import decode_json
from annotator.errors import Refused, error_body
from annotator.models import ApiToken, User

BODY_BYTES = 16 * limits.MIB


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        for token in ApiToken.objects.by_secret(key).select_related("user").order_by():
            if token.user.is_active:
                return token.user, token
        raise exceptions.AuthenticationFailed(_("This token is unknown or revoked."))


class JSONParser(parsers.JSONParser):
    """A JSON parser that refuses what a database cannot store: NaN, infinity, NUL, lone surrogates and deep nesting."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping | None = None) -> Any:
        body = stream.read(BODY_BYTES + 1)
        if len(body) > BODY_BYTES:
            raise InputError(_("A JSON body can be at most %(limit)d MiB.") % {"limit": BODY_BYTES // limits.MIB})
        data = decode_json(body)
        if not isinstance(data, dict):
            raise InputError(_("The body must be a JSON object."))
        return data


class Pagination(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 1000


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response(error_body(error.code, str(error)), status=409)
    if isinstance(error, InputError):
        return Response(error_body("invalid", str(error)), status=400)
    if isinstance(error, Http404):
        error = exceptions.NotFound(_("There is nothing here, or it is not shared with you."))
    if isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(*error.args)
    from rest_framework.views import exception_handler  # That module imports this one through the settings.

    response = exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
        message = " ".join(f"{name}: {_first_message(cause)}" for name, cause in fields.items())
        response.data = error_body("invalid", message, fields)
    else:
        response.data = error_body(error.default_code, str(error.detail))
    return response


def _first_message(detail: Any) -> str:
    if isinstance(detail, dict | list):
        return _first_message(next(filter(None, detail.values() if isinstance(detail, dict) else detail), ""))
    return str(detail)
