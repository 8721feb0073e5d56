"""The page that shows error spans in the outputs' texts."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from analysis import analyses, marks
from analysis.answer_tables import design_of
from annotation.cohorts import Cohort
from annotation.rating.lookups import get_rating_study
from annotation.views.studies import chosen_kind
from d2s_eval.web.pages import ResearcherRequest, errors_on, page_of

OUTPUTS_A_PAGE = 24


class ChoiceForm(forms.Form):
    def __init__(self, data: Any, cohort: Cohort) -> None:
        super().__init__(data)
        questions = marks.span_questions(design_of(cohort))
        versions = cohort.plan.versions_by_name() if cohort.plan else {}
        categories = dict.fromkeys(name for each in questions.values() for name in each.categories)
        offered = {
            "question": [(name, name) for name in questions] if len(questions) > 1 else [],
            "system": [("", "All"), *((name, str(version)) for name, version in sorted(versions.items()))],
            "category": [("", "All"), *((name, name) for name in categories)],
        }
        for name, choices in offered.items():
            if choices:
                self.fields[name] = forms.ChoiceField(choices=choices, required=False)


def marked_errors(request: ResearcherRequest, name: str) -> HttpResponse:
    """Show the marks that the study's results count, so that this is the same look as theirs."""
    context = chosen_kind(request, get_rating_study(request, name))
    cohort = context["cohort"]
    context["has_spans"] = bool(marks.span_questions(design_of(cohort)))
    context["needs_a_look"] = analyses.needs_a_look(cohort.study, cohort.kind)
    if context["has_spans"] and (analysis := analyses.visible_analysis(cohort, by=request.user)):
        form = ChoiceForm(request.GET, cohort)
        context |= {"analysis": analysis, "form": form}
        if form.is_valid():
            with errors_on(form, "category"):
                choice = marks.choose(cohort, **form.cleaned_data)
                page = page_of(request, marks.output_ids(analysis, choice), OUTPUTS_A_PAGE)
                outputs = marks.marked_outputs(analysis, choice, list(page))
                context |= {"choice": choice, "page": page, "outputs": outputs}
    return render(request, "analysis/marks.html", context)
