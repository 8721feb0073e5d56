from django.urls import path

from analysis.publishing import views as publishing
from analysis.views import analyses, low_scores, marks, power, studies

urlpatterns = [
    path("studies/<slug:name>/results/", studies.results, name="results"),
    path("studies/<slug:name>/spans/", marks.marked_errors, name="marked-errors"),
    path("studies/<slug:name>/simulate/", studies.simulate, name="simulate"),
    path("studies/<slug:name>/export/", studies.exports, name="exports"),
    path("studies/<slug:name>/export/<slug:table>.<slug:suffix>", studies.export, name="export"),
    path("studies/<slug:name>/paper/", publishing.paper, name="paper"),
    path(
        "studies/<slug:name>/paper/preregistration-<int:pk>.md",
        publishing.preregistration,
        name="preregistration",
    ),
    path("analyses/", analyses.upload, name="analyse"),
    path("analyses/<int:pk>/", analyses.analysis, name="analysis"),
    path("analyses/<int:pk>/retry/", analyses.retry, name="retry-analysis"),
    path("analyses/<int:pk>/delete/", analyses.delete, name="delete-analysis"),
    path("analyses/<int:pk>/errors/", low_scores.errors, name="error-analysis"),
    path("analyses/<int:pk>/files/<str:filename>", analyses.file, name="analysis-file"),
    path("power/", power.power, name="power"),
    path("analyses/<int:pk>/power/", power.power, name="power-from"),
]
