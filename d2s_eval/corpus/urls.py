from django.urls import path

from d2s_eval.corpus import views

urlpatterns = [
    path("papers/<int:pk>/", views.paper, name="paper"),
    path("upload/papers/", views.upload, name="upload-papers"),
    path("corpora/<slug:name>/documents/", views.documents, name="documents"),
    path("corpora/<slug:name>/sciduet.zip", views.export, name="export-corpus"),
    path("documents/<int:pk>/", views.check, name="document"),
    path("documents/<int:pk>/file", views.file, name="document-file"),
    path("documents/<int:pk>/pair/", views.pair, name="pair-document"),
    path("documents/<int:pk>/remove/", views.remove, name="remove-document"),
    path("pictures/<int:pk>/", views.picture, name="picture"),
    path("renderings/<int:pk>/<int:number>/<slug:size>/", views.rendering_page, name="rendering-page"),
]
