"""Designs to start from."""

from collections.abc import Sequence
from typing import Any, Literal

from d2s_eval.design.consent import STORED
from d2s_eval.design.protocol import MAX_SHOWN, Design, Dimension, Question, Unit, overlaid
from d2s_eval.design.published import PROTOCOLS, SHUFFLED

Preset = Literal[
    "default",
    "pairwise",
    "best-worst",
    "direct-assessment",
    "esa",
    "mqm",
    "summeval",
    "decks",
    "teaching",
    "models",
    "d2s",
    "summary",
]
PLURALS = {
    "slide": "slides",
    "text": "texts",
    "summary": "summaries",
    "deck": "decks",
    "poster": "posters",
    "picture": "pictures",
}
SUBSET_SIZE = 4  # More outputs than this are too much to read and rank at once.
D2S_MODELS = ("bartkeyword", "bartsumm", "bertsummext")
SUMMARY_MODELS = (
    "attention-extractor",
    "topicsum",
    "lsa",
    "lexrank",
    "textrank",
    "freqsum",
    "submodular",
    "ilp",
)
AGREEMENT = (
    "Strongly disagree",
    "Disagree",
    "Somewhat disagree",
    "Somewhat agree",
    "Agree",
    "Strongly agree",
)

CONSENT = f"""\
This research study {{purpose}}. You will read {{shown}} at a time and say what you think of them.

{STORED}"""

INSTRUCTIONS = {
    "slide": """\
Each round shows several versions of one slide. Compare them with the author's own slide, where there is one. \
You can flip through the author's deck and read the paper to learn more.

The numbers are shuffled: Model 1 in this round need not be Model 1 in the next.

Ignore any mention of a figure or a table. The models write only text.""",
    "text": """\
Each round shows several texts that were written for the same task. Read each one and rate it on its own merits.

The numbers are shuffled: Model 1 in this round need not be Model 1 in the next.""",
    "summary": """\
Each round shows several summaries of one research paper. Read the paper's abstract first, and open the paper \
if you need to know more. Then rate each summary on its own merits.

The numbers are shuffled: Model 1 in this round need not be Model 1 in the next.

Summaries may share sentences, or even be the same. Rate identical ones alike, and rank them next to each other.""",
}

STATEMENTS = {
    "slide": (
        "This slide is easy to read: coherent, concise, and free of grammatical errors.",
        "This slide has the information that its title calls for, enough of it and nothing needless, "
        "whether or not it resembles the author's slide.",
        "In content, this slide is similar to the author's slide.",
    ),
    "text": (
        "This text is easy to read: coherent, concise, and free of grammatical errors.",
        "This text has the information that is called for: enough of it, and nothing needless.",
        "In content, this text is similar to the reference.",
    ),
    "summary": (
        "This summary is easy to read: its sentences are clear, and make sense together.",
        "This summary says what the paper set out to do, how, and what it found, with nothing needless.",
        "This summary covers the main points of the paper's abstract.",
    ),
}

PICTURE_STATEMENTS = {
    "content": "This {noun} says what matters, accurately and with nothing needless.",
    "design": "This {noun} is well designed: its layout, type and pictures help me.",
    "coherence": "The parts of this {noun} fit together, into one story that I can follow.",
}

D2S_BACKGROUND = (
    Question(
        text="For how long have you worked with machine learning?",
        options=("Not at all", "Less than a year", "One to three years", "More than three years"),
    ),
    Question(
        text="How well do you know natural language processing (NLP)?",
        options=("I am new to it", "I know the basic concepts", "I work on NLP projects"),
    ),
)


def _picture_settings(unit: Unit, *, is_alone: bool) -> dict[str, object]:
    """Ask about content, design and coherence, where the outputs are decks, posters or other pictures."""
    plural = PLURALS[unit]
    purpose = (
        f"is about the quality of {plural}"
        if is_alone
        else f"compares {plural} that were made in different ways"
    )
    consent = CONSENT.format(purpose=purpose, shown="one" if is_alone else "several")
    instructions = f"Look at every page of a {unit}, and then rate it on its own merits."
    return {
        "unit": unit,
        "title": f"Rating {plural}",
        "consent": consent.replace("take over them,", "take over them and over each page,"),
        "instructions": instructions if is_alone else f"{instructions}\n\n{SHUFFLED}",
        "scale": AGREEMENT,
        "dimensions": tuple(
            Dimension(name=name, statement=statement.format(noun=unit))
            for name, statement in PICTURE_STATEMENTS.items()
        ),
    }


def default_settings(unit: Unit, *, is_alone: bool) -> dict[str, object]:
    """Ask the three questions of the D2S paper, in words that suit the unit, and rounds of one output or several."""
    if unit not in STATEMENTS:
        return _picture_settings(unit, is_alone=is_alone)
    readable, informative, consistent = STATEMENTS[unit]
    plural = PLURALS[unit]
    if is_alone:
        consent = CONSENT.format(purpose=f"is about the quality of {plural}", shown="one")
        instructions = f"Each round shows one {unit}. Read it, and answer the questions."
    else:
        consent = CONSENT.format(
            purpose=f"compares {plural} that were written in different ways", shown="several"
        )
        instructions = INSTRUCTIONS[unit]
    return {
        "task": "summary" if unit == "summary" else "slide",
        "unit": unit,
        "title": f"Rating {plural}",
        "consent": consent,
        "instructions": instructions,
        "scale": AGREEMENT,
        "dimensions": (
            Dimension(name="readability", statement=readable),
            Dimension(name="informativeness", statement=informative),
            Dimension(
                name="coverage" if unit == "summary" else "consistency",
                statement=consistent,
                needs_reference=True,
            ),
        ),
    }


def default_design(corpus: str, systems: Sequence[str], unit: Unit = "text", **changes: Any) -> Design:
    defaults = default_settings(unit, is_alone=1 in (len(systems), changes.get("systems_per_round")))
    if len(systems) > MAX_SHOWN:
        defaults["systems_per_round"] = SUBSET_SIZE
    return Design.model_validate(overlaid(defaults, changes) | {"corpus": corpus, "systems": systems})


def preset_design(
    name: str, corpus: str, systems: Sequence[str], unit: Unit = "text", **changes: Any
) -> Design:
    """Follow one of the `PROTOCOLS`."""
    protocol, words = PROTOCOLS[name], {"noun": unit, "plural": PLURALS[unit]}
    settings = {
        "systems_per_round": protocol.shown,
        "rounds": protocol.rounds,
        "instructions": "\n\n".join(protocol.instructions).format(**words),
        "questions": [each | {"text": each["text"].format(**words)} for each in protocol.questions],
    }
    return default_design(corpus, systems, unit, **overlaid(settings, changes))


def d2s_design(corpus: str, experts: str = "human", **changes: Any) -> Design:
    """Follow section 7.2.2 of the D2S paper: 23 raters each get a paper with experts' slides and a test paper."""
    protocol = {
        "anchor_system": experts,
        "split": "test",
        "min_items_per_paper": 8,
        "rounds": 8,
        "papers_per_rater": 2,
        "ratings_per_item": 3,
        "places": 23,
        "background": D2S_BACKGROUND,
    }
    return default_design(corpus, (*D2S_MODELS, experts), "slide", **(protocol | changes))


def summary_design(corpus: str, **changes: Any) -> Design:
    """Compare summaries of whole papers, beside their abstracts."""
    return default_design(corpus, SUMMARY_MODELS, "summary", **({"systems_per_round": SUBSET_SIZE} | changes))
