from django.apps import AppConfig


class FilteringConfig(AppConfig):
    name = "analysis.filtering"

    def ready(self) -> None:
        from analysis.filtering import loop  # noqa: F401  It connects the receivers.
