"""What the API views of every app share."""

from typing import Any, TypeVar

import msgspec
from django.http import HttpResponse
from rest_framework import generics
from rest_framework.request import Request as RestRequest
from rest_framework.serializers import BaseSerializer, IntegerField

from annotator.design.errors import InputError
from annotator.models import User

T = TypeVar("T")


class Request(RestRequest):
    """The type of an authenticated API request."""

    user: User


class View(generics.GenericAPIView):
    """The base of API views. Override `get`, `post` and so on, and mix in `ListModelMixin` or use `ListView`."""

    request: Request

    def validated(self, serializer: type[BaseSerializer], *, partial: bool = False) -> dict[str, Any]:
        body = serializer(data=self.request.data, partial=partial, context=self.get_serializer_context())
        body.is_valid(raise_exception=True)
        return body.validated_data

    def body(self, struct: type[T]) -> T:
        """The JSON body as a msgspec type; `annotator.openapi.schema_of` documents it."""
        try:
            return msgspec.convert(self.request.data, struct)
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from error


class ListView(generics.ListAPIView, View):
    """A filtered list in pages, from `get_queryset` and `serializer_class`."""

    request: Request


class Id(IntegerField):
    """A primary key in a request's body, within what a database can compare."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=2**53, **kwargs)


def struct_response(value: object, status: int = 200) -> HttpResponse:
    """Msgspec structs or plain values as JSON."""
    return HttpResponse(msgspec.json.encode(value), status=status, content_type="application/json")
