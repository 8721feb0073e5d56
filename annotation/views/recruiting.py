"""The page that hands out a study's links."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.forms.recruiting import PersonalLinksForm
from annotation.lookups import get_any_study
from annotation.models import Kind, Rater, Study
from annotation.personal_links import export_links, personal_links
from annotation.prolific import listings
from annotation.prolific.models import current_listing
from annotation.prolific.service import is_connected
from annotation.prolific.views import steps_context
from d2s_eval.web.addresses import absolute_url, address_changed_at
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
        "replacing_warning": _replacing_warning(study),
        "cut_off": _cut_off(study),
        "page": page,
        "personal": [(link, absolute_url(link.get_absolute_url(), request)) for link in page],
        "url": lifecycle.recruiting_url(study, request),
        "pilot_url": absolute_url(lifecycle.shared_link(study, Kind.PILOT).get_absolute_url(), request),
    }
    return render(request, "studies/recruit.html", context | steps_context(request, study))


def _replacing_warning(study: Study) -> str:
    text = (
        "The open, pilot and preview links that you have handed out will stop working. "
        "Those who have joined carry on."
    )
    if study.is_on_prolific():
        is_followed = is_connected(study) and current_listing(study)
        text += " Prolific is given the new link." if is_followed else " You must give Prolific the new link."
        text += " Participants who have not consented yet must open the study from there again."
    return f"{text} Replace them?"


def _cut_off(study: Study) -> list[Rater]:
    """List those at work who have not been heard from since the public address changed."""
    changed_at = address_changed_at()
    if not changed_at or study.status == Study.Status.CLOSED:
        return []
    at_work = study.raters.filter(kind=Kind.REAL, status=Rater.Status.ACTIVE)
    return list(at_work.filter(seen_at__lt=changed_at).order_by("number"))


def download_links(request: ResearcherRequest, name: str, suffix: str) -> HttpResponseBase:
    study = get_any_study(request, name)
    if suffix not in list(Format):
        raise Http404
    return download(export_links(study, request), Format(suffix), for_excel=True)


@require_POST
def replace_links(request: ResearcherRequest, name: str, pk: int | None = None) -> HttpResponse:
    study = get_any_study(request, name)
    if pk is None:
        listings.replace_shared_links(study, by=request.user)
    else:
        lifecycle.replace_links(
            study, get_object_or_404(study.links, pk=pk, is_personal=True), by=request.user
        )
    return redirect("recruit", name)
