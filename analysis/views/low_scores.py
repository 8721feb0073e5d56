"""The page on which low-scoring outputs are tagged."""

from itertools import zip_longest
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from analysis import low_scores
from analysis.models import Analysis
from annotation.models import Kind, Study
from d2s_eval.errors import Refusal
from d2s_eval.web.pages import ResearcherRequest, page_of

MAX_ID = 2**63 - 1


class Refused(NamedTuple):
    typed: str
    reason: str


class FilterForm(forms.Form):
    system = forms.ChoiceField(required=False)
    under = forms.FloatField(label="Any score under")

    def __init__(self, analysis: Analysis, **kwargs: Any) -> None:
        super().__init__(initial={"under": low_scores.default_limit(analysis)}, **kwargs)
        self.fields["system"].choices = [("", "All"), *sorted(analysis.labels.items())]  # type: ignore[attr-defined]


class RatersForm(forms.Form):
    """The plan and kind of rater on the page, which find the new analysis after an exclusion has replaced it."""

    plan = forms.IntegerField(min_value=0, max_value=MAX_ID)
    kind = forms.ChoiceField(choices=Kind)


def errors(request: ResearcherRequest, pk: int) -> HttpResponse:
    study, found = _study_and_analysis(request, pk)
    last_saved, refused = _save_tags(request, study)
    if found is None:
        return redirect("results", study.name)
    if not refused and (request.method == "POST" or found.pk != pk):
        anchor = f"output-{last_saved}" if last_saved else None
        return redirect(reverse("error-analysis", args=[found.pk], query=request.GET, fragment=anchor))

    form = FilterForm(found, data=request.GET if "under" in request.GET else None)
    page = page_of(request, low_scores.low_scoring(found, **(form.cleaned_data if form.is_valid() else {})))
    context = {
        "study": study,
        "analysis": found,
        "form": form,
        "page": page,
        "cases": [(case, refused.get(case.output.pk)) for case in low_scores.cases(found, study, list(page))],
        "counts": low_scores.tag_counts(found, study),
        "suggested": low_scores.SUGGESTED_TAGS,
    }
    return render(request, "analysis/errors.html", context)


def _study_and_analysis(request: ResearcherRequest, pk: int) -> tuple[Study, Analysis | None]:
    """Find the analysis or, if it is gone, the one that has replaced it, if any has."""
    workspace = request.user.workspace
    analyses = workspace.analyses.filter(plan__isnull=False).select_related("plan").defer("plan__frame")
    if found := analyses.filter(pk=pk).first():
        return workspace.studies.get(plans=found.plan_id), found
    raters = RatersForm(request.GET)
    if not raters.is_valid():
        raise Http404
    study = get_object_or_404(workspace.studies, plans=raters.cleaned_data["plan"])
    return study, analyses.filter(**raters.cleaned_data).last()


def _save_tags(request: ResearcherRequest, study: Study) -> tuple[int | None, dict[int, Refused]]:
    """Save each output whose tags were edited. Return the last one saved, and those refused."""
    last_saved, refused = None, {}
    for output, seen, typed in zip_longest(
        *map(request.POST.getlist, ("output", "seen", "tags")), fillvalue=""
    ):
        if typed == seen:
            continue
        if not (output.isdecimal() and len(output) < len(str(MAX_ID))):
            raise Http404
        output_id = int(output)
        try:
            low_scores.change_tags(study, output_id, seen.split(","), typed.split(","))
            last_saved = output_id
        except Refusal as error:
            messages.error(request, f"“{typed}” was not saved. {error}")
            refused[output_id] = Refused(typed, str(error))
    if last_saved and not refused:
        messages.success(request, "The tags are saved.")
    return last_saved, refused
