"""The prompt that a checkpoint or a chat model is given. Imports no torch."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from d2s_eval.engine.retrieval import Context

FIELD = re.compile(r"\{(title|keywords|context)\}")


def prompt_for(template: str, context: "Context") -> str:
    """Fill in the template in one pass, so that braces in a title or a paper stay text."""
    parts = context.parts()
    return FIELD.sub(lambda field: parts[field[1]], template)
