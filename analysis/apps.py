from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.forgetting import forget_analyses, forget_name
        from analysis.stages import start_review
        from annotation.anonymity import name_erased
        from annotation.places import answers_erased
        from annotation.rating.signals import stage_finished

        answers_erased.connect(forget_analyses)
        name_erased.connect(forget_name)
        stage_finished.connect(start_review)
