from celery import Celery

app = Celery("d2s_eval", include=["d2s_eval.jobs.runner"])
app.config_from_object("django.conf:settings", namespace="CELERY")
