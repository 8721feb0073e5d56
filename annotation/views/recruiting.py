"""The page that hands out a study's links."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.forms.recruiting import PersonalLinksForm
from annotation.lookups import get_any_study
from annotation.models import Kind
from annotation.personal_links import export_links, personal_links
from annotation.prolific.views import steps_context
from d2s_eval.web.addresses import absolute_url
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest, errors_on, page_of, posted


def recruit(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_any_study(request, name)
    form = PersonalLinksForm(**posted(request))
    if form.is_valid():
        with errors_on(form, "people"):
            lifecycle.make_personal_links(study, form.cleaned_data["people"])
            return redirect("recruit", name)
    page = page_of(request, personal_links(study))
    context = {
        "study": study,
        "design": study.design,
        "form": form,
        "page": page,
        "personal": [(link, absolute_url(link.get_absolute_url(), request)) for link in page],
        "url": lifecycle.recruiting_url(study, request),
        "pilot_url": absolute_url(lifecycle.shared_link(study, Kind.PILOT).get_absolute_url(), request),
    }
    return render(request, "studies/recruit.html", context | steps_context(request, study))


def download_links(request: ResearcherRequest, name: str, suffix: str) -> HttpResponseBase:
    study = get_any_study(request, name)
    if suffix not in list(Format):
        raise Http404
    return download(export_links(study, request), Format(suffix), for_excel=True)


@require_POST
def replace_links(request: ResearcherRequest, name: str, pk: int | None = None) -> HttpResponse:
    study = get_any_study(request, name)
    personal = None if pk is None else get_object_or_404(study.links, pk=pk, is_personal=True)
    lifecycle.replace_links(study, personal, by=request.user)
    return redirect("recruit", name)
