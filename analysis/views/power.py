from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from analysis.power import DEFAULTS, NOT_PLANNABLE, PowerForm, plan_study, plannable, shape_of
from d2s_eval.web.pages import ResearcherRequest, data_url, errors_on


def power(request: ResearcherRequest, pk: int | None = None) -> HttpResponse:
    """Show the power planner. `pk` is the analysis of a pilot, whose variances are used."""
    pilot = get_object_or_404(request.user.workspace.analyses.exclude(result_json=""), pk=pk) if pk else None
    shape = shape_of(pilot.result, pilot.design if pilot.plan_id else None) if pilot else {}
    form = PowerForm(request.GET or DEFAULTS | {"difference": None} | shape)
    context: dict[str, object] = {"form": form, "pilot": pilot}
    if pilot:
        if not (dimensions := plannable(pilot.result)):
            return render(request, "analysis/power.html", {"pilot": pilot, "refusal": NOT_PLANNABLE})
        del form.fields["question"]
        form.fields["dimension"] = forms.ChoiceField(
            label="The pilot's question", choices=[(name, name) for name in dimensions], required=False
        )
        form.order_fields(["dimension"])
        context["left_out"] = [name for name in pilot.result["dimensions"] if name not in dimensions]
    if form.is_valid():
        options = dict(form.cleaned_data)
        dimension = options.pop("dimension", "")
        with errors_on(form):
            planned = plan_study(options, pilot.result if pilot else None, dimension)
            figures = [(name, data_url(plot.render("svg"))) for name, plot in planned.figures.items()]
            context |= {"report": planned.report, "figures": figures}
    return render(request, "analysis/power.html", context)
