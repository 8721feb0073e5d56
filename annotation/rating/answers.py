"""Asking for a round's answers, drawing them and storing them. Fields are named by position, never by system.

`RoundForm` is no Django form: every field is one of a few fixed values, and building dozens of fields and widgets
would be most of the cost of a round.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.forms.survey import MAX_TEXT, drafted
from annotation.rating.blinding import BlindRound, Panel
from annotation.rating.models import Rank, Rating
from annotation.sql import insert_rows
from d2s_eval.design.protocol import Design


@dataclass(frozen=True)
class RoundAnswers:
    scores: dict[int, list[int]]  # For each position, a score for each statement.
    ranking: list[int]  # Positions, best first. Empty where the study has no ranking.
    attention_score: int | None
    comment: str


class RoundForm:
    def __init__(self, round_: BlindRound, data: Mapping[str, str] | None, draft: Mapping[str, str]) -> None:
        self.round, self.is_bound = round_, data is not None
        self.positions = [panel.position for panel in round_.panels]
        self.scored = [name for panel in round_.panels for name, _ in self._questions(panel)]
        names = list(self.scored)
        if round_.ranking:
            names += ["ranking", "ranked"]
        if round_.comment:
            names.append("comment")
        self.entered = drafted(names, draft if data is None else data)
        self.is_too_long = len((data or {}).get("comment", "")) > 2 * MAX_TEXT  # A line break is sent as two.

    @cached_property
    def errors(self) -> set[str]:
        """Name the fields that were sent without a valid answer."""
        if not self.is_bound:
            return set()
        points = {str(point) for point in range(1, len(self.round.scale) + 1)}
        errors = {name for name in self.scored if self.entered.get(name) not in points}
        if self.round.ranking and not (self._order() and "ranked" in self.entered):
            errors.add("ranked")
        return errors | {"comment"} if self.is_too_long else errors

    def is_valid(self) -> bool:
        return self.is_bound and not self.errors

    def draft(self) -> dict[str, str]:
        return self.entered

    def answers(self) -> RoundAnswers:
        entered, statements = self.entered, range(1, len(self.round.statements) + 1)
        return RoundAnswers(
            scores={p: [int(entered[f"model-{p}-{n}"]) for n in statements] for p in self.positions},
            ranking=self._order(),
            attention_score=int(entered["attention"]) if "attention" in entered else None,
            comment=entered.get("comment", "").strip(),
        )

    def panels(self) -> Iterator[tuple[Panel, SafeString]]:
        """Yield each output's panel, with its questions already drawn."""
        for panel in self.round.panels:
            questions = tuple(
                (name, statement, self.entered.get(name, "")[:2], name in self.errors)
                for name, statement in self._questions(panel)
            )
            yield panel, _draw_questions(questions, self.round.scale)

    @cached_property
    def ranked_panels(self) -> list[Panel]:
        return [self.round.panels[position - 1] for position in self._order() or self.positions]

    @property
    def order(self) -> str:
        return ",".join(str(panel.position) for panel in self.ranked_panels)

    def _questions(self, panel: Panel) -> Iterator[tuple[str, str]]:
        for number, statement in enumerate(self.round.statements, start=1):
            yield f"model-{panel.position}-{number}", statement
        if self.round.attention_label and panel.position == 1 + self.round.number % len(self.positions):
            yield "attention", f"To show that you are reading, choose “{self.round.attention_label}” here."

    def _order(self) -> list[int]:
        order = self.entered.get("ranking", "").split(",")
        return list(map(int, order)) if sorted(order) == sorted(map(str, self.positions)) else []


def store_answers(
    submission: int, round_: BlindRound, slots: Mapping[int, int], answers: RoundAnswers, design: Design
) -> None:
    """Store a submission's ratings and ranks. `slots` gives the id of the slot at each position."""
    dimensions = design.dimensions_for(has_reference=bool(round_.reference))
    ratings = [
        (submission, slots[position], dimension.name, score, len(design.scale))
        for position, scores in answers.scores.items()
        for dimension, score in zip(dimensions, scores, strict=True)
    ]
    ranks = [(submission, slots[position], rank) for rank, position in enumerate(answers.ranking, start=1)]
    insert_rows(Rating, ("submission_id", "slot_id", "dimension", "score", "scale_points"), ratings)
    insert_rows(Rank, ("submission_id", "slot_id", "rank"), ranks)


@lru_cache(1024)  # Until they are answered, the questions are the same in every round of a study.
def _draw_questions(questions: tuple[tuple[str, str, str, bool], ...], scale: tuple[str, ...]) -> SafeString:
    points = [(str(point), label) for point, label in enumerate(scale, start=1)]
    return render_to_string("rating/likert.html", {"questions": questions, "scale": points})
