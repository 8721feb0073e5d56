from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.corpora import study_drawing_from, trial_plans_of
        from d2s_eval.corpus.signals import finding_derived, finding_users

        finding_users.connect(study_drawing_from)
        finding_derived.connect(trial_plans_of)
