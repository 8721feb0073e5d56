"""Serializer fields that several apps share."""

from typing import Any

from rest_framework import serializers

from d2s_eval.web.addresses import absolute_url


class LinkField(serializers.URLField):
    """A field that turns a path into an absolute URL."""

    def get_attribute(self, instance: Any) -> Any:
        return super().get_attribute(instance) or None  # An empty path is no link.

    def to_representation(self, value: str) -> str:
        return absolute_url(value, self.context["request"])


class DataSerializer(serializers.Serializer[Any]):
    result = serializers.DictField(source="*")
