"""A study's stopping rule, in words."""

from d2s_eval.stats.report.wording import Data
from d2s_eval.stats.sequential.rule import Spending
from d2s_eval.wording import counted

SPENDING_NAMES: dict[Spending, str] = {
    "linear": "linear alpha spending",
    "pocock": "Pocock-type alpha spending",
    "obrien_fleming": "O’Brien–Fleming-type alpha spending",
}


def stopping_sentence(stopping: Data) -> str:
    """Describe the `stopping` of a question's result."""
    return (
        f"The study ran {stopping['stages_run']} of {counted(len(stopping['looks']), 'planned stage')}, under a "
        f"group-sequential rule with {SPENDING_NAMES[stopping['spending']]}. The verdicts, with their intervals "
        "and p values, allow for every look. A difference that was settled early tends to be overestimated."
    )
