"""A question that is answered yes or no."""

from random import Random
from typing import Literal

from pydantic import Field

from d2s_eval.languages import gettext
from d2s_eval.questions.base import Liking, Prompt
from d2s_eval.questions.options import OptionsQuestion
from d2s_eval.stats import schema


class YesNo(OptionsQuestion):
    type: Literal["yes_no"] = "yes_no"
    lower_is_better: bool = Field(default=False, title="Yes is the bad answer")

    title = "Yes or no"

    @property
    def offered(self) -> tuple[str, ...]:
        return "Yes", "No"

    @property
    def labels(self) -> tuple[str, ...]:
        return gettext("Yes"), gettext("No")

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        is_good = random.random() < (liking[prompt.outputs[0].position] if prompt.outputs else 0.5)
        return {prompt.name: "2" if is_good == self.lower_is_better else "1"}

    def summary(self) -> schema.Question:
        return {"option": "Yes", "lower_is_better": self.lower_is_better}


QUESTION = YesNo
