"""Finding what an address names, for both pages and the API. Another workspace's rows give a 404."""

from django.shortcuts import get_object_or_404

from analysis.filtering.models import FilterVersion
from analysis.filtering.training_sets import training_sets_of
from d2s_eval.accounts.models import Workspace
from generation.models import TrainingSet

SHIPPED = 0  # The shipped filter's number in addresses.


def get_version(workspace: Workspace, number: int) -> FilterVersion | None:
    """Find a version by its number, or return None for the shipped filter."""
    return None if number == SHIPPED else get_object_or_404(workspace.filter_versions, number=number)


def get_training_set(workspace: Workspace, pk: int) -> TrainingSet:
    return get_object_or_404(training_sets_of(workspace), pk=pk)
