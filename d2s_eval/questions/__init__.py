"""The types of question that a round can ask. No Django.

A module of this package that sets `QUESTION` defines a type. Its template is `rating/questions/TYPE.html`.
"""

from functools import cache, reduce
from importlib import import_module
from operator import or_
from pkgutil import iter_modules
from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from d2s_eval.questions.base import RoundQuestion

__all__ = ["AnyQuestion", "RoundQuestion", "question_types"]


@cache
def question_types() -> dict[str, type[RoundQuestion]]:
    """Map each type's name to its class."""
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    found = (module.QUESTION for module in modules if hasattr(module, "QUESTION"))
    return {each.model_fields["type"].default: each for each in found}


def _of_its_type(settings: object) -> RoundQuestion:
    if isinstance(settings, RoundQuestion):
        settings = settings.model_dump()
    types = question_types()
    if not isinstance(settings, dict) or str(settings.get("type")) not in types:
        raise ValueError(f"give a `type`, which is one of {', '.join(types)}")
    return types[settings["type"]].model_validate(settings)


AnyQuestion = Annotated[
    SerializeAsAny[RoundQuestion],
    BeforeValidator(_of_its_type, json_schema_input_type=reduce(or_, question_types().values())),
]
