"""A rating study's design in the API: whole, or composed from a preset, a file and settings."""

from collections.abc import Mapping
from typing import Any, get_args

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.api.designs import BaseDesignSerializer
from annotation.rating.presets import suggest_design
from d2s_eval.accounts.models import Workspace
from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.design import files
from d2s_eval.design.presets import Preset
from d2s_eval.design.protocol import Design
from d2s_eval.identifiers.names import find


class DesignSerializer(BaseDesignSerializer):
    model = Design
    needed = ["corpus", "systems"]

    def to_internal_value(self, data: Mapping[str, Any]) -> dict[str, Any]:
        return {"design": files.from_settings(data)}


@extend_schema_field(
    {
        "type": "object",
        "properties": {
            name: {"$ref": f"#/components/schemas/Design/properties/{name}"} for name in Design.model_fields
        },
    }
)
class SettingsField(serializers.DictField):
    """Any of a design's settings."""


class DesignFileInput(Input):
    file = serializers.FileField(max_length=255, help_text="TOML.")


class StudyInput(Input):
    name = serializers.CharField(max_length=50)
    corpus = OptionalText(help_text="Start from a preset, applied to this corpus.")
    preset = serializers.ChoiceField(
        get_args(Preset),
        default=None,
        allow_null=True,
        help_text="Without one: “default”, or “models” where fewer than two systems have outputs.",
    )
    toml = OptionalText(help_text="The text of a design file.")
    design = SettingsField(default=dict, help_text="Settings that override the preset's and the file's.")


def compose_design(
    workspace: Workspace, corpus: str, preset: Preset | None, toml: str, design: dict[str, Any]
) -> Design:
    if preset not in (None, "default") and not corpus:
        raise serializers.ValidationError({"corpus": ["A preset needs a corpus to be applied to."]})
    start = suggest_design(find(workspace.corpora.all(), corpus), preset) if corpus else None
    if toml:
        start = files.from_toml("toml", toml.encode(), start)
    return files.revised(start, design) if start else files.from_settings(design)
