from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.corpora import study_drawing_from
        from corpus.signals import finding_users

        finding_users.connect(study_drawing_from)
