from django.urls import path

from generation.decks import views

urlpatterns = [
    path("slides/", views.index, name="decks"),
    path("slides/new/", views.choose_paper, name="choose-paper"),
    path("slides/new/<int:pk>/", views.new, name="new-deck"),
    path("slides/<int:pk>/", views.editor, name="deck"),
    path("slides/<int:pk>/change/", views.change, name="change-deck"),
    path("slides/<int:pk>/deck.pptx", views.download, name="download-deck"),
    path("slides/<int:pk>/delete/", views.delete, name="delete-deck"),
]
