"""The health check, for load balancers and monitors."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from d2s_eval.jobs.models import Queue, Worker


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Report on the database and queues. Raters need only the database, so only its loss gives a 503."""
    try:
        served = Worker.served_queues()
    except Error:
        return JsonResponse({"database": False, "queues": None}, status=503)
    return JsonResponse({"database": True, "queues": {queue: queue in served for queue in Queue.values}})
