"""The types of the statistics' results, which are plain JSON. This module loads no numerical library.

None stands for an undefined number. A part that has a `status` has its other keys only where it was computed.
"""

from collections.abc import Mapping
from typing import Literal, NotRequired, Required, TypedDict

Outcome = Literal["holds", "these_only", "not_shown"]


class Pair(TypedDict):
    a: str
    b: str


class Estimate(TypedDict):
    estimate: float
    p: float
    ci_low: float
    ci_high: float


class TStatistic(Estimate):
    df: float
    t: float


class TTest(TStatistic):
    se: float


class Contrast(Pair, TTest):
    """A test of system `a` minus system `b`."""


class FTest(TypedDict):
    df1: float
    df2: float
    p: float


class Interval(TypedDict):
    ci_low: float | None
    ci_high: float | None


class Mean(Interval):
    system: str
    mean: float


class Standing(Interval):
    """A system's mean rating: `estimate` allows for the raters and items that it met, and `raw` does not."""

    system: str
    estimate: float
    raw: float


# The D2S paper's method


class RaterMean(Mean):
    sd: float
    morey_ci_low: float
    morey_ci_high: float


class Mauchly(TypedDict):
    W: float | None
    p: float | None


class Epsilons(TypedDict):
    gg: float
    hf: float | None
    hf_uncapped: float | None


class Anova(TypedDict, total=False):
    status: Required[str]
    mauchly: Mauchly
    gg_needed: bool | None
    epsilon: Epsilons
    F: float
    ss_system: float
    ss_error: float
    uncorrected: FTest
    gg: FTest
    hf: FTest
    partial_eta_squared: float
    generalized_eta_squared: float
    tukey: list[Contrast]
    tukey_unpooled: list[Contrast] | None


class Friedman(TypedDict):
    chi2: float | None
    df: int
    p: float | None
    kendall_w: float | None


class PaperMethod(TypedDict):
    n: int
    n_dropped: int
    dropped: list[str]
    rater_means: dict[str, dict[str, float]]
    means: list[RaterMean]
    anova: Anova
    friedman: Friedman | None


# The mixed model


class DroppedTerm(TypedDict):
    term: str
    same_as: str


class Coefficient(TTest):
    term: str


class Omnibus(FTest):
    F: float


class Model(TypedDict, total=False):
    status: Required[str]
    formula: str
    dropped_terms: list[DroppedTerm]
    variances: dict[str, float]
    reml_criterion: float
    singular: bool
    omnibus: Omnibus
    contrasts: list[Contrast]
    means: list[Mean]
    reference: str
    fixed: list[Coefficient]
    # Only with the status "too_large".
    effects: int
    max_effects: int
    max_ratings: int


class WithinRounds(TypedDict):
    n_rounds: int
    n_alone: int
    most_shown: int
    means: list[Mean]
    tukey: list[Contrast]
    model: Model


# Verdicts


class Overlap(Pair):
    same_items: bool
    n_items: int  # The items on which both were rated.
    independent_items: bool


class Decision(TypedDict):
    outcome: Outcome
    untested: str | None
    estimate: float
    n_raters: int
    n_sources: int
    general: Estimate | None
    these: TStatistic | None


class PairVerdict(Overlap, Decision):
    """The verdict on system `a` minus system `b`."""


class Claim(TypedDict):
    outcome: Outcome
    higher: str | None


Change = TypedDict("Change", {"dimension": str, "a": str, "b": str, "without": Claim, "with": Claim})


class Exclusions(TypedDict):
    raters: list[str]
    changes: list[Change]


# Reliability and bias


class AlphaEstimate(Interval):
    n_values: int
    alpha: float | None


class Alpha(AlphaEstimate):
    level: str
    n_units: int


class PositionMean(TypedDict):
    position: float
    mean: float
    n: int


class Position(TypedDict, total=False):
    status: Required[str]
    means: Required[list[PositionMean]]
    estimate: float
    se: float
    df: float
    t: float
    p: float
    ci_low: float
    ci_high: float


class Correlation(Pair):
    n: int
    rho: float | None


# Rankings


class RankedSystem(Interval):
    system: str
    n_rounds: int
    mean_rank: float | None
    first_share: float
    first_share_by_chance: float
    strength: float | None
    se: float | None


class RanksOfSize(TypedDict):
    size: int
    system: str
    n_rounds: int
    mean_rank: float
    first_share: float


class Rankings(TypedDict):
    status: str
    n_rounds: int
    n_raters: int
    systems: list[RankedSystem]
    by_round_size: list[RanksOfSize]
    wins: dict[str, dict[str, float]]


# A whole study


class Sources(TypedDict):
    n_items: int
    n_papers: int | None
    some_without_paper: bool


class SystemScores(TypedDict):
    system: str
    n_ratings: int
    n_raters: int
    n_items: int
    mean: float
    counts: list[int] | None


class Comparison(Sources, PaperMethod):
    n_ratings: int
    systems: list[str]
    n_raters_total: int
    standings: list[Standing]
    verdicts: list[PairVerdict]
    within_rounds: WithinRounds | None
    lmm_interactions: Model


class Dimension(Comparison):
    points: list[float] | None
    by_system: list[SystemScores]
    krippendorff: Alpha
    position: Position | None


class Scale(TypedDict):
    points: list[float] | None
    labels: list[str] | None


class Provenance(TypedDict):
    seed: int
    versions: dict[str, str]
    # Callers add these two.
    trial: NotRequired[str | None]
    reading: NotRequired[Mapping[str, object]]


class RatingsResult(Sources, Provenance):
    kind: Literal["ratings"]
    format: int
    status: str
    n_ratings: int
    n_without_score: int
    n_raters: int
    items_a_rater: list[int]
    systems: list[str]
    scale: Scale
    dimensions: dict[str, Dimension]
    correlations: list[Correlation]
    rankings: Rankings | None
    exclusions: Exclusions


# Agreement about labels


class Fleiss(TypedDict):
    kappa: float | None
    z: float | None
    labels_per_item: int | None
    n_items: int
    n_items_dropped: int


class AnnotatorPair(Pair):
    n_items: int
    agreement: float


class Pairwise(TypedDict):
    n_pairs: int
    agreement: float | None
    annotators: list[AnnotatorPair]


class LabelsResult(Provenance):
    kind: Literal["labels"]
    format: int
    n_labels: int
    n_items: int
    n_annotators: int
    label_counts: dict[str, int]
    items_by_number_of_labels: dict[str, int]
    fleiss: Fleiss
    krippendorff: Alpha
    pairwise: Pairwise


Result = RatingsResult | LabelsResult
