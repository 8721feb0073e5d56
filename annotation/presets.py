"""A design to start from, fitted to what a corpus holds."""

from corpus.models import Corpus, Split, Task
from d2s_eval.errors import Refusal
from design.presets import D2S_MODELS, Preset, d2s_design, default_design, summary_design
from design.protocol import MAX_SHOWN, Design, Unit
from generation.versions import EXPERTS, written_versions

DEFAULT_ROUNDS = 8


def suggest_design(corpus: Corpus, preset: Preset = "default") -> Design:
    if preset == "d2s":
        return d2s_design(corpus.name, EXPERTS)
    return _of_summaries(corpus) if preset == "summary" else _of_outputs(corpus)


def _of_outputs(corpus: Corpus) -> Design:
    """The default questions, about the systems that have outputs."""
    systems = list(written_versions(corpus, Task.SLIDE))
    if len(systems) < 2 and corpus.items.with_document().exists():
        systems = sorted({*systems, *D2S_MODELS})
    if len(systems) < 2:  # No design file could do better: these are all the systems that there are.
        raise Refusal(f"A study compares two systems or more, and {corpus} has outputs from {len(systems)}.")
    are_slides = corpus.items.slides().filter(paper__isnull=False).exclude(title="").exists()
    unit: Unit = "slide" if are_slides else "text"
    if not (items := corpus.items.to_write().count()):
        raise Refusal(f"{corpus} has papers but no slides. A study of its summaries can be made.")
    return default_design(corpus.name, systems[:MAX_SHOWN], unit, rounds=min(DEFAULT_ROUNDS, items))


def _of_summaries(corpus: Corpus) -> Design:
    """On the test split where the corpus has one, since no system was trained on those papers."""
    items = corpus.items.with_document(Task.SUMMARY)
    unseen = items.filter(paper__split=Split.TEST).count()
    if not (papers := unseen or items.count()):
        raise Refusal(f"A study of summaries needs whole papers with abstracts, and {corpus} has none.")
    return summary_design(corpus.name, split="test" if unseen else "", rounds=min(DEFAULT_ROUNDS, papers))
