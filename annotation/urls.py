from django.urls import path

from annotation.views import designs, entry, material, raters, recruiting, studies, work

urlpatterns = [
    path("", studies.studies, name="studies"),
    path("new-study/", designs.new_study, name="new-study"),
    path("corpora/<slug:name>/delete/", studies.remove_corpus, name="delete-corpus"),
    path("studies/<slug:name>/", studies.overview, name="study"),
    path("studies/<slug:name>/design/", designs.design, name="design"),
    path("studies/<slug:name>/design.toml", designs.design_file, name="design-file"),
    path("studies/<slug:name>/recruit/", recruiting.recruit, name="recruit"),
    path("studies/<slug:name>/links.<slug:suffix>", recruiting.download_links, name="personal-links"),
    path("studies/<slug:name>/links/replace/", recruiting.replace_links, name="replace-links"),
    path("studies/<slug:name>/links/<int:pk>/replace/", recruiting.replace_links, name="replace-links"),
    path("studies/<slug:name>/do/<slug:action>/", studies.act, name="study-action"),
    path("studies/<slug:name>/raters/", raters.raters, name="raters"),
    path("studies/<slug:name>/raters/<int:pk>/withdraw/", raters.withdraw, name="withdraw-rater"),
    path("studies/<slug:name>/raters/<int:pk>/<slug:action>/", raters.act, name="rater-action"),
    path("join/<code:code>/", entry.join, name="join"),
    path("join/<code:code>/no/", entry.decline, name="decline"),
    path("rate/<code:code>/", work.step, name="survey"),
    path("rate/<code:code>/draft/", work.draft, name="draft"),
    path("rate/<code:code>/heartbeat/", entry.heartbeat, name="heartbeat"),
    path("rate/<code:code>/back/", entry.come_back, name="come-back"),
    path("rate/<code:code>/source/<int:number>/", work.source, name="source"),
    path("rate/<code:code>/source/<int:number>/paper.pdf", material.pdf),
    path("rate/<code:code>/source/<int:number>/pages/<int:page>", material.page),
    path("rate/<code:code>/withdraw/", entry.withdraw, name="withdraw"),
]
