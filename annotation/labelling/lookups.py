"""Finding labelling projects, for the pages, endpoints and jobs that serve no other type of study."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotation.labelling import TYPE_NAME
from annotation.models import Study
from d2s_eval.accounts.models import Workspace
from d2s_eval.web.pages import ResearcherRequest


def labelling_projects(workspace: Workspace) -> QuerySet[Study]:
    return workspace.studies.filter(task=TYPE_NAME)


def get_project(request: ResearcherRequest, name: str) -> Study:
    return get_object_or_404(labelling_projects(request.user.workspace), name=name)
