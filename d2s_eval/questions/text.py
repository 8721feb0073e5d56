"""Free text, about an output or the item. It is exported, and not analysed."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import ClassVar, Literal

from pydantic import Field

from d2s_eval.languages import gettext, gettext_noop, ngettext
from d2s_eval.questions.base import (
    Cell,
    Check,
    Entered,
    Liking,
    LongTable,
    Prompt,
    RoundQuestion,
    Row,
    Shown,
    Store,
    Unanswered,
)

MAX_LENGTH = 2_000
# Translators: Raters type one of these. Any simple word will do, if it has one spelling and no accent.
CHECK_WORDS = (gettext_noop("apple"), gettext_noop("river"), gettext_noop("window"), gettext_noop("yellow"))


class Text(RoundQuestion):
    type: Literal["text"] = "text"
    about: Literal["output", "item"] = Field(default="item", title="Asked about")
    required: bool = Field(default=False, title="An answer is required")

    title = "Free text"
    table = LongTable("texts", ("system", "text"))
    store: ClassVar[Store] = "answers"

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        return {"value": entered.get(prompt.name, ""), "max_length": MAX_LENGTH}

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        text = entered.get(prompt.name, "").strip()
        if len(text.replace("\r\n", "\n")) > MAX_LENGTH:  # A browser sends a line break as two characters.
            raise Unanswered(
                ngettext(
                    "That is too long. Shorten it to {count} character.",
                    "That is too long. Shorten it to {count} characters.",
                    MAX_LENGTH,
                )
            )
        if self.required and not text:
            raise Unanswered(gettext("Write an answer."))
        return [Row(text=text)] if text else []

    def check_answers(self, outputs: int) -> int:
        return len(CHECK_WORDS)

    def check(self, prompt: Prompt, number: int) -> Check:
        word = gettext(CHECK_WORDS[number - 1])
        required = Prompt(self.model_copy(update={"required": True}), prompt.name, "", prompt.outputs)
        instruction = gettext("type the word “{word}” here").format(word=word)
        return Check.asking(required, instruction, {prompt.name: word})

    def passes(self, check: Check, rows: Sequence[Row]) -> bool:
        return check.answer[check.prompt.name].casefold() in rows[0].text.casefold()

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        return {prompt.name: "A simulated rater wrote this."}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        yield outputs[0] if outputs else "", rows[0].text


QUESTION = Text
