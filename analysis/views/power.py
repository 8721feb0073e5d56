from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from analysis.power import DEFAULTS, PowerForm, plan_study, shape_of
from d2s_eval.web.pages import ResearcherRequest, data_url, errors_on


def power(request: ResearcherRequest, pk: int | None = None) -> HttpResponse:
    """`pk` is the analysis of a pilot, whose variances are used."""
    from d2s_eval.stats.figures import render_power_figure  # Imported here, since matplotlib is slow to load.
    from d2s_eval.stats.power import power_report

    pilot = get_object_or_404(request.user.workspace.analyses.exclude(result_json=""), pk=pk) if pk else None
    form = PowerForm(request.GET or DEFAULTS | (shape_of(pilot.result) if pilot else {}))
    if pilot:
        choices = [(name, name) for name in pilot.result.get("dimensions", ())]
        form.fields["dimension"] = forms.ChoiceField(
            label="The pilot's dimension", choices=choices, required=False
        )
    context = {"form": form, "pilot": pilot}
    if form.is_valid():
        options = dict(form.cleaned_data)
        dimension = options.pop("dimension", "")
        with errors_on(form):
            plan = plan_study(options, pilot.result if pilot else None, dimension)
            figures = [("power", data_url(render_power_figure(plan, "svg")))]
            return render(
                request, "analysis/power.html", context | {"report": power_report(plan), "figures": figures}
            )
    return render(request, "analysis/power.html", context)
