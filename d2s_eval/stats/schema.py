"""The types of the statistics' results, which are plain JSON. This module loads no numerical library.

None stands for an undefined number. A part that has a `status` has its other keys only where it was computed.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, Required, TypedDict

from d2s_eval.stats.judges.schema import AltRates, Judge, Judging

Outcome = Literal["holds", "these_raters", "equivalent", "these_only", "not_shown"]  # The strongest first.
FOR_NEW_ITEMS = ("holds", "these_raters")
DIFFERENT = (*FOR_NEW_ITEMS, "these_only")
StrengthsStatus = Literal["ok", "no_finite_estimate", "disconnected"]


class Question(TypedDict, total=False):
    """What a caller knows of a question, and its table cannot say."""

    labels: Sequence[str]  # A scale's points, lowest first.
    range: Sequence[float]  # A slider's two ends.
    is_accuracy: bool  # Each score is the percentage of an item's own questions that a rater got right.
    option: str  # The option whose share the standings give.
    lower_is_better: bool  # The lowest mean, or the lowest share of that option, stands first.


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
    """A system's result: `estimate` allows for the raters, items or rivals that it met, and `raw` does not."""

    system: str
    estimate: float | None  # None only for a Bradley-Terry strength that is not finite.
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
    on_shared_items: bool  # The two have different items, and `general` and `these` use only the shared ones.
    independent_items: bool
    independent_raters: (
        bool  # No rater judged both, and they are not compared through other systems in a round.
    )


class Tests(TypedDict):
    method: Literal["mixed_model", "clustered", "stopping_rule"]  # What `general` rests on.
    untested: str | None  # Why there is no `general`.
    n_raters: int
    n_sources: int
    general: Estimate | None  # For new raters and new sources.
    these: TStatistic | None  # For new raters, on these items.


class Tested(Overlap, Tests):
    """A pair with the tests that depend on its type of question."""


class Equivalence(Estimate):
    """Two one-sided tests on new sources. `p` is below .05 where the interval lies within the margin."""

    raters: Literal["new", "these"]


class Needs(TypedDict):
    """What would probably settle a pair. A count is None where twenty times as many would not."""

    limit: Literal["raters", "items", "both"]
    more_raters: int | None
    more_sources: int | None  # Papers, or else items.
    is_minimum: bool  # There are too few to estimate their variance, so the counts only make a test possible.


class Effect(TypedDict):
    d: float | None  # Cohen's d or, for shares, Cohen's h.
    superiority: float | None  # How often `a` lies above `b` on one item, or wins; a tie counts half.


class OrdinalCheck(TypedDict):
    """The difference in mean ridits, and whether its interval leads to the verdict's conclusion."""

    estimate: float
    ci_low: float
    ci_high: float
    agrees: bool


class PairVerdict(Tested):
    """The verdict on system `a` minus system `b`."""

    outcome: Outcome
    estimate: float
    panel: Estimate | None  # For new sources, with these raters.
    in_these_papers: Estimate | None  # For new items of these papers, with these raters. Only for few papers.
    equivalence: Equivalence | None
    stage: int | None  # The stage at which a stopping rule settled the pair.
    needs: Needs | None
    effect: Effect | None
    ordinal: OrdinalCheck | None


def deciding_test(verdict: PairVerdict) -> Estimate | None:
    """Return the test behind a verdict's outcome or, where nothing was shown, the widest in scope."""
    own: dict[Outcome, Estimate | None] = {
        "these_raters": verdict["panel"],
        "equivalent": verdict["equivalence"],
        "these_only": verdict["these"],
    }
    return own.get(verdict["outcome"]) or verdict["general"] or verdict["panel"] or verdict["these"]


class Rank(TypedDict):
    system: str
    best_rank: int
    worst_rank: int
    groups: str  # A letter for each group. Systems that share one were not told apart on new items.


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


class Agreement(TypedDict):
    krippendorff: Alpha
    same_answer: float | None  # The share of pairs of raters who answered alike.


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


# One question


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
    # Only for a slider. The histogram's bins are equal parts of its range.
    histogram: NotRequired[list[int]]
    quartiles: NotRequired[list[float]]


class Size(Sources):
    n_ratings: int
    systems: list[str]
    n_raters_total: int


class Findings(Size):
    standings: list[Standing]
    verdicts: list[PairVerdict]


