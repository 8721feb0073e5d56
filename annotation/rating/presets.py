"""A design to start from, fitted to what a corpus holds."""

from django.db.models import Max

from annotation.rating.planning import count_rateable
from d2s_eval.corpus.models import Corpus, Split, Task
from d2s_eval.design.files import revised
from d2s_eval.design.presets import (
    D2S_MODELS,
    Preset,
    d2s_design,
    default_design,
    preset_design,
    summary_design,
)
from d2s_eval.design.protocol import MAX_SYSTEMS, Design, Unit
from d2s_eval.design.published import PROTOCOLS
from d2s_eval.errors import Refusal
from d2s_eval.questions import RoundQuestion, question_types
from d2s_eval.wording import counted
from generation.models import Output
from generation.versions import EXPERTS, written_versions

DEFAULT_ROUNDS = 8
POSTERS_A_ROUND = 6  # They have one page each, so a round can hold more of them than of decks.


def suggest_design(corpus: Corpus, preset: Preset | None = None) -> Design:
    """Apply a preset. With none, our models join in only where too few systems have outputs."""
    if preset == "d2s":
        return d2s_design(corpus.name, EXPERTS)
    return _of_summaries(corpus) if preset == "summary" else _of_outputs(corpus, preset)


def _of_outputs(corpus: Corpus, preset: Preset | None) -> Design:
    """Ask the preset's questions. The design check names any systems beyond those that a study can hold."""
    systems = list(written_versions(corpus, Task.SLIDE))
    longest = {} if preset == "models" else _most_pages(corpus)
    systems = [
        name for name in systems if name in longest
    ] or systems  # A round cannot mix pictures and texts.
    can_generate = corpus.items.with_document().exists()
    if preset == "models" and not can_generate:
        raise Refusal(f"Our models write slides from whole papers, and {corpus} has none.")
    if preset == "models" or (preset is None and can_generate and not longest and len(systems) < 2):
        systems = sorted({*systems, *D2S_MODELS})
    if len(systems) < (fewest := _fewest_systems(preset)):
        remedy = "Upload more, or let our models write some." if can_generate else "Upload more."
        raise Refusal(
            f"This study needs {counted(fewest, 'system')} or more, and {corpus} has outputs from {len(systems)}. "
            f"{remedy}"
        )
    are_slides = corpus.items.slides().filter(paper__isnull=False).exclude(title="").exists()
    unit: Unit = "slide" if are_slides else "text"
    if longest:
        unit = "deck" if max(longest.values()) > 1 else "poster"
        if not all(each.suits_pictures for each in _question_types(preset)):
            raise Refusal(f"Error spans are marked in texts, and the outputs in {corpus} are pictures.")
    if not corpus.items.to_write().exists():
        raise Refusal(f"{corpus} has papers but no slides. A study of its summaries can be made.")
    systems = systems[:MAX_SYSTEMS]
    if preset in PROTOCOLS:
        design = preset_design(preset, corpus.name, systems, unit)
    else:
        design = default_design(corpus.name, systems, unit)
    if preset == "decks" and unit == "poster" and len(systems) <= POSTERS_A_ROUND:
        design = revised(design, {"systems_per_round": None})
    if any(each.asks_item_questions for each in design.questions):
        design = _on_items_with_questions(corpus, design)
    rateable = min(count_rateable(corpus, design), len(design.items) or design.rounds)
    return revised(design, {"rounds": min(design.rounds, rateable or 1)})


def _most_pages(corpus: Corpus) -> dict[str, int]:
    """Map each system whose outputs are pictures to the most pages that any of them has."""
    pictured = Output.objects.filter(item__corpus=corpus, rendering__isnull=False).order_by()
    return dict(pictured.values_list("version__system__name").annotate(Max("rendering__page_count")))


def _on_items_with_questions(corpus: Corpus, design: Design) -> Design:
    items = corpus.items.to_write()
    asked = items.filter(quiz__number=1).values_list("paper__key", "key")
    if not asked:
        raise Refusal(
            f"This study asks each item's own questions, and no item of {corpus} has any. "
            "Upload them with the outputs, as questions.csv."
        )
    names = [f"{paper}/{key}" if paper else key for paper, key in asked]
    return design if len(names) == items.count() else revised(design, {"items": names})


def _question_types(preset: Preset | None) -> list[type[RoundQuestion]]:
    questions = PROTOCOLS[preset].questions if preset in PROTOCOLS else ()
    return [question_types()[each["type"]] for each in questions]


def _fewest_systems(preset: Preset | None) -> int:
    return max((each.fewest_outputs for each in _question_types(preset)), default=1)


def _of_summaries(corpus: Corpus) -> Design:
    """Rate summaries, on the test split if there is one, since no system was trained on those papers."""
    items = corpus.items.with_document(Task.SUMMARY)
    unseen = items.filter(paper__split=Split.TEST).count()
    if not (papers := unseen or items.count()):
        raise Refusal(f"A study of summaries needs whole papers with abstracts, and {corpus} has none.")
    return summary_design(corpus.name, split="test" if unseen else "", rounds=min(DEFAULT_ROUNDS, papers))
