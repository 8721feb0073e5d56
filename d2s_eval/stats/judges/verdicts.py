"""The verdicts that a judge would have given in the raters' place, and the answer to whether it could have."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from d2s_eval.stats.judges.schema import (
    LEAST_SHARE,
    AltTest,
    Fault,
    PairOutcome,
    RankCorrelation,
    VerdictCounts,
)
from d2s_eval.stats.schema import DIFFERENT, HeadToHeadDimension, PairVerdict, Record

_WEAK = 0.3  # A correlation below this is of no use.
_GRAVE: set[Fault] = {"reversed", "constant", "chance", "failed", "constant_passes"}


def compare_verdicts(people: Sequence[PairVerdict], judge: Sequence[PairVerdict]) -> VerdictCounts:
    """Compare, for each pair of systems that the judge saw, which one was found higher."""
    theirs = {(verdict["a"], verdict["b"]): _higher(verdict) for verdict in judge}
    pairs: list[PairOutcome] = []
    for verdict in people:
        if (pair := (verdict["a"], verdict["b"])) in theirs:
            ours, other = _higher(verdict), theirs[pair]
            outcome = _outcome(ours, other)
            pairs.append({"a": pair[0], "b": pair[1], "people": ours, "judge": other, "outcome": outcome})
    counts = Counter(pair["outcome"] for pair in pairs)
    return {
        "right": counts["right"],
        "missed": counts["missed"],
        "reversed": counts["reversed"],
        "unsupported": counts["unsupported"],
        "neither": counts["neither"],
        "pairs": pairs,
    }


def faults_of(
    verdicts: VerdictCounts, alt_test: AltTest, agreement: RankCorrelation, is_constant: bool, answered: float
) -> list[Fault]:
    """List what speaks against a judge, the gravest first. `answered` is its share of what the raters answered."""
    right, low, high = verdicts["right"], agreement["ci_low"], agreement["ci_high"]
    # A wide interval from few answers says nothing against a judge, though it must stop a yes.
    is_chance = low is not None and low <= 0 and (alt_test["status"] == "passed" or (high or 0) < _WEAK)
    found: dict[Fault, bool] = {
        "reversed": verdicts["reversed"] > 0,
        "constant": is_constant,
        "chance": is_chance,
        "failed": alt_test["status"] == "failed",
        "constant_passes": alt_test["status"] == "constant_passes",
        "missed": right < LEAST_SHARE * (right + verdicts["missed"]),
        "unsupported": right < LEAST_SHARE * (right + verdicts["unsupported"]),
        "unanswered": answered < LEAST_SHARE,
    }
    return [fault for fault, applies in found.items() if applies]


def could_replace(
    faults: Sequence[Fault], alt_test: AltTest
) -> Literal["yes", "partly", "no", "cannot_tell"]:
    if _GRAVE.intersection(faults):
        return "no"
    if alt_test["status"] == "passed":
        return "partly" if faults else "yes"
    return "no" if "missed" in faults else "cannot_tell"


def strengths_of(own: HeadToHeadDimension) -> dict[str, Any]:
    """Give the judge's own Bradley-Terry analysis, with one flat row for each system and each pair."""

    def errors(record: Record, estimate: str) -> dict[str, object]:
        strength: Mapping[str, object] = record["strength"] or {}
        names = {"estimate": estimate} | {name: name for name in ("se_model", "se_item", "se_paper")}
        return {ours: strength[name] for name, ours in names.items() if name in strength}

    return {
        "status": own["status"],
        "n": own["n_ratings"],
        "systems": [
            {"system": row["system"], "wins": row["wins"], "losses": row["losses"], "ties": row["ties"]}
            | errors(row, "strength")
            for row in own["by_system"]
        ],
        "pairs": [
            {"a": row["a"], "b": row["b"], **errors(row, "estimate")}
            for row in own["pairs"]
            if row["strength"]
        ],
    }


def _higher(verdict: PairVerdict) -> str | None:
    if verdict["outcome"] not in DIFFERENT:
        return None
    return verdict["a"] if verdict["estimate"] > 0 else verdict["b"]


def _outcome(
    people: str | None, judge: str | None
) -> Literal["right", "missed", "reversed", "unsupported", "neither"]:
    if people is None:
        return "neither" if judge is None else "unsupported"
    if judge is None:
        return "missed"
    return "right" if judge == people else "reversed"
