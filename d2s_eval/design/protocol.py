"""A study's design. Pages, TOML files and the API all fill in this one type, so its rules stand once."""

from abc import abstractmethod
from collections import Counter
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from d2s_eval.design.scales import scale_values
from d2s_eval.design.wording import count

MAX_PLACES = 5_000
MAX_ROUNDS = 200
MAX_SYSTEMS = 30
MAX_SHOWN = 10  # Systems in one round.
PRACTICE = 0  # The practice round's number. The others count from 1.

Task = Literal["slide", "summary"]
Unit = Literal["slide", "text", "summary"]
Recruitment = Literal["open", "personal", "prolific"]
Split = Literal["", "train", "val", "test"]


def _plain(text: str) -> str:
    if "\x00" in text:
        raise ValueError("must not contain a NUL character")
    return text.replace("\r\n", "\n")


def _one_line(text: str) -> str:
    return " ".join(_plain(text).split())


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    if repeated := [value for value, times in Counter(values).items() if times > 1]:
        raise ValueError(f"“{repeated[0]}” appears twice")
    return values


Line = Annotated[str, StringConstraints(min_length=1, max_length=500), AfterValidator(_one_line)]
Lines = Annotated[tuple[Line, ...], AfterValidator(_distinct)]
Prose = Annotated[str, StringConstraints(max_length=20_000), AfterValidator(_plain)]
CompletionCode = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{0,40}$")]


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_stray_boolean(cls, value: object, info: ValidationInfo) -> object:
        """Refuse `true` for a number, which pydantic would take as 1."""
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("cannot be true or false")
        return value


class Dimension(Part):
    """A statement that raters agree or disagree with, once for each output."""

    name: Annotated[str, StringConstraints(min_length=1, max_length=50), AfterValidator(_one_line)]
    statement: Line
    needs_reference: bool = False


class Question(Part):
    """A question about the rater. With no options, they type an answer."""

    text: Line
    options: Lines = Field((), max_length=30)


