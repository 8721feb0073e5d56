"""The endpoints that serve only rating studies. `annotation.api` has those of every type."""

from annotation.rating.api import raters, studies

urlpatterns = [*studies.api.urlpatterns(), *raters.api.urlpatterns()]
