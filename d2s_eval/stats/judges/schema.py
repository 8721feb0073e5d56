"""The types of what is found about judges, which are plain JSON. This module loads no numerical library."""

from typing import Literal, NotRequired, TypedDict

EVERY_QUESTION = "*"  # The dimension of a metric, which is set against every question. Higher is better.

MAX_JUDGES = 100
EPSILON = 0.2  # The handicap that a judge gets for being cheaper than an expert.
CROWD_EPSILON = 0.1
FEWEST_OUTPUTS = 30  # Of one rater, for the alternative-annotator test.
LEAST_SHARE = 0.8  # A judge must answer, find the raters' differences and be borne out this often.

AltStatus = Literal["passed", "failed", "constant_passes", "too_few", "other_scale"]
Fault = Literal[
    "reversed", "constant", "chance", "failed", "constant_passes", "missed", "unsupported", "unanswered"
]


class Bounded(TypedDict):
    """A value with its 95% interval over new papers or items."""

    value: float | None
    ci_low: float | None
    ci_high: float | None


class RankCorrelation(TypedDict):
    """The interval is that of Spearman's rho."""

    n: int
    spearman: float | None
    kendall: float | None
    ci_low: float | None
    ci_high: float | None


class People(TypedDict):
    """How the raters agree with each other."""

    output_level: RankCorrelation  # One rater with the mean of the others.
    system_level: Bounded  # Spearman's rho between two halves of the raters.
    agreement: Bounded | None  # The share of pairs of raters who chose alike.


class AltRater(TypedDict):
    rater: str
    n: int
    advantage: float
    p: float


class AltRates(TypedDict):
    winning_rate: float | None
    advantage_probability: float | None
    raters: list[AltRater]


class Constant(TypedDict):
    """The one answer that does best when it is always given."""

    answer: str
    winning_rate: float
    advantage_probability: float
    judge_lead: Bounded  # The share of answers on which the judge is nearer to the raters, less the reverse.


class AltTest(AltRates):
    status: AltStatus
    epsilon: float
    winning_rate_crowd: float | None  # With `CROWD_EPSILON`.
    n_raters_left_out: int
    constant: Constant | None


class PairOutcome(TypedDict):
    """The system that the raters, and the judge, found to be higher, if any."""

    a: str
    b: str
    people: str | None
    judge: str | None
    outcome: Literal["right", "missed", "reversed", "unsupported", "neither"]


class VerdictCounts(TypedDict):
    right: int
    missed: int
    reversed: int
    unsupported: int
    neither: int
    pairs: list[PairOutcome]


class PositionBias(Bounded):
    """For choices, the earlier output's share of wins less one half. Otherwise, the change for each later place."""

    of: Literal["wins", "score"]
    same_in_both_orders: float | None


class LengthBias(TypedDict):
    """Spearman's rho between length and liking: the judge's, a rater's, and the first less the second."""

    judge: float | None
    people: float | None
    excess: Bounded


class Judge(TypedDict):
    by: Literal["model", "metric"]
    could_replace: Literal["yes", "partly", "no", "cannot_tell"]
    faults: list[Fault]
    unit: Literal["output", "comparison", "item"]
    n_units: int  # What both the raters and the judge answered.
    n_unanswered: int  # What only the raters answered.
    n_unrated: int  # What only the judge answered.
    n_off_scale: int
    off_scale: dict[
        str, int
    ]  # How often each score beyond the raters' ends occurs, if there are few such values.
    no_answer_codes: dict[str, int]  # How often each score that was taken to mean "no answer" occurs.
    is_reversed: bool  # Its scores were negated, since lower is better on this question.
    output_level: RankCorrelation
    against_others: RankCorrelation  # With the very means that `people.output_level` sets a rater against.
    system_level: RankCorrelation
    people: People
    verdicts: VerdictCounts
    alt_test: AltTest
    position_bias: PositionBias | None
    length_bias: LengthBias | None
    # Only where the answers are choices or options.
    agreement: NotRequired[float]
    agreement_interval: NotRequired[Bounded]
    # Only for comparisons: the judge's own Bradley-Terry analysis.
    status: NotRequired[str]
    n: NotRequired[int]
    choices: NotRequired[dict[str, int]]
    systems: NotRequired[list[dict[str, object]]]
    pairs: NotRequired[list[dict[str, object]]]


class Judging(TypedDict):
    """What a result says of its judges as a whole."""

    judges: list[str]
    notes: list[str]  # What was read, and what was left out.
    # A study's result adds these two.
    labels: NotRequired[dict[str, str]]  # The display names of metrics.
    sources: NotRequired[str]  # A digest of the judges' answers, which tells when they have changed.
