from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.forgetting import forget_analyses, forget_name
        from annotation.anonymity import name_erased
        from annotation.places import answers_erased

        answers_erased.connect(forget_analyses)
        name_erased.connect(forget_name)
