from django.urls import path

from generation.views import outputs, systems, upload

urlpatterns = [
    path("upload/", upload.upload, name="upload"),
    path("corpora/", outputs.corpora, name="corpora"),
    path("corpora/<slug:name>/", outputs.corpus, name="corpus"),
    path("items/<int:pk>/", outputs.item, name="item"),
    path("systems/", systems.systems, name="systems"),
    path("systems/<slug:system>/train/", systems.train, name="train"),
]
