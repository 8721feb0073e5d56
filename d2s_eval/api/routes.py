"""Plain functions as DRF views. One declaration validates a request, shapes its answer and documents both."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

from django.http import HttpResponseBase
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, IntegerField, Serializer, ValidationError
from rest_framework.views import APIView

from d2s_eval.api.errors import ErrorSerializer
from d2s_eval.api.inputs import ObjectParser
from d2s_eval.web.pages import PAGE_SIZE

Function = TypeVar("Function", bound=Callable[..., Any])


class Paging(PageNumberPagination):
    page_size = PAGE_SIZE
    page_size_query_param = "page_size"
    max_page_size = 500

    def get_page_size(self, request: Request) -> int:
        """Refuse a size that is not a positive number, where DRF would use the default."""
        size = request.query_params.get(self.page_size_query_param) or PAGE_SIZE
        try:
            return min(IntegerField(min_value=1).run_validation(size), self.max_page_size)
        except ValidationError as error:
            raise ValidationError({self.page_size_query_param: error.detail}) from None

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        # DRF writes `nullable`, which OpenAPI 3.1 dropped.
        link = {"type": ["string", "null"], "format": "uri"}
        page["properties"] |= {"next": link, "previous": link}
        return page


@dataclass(frozen=True)
class Keyed:
    """A list that is paged by its keys, after which `load` fetches the rows of that page alone."""

    keys: Any
    load: Callable[[list[Any]], Sequence[Any]]


@dataclass(frozen=True)
class Endpoint:
    function: Callable[..., Any]  # It is given the request, the URL's parts and the valid fields of `takes`.
    method: str
    takes: type[Serializer[Any]] | None = None  # The query of a GET, and otherwise the body.
    returns: type[BaseSerializer[Any]] | None = None  # With none of these three, the answer is an empty 204.
    lists: type[BaseSerializer[Any]] | None = None  # The function returns rows, and one page of them is sent.
    streams: bool = False  # The function returns a download.
    status: HTTPStatus = HTTPStatus.OK
    is_pending: Callable[[Any], bool] | None = None  # Whether to answer 202, since a job is still at work.

    def respond(self, request: Request, **parts: Any) -> HttpResponseBase:
        result = self.function(request, **parts, **self._valid_fields(request))
        context = {"request": request}
        if self.streams:
            assert isinstance(result, HttpResponseBase)
            return result
        if self.lists:
            rows, paging = result if isinstance(result, Keyed) else Keyed(result, list), Paging()
            page = rows.load(paging.paginate_queryset(rows.keys, request) or [])
            return paging.get_paginated_response(self.lists(page, many=True, context=context).data)
        if self.returns:
            status = HTTPStatus.ACCEPTED if self.is_pending and self.is_pending(result) else self.status
            return Response(self.returns(result, context=context).data, status)
        return Response(status=HTTPStatus.NO_CONTENT)

    def as_method(self, tag: str) -> Callable[..., HttpResponseBase]:
        is_query = self.takes is not None and self.method == "get"

        @extend_schema(
            operation_id=self.function.__name__,
            summary=self.function.__name__.replace("_", " ").capitalize(),
            description=inspect.getdoc(self.function) or "",
            tags=[tag],
            parameters=[self.takes] if self.takes and is_query else [],
            request=None if is_query else self.takes,
            responses=self._responses() | {"4XX": ErrorSerializer},
        )
        def method(_: APIView, request: Request, **parts: Any) -> HttpResponseBase:
            return self.respond(request, **parts)

        return method

    @property
    def takes_a_file(self) -> bool:
        return self.takes is not None and "file" in self.takes().fields

    def _valid_fields(self, request: Request) -> dict[str, Any]:
        if self.takes is None:
            return {}
        sent: Any = request.query_params.copy() if self.method == "get" else request.data
        if self.lists:
            for name in (Paging.page_query_param, Paging.page_size_query_param):
                sent.pop(name, None)
        serializer = self.takes(data=sent)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def _responses(self) -> dict[Any, Any]:
        if self.streams:
            return {(200, "*/*"): bytes}
        if self.lists:
            return {200: self.lists(many=True)}
        if self.returns:
            return {self.status.value: self.returns} | ({202: self.returns} if self.is_pending else {})
        return {204: None}


class View(APIView):
    pagination_class = Paging

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Accept any `Accept` header, since a download has a type of its own."""
        return super().perform_content_negotiation(request, force=True)


class Routes:
    """The endpoints of one module: `@api.get(route, **options)`, with the options of `Endpoint`."""

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._endpoints: defaultdict[str, list[Endpoint]] = defaultdict(list)

    def _add(self, method: str, route: str, **options: Any) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self._endpoints[route].append(Endpoint(function, method, **options))
            return function

        return register

    def get(self, route: str, **options: Any) -> Callable[[Function], Function]:
        return self._add("get", route, **options)

    def post(self, route: str, **options: Any) -> Callable[[Function], Function]:
        return self._add("post", route, **options)

    def put(self, route: str, **options: Any) -> Callable[[Function], Function]:
        return self._add("put", route, **options)

    def delete(self, route: str, **options: Any) -> Callable[[Function], Function]:
        return self._add("delete", route, **options)

    def urlpatterns(self) -> list[URLPattern]:
        return [path(route, self._view(endpoints)) for route, endpoints in self._endpoints.items()]

    def _view(self, endpoints: list[Endpoint]) -> Callable[..., HttpResponseBase]:
        methods = {each.method: each.as_method(self._tag) for each in endpoints}
        parser = MultiPartParser if any(each.takes_a_file for each in endpoints) else ObjectParser
        view: type[View] = type("View", (View,), methods)
        return never_cache(view.as_view(parser_classes=[parser]))
