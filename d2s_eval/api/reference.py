"""The OpenAPI schema, and the page that shows it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import IsAuthenticated

from d2s_eval.api.tokens import BearerAuthentication


class Schema(SpectacularJSONAPIView):
    authentication_classes = [BearerAuthentication, SessionAuthentication]  # The page has only a session.
    permission_classes = [IsAuthenticated]


def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")
