from django.urls import path

from annotation.prolific import views as prolific
from annotation.views import entry, raters, recruiting, studies, work

urlpatterns = [
    # Routes are tried in order, and these two get most of the requests.
    path("rate/<code:code>/", work.step, name="survey"),
    path("rate/<code:code>/draft/", work.draft, name="draft"),
    path("corpora/<slug:name>/delete/", studies.remove_corpus, name="delete-corpus"),
    path("studies/<slug:name>/recruit/", recruiting.recruit, name="recruit"),
    path("studies/<slug:name>/links.<slug:suffix>", recruiting.download_links, name="personal-links"),
    path("studies/<slug:name>/links/replace/", recruiting.replace_links, name="replace-links"),
    path("studies/<slug:name>/links/<int:pk>/replace/", recruiting.replace_links, name="replace-links"),
    path("studies/<slug:name>/raters/<int:pk>/withdraw/", raters.withdraw, name="withdraw-rater"),
    path("studies/<slug:name>/raters/<int:pk>/<slug:action>/", raters.act, name="rater-action"),
    path("studies/<slug:name>/prolific/<slug:kind>.txt", prolific.paste, name="prolific-paste"),
    path("studies/<slug:name>/prolific/<slug:action>/", prolific.act, name="prolific-action"),
    path("join/<code:code>/", entry.join, name="join"),
    path("join/<code:code>/no/", entry.decline, name="decline"),
    path("rate/<code:code>/heartbeat/", entry.heartbeat, name="heartbeat"),
    path("rate/<code:code>/back/", entry.come_back, name="come-back"),
    path("rate/<code:code>/withdraw/", entry.withdraw, name="withdraw"),
]
