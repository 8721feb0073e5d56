from django.urls import path

from corpus import views

urlpatterns = [path("papers/<int:pk>/", views.paper, name="paper")]
