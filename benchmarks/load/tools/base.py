"""The interface that the measures need from every tool."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

from benchmarks.load.client import Browser, Failure
from benchmarks.load.work import Scores, draw_scores


class Tool(ABC):
    def __init__(self, name: str, port: int, pids: list[int]) -> None:
        self.name, self.port = name, port
        self.pids = pids  # The server's process, and then its database's.
        self.random = Random(0)
        self.acknowledged: list[Scores] = []

    @abstractmethod
    async def admit(self, count: int) -> Sequence["Rater"]:
        """Admit raters, and bring each to their first item."""

    @abstractmethod
    async def stored(self) -> Iterable[Iterable[int]]:
        """Read each finished round's scores, in any order, from the tool's own export or files."""

    async def verify(self) -> None:
        sent, kept = (
            Counter(tuple(sorted(scores)) for scores in rounds)
            for rounds in (self.acknowledged, await self.stored())
        )
        if sent != kept:
            raise Failure(
                f"{self.name} acknowledged {sent.total():,} rounds. {(sent - kept).total():,} of them are not "
                f"stored, and {(kept - sent).total():,} others are."
            )


class Rater(ABC):
    has_work = True
    address = ""  # Of the rater's page, for the tools that a real browser also visits.

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.browser = Browser(tool.port)

    @abstractmethod
    async def submit(self, scores: Scores) -> None: ...

    @abstractmethod
    async def fetch(self) -> None:
        """Get the next item, and check that it is one."""

    async def cycle(self) -> None:
        scores = draw_scores(self.tool.random)
        await self.submit(scores)
        self.tool.acknowledged.append(scores)
        await self.fetch()
