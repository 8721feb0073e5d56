from django.conf import settings
from django.urls import include, path, register_converter

from d2s_eval.identifiers.codes import CodeConverter
from d2s_eval.web.health import health

register_converter(CodeConverter, "code")

handler404 = "annotation.views.errors.not_found"
handler500 = "annotation.views.errors.server_error"

urlpatterns = [
    path("", include("annotation.urls")),  # Routes are tried in order, and raters make most of the requests.
    path("health/", health, name="health"),
    path("", include("d2s_eval.accounts.urls")),
    path("", include("d2s_eval.jobs.urls")),
    path("", include("d2s_eval.corpus.urls")),
    path("", include("generation.urls")),
    path("", include("generation.decks.urls")),
    path("", include("annotation.authoring.urls")),
    *(path("", include(f"{package}.urls")) for package in settings.STUDY_TYPES),
    path("", include("analysis.urls")),
    path("", include("analysis.filtering.urls")),
    path("", include("analysis.scoring.urls")),
    path("", include("analysis.judges.urls")),
    path("api/", include("d2s_eval.api.urls")),
]
