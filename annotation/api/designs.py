"""Designs in and out of the API. Their rules and their schema both come from the pydantic model."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import ResolvedComponent
from rest_framework import serializers

from d2s_eval.design.protocol import BaseDesign


class BaseDesignSerializer(serializers.Serializer[BaseDesign]):
    model: type[BaseDesign]
    needed: list[str]  # The settings that a request must give. The rest have defaults.

    def to_representation(self, instance: BaseDesign) -> dict[str, Any]:
        return instance.model_dump(mode="json")


class DesignSchema(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = BaseDesignSerializer
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        # A design comes out as it goes in, and only the schema of its input knows each type of question.
        schema: dict[str, Any] = self.target.model.model_json_schema(
            ref_template="#/components/schemas/{model}"
        )
        for name, part in schema.pop("$defs", {}).items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, part, name)  # type: ignore[no-untyped-call]
            auto_schema.registry.register_on_missing(component)
        return schema | {"required": self.target.needed} if direction == "request" else schema
