from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "d2s_eval.jobs"

    def ready(self) -> None:
        from d2s_eval.jobs.orphans import watch_deletions

        watch_deletions()
