from typing import Any

from rest_framework import serializers

from analysis import analyses, low_scores, marks
from analysis.alterations import count_altered
from analysis.exports import table_names
from analysis.groups import splitting_fields
from analysis.looks import count_early_looks
from analysis.models import Analysis
from analysis.publishing.procedure import procedure_of
from annotation.api.cohorts import CohortQuery
from annotation.cohorts import KINDS
from d2s_eval.api.inputs import Input, OptionalText, TableInput, Texts
from d2s_eval.jobs.api import JobDetailSerializer
from d2s_eval.stats.differences import Difference, parse_difference
from d2s_eval.stats.report import TRIALS
from d2s_eval.web.downloads import Format
from generation.api.outputs import OutputSerializer


class ExportQuery(CohortQuery):
    data = serializers.ChoiceField(
        [kind.value for kind in KINDS],
        default=None,
        source="kind",
        help_text="The kind of raters whose answers to export. The default is real.",
    )
    table = serializers.ChoiceField(
        table_names(), required=False, help_text="The default is the table of the design's first question."
    )
    by = OptionalText(
        max_length=500, source="split_by", help_text="A field of the items' metadata, to add as a column."
    )
    format = serializers.ChoiceField(
        [each.value for each in Format], default=Format.CSV.value, source="suffix"
    )
    pilot = serializers.BooleanField(
        default=False, help_text="Export the latest trial: its people if any answered, or else its bots."
    )


class ResultsQuery(CohortQuery):
    by = OptionalText(
        max_length=500,
        help_text="A field of the items' metadata, from `splits`. Each of its values gets its own standings.",
    )


class RatingsInput(TableInput):
    file = serializers.ListField(  # type: ignore[assignment]
        child=serializers.FileField(max_length=255),
        allow_empty=False,
        help_text="A table. Repeat it for several.",
    )
    judges = serializers.ListField(
        child=serializers.FileField(max_length=255),
        default=list,
        help_text="A table of judges' or metrics' answers, to hold against the raters'. Repeat it for several.",
    )
    by = OptionalText(max_length=500, help_text="A column whose groups each get their own standings.")
    systems = Texts(default=list, help_text="The systems' columns, if each system has one.")
    scale = Texts(
        default=list, help_text="The scale's words, lowest first, the codes of choices, or errors' weights."
    )
    missing = Texts(default=list, help_text="Codes or words that stand for no answer, such as 99 or skip.")
    difference = Texts(
        default=list,
        help_text="The smallest difference that matters, for the verdict “equivalent”: a number, or QUESTION=NUMBER "
        "for each question.",
    )

    def validate_difference(self, entries: list[str]) -> Difference | None:
        try:
            return parse_difference(entries)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class AnalysisSerializer(serializers.ModelSerializer[Analysis]):
    class Meta:
        model = Analysis
        fields = ["id", "title", "created_at"]


class ResultsSerializer(AnalysisSerializer):
    warning = serializers.SerializerMethodField(help_text="A warning if the answers are a trial's.")
    is_current = serializers.SerializerMethodField(
        help_text="False if the answers or exclusions have changed since the analysis."
    )
    early_looks = serializers.SerializerMethodField(
        help_text="How many looks at real results were made while answers were expected, or were followed by more."
    )
    altered_outputs = serializers.SerializerMethodField(
        help_text="How many outputs an earlier release froze otherwise than as written. Export `altered` for them."
    )
    splits = serializers.SerializerMethodField(
        help_text="The fields of the items' metadata by which a study's results can be split."
    )
    job = JobDetailSerializer(allow_null=True)
    labels = serializers.DictField(
        child=serializers.CharField(), help_text="The display name of each system."
    )
    procedure = serializers.SerializerMethodField(
        help_text="The paragraphs of the Methods text that say how a study was run."
    )
    figures = serializers.SerializerMethodField()
    result = serializers.SerializerMethodField(
        help_text="The result, as `d2s-eval analyze --json` prints it. It is null until the job is done."
    )

    class Meta(AnalysisSerializer.Meta):
        fields = [
            *AnalysisSerializer.Meta.fields,
            "warning",
            "is_current",
            "early_looks",
            "altered_outputs",
            "splits",
            "job",
            "labels",
            "procedure",
            "figures",
            "result",
        ]

    def get_warning(self, analysis: Analysis) -> str:
        if analysis.kind not in TRIALS:
            return ""
        return f"{TRIALS[analysis.kind]} {analysis.cohort.warning}".strip()

    def get_procedure(self, analysis: Analysis) -> list[str]:
        return procedure_of(analysis)

    def get_is_current(self, analysis: Analysis) -> bool:
        return analyses.is_current(analysis)

    def get_early_looks(self, analysis: Analysis) -> int:
        return count_early_looks(analysis.cohort) if analysis.plan_id else 0

    def get_altered_outputs(self, analysis: Analysis) -> int:
        return count_altered(analysis.plan)

    def get_splits(self, analysis: Analysis) -> list[str]:
        return splitting_fields(analysis.plan)

    def get_figures(self, analysis: Analysis) -> list[str]:
        return list(analysis.figures) if analysis.is_ready else []

    def get_result(self, analysis: Analysis) -> dict[str, Any] | None:
        return analysis.result if analysis.is_ready else None


class LowScoreQuery(Input):
    under = serializers.FloatField(
        required=False,
        help_text="The limit, in the question's numbers; where lower is better, the scores over it are listed. "
        "The default takes a scale's two worst points, and the worst 40% of a slider.",
    )
    question = OptionalText(help_text="The name of one scale or slider. The default is all of them.")
    system = OptionalText()


class ScoreField(serializers.FloatField):
    def to_representation(self, value: float) -> Any:
        return value  # A whole number stays one.


class CaseSerializer(serializers.Serializer[low_scores.Case]):
    output = OutputSerializer()
    title = serializers.CharField(source="output.item.title")
    reference = serializers.CharField(source="output.item.reference")
    scores = serializers.DictField(child=serializers.ListField(child=ScoreField()))
    tags = Texts()


class MarksQuery(CohortQuery):
    question = OptionalText(help_text="The name of a question of error spans. The default is the first.")
    system = OptionalText()
    category = OptionalText(help_text="Only this category's errors, and the outputs that have any.")


class MarkSerializer(serializers.Serializer[marks.Mark]):
    start = serializers.IntegerField(
        allow_null=True, help_text="In code points from 0. A missing part has none."
    )
    end = serializers.IntegerField(allow_null=True, help_text="The span stops before this.")
    text = serializers.CharField()
    category = serializers.CharField()
    severity = serializers.CharField()
    weight = ScoreField()
    raters = Texts(help_text="The raters who made this very mark.")


class MarkedOutputSerializer(serializers.Serializer[marks.MarkedOutput]):
    output = OutputSerializer()
    title = serializers.CharField(source="output.item.title")
    question = serializers.CharField()
    raters = Texts(help_text="All who judged the output, whether or not they marked anything.")
    marks = MarkSerializer(many=True)


class TagsInput(Input):
    tags = Texts()


class TagCountSerializer(serializers.Serializer[Any]):
    tag = serializers.CharField()
    system = serializers.CharField()
    outputs = serializers.IntegerField()
