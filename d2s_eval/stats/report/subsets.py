"""What a report needs to know where rounds show subsets of the systems."""

from d2s_eval.stats.schema import Comparison, Model, RatingsResult, ScoreDimension, SpansDimension


def modelled(result: RatingsResult) -> list[ScoreDimension | SpansDimension]:
    """List the questions whose answers are numbers, which the mixed model takes."""
    return [
        data
        for data in result["dimensions"].values()
        if data["type"] == "scale" or data["type"] == "slider" or data["type"] == "spans"
    ]


def has_subsets(result: RatingsResult) -> bool:
    return any(data["within_rounds"] for data in modelled(result))


def model_of(data: Comparison) -> Model:
    """Return the mixed model that a dimension's standings and verdicts rest on."""
    return within["model"] if (within := data["within_rounds"]) else data["lmm_interactions"]


def subsets_note(result: RatingsResult) -> str:
    most = max(within["most_shown"] for data in modelled(result) if (within := data["within_rounds"]))
    return (
        f"A round showed at most {most} of the systems, so each met its own items, raters and rivals. Systems "
        "are therefore compared within rounds, and their means are adjusted for the rounds that they were in."
    )
