"""Finding rating studies, for the pages, endpoints and commands that serve no other type."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotation.models import Study
from annotation.rating import TYPE_NAME
from d2s_eval.accounts.models import Workspace
from d2s_eval.web.pages import ResearcherRequest


def rating_studies(workspace: Workspace) -> QuerySet[Study]:
    return workspace.studies.filter(task=TYPE_NAME)


def get_rating_study(request: ResearcherRequest, name: str) -> Study:
    return get_object_or_404(rating_studies(request.user.workspace), name=name)
