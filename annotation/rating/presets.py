"""A design to start from, fitted to what a corpus holds."""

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
from d2s_eval.questions import question_types
from d2s_eval.wording import counted
from generation.versions import EXPERTS, written_versions

DEFAULT_ROUNDS = 8


def suggest_design(corpus: Corpus, preset: Preset | None = None) -> Design:
    """Apply a preset. With none, our models join in only where too few systems have outputs."""
    if preset == "d2s":
        return d2s_design(corpus.name, EXPERTS)
    return _of_summaries(corpus) if preset == "summary" else _of_outputs(corpus, preset)


def _of_outputs(corpus: Corpus, preset: Preset | None) -> Design:
    """Ask the preset's questions. The design check names any systems beyond those that a study can hold."""
    systems = list(written_versions(corpus, Task.SLIDE))
    can_generate = corpus.items.with_document().exists()
    if preset == "models" and not can_generate:
        raise Refusal(f"Our models write slides from whole papers, and {corpus} has none.")
    if preset == "models" or (preset is None and can_generate and len(systems) < 2):
        systems = sorted({*systems, *D2S_MODELS})
    if len(systems) < (fewest := _fewest_systems(preset)):
        remedy = "Upload more, or let our models write some." if can_generate else "Upload more."
        raise Refusal(
            f"This study needs {counted(fewest, 'system')} or more, and {corpus} has outputs from {len(systems)}. "
            f"{remedy}"
        )
    are_slides = corpus.items.slides().filter(paper__isnull=False).exclude(title="").exists()
    unit: Unit = "slide" if are_slides else "text"
    if not corpus.items.to_write().exists():
        raise Refusal(f"{corpus} has papers but no slides. A study of its summaries can be made.")
    systems = systems[:MAX_SYSTEMS]
    if preset in PROTOCOLS:
        design = preset_design(preset, corpus.name, systems, unit)
    else:
        design = default_design(corpus.name, systems, unit)
    return revised(design, {"rounds": min(design.rounds, count_rateable(corpus, design) or 1)})


def _fewest_systems(preset: Preset | None) -> int:
    questions = PROTOCOLS[preset].questions if preset in PROTOCOLS else ()
    return max((question_types()[each["type"]].fewest_outputs for each in questions), default=1)


def _of_summaries(corpus: Corpus) -> Design:
    """Rate summaries, on the test split if there is one, since no system was trained on those papers."""
    items = corpus.items.with_document(Task.SUMMARY)
    unseen = items.filter(paper__split=Split.TEST).count()
    if not (papers := unseen or items.count()):
        raise Refusal(f"A study of summaries needs whole papers with abstracts, and {corpus} has none.")
    return summary_design(corpus.name, split="test" if unseen else "", rounds=min(DEFAULT_ROUNDS, papers))
