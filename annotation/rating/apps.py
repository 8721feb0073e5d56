from django.apps import AppConfig


class RatingConfig(AppConfig):
    name = "annotation.rating"

    def ready(self) -> None:
        from annotation.anonymity import name_erased
        from annotation.rating.anonymity import mask_comments
        from annotation.rating.corpora import study_drawing_from, trial_plans_of
        from d2s_eval.corpus.signals import finding_derived, finding_users

        finding_users.connect(study_drawing_from)
        finding_derived.connect(trial_plans_of)
        name_erased.connect(mask_comments)
