"""Every error of the API has one shape: a `detail` for people and, where fields are at fault, `fields`."""

from typing import Any

from django.core.exceptions import SuspiciousOperation
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from d2s_eval.errors import USER_ERRORS


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        # `fields` cannot be declared on the class, since a serializer has an attribute of that name.
        problems = serializers.DictField(required=False, help_text="What is wrong with each field.")
        return super().get_fields() | {"fields": problems}


def respond(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, exceptions.ValidationError):
        detail = f"These fields are not valid: {', '.join(map(str, error.detail))}."
        return Response({"detail": detail, "fields": error.detail}, status=400)
    if isinstance(error, (*USER_ERRORS, SuspiciousOperation)):  # The last is a request past Django's limits.
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
