"""The questions that a design's `dimensions`, `scale`, `ranking` and `comment` stand for."""

from collections.abc import Sequence
from functools import lru_cache

from d2s_eval.languages import gettext, gettext_noop
from d2s_eval.questions.base import Prompt, RoundQuestion
from d2s_eval.questions.ranking import Ranking
from d2s_eval.questions.scale import Scale
from d2s_eval.questions.text import Text

RANKING = "Ranking"


class OverallRanking(Ranking):
    """The ranking that follows the scales. Its fields have the names that stored drafts use."""

    least_seconds = 0  # The outputs have just been read, for the scales.

    @property
    def wording(self) -> str:
        return gettext(self.text)

    def field_name(self, number: int, position: int | None) -> str:
        return "ranking"

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return "ranking", "ranked"


class Comment(Text):
    """The comment on a round, which is stored and exported with the round."""

    store = "comment"
    least_seconds = 0

    @property
    def wording(self) -> str:
        return gettext(self.text)

    def field_name(self, number: int, position: int | None) -> str:
        return "comment"


@lru_cache(256)
def expand(
    dimensions: tuple[tuple[str, str, bool], ...], scale: tuple[str, ...], *, ranking: bool, comment: bool
) -> tuple[RoundQuestion, ...]:
    """Return the questions. Each dimension is its name, its statement and whether it needs a reference."""
    questions: list[RoundQuestion] = [
        Scale(name=name, text=statement, points=scale, needs_reference=needs_reference)
        for name, statement, needs_reference in dimensions
    ]
    if ranking:
        questions.append(
            OverallRanking(name=RANKING, text=gettext_noop("Put the one that you prefer overall at the top."))
        )
    if comment:
        questions.append(Comment(name="Comment", text=gettext_noop("Anything to add?")))
    return tuple(questions)
