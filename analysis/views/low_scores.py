"""The page on which low-scoring outputs are tagged."""

from itertools import zip_longest
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from analysis import low_scores
from analysis.analyses import unsplit
from analysis.models import Analysis
from analysis.scores import score_ranges, unscored_questions
from annotation.models import Kind, Study
from d2s_eval.errors import Refusal
from d2s_eval.web.pages import ResearcherRequest, errors_on, page_of

MAX_ID = 2**63 - 1


class Refused(NamedTuple):
    typed: str
    reason: str


class FilterForm(forms.Form):
    system = forms.ChoiceField(required=False)
    question = forms.ChoiceField(required=False)
    under = forms.FloatField(
        label="Any score worse than",
        required=False,
        help_text="Empty means a scale's two worst points, and the worst 40% of a slider.",
    )

    def __init__(self, analysis: Analysis, **kwargs: Any) -> None:
        ranges = score_ranges(analysis.design)
        shared = low_scores.shared_range(ranges)
        super().__init__(initial={"under": shared.limit if shared else None}, **kwargs)
        self.fields["system"].choices = [("", "All"), *sorted(analysis.labels.items())]  # type: ignore[attr-defined]
        self.fields["question"].choices = [  # type: ignore[attr-defined]
            ("", "All"),
            *(
                (name, f"{name}, from {each.worst:g} (worst) to {each.best:g}")
                for name, each in ranges.items()
            ),
        ]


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

    design = found.design
    if not score_ranges(design):
        return render(request, "analysis/errors.html", {"study": study, "refusal": low_scores.NO_SCORES})
    form = FilterForm(found, data=request.GET if request.GET.keys() & FilterForm.base_fields else None)
    page = page_of(request, _chosen_outputs(found, form))
    context = {
        "unscored": unscored_questions(design),
        "study": study,
        "analysis": found,
        "form": form,
        "page": page,
        "cases": [(case, refused.get(case.output.pk)) for case in low_scores.cases(found, study, list(page))],
        "counts": low_scores.tag_counts(found, study),
        "suggested": low_scores.SUGGESTED_TAGS,
    }
    return render(request, "analysis/errors.html", context)


def _chosen_outputs(analysis: Analysis, form: FilterForm) -> list[int]:
    if form.is_valid():
        with errors_on(form, "under"):
            return low_scores.low_scoring(analysis, **form.cleaned_data)
    return low_scores.low_scoring(analysis)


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
    return study, unsplit(analyses).filter(**raters.cleaned_data).last()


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
