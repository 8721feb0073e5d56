"""Finding a study of any type. Each type's package has lookups that find only its own."""

from django.shortcuts import get_object_or_404

from annotation.models import Study
from d2s_eval.web.pages import ResearcherRequest


def get_any_study(request: ResearcherRequest, name: str) -> Study:
    return get_object_or_404(request.user.workspace.studies, name=name)
