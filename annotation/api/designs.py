"""Designs in and out of the API. Their rules and their schema both come from the pydantic model."""

from typing import Any

from drf_spectacular.contrib.pydantic import PydanticExtension
from drf_spectacular.extensions import OpenApiSerializerExtension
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
        schema: dict[str, Any] = PydanticExtension(self.target.model).map_serializer(auto_schema, direction)  # type: ignore[no-untyped-call]
        return schema | {"required": self.target.needed} if direction == "request" else schema
