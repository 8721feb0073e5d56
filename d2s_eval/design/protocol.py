"""A study's design. Pages, TOML files and the API all fill in this one type, so its rules stand once."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, StringConstraints, ValidationInfo, field_validator, model_validator

from d2s_eval.design.differences import widest_difference
from d2s_eval.design.parts import Line, Lines, Name, Note, Part, Prose, distinct
from d2s_eval.design.pay import Pay
from d2s_eval.design.scales import scale_values
from d2s_eval.languages import ENGLISH, Language, ngettext
from d2s_eval.questions import AnyQuestion, RoundQuestion, shorthand
from d2s_eval.stats.sequential.rule import MAX_STAGES, STAGES, Claim

MAX_PLACES = 5_000
MAX_ROUNDS = 200
MAX_SYSTEMS = 30
MAX_SHOWN = 10  # Systems in one round.
MAX_QUESTIONS = 20
SMALLEST_STAGE = 5  # In places. Fewer raters can settle nothing.
SHORTHAND = {"dimensions": (), "scale": (), "ranking": False, "comment": False}  # As they are when unused.
PRACTICE = 0  # The practice round's number. The others count from 1.

Task = Literal["slide", "summary"]
Unit = Literal["slide", "text", "summary", "deck", "poster", "picture"]
PICTURED: tuple[Unit, ...] = ("deck", "poster", "picture")  # The units whose outputs are shown as pictures.
Display = Literal["written", "markdown", "code"]
Recruitment = Literal["open", "personal", "prolific"]
Split = Literal["", "train", "val", "test"]
CompletionCode = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{0,40}$")]


class Dimension(Part):
    """A statement that raters agree or disagree with, once for each output."""

    name: Name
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

    language: Language = ENGLISH  # Of raters' pages.
    title: Line
    consent: Annotated[Prose, StringConstraints(min_length=1)]
    instructions: Prose = ""
    contact: Note = ""

    recruitment: Recruitment = "open"
    place_minutes: int = Field(30, ge=1, le=43_200)  # Of silence, after which a place returns to the pool.
    completion_codes: CompletionCodes = CompletionCodes()
    pay: Pay | None = None

    screening: tuple[Check, ...] = Field((), max_length=20)
    background: tuple[Question, ...] = Field((), max_length=20)
    comprehension: tuple[Check, ...] = Field((), max_length=20)

    @field_validator("language", mode="before")
    @classmethod
    def _as_django_spells_it(cls, code: object) -> object:
        return {"zh": "zh-hans"}.get(code.lower(), code.lower()) if isinstance(code, str) else code

    @model_validator(mode="after")
    def _distinct_questions(self) -> Self:
        distinct(tuple(question.text for question in (*self.screening, *self.background)))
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
    systems: Lines = Field(min_length=1, max_length=MAX_SYSTEMS)
    unit: Unit = Field("text", validate_default=True)
    display: Display = "written"  # Of outputs, prompts, sources and references.
    split: Split = ""
    papers: Lines = ()  # Empty means all.
    items: Lines = ()  # Each is "ITEM" or "PAPER/ITEM". Empty means all.
    min_items_per_paper: int = Field(1, ge=1, le=MAX_ROUNDS)
    anchor_system: str = ""  # Every rater gets one paper that has this system's outputs, from any split.

    # Who rates what
    rounds: int = Field(8, ge=1, le=MAX_ROUNDS)
    systems_per_round: int | None = Field(None, ge=1, le=MAX_SHOWN, validate_default=True)  # None: all.
    papers_per_rater: int | None = Field(None, ge=0, le=MAX_ROUNDS)  # None: as few as fit. 0: ignore papers.
    # Of each of its outputs; on average, with subsets. None: one where there are items to spare, and more for a share.
    ratings_per_item: int | None = Field(None, ge=1, le=100)
    places: int | None = Field(None, ge=1, le=MAX_PLACES)  # None: as many as `ratings_per_item` needs.

    # What raters answer: either `questions`, or the four settings after it, which are a shorthand.
    questions: tuple[AnyQuestion, ...] = Field((), max_length=MAX_QUESTIONS)
    dimensions: tuple[Dimension, ...] = Field((), max_length=10, validate_default=True)
    scale: Lines = Field((), max_length=11, validate_default=True)  # The points' labels, from 1 up.
    ranking: bool = True  # It applies where a round shows several outputs.
    comment: bool = False

    # When to stop
    difference: float | None = Field(None, gt=0, allow_inf_nan=False)  # The smallest that matters.
    primary_questions: Lines = ()  # Those that `difference` is about. Empty: the first, and all like it.
    budget: int | None = Field(
        None, ge=2 * SMALLEST_STAGE, le=MAX_PLACES
    )  # The most places, opened in stages.
    stages: int = Field(STAGES, ge=2, le=MAX_STAGES)
    claim: Claim = "holds"  # The verdict that settles a pair.

    # Quality
    practice: bool = False
    attention_checks: int = Field(0, ge=0, le=10)
    attention_failures_allowed: int = Field(1, ge=0, le=10)

    @model_validator(mode="before")
    @classmethod
    def _without_shorthand(cls, settings: object) -> object:
        return SHORTHAND | settings if isinstance(settings, dict) and settings.get("questions") else settings

    @field_validator("questions", "dimensions")
    @classmethod
    def _distinct_names(cls, named: tuple[RoundQuestion | Dimension, ...]) -> object:
        distinct(tuple(each.name.casefold() for each in named))
        return named

    @field_validator("questions")
    @classmethod
    def _fit_the_rounds(cls, questions: tuple[RoundQuestion, ...], info: ValidationInfo) -> object:
        if {"systems", "systems_per_round"} <= info.data.keys():
            shown = min(len(info.data["systems"]), info.data["systems_per_round"] or MAX_SHOWN)
            for question in questions:
                question.require_fit(shown)
        return questions

    @field_validator("questions")
    @classmethod
    def _suit_display(cls, questions: tuple[RoundQuestion, ...], info: ValidationInfo) -> object:
        if info.data.get("display") == "markdown" and any(each.type == "spans" for each in questions):
            raise ValueError('error spans are marked on texts as written, so they need display = "written"')
        if info.data.get("unit") in PICTURED:
            for question in questions:
                question.require_pictures()
        return questions

    @field_validator(*SHORTHAND)
    @classmethod
    def _one_way_of_asking(cls, setting: object, info: ValidationInfo) -> object:
        if info.data.get("questions") and setting:
            raise ValueError("this cannot be used beside `questions`; write it as one of them")
        least = {"dimensions": 1, "scale": 2}.get(str(info.field_name), 0)
        if info.data.get("questions") == () and isinstance(setting, tuple) and len(setting) < least:
            raise ValueError(f"give at least {least}")
        return setting

    @field_validator("unit")
    @classmethod
    def _suits_task(cls, unit: Unit, info: ValidationInfo) -> Unit:
        if (unit == "summary") != (info.data.get("task", unit) == "summary"):
            raise ValueError("the task “summary” and the unit “summary” go only with each other")
        return unit

    @field_validator("display")
    @classmethod
    def _suits_unit(cls, display: Display, info: ValidationInfo) -> Display:
        if display != "written" and info.data.get("unit") == "slide":
            raise ValueError(
                "slides have a layout of their own; show the outputs as text to use Markdown or code"
            )
        return display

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

    @field_validator("budget")
    @classmethod
    def _can_be_staged(cls, budget: int | None, info: ValidationInfo) -> int | None:
        if budget and info.data.get("difference", 1) is None:
            raise ValueError("a study in stages needs a value for `difference`")
        if budget and info.data.get("places"):
            raise ValueError("give either this or `places`, which opens them all at once")
        if budget and len(info.data.get("systems", "ab")) < 2:
            raise ValueError("stages stop when the systems can be told apart, so they need two systems")
        return budget

    @model_validator(mode="after")
    def _difference_is_about_a_question(self) -> Self:
        compared = {each.name for each in self.compared}
        if unknown := [name for name in self.primary_questions if name not in compared]:
            raise ValueError(f"the primary question “{unknown[0]}” is not one that compares the systems")
        if self.difference and not compared:
            raise ValueError("`difference` needs a question that compares the systems")
        for each in self.primary if self.difference else ():
            if (self.difference or 0) >= (widest := widest_difference(each)):
                raise ValueError(f"`difference` must be below {widest:g}, the widest gap on “{each.name}”")
        return self

    @property
    def compared(self) -> list[RoundQuestion]:
        """List the questions that give a verdict for each pair of systems."""
        named = (each for each in self.asked if not isinstance(each, shorthand.OverallRanking))
        return [each for each in named if each.table.analysed_as and each.about != "item"]

    @property
    def primary(self) -> list[RoundQuestion]:
        """List the questions that `difference` is about. By default, they are those in the first one's units."""
        compared = self.compared
        if self.primary_questions:
            return [each for each in compared if each.name in self.primary_questions]
        # The study could never stop on a question that no item has the reference for.
        certain = [each for each in compared if not each.needs_reference] or compared
        return [each for each in certain if each.type == certain[0].type]

    @property
    def differences(self) -> dict[str, float]:
        return {each.name: self.difference for each in self.primary} if self.difference else {}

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
        return ngettext("{count} round", "{count} rounds", self.rounds)

    @property
    def asked(self) -> tuple[RoundQuestion, ...]:
        """Return the questions, whether they were listed or given in shorthand."""
        return self.questions or shorthand.expand(
            tuple((each.name, each.statement, each.needs_reference) for each in self.dimensions),
            self.scale,
            ranking=self.ranking and self.round_size > 1,
            comment=self.comment,
        )

    def asked_for(self, *, has_reference: bool) -> tuple[RoundQuestion, ...]:
        return tuple(each for each in self.asked if has_reference or not each.needs_reference)

    @property
    def needs_no_reference(self) -> bool:
        """Tell whether an item with no reference is worth a round."""
        return any(not each.needs_reference for each in self.questions or self.dimensions)

    @property
    def checked_question(self) -> RoundQuestion:
        """Return the question that attention checks are made to look like."""
        return self.asked[0]

    @property
    def attention_answers(self) -> int:
        """Count the answers that an attention check can ask for. A plan draws one, counting from 1."""
        return self.checked_question.check_answers(self.round_size)


def overlaid(settings: Mapping[str, object], changes: Mapping[str, object]) -> dict[str, object]:
    """Apply changes to a design's settings. New `questions` replace the shorthand, and new `dimensions` them.

    A new `budget` likewise replaces `places`.
    """
    if changes.get("budget"):
        settings = {**settings, "places": None}
    if changes.get("questions"):
        return {**settings, **SHORTHAND, **changes}
    return {**settings, **({"questions": ()} if changes.get("dimensions") else {}), **changes}
