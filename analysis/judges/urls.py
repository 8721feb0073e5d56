from django.urls import path

from analysis.judges import views

urlpatterns = [
    path("studies/<slug:name>/judges/", views.judges, name="study-judges"),
    path("studies/<slug:name>/judges/export/<slug:table>.<slug:suffix>", views.export, name="judges-export"),
    path("studies/<slug:name>/judges/replies/<slug:judge>/", views.replies, name="judge-replies"),
]
