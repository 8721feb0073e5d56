"""Changing a design between its shorthand and a list of questions, so that one editor serves both."""

from contextlib import suppress

from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import revised
from d2s_eval.design.protocol import SHORTHAND, Design
from d2s_eval.questions.scale import Scale


def listed(design: Design) -> Design:
    """Return the design with its questions written out."""
    return design.model_copy(update=SHORTHAND | {"questions": design.asked})


def in_shorthand(design: Design) -> Design:
    """Return the design in shorthand if that asks exactly the same, and otherwise as it is."""
    scales = [each for each in design.questions if isinstance(each, Scale)]
    types = {each.type for each in design.questions}
    shorthand = {
        "dimensions": [
            {"name": each.name, "statement": each.text, "needs_reference": each.needs_reference}
            for each in scales
        ],
        "scale": scales[0].points if scales else (),
        "ranking": "ranking" in types,
        "comment": "text" in types,
    }
    with suppress(DesignError):  # The shorthand has limits of its own.
        short = revised(design, shorthand)
        if listed(short).model_dump() == design.model_dump():
            return short
    return design
