from typing import Any

from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from annotation.places import answers_erased

        answers_erased.connect(forget_analyses)


def forget_analyses(rater: Any, **_: Any) -> None:
    """An analysis holds each rater's means, so a withdrawal must erase it too."""
    rater.plan.analyses.filter(kind=rater.kind).delete()
