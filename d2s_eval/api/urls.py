from django.conf import settings
from django.urls import include, path

from d2s_eval.api import reference

urlpatterns = [
    path("", reference.page, name="api-docs"),
    path("openapi.json", reference.Schema.as_view(), name="api-schema"),
    path("", include("d2s_eval.corpus.api")),
    path("", include("d2s_eval.corpus.documents_api")),
    path("", include("generation.api.outputs")),
    path("", include("generation.api.systems")),
    path("", include("generation.decks.api")),
    path("", include("annotation.authoring.api")),
    *(path("", include(f"{package}.api")) for package in settings.STUDY_TYPES),
    path("", include("annotation.api.studies")),
    path("", include("annotation.api.raters")),
    path("", include("annotation.prolific.api")),
    path("", include("analysis.api.results")),
    path("", include("analysis.api.power")),
    path("", include("analysis.filtering.api")),
    path("", include("analysis.scoring.api")),
    path("", include("analysis.judges.api")),
    path("", include("analysis.publishing.api")),
    path("", include("d2s_eval.jobs.api")),
    path("", include("d2s_eval.accounts.api")),
]
