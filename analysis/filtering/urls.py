from django.urls import path

from analysis.filtering import views

urlpatterns = [
    path("filter/", views.index, name="filters"),
    path("filter/<int:number>/", views.version, name="filter"),
    path("filter/<int:number>/promote/", views.promote, name="promote-filter"),
    path("filter/<int:number>/labels.csv", views.examples, name="filter-labels"),
    path("filter/labels/<int:pk>/remove/", views.remove_labels, name="remove-labels"),
    path("corpora/<slug:name>/filter/", views.apply, name="apply-filter"),
    path("training-sets/<int:pk>/", views.training_set, name="training-set"),
    path("training-sets/<int:pk>/slides.jsonl", views.training_set_file, name="training-set-file"),
]
