"""A ranking of a round's outputs, without ties. The rater confirms it, since the list starts in some order."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random
from typing import ClassVar, Literal

from d2s_eval.languages import gettext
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
    Unanswered,
    best_first,
)


class Ranking(RoundQuestion):
    type: Literal["ranking"] = "ranking"
    about: Literal["round"] = "round"

    title = "Ranking"
    table = LongTable("rankings", ("system", "rank"), "rankings")
    store = "ranks"
    fewest_outputs = 2
    quotes_outputs = True
    least_seconds: ClassVar[float] = 3
    varies = True

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return prompt.name, prompt.field("confirmed")

    def _order(self, prompt: Prompt, entered: Entered) -> list[int]:
        order = entered.get(prompt.name, "").split(",")
        is_whole = sorted(order) == sorted(str(each.position) for each in prompt.outputs)
        return list(map(int, order)) if is_whole else []

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        ranked = [prompt.outputs[position - 1] for position in self._order(prompt, entered)] or prompt.outputs
        _, confirmation = self.fields(prompt)
        return {
            "ranked": ranked,
            "order": ",".join(str(each.position) for each in ranked),
            "confirmation": confirmation,
            "is_confirmed": confirmation in entered,
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        order, (_, confirmation) = self._order(prompt, entered), self.fields(prompt)
        if not (order and confirmation in entered):
            raise Unanswered(gettext("Confirm your ranking."))
        return [Row(picked=position, value=rank) for rank, position in enumerate(order, start=1)]

    def check_answers(self, outputs: int) -> int:
        return outputs - 1  # The first output is at the top already.

    def check(self, prompt: Prompt, number: int) -> Check:
        top = prompt.outputs[1 + (number - 1) % (len(prompt.outputs) - 1)]
        order = [top.position, *(each.position for each in prompt.outputs if each != top)]
        instruction = gettext("put {model} at the top here").format(model=top.label)
        return Check.asking(prompt, instruction, self._answer(prompt, order))

    def passes(self, check: Check, rows: Sequence[Row]) -> bool:
        return rows[0] == self.read(check.prompt, check.answer)[0]

    def preferences(self, prompt: Prompt, rows: Sequence[Row]) -> list[tuple[int, int]]:
        return list(combinations((row.picked or 0 for row in rows), 2))

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        return self._answer(prompt, best_first(prompt, liking))

    def _answer(self, prompt: Prompt, order: Sequence[int]) -> dict[str, str]:
        return dict(zip(self.fields(prompt), (",".join(map(str, order)), "on"), strict=True))

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        for row in rows:
            yield outputs[(row.picked or 0) - 1], int(row.value or 0)


QUESTION = Ranking
