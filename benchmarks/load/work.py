"""What every tool is given to rate, and the answers that raters give."""

from dataclasses import dataclass
from functools import cache
from random import Random

ITEMS = 1_000
SYSTEMS = ("alder", "birch", "cedar", "douglas")
QUESTIONS = ("readable", "informative", "consistent")
SCALE = range(1, 7)
SCORES_A_ROUND = len(SYSTEMS) * len(QUESTIONS)
RATERS = 16
DRAFTS = 3  # The drafts saved in each round, by raters who save any.

Scores = tuple[int, ...]  # One round's scores: each output's questions in turn.


@dataclass(frozen=True)
class Item:
    name: str
    source: str
    reference: str  # Only for d2s-eval, which asks the third question where there is one.
    outputs: dict[str, str]


@cache
def items() -> list[Item]:
    random = Random(0)
    words = ["".join(random.choices("aeioubdgklmnprst", k=random.randint(2, 9))) for _ in range(5_000)]

    def text(length: int) -> str:
        return " ".join(" ".join(random.choices(words, k=15)).capitalize() + "." for _ in range(length // 15))

    return [
        Item(f"item-{number}", text(150), text(60), {system: text(60) for system in SYSTEMS})
        for number in range(ITEMS)
    ]


def draw_scores(random: Random) -> Scores:
    return tuple(random.choices(SCALE, k=SCORES_A_ROUND))
