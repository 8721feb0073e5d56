from django.urls import path

from generation.views import outputs, systems, training, upload, uploads

urlpatterns = [
    path("upload/", upload.upload, name="upload"),
    path("upload/<int:pk>/", uploads.uploaded, name="uploaded"),
    path("corpora/<slug:name>/whole-decks/", uploads.whole_decks, name="whole-decks"),
    path("corpora/", outputs.corpora, name="corpora"),
    path("corpora/<slug:name>/", outputs.corpus, name="corpus"),
    path("items/<int:pk>/", outputs.item, name="item"),
    path("systems/", systems.systems, name="systems"),
    path("systems/trainings/", training.trainings, name="trainings"),
    path("systems/trainings/<int:pk>/", training.training, name="training"),
    path("systems/trainings/use/<slug:model>/<int:pk>/", training.use, name="use-weights"),
    path("systems/trainings/shipped/<slug:model>/", training.shipped_training, name="shipped-training"),
]
