"""What all summarisers share: one input, one budget and one order."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from d2s_eval.engine.settings import SummarySettings
from d2s_eval.engine.summaries.body import Sentence, body_of
from d2s_eval.engine.systems import Draft, Request


class Summariser(ABC):
    """A writer whose `pick` is given the body's sentences, and so cannot see the abstract."""

    batch_size = 16

    def __init__(self, settings: SummarySettings) -> None:
        self.budget: int = settings["words"]

    @abstractmethod
    def pick(self, body: Sequence[Sentence], title: str) -> dict[int, dict[str, Any]]:
        """Return the indices of the sentences that fill the budget, each with what to record about it."""

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for index, request in enumerate(requests):
            body = body_of(request.paper)
            picked = sorted(self.pick(body, request.paper.title).items()) if body else []
            sentences = [{"text": body[at].text, "heading": body[at].heading} | notes for at, notes in picked]
            yield index, Draft(" ".join(each["text"] for each in sentences), {"sentences": sentences})
