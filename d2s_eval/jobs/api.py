from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from d2s_eval.api.routes import Routes
from d2s_eval.jobs import queueing
from d2s_eval.jobs.models import Job
from d2s_eval.pages import ResearcherRequest

api = Routes("Jobs")


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "title", "queue", "status", "done", "total", "message", "created_at"]


class JobDetailSerializer(JobSerializer):
    is_stranded = serializers.BooleanField(help_text="It waits for a queue that no worker serves.")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "is_stranded"]


class JobsSerializer(serializers.Serializer[Any]):
    jobs = JobSerializer(many=True, source="*")


@api.get("jobs/", lists=JobSerializer)
def list_jobs(request: ResearcherRequest) -> QuerySet[Job]:
    return request.user.workspace.jobs.defer("arguments")


@api.get("jobs/<int:pk>/", returns=JobDetailSerializer)
def read_job(request: ResearcherRequest, pk: int) -> Job:
    return get_object_or_404(list_jobs(request), pk=pk)


@api.post("jobs/<int:pk>/cancel/", returns=JobDetailSerializer)
def cancel_job(request: ResearcherRequest, pk: int) -> Job:
    """What the job has already stored is kept."""
    queueing.cancel(read_job(request, pk))
    return read_job(request, pk)


urlpatterns = api.urlpatterns()
