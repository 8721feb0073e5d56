"""Finding and loading the filter that a workspace uses. None stands for the shipped one."""

from typing import TYPE_CHECKING

from analysis.filtering.models import FilterVersion
from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.filter.shipped import shipped_model
from generation.tasks import require_models

if TYPE_CHECKING:
    from d2s_eval.filter.model import Filter


def current_version(workspace: Workspace) -> FilterVersion | None:
    return workspace.filter_versions.defer("examples").filter(is_current=True).first()


def filter_name(version: FilterVersion | None) -> str:
    return str(version or "the shipped filter")


def lock(workspace: Workspace) -> None:
    """Keep the filter in use from changing until the transaction ends."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace.pk)


def load_filter(version: FilterVersion | None) -> "Filter":
    from d2s_eval.filter.model import load  # Imported here, since only a worker should pay for scikit-learn.

    try:
        if version is None:
            model = load(shipped_model())
        else:
            with version.model.open() as file:
                model = load(file.read())
    except (FileNotFoundError, ValueError) as error:
        advice = "Put another version to use, or train a new one."
        raise Refusal(f"{filter_name(version).capitalize()} cannot be used. {error} {advice}") from error
    if model.embedder:
        require_models()
    return model
