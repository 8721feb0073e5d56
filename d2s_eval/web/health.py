"""The health check, for load balancers and monitors."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from d2s_eval.jobs.models import Queue, Worker
from d2s_eval.storage.database import can_store


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Say whether answers can be stored, and which queues take work. Only the first sets the status."""
    try:
        served = Worker.served_queues() if can_store() else None
    except Error:
        served = None
    if served is None:
        return JsonResponse({"database": False, "queues": None}, status=503)
    return JsonResponse({"database": True, "queues": {queue: queue in served for queue in Queue.values}})
