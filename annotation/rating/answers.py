"""Drawing a round's questions, and reading its answers. Fields are named by position, never by system.

`RoundForm` is no Django form: building dozens of fields and widgets would be most of the cost of a round.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.forms.survey import drafted
from annotation.rating.blinding import BlindRound, Panel
from d2s_eval.questions.base import Answered, Answers, Prompt, Unanswered

SHORT_VALUE = 3  # The characters of a choice. What raters type is kept out of the cache.
TOO_LONG = "That is too long, and has been cut short."


class RoundForm:
    def __init__(self, round_: BlindRound, data: Mapping[str, str] | None, draft: Mapping[str, str]) -> None:
        self.round, self.data = round_, data
        self.entered = drafted(round_.fields, draft if data is None else data)

    @cached_property
    def _reading(self) -> tuple[Answers, dict[str, str]]:
        answers: list[Answered] = []
        errors: dict[str, str] = {}
        if self.data is not None:
            for prompt in self.round.prompts:
                try:
                    answers.append(Answered(prompt, prompt.question.read(prompt, self.entered)))
                except Unanswered as error:
                    errors[prompt.name] = str(error)
                if len(self.data.get(prompt.name, "").replace("\x00", "")) > len(
                    self.entered.get(prompt.name, "")
                ):
                    errors[prompt.name] = TOO_LONG
        return answers, errors

    @property
    def errors(self) -> dict[str, str]:
        """Map each prompt that was sent without a valid answer to what the rater must do."""
        return self._reading[1]

    def is_valid(self) -> bool:
        return self.data is not None and not self.errors

    def draft(self) -> dict[str, str]:
        return self.entered

    def answers(self) -> Answers:
        return self._reading[0]

    @property
    def asks_about_outputs(self) -> bool:
        return any(prompt.position for prompt in self.round.prompts)

    def panels(self) -> Iterator[tuple[Panel, SafeString]]:
        """Yield each output's panel, with its questions already drawn."""
        for panel in self.round.panels:
            yield panel, self._drawn("output", panel.position)

    @cached_property
    def item_questions(self) -> SafeString:
        return self._drawn("item")

    @cached_property
    def round_questions(self) -> SafeString:
        return self._drawn("round")

    def _drawn(self, about: str, position: int | None = None) -> SafeString:
        prompts = (
            each for each in self.round.prompts if each.question.about == about and each.position == position
        )
        return SafeString("".join(map(self._draw, prompts)))

    def _draw(self, prompt: Prompt) -> SafeString:
        question = prompt.question
        entered = tuple(
            (name, self.entered[name]) for name in question.fields(prompt) if name in self.entered
        )
        is_common = not question.quotes_outputs and all(len(value) <= SHORT_VALUE for _, value in entered)
        return (_draw_once if is_common else _draw)(prompt, entered, self.errors.get(prompt.name, ""))


def _draw(prompt: Prompt, entered: tuple[tuple[str, str], ...], error: str) -> SafeString:
    question = prompt.question
    context = {"prompt": prompt, "question": question, "name": prompt.name, "error": error}
    return render_to_string(
        f"rating/questions/{question.type}.html", context | question.widget(prompt, dict(entered))
    )


_draw_once = lru_cache(2048)(_draw)  # Most prompts are the same in every round, and have few answers.