class Check(Question):
    """A question that the rater must answer with one of the accepted options."""

    options: Lines = Field(min_length=2, max_length=30)
    accepted: Lines = Field(min_length=1)

    @field_validator("accepted")
    @classmethod
    def _among_options(cls, accepted: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if unknown := [answer for answer in accepted if answer not in info.data.get("options", accepted)]:
            raise ValueError(f"“{unknown[0]}” is not one of the options")
        return accepted


class CompletionCodes(Part):
    """The code that Prolific is told, for each way that a rater can leave."""

    complete: CompletionCode = ""
    no_consent: CompletionCode = ""
    screened_out: CompletionCode = ""
    failed_comprehension: CompletionCode = ""
    failed_attention: CompletionCode = ""


class BaseDesign(Part):
    """The settings of every type of study: what people read, how they come, and what they are asked first."""

    corpus: Line
    seed: int = Field(0, ge=0, lt=2**31)

    title: Line
    consent: Annotated[Prose, StringConstraints(min_length=1)]
    instructions: Prose = ""
    contact: Annotated[str, StringConstraints(max_length=500), AfterValidator(_one_line)] = ""

    recruitment: Recruitment = "open"
    place_minutes: int = Field(30, ge=1, le=43_200)  # Of silence, after which a place returns to the pool.
    completion_codes: CompletionCodes = CompletionCodes()

    screening: tuple[Check, ...] = Field((), max_length=20)
    background: tuple[Question, ...] = Field((), max_length=20)
    comprehension: tuple[Check, ...] = Field((), max_length=20)

    @model_validator(mode="after")
    def _distinct_questions(self) -> Self:
        _distinct(tuple(question.text for question in (*self.screening, *self.background)))
        return self

    @property
    @abstractmethod
    def work_steps(self) -> range:
        """Return the numbers of the steps that follow the questionnaires."""

    @property
    @abstractmethod
    def length(self) -> str:
        """Say how much work the study is, for the consent page."""

    @property
    def obstacles(self) -> list[str]:
        """List what a draft may leave for later, but must have before it opens."""
        if self.recruitment == "prolific" and not self.completion_codes.complete:
            return ["Prolific needs the completion code for those who finish. Add it to the design."]
        return []


AnyDesign = TypeVar("AnyDesign", bound=BaseDesign)


class Design(BaseDesign):
    """A study in which raters judge systems' outputs."""

    # What is compared
    task: Task = "slide"  # "summary" is a whole paper's. Every other item, uploaded ones too, is a "slide".
    systems: Lines = Field(min_length=2, max_length=MAX_SYSTEMS)
    unit: Unit = Field("text", validate_default=True)
    split: Split = ""
    papers: Lines = ()  # Empty means all.
    items: Lines = ()  # Each is "ITEM" or "PAPER/ITEM". Empty means all.
    min_items_per_paper: int = Field(1, ge=1, le=MAX_ROUNDS)
    anchor_system: str = ""  # Every rater gets one paper that has this system's outputs, from any split.

    # Who rates what
    rounds: int = Field(8, ge=1, le=MAX_ROUNDS)
    systems_per_round: int | None = Field(None, ge=2, le=MAX_SHOWN, validate_default=True)  # None: all.
    papers_per_rater: int | None = Field(None, ge=0, le=MAX_ROUNDS)  # None: as few as fit. 0: ignore papers.
    ratings_per_item: int = Field(3, ge=1, le=100)  # Of each of its outputs; on average, with subsets.
    places: int | None = Field(None, ge=1, le=MAX_PLACES)  # None: as many as `ratings_per_item` needs.

    # What raters answer
    dimensions: tuple[Dimension, ...] = Field(min_length=1, max_length=10)
    scale: Lines = Field(min_length=2, max_length=11)  # The points' labels, from 1 up.
    ranking: bool = True
    comment: bool = False

    # Quality
    practice: bool = False
    attention_checks: int = Field(0, ge=0, le=10)
    attention_failures_allowed: int = Field(1, ge=0, le=10)

    @field_validator("dimensions")
    @classmethod
    def _distinct_names(cls, dimensions: tuple[Dimension, ...]) -> tuple[Dimension, ...]:
        _distinct(tuple(dimension.name.casefold() for dimension in dimensions))
        return dimensions

    @field_validator("unit")
    @classmethod
    def _suits_task(cls, unit: Unit, info: ValidationInfo) -> Unit:
        if (unit == "summary") != (info.data.get("task", unit) == "summary"):
            raise ValueError("the task “summary” and the unit “summary” go only with each other")
        return unit

    @field_validator("anchor_system")
    @classmethod
    def _among_systems(cls, anchor: str, info: ValidationInfo) -> str:
        if anchor and anchor not in info.data.get("systems", [anchor]):
            raise ValueError(f"“{anchor}” is not one of the study's systems")
        return anchor

    @field_validator("systems_per_round")
    @classmethod
    def _fits_a_round(cls, shown: int | None, info: ValidationInfo) -> int | None:
        if shown is None and (systems := len(info.data.get("systems", ()))) > MAX_SHOWN:
            raise ValueError(f"a round cannot show all {systems} systems; give a number up to {MAX_SHOWN}")
        return shown

    @field_validator("papers_per_rater")
    @classmethod
    def _divides_rounds(cls, papers: int | None, info: ValidationInfo) -> int | None:
        if papers and (rounds := info.data.get("rounds", papers)) % papers:
            raise ValueError(f"{rounds} rounds cannot be shared equally among {papers} papers")
        return papers

    @field_validator("attention_checks")
    @classmethod
    def _one_a_round(cls, checks: int, info: ValidationInfo) -> int:
        if checks > info.data.get("rounds", checks):
            raise ValueError("there cannot be more checks than rounds")
        return checks

    @property
    def round_size(self) -> int:
        """Return the most systems that a round shows."""
        return min(len(self.systems), self.systems_per_round or MAX_SHOWN)

    @property
    def scale_values(self) -> tuple[float, ...]:
        """Return the number that is exported and reported for each point of the scale."""
        return scale_values(self.scale)

    @property
    def shows_subsets(self) -> bool:
        return self.round_size < len(self.systems)

    @property
    def work_steps(self) -> range:
        return range(PRACTICE if self.practice else 1, self.rounds + 1)

    @property
    def length(self) -> str:
        return count(self.rounds, "round")

    def dimensions_for(self, *, has_reference: bool) -> tuple[Dimension, ...]:
        return tuple(each for each in self.dimensions if has_reference or not each.needs_reference)
