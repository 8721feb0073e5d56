"""What each type of question has raters do, in the words of a Methods text and in the categories of HEDS."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.scores import plain
from d2s_eval.questions import RoundQuestion
from d2s_eval.questions.best_worst import BestWorst
from d2s_eval.questions.one_of import OneOf
from d2s_eval.questions.preference import Preference
from d2s_eval.questions.quiz import Quiz
from d2s_eval.questions.ranking import Ranking
from d2s_eval.questions.scale import Scale
from d2s_eval.questions.several_of import SeveralOf
from d2s_eval.questions.slider import Slider
from d2s_eval.questions.spans import Spans
from d2s_eval.questions.text import Text
from d2s_eval.questions.yes_no import YesNo
from d2s_eval.stats.report.wording import listing

CHOICE, DIRECT = "Multiple-choice options", "Direct quality estimation"
RELATIVE, LABELLING = "Relative quality estimation", "Output classification or labelling"


@dataclass(frozen=True)
class Instrument:
    """`task` follows the word "raters". Where no values are offered, the last three are empty."""

    task: str
    elicitation: str
    size: str = ""
    values: str = ""
    control: str = ""


def quoted(texts: Iterable[str]) -> str:
    return listing(f"“{text}”" for text in texts)


def instrument_of(question: RoundQuestion, noun: str, shown: int) -> Instrument:
    """Describe a question, in rounds of `shown` outputs that are each called a `noun`."""
    each = "each item" if question.about == "item" else f"each {noun}"
    match question:
        case Scale():
            return _scale(question, each)
        case Slider():
            values = (
                f"from {plain(question.min)} to {plain(question.max)}, in steps of {plain(question.step)}"
            )
            if anchors := quoted(filter(None, question.anchors)):
                values += f", with the anchors {anchors}"
            size = round((question.max - question.min) / question.step) + 1
            return Instrument(f"rated {each} on a slider {values}", DIRECT, str(size), values, "Slider")
        case Preference():
            values = "with a tie allowed" if question.ties else "with no tie allowed"
            if question.strengths:
                values = f"by one of the degrees {quoted(question.strengths)}, {values}"
            size = 2 * max(1, len(question.strengths)) + question.ties
            task = f"chose the better {noun} of two, {values}"
            return Instrument(task, RELATIVE, str(size), f"either {noun}, {values}", CHOICE)
        case BestWorst():
            task = f"picked the best and the worst {noun} of the round"
            return Instrument(task, RELATIVE, str(shown), f"any {noun} of the round, for each pick", CHOICE)
        case Ranking():
            task = f"ranked every {noun} of the round, without ties"
            return Instrument(
                task, RELATIVE, str(shown), f"the ranks 1 to {shown}", "Other: a list to put in order"
            )
        case YesNo():
            return Instrument(f"answered yes or no for {each}", LABELLING, "2", "yes and no", CHOICE)
        case OneOf() | SeveralOf():
            how_many, control = ("one", CHOICE) if isinstance(question, OneOf) else ("any", "Check-boxes")
            values, size = quoted(question.options), len(question.options)
            return Instrument(
                f"chose {how_many} of {values} for {each}", LABELLING, str(size), values, control
            )
        case Spans():
            task = f"marked the errors in {each}"
            kinds = {
                "categories": question.categories,
                "severities": [one.name for one in question.severities],
            }
            if offered := [
                f"the {plural} {quoted(names)}" for plural, names in kinds.items() if len(names) > 1
            ]:
                task += f", choosing among {', and among '.join(offered)}"
            return Instrument(task, "Evaluation through post-editing or annotation")
        case Quiz():
            task = f"answered the item's own multiple-choice questions from the {noun} alone"
            unsure = ", or said that they could not tell" if question.unsure else ""
            return Instrument(task + unsure, "User-text interaction measurements (comprehension questions)")
        case Text():
            return Instrument(
                f"{'wrote' if question.required else 'were invited to write'} about {each}",
                "Qualitative feedback",
            )
    return Instrument(f"answered a question of the type “{question.title}”", f"Other: {question.title}")


def _scale(question: Scale, each: str) -> Instrument:
    points = question.points
    anchored = zip(points, question.anchors or [""] * len(points), strict=True)
    values = listing(f"“{point}” ({anchor})" if anchor else f"“{point}”" for point, anchor in anchored)
    low, high = (end if end.isdecimal() else f"“{end}”" for end in (points[0], points[-1]))
    task = f"rated {each} on a {len(points)}-point scale from {low} to {high}"
    if question.anchors and question.anchors[0] and question.anchors[-1]:
        task = f"{task}, anchored at “{question.anchors[0]}” and “{question.anchors[-1]}”"
    is_agreement = "agree" in points[0].casefold() and "agree" in points[-1].casefold()
    elicitation = "(Dis)agreement with a quality statement" if is_agreement else DIRECT
    return Instrument(task, elicitation, str(len(points)), values, CHOICE)
