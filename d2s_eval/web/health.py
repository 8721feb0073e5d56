"""What a load balancer or a monitor asks."""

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
    """Raters need only the database, so a queue with no worker does not take this server out of use."""
    try:
        served = Worker.served_queues()
    except Error:
        return JsonResponse({"database": False, "queues": None}, status=503)
    return JsonResponse({"database": True, "queues": {queue: queue in served for queue in Queue.values}})
