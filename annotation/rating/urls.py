from django.urls import path

from annotation.rating.views import designs, material, studies

urlpatterns = [
    path("", studies.studies, name="studies"),
    path("new-study/", designs.new_study, name="new-study"),
    path("studies/<slug:name>/", studies.overview, name="study"),
    path("studies/<slug:name>/design/", designs.design, name="design"),
    path("studies/<slug:name>/design/preview/", designs.preview, name="design-preview"),
    path("studies/<slug:name>/design.toml", designs.design_file, name="design-file"),
    path("studies/<slug:name>/do/<slug:action>/", studies.act, name="study-action"),
    path("studies/<slug:name>/raters/", studies.raters, name="raters"),
    path("rate/<code:code>/source/<int:number>/", material.source, name="source"),
    path("rate/<code:code>/source/<int:number>/paper.pdf", material.pdf),
    path("rate/<code:code>/source/<int:number>/pages/<int:page>", material.page),
    path(
        "rate/<code:code>/pages/<slug:step>/<int:position>/<int:page>/<slug:size>",
        material.round_page,
        name="round-page",
    ),
]
