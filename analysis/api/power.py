from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from analysis.power import (
    DEFAULTS,
    DIFFERENCE_HELP,
    PANEL_HELP,
    QUESTIONS,
    REPEATED_HELP,
    STAGES_HELP,
    plan_study,
)
from d2s_eval.api.fields import DataSerializer
from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Results")


class PowerQuery(Input):
    question = serializers.ChoiceField(
        list(QUESTIONS),
        required=False,
        help_text="The type of question. The default is the pilot's, or a scale.",
    )
    difference = serializers.FloatField(required=False, help_text=DIFFERENCE_HELP)
    power = serializers.FloatField(default=DEFAULTS["power"])
    systems = serializers.IntegerField(default=DEFAULTS["systems"])
    systems_per_round = serializers.IntegerField(
        required=False, help_text="How many systems a round shows. The default is all."
    )
    items_per_rater = serializers.IntegerField(default=DEFAULTS["items_per_rater"])
    papers_per_rater = serializers.IntegerField(default=DEFAULTS["papers_per_rater"])
    ratings_per_item = serializers.IntegerField(default=DEFAULTS["ratings_per_item"])
    minutes_per_round = serializers.FloatField(default=DEFAULTS["minutes_per_round"])
    max_papers = serializers.IntegerField(required=False)
    max_items = serializers.IntegerField(required=False)
    panel = serializers.IntegerField(required=False, help_text=PANEL_HELP)
    stages = serializers.IntegerField(default=DEFAULTS["stages"], help_text=STAGES_HELP)
    repeated_share = serializers.FloatField(default=DEFAULTS["repeated_share"], help_text=REPEATED_HELP)
    pilot = serializers.IntegerField(default=0, help_text="The id of an analysis whose variances to use.")
    dimension = OptionalText(
        help_text="The pilot's dimension to use. The default is the first that can be planned."
    )


@api.get("power/", takes=PowerQuery, returns=DataSerializer)
def plan_power(request: ResearcherRequest, pilot: int, dimension: str, **options: Any) -> dict[str, Any]:
    """Estimate the raters, items and hours that show a difference, at once (`needed`) and in stages (`staged`).

    `curve` gives the power of fixed designs of other sizes.
    """
    finished = request.user.workspace.analyses.exclude(result_json="")
    result = get_object_or_404(finished, pk=pilot).result if pilot else None
    return plan_study(options, result, dimension).json


urlpatterns = api.urlpatterns()
