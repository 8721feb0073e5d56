from django.urls import path

from annotation.authoring.views import tasks, writers

urlpatterns = [
    path("corpora/<slug:name>/authoring/", tasks.tasks, name="authoring"),
    path("authoring/<int:pk>/", tasks.task, name="authoring-task"),
    path("authoring/<int:pk>/delete/", tasks.delete, name="delete-authoring-task"),
    path("authoring/<int:pk>/writers/<int:writer_id>/<slug:action>/", tasks.act, name="writer-action"),
    path("write/<code:code>/", writers.overview, name="write"),
    path("write/<code:code>/<int:number>/", writers.sheet, name="write-item"),
    path("write/<code:code>/<int:number>/draft/", writers.draft, name="write-draft"),
]
