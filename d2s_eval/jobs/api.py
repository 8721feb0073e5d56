from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from d2s_eval.api.fields import LinkField
from d2s_eval.api.inputs import Input
from d2s_eval.api.routes import Routes
from d2s_eval.jobs import overview, queueing
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Jobs")


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "title", "queue", "status", "done", "total", "message", "created_at"]


class JobDetailSerializer(JobSerializer):
    is_stranded = serializers.BooleanField(help_text="The job waits for a queue that no worker serves.")
    result_url = LinkField(
        source="result_path", allow_null=True, help_text="The page that shows what the job made."
    )

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "is_stranded", "result_url"]


class JobsSerializer(serializers.Serializer[Any]):
    jobs = JobSerializer(many=True, source="*")


class JobQuery(Input):
    status = serializers.ChoiceField(Job.Status.values, required=False)


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    device = serializers.CharField()
    is_busy = serializers.BooleanField()
    job = JobSerializer(
        allow_null=True, help_text="The worker's current job, unless it is another workspace's."
    )


class QueueSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    waiting = serializers.IntegerField(help_text="How many jobs are waiting, from all workspaces.")
    workers = WorkerSerializer(many=True)


@api.get("queues/", lists=QueueSerializer)
def list_queues(request: ResearcherRequest) -> list[overview.QueueState]:
    return overview.queues(request.user.workspace)


@api.get("jobs/", takes=JobQuery, lists=JobSerializer)
def list_jobs(request: ResearcherRequest, **wanted: str) -> QuerySet[Job]:
    return request.user.workspace.jobs.filter(**wanted).defer("arguments")


@api.get("jobs/<int:pk>/", returns=JobDetailSerializer)
def read_job(request: ResearcherRequest, pk: int) -> Job:
    return get_object_or_404(list_jobs(request), pk=pk)


@api.post("jobs/<int:pk>/cancel/", returns=JobDetailSerializer)
def cancel_job(request: ResearcherRequest, pk: int) -> Job:
    """Cancel a queued or running job. What it has already stored is kept."""
    queueing.cancel(read_job(request, pk))
    return read_job(request, pk)


@api.post("jobs/<int:pk>/retry/", returns=JobDetailSerializer)
def retry_job(request: ResearcherRequest, pk: int) -> Job:
    """Queue a failed or cancelled job again. Any other job is left as it is."""
    queueing.retry(read_job(request, pk))
    return read_job(request, pk)


urlpatterns = api.urlpatterns()
