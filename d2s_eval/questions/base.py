"""What every type of question provides. Outputs are known here by their positions alone, so nothing can unblind."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from d2s_eval.design.parts import Line, Name, Part
from d2s_eval.languages import gettext
from d2s_eval.stats import schema
from d2s_eval.wording import counted

Entered = Mapping[str, str]  # A form's fields. One that is empty is absent.
Cell = str | int | float | None
Liking = Mapping[int, float]  # A simulated rater's opinion of the output at each position, from about 0 to 1.
Store = Literal["answers", "ratings", "ranks", "comment"]


class Unanswered(Exception):
    """A question has no valid answer. The message tells the rater what to do."""


class Shown(NamedTuple):
    """An output. Its text is given only to a type that `quotes_outputs`."""

    position: int
    text: str = ""
    opening: str = ""  # Enough to remind the rater which one it is.

    @property
    def label(self) -> str:
        return gettext("Model {number}").format(number=self.position)


class ItemQuestion(NamedTuple):
    """One of an item's own questions, without its right answer."""

    text: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Prompt:
    """A question as one round puts it: about one output, about the item, or about all the outputs."""

    question: "RoundQuestion"
    name: str  # Its form field. Any others are called NAME.PART.
    text: str
    outputs: tuple[Shown, ...]  # Those that it is about.
    item_questions: tuple[ItemQuestion, ...] = ()  # Given only to a type that `asks_item_questions`.

    @cached_property
    def position(self) -> int | None:
        """Return the position of the one output that this is about, if it is about one."""
        return self.outputs[0].position if self.question.about == "output" else None

    def field(self, part: object) -> str:
        return f"{self.name}.{part}"


class Row(NamedTuple):
    """A stored piece of an answer. The database allows one row for each `part` of a prompt."""

    part: str = ""
    picked: int | None = None  # The position of the output that a question about the round chose.
    option: str = ""
    value: float | None = None
    low: float | None = None  # The database holds `value` between these two.
    high: float | None = None
    start: int | None = None
    end: int | None = None
    severity: str = ""
    text: str = ""  # What the rater typed. Names in it are hidden and erased.


class Answered(NamedTuple):
    prompt: Prompt
    rows: list[Row]


Answers = Sequence[Answered]


class Check(NamedTuple):
    """An attention check, with the fields of someone who passes it."""

    prompt: Prompt
    answer: dict[str, str]

    @classmethod
    def asking(cls, prompt: Prompt, instruction: str, answer: dict[str, str]) -> "Check":
        text = gettext("To show that you are reading, {instruction}.").format(instruction=instruction)
        return cls(replace(prompt, text=text), answer)

    @classmethod
    def choosing(cls, prompt: Prompt, option: str, answer: dict[str, str]) -> "Check":
        return cls.asking(prompt, gettext("choose “{option}” here").format(option=option), answer)


class LongTable(NamedTuple):
    """A table of exported answers. Every one also has `rater`, `paper`, `item` and `dimension`."""

    name: str
    columns: tuple[str, ...]
    analysed_as: str = ""  # The argument of `stats.analysis.analyze` that takes it, if any does.


class RoundQuestion(Part):
    """A question's settings, and all that is done with its answers."""

    type: str
    name: Name = Field(description="For your tables. Raters do not see it.")
    text: Line = Field(title="Question")
    about: Literal["output", "item", "round"]
    needs_reference: bool = Field(default=False, title="Ask only where there is a reference")

    title: ClassVar[str]  # What researchers call the type.
    table: ClassVar[LongTable]
    store: ClassVar[Store] = "answers"
    fewest_outputs: ClassVar[int] = 1
    most_outputs: ClassVar[int | None] = None
    quotes_outputs: ClassVar[bool] = False
    suits_pictures: ClassVar[bool] = True
    asks_item_questions: ClassVar[bool] = False  # The source then stays hidden, since it holds the answers.
    least_seconds: ClassVar[float] = 1.5  # Faster than anyone reads a question and the text that it is about.
    varies: ClassVar[bool] = False  # Whether the same answer, round after round, is a sign of not reading.

    # Asking

    @property
    def wording(self) -> str:
        """Return the question as raters read it."""
        return self.text

    def fits(self, outputs: int) -> bool:
        return self.fewest_outputs <= outputs <= (self.most_outputs or outputs)

    def require_fit(self, outputs: int) -> None:
        if not self.fits(outputs):
            bound = "exactly" if self.most_outputs == self.fewest_outputs else "at least"
            raise ValueError(
                f"“{self.name}” needs {bound} {counted(self.fewest_outputs, 'output')} in a round, and this design "
                f"shows {outputs}; change `systems_per_round`, the systems or the question's type"
            )

    def require_pictures(self) -> None:
        """Refuse a question that cannot be asked about decks, posters or other pictures."""
        if not self.suits_pictures:
            raise ValueError(
                f"“{self.name}” has raters mark words in a text, and these outputs are pictures; "
                "ask for their faults with a free text or a list of options"
            )

    def field_name(self, number: int, position: int | None) -> str:
        """Name the field of a round's question with this number, for the output at this position if any."""
        return f"model-{position}-{number}" if position else f"round-{number}"

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return (prompt.name,)

    @abstractmethod
    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        """Return what the template needs beyond `prompt`, `question`, `name` and `error`."""

    @abstractmethod
    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        """Return the rows that store an answer, or raise `Unanswered`."""

    # Quality

    @abstractmethod
    def check_answers(self, outputs: int) -> int:
        """Count the different attention checks that rounds of this many outputs can have."""

    @abstractmethod
    def check(self, prompt: Prompt, number: int) -> Check:
        """Turn a prompt into the attention check with this number, counted from 1."""

    def passes(self, check: Check, rows: Sequence[Row]) -> bool:
        return rows == self.read(check.prompt, check.answer)

    def merit(self, rows: Sequence[Row]) -> float | None:
        """Return how well an answer rates its output, in points of a scale, if this type rates."""
        return None

    def preferences(self, prompt: Prompt, rows: Sequence[Row]) -> list[tuple[int, int]]:
        """List the pairs of positions that an answer puts in order, the better one first."""
        return []

    @abstractmethod
    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        """Fill in the fields as a simulated rater."""

    # Results

    @abstractmethod
    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        """Yield one answer's rows of `table`. A `Shown` stands for its system, and `outputs` are the prompt's."""

    def summary(self) -> schema.Question:
        """Tell the statistics what they cannot see in the table."""
        return {}


def number_in(entered: Entered, field: str, last: int, reminder: str = "") -> int:
    """Read a field that holds a number from 1 to `last`."""
    typed = entered.get(field, "")
    if not (typed.isascii() and typed.isdigit() and len(typed) < 4 and 1 <= int(typed) <= last):
        raise Unanswered(reminder or gettext("Choose an answer."))
    return int(typed)


def best_first(prompt: Prompt, liking: Liking) -> list[int]:
    return sorted((each.position for each in prompt.outputs), key=lambda position: -liking[position])
