"""A whole type of question, for the test that one needs only a module and a template: guessing a number."""

from typing import Literal

from d2s_eval.questions.base import Check, RoundQuestion, Row, number_in
from d2s_eval.questions.tables import SCORES


class Guess(RoundQuestion):
    type: Literal["guess"] = "guess"
    about: Literal["output"] = "output"

    title = "Guess"
    table = SCORES

    def widget(self, prompt, entered):
        return {"value": entered.get(prompt.name, "")}

    def read(self, prompt, entered):
        return [Row(value=number_in(entered, prompt.name, 9), low=1, high=9)]

    def check_answers(self, outputs):
        return 9

    def check(self, prompt, number):
        return Check.asking(prompt, f"type {number}", {prompt.name: str(number)})

    def bot(self, prompt, liking, random):
        return {prompt.name: str(min(9, max(1, round(9 * liking[prompt.position]))))}

    def export(self, rows, outputs):
        yield outputs[0], rows[0].value


QUESTION = Guess
