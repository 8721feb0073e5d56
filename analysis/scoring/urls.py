from django.urls import path

from analysis.scoring import views

urlpatterns = [
    path("corpora/<slug:name>/leaderboard/", views.leaderboard, name="leaderboard"),
    path("corpora/<slug:name>/statistics/", views.statistics, name="corpus-statistics"),
]
