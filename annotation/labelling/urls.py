from django.urls import path

from annotation.labelling import views

urlpatterns = [
    path("labelling/", views.index, name="projects"),
    path("labelling/<slug:name>/", views.overview, name="project"),
    path("labelling/<slug:name>/design/", views.design, name="project-design"),
    path("labelling/<slug:name>/annotators/", views.annotators, name="annotators"),
    path("labelling/<slug:name>/lines/", views.lines, name="lines"),
    path("labelling/<slug:name>/do/<slug:action>/", views.act, name="project-action"),
    path("labelling/<slug:name>/export/<slug:table>.<slug:suffix>", views.export, name="project-export"),
]