class Conclusions(TypedDict):
    ranks: list[Rank]  # In the order of the standings.
    difference: float | None  # The smallest difference that matters, as given.
    stopping: Mapping[str, object] | None  # The stopping rule's own account, with its `claim`.
    judges: dict[str, Judge]  # Filled in afterwards, from the finished result.


class Summary(Findings, Conclusions):
    """What a question of any type has."""

    lower_is_better: bool
    krippendorff: Alpha
    position: Position | None


class Comparison(Findings, PaperMethod):
    within_rounds: WithinRounds | None
    lmm_interactions: Model


class Scale(TypedDict):
    points: list[float] | None
    labels: list[str] | None


class Repeats(TypedDict):
    """The outputs that one rater scored more than once, and how far the lowest and highest score lay apart."""

    n_outputs: int
    n_ratings: int
    same: float
    mean_gap: float


class ScoreDimension(Summary, Comparison, Scale):
    type: Literal["scale", "slider"]
    range: list[float] | None
    is_accuracy: bool
    by_system: list[SystemScores]
    repeats: Repeats | None
    krippendorff_interval: Alpha | None


class UsualErrors(TypedDict):
    """Standard errors clustered as named, as R's `vcovCL` gives them with HC0. Verdicts use more cautious ones."""

    se_rater: float | None
    se_item: float | None
    se_paper: float | None
    se_rater_and_item: float | None
    se_rater_and_paper: float | None


class Strength(UsualErrors):
    estimate: float
    se_model: float  # As if all the comparisons were independent.


class Record(TypedDict):
    wins: int
    ties: int
    losses: int
    strength: Strength | None


class PairRecord(Pair, Record):
    """The results of system `a` against system `b`, and the difference in their strengths."""


class SystemRecord(Record):
    system: str
    n_rounds: int
    n_best: int
    n_worst: int
    best_worst: float  # 100 * (best - worst) / rounds.
    mean_rank: float | None


class StrengthCount(TypedDict):
    strength: str
    wins: dict[str, int]


class HeadToHeadDimension(Summary, Agreement):
    type: Literal["preference", "best_worst", "ranking"]
    status: StrengthsStatus
    groups: list[list[str]]
    by_system: list[SystemRecord]
    pairs: list[PairRecord]
    by_strength: list[StrengthCount]
    variances: dict[str, float] | None  # For planning from a pilot of preferences.


class LogOdds(Pair, UsualErrors):
    estimate: float


class OptionShare(Interval):
    option: str
    n_offered: int
    n_chosen: int
    share: float
    standings: list[Standing]
    verdicts: list[PairVerdict]
    log_odds: list[LogOdds]
    krippendorff: Alpha


class OptionsDimension(Summary, Agreement):
    type: Literal["options"]
    about: Literal["output", "item"]
    option: str  # The option that `standings` and `verdicts` are of.
    is_single: bool  # Every answer chose exactly one option.
    n_options_tested: int
    options: list[OptionShare]


class SystemErrors(TypedDict):
    system: str
    n_ratings: int
    n_with_error: int
    n_errors: int


class ErrorCount(TypedDict):
    name: str
    n_errors: int
    weight: float
    by_system: dict[str, int]


class ErrorWeight(TypedDict):
    """The lowest and the highest weight among the errors of one severity and category."""

    severity: str
    category: str
    low: float
    high: float


class SpanOverlap(TypedDict):
    n_outputs: int
    any_error: float  # The share of pairs of raters who agree on whether an output has an error.
    characters: float | None
    characters_and_category: float | None


class SpansDimension(Summary, Comparison):
    type: Literal["spans"]
    by_system: list[SystemErrors]
    by_category: list[ErrorCount]
    by_severity: list[ErrorCount]
    weights: list[ErrorWeight]
    paired_by_item: list[Contrast]
    overlap: SpanOverlap | None


Dimension = ScoreDimension | HeadToHeadDimension | OptionsDimension | SpansDimension


# A whole study


class Group(TypedDict):
    group: str
    n_items: int
    standings: dict[str, list[Standing]]


class Split(TypedDict):
    column: str
    groups: list[Group]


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
    by: Split | None
    correlations: list[Correlation]
    rankings: Rankings | None
    exclusions: Exclusions
    judging: NotRequired[Judging]
    alt_test_all_dimensions: NotRequired[dict[str, AltRates]]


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
