"""Designs to start from."""

from collections.abc import Sequence
from typing import Any, Literal

from d2s_eval.design.consent import consent
from d2s_eval.design.protocol import MAX_SHOWN, PICTURED, Design, Dimension, Question, Unit, overlaid
from d2s_eval.design.published import PROTOCOLS, SHUFFLED
from d2s_eval.design.scales import AGREEMENT
from d2s_eval.languages import gettext, gettext_noop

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
NOUNS: dict[Unit, tuple[str, str]] = {
    # Translators: These twelve fill {noun} and {plural}. Choose words of one gender, so that each sentence fits all.
    "slide": (gettext_noop("slide"), gettext_noop("slides")),
    "text": (gettext_noop("text"), gettext_noop("texts")),
    "summary": (gettext_noop("summary"), gettext_noop("summaries")),
    "deck": (gettext_noop("deck"), gettext_noop("decks")),
    "poster": (gettext_noop("poster"), gettext_noop("posters")),
    "picture": (gettext_noop("picture"), gettext_noop("pictures")),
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

INSTRUCTIONS = {
    "slide": (
        gettext_noop(
            "Each round shows several versions of one slide. Compare them with the author's own slide, where there is "
            "one. You can flip through the author's deck and read the paper to learn more."
        ),
        SHUFFLED,
        gettext_noop("Ignore any mention of a figure or a table. The models write only text."),
    ),
    "text": (
        gettext_noop(
            "Each round shows several texts that were written for the same task. Read each one and rate it on its own "
            "merits."
        ),
        SHUFFLED,
    ),
    "summary": (
        gettext_noop(
            "Each round shows several summaries of one research paper. Read the paper's abstract first, and open the "
            "paper if you need to know more. Then rate each summary on its own merits."
        ),
        SHUFFLED,
        gettext_noop(
            "Summaries may share sentences, or even be the same. Rate identical ones alike, and rank them next to each "
            "other."
        ),
    ),
}

STATEMENTS = {
    "slide": (
        gettext_noop("This slide is easy to read: coherent, concise, and free of grammatical errors."),
        gettext_noop(
            "This slide has the information that its title calls for, enough of it and nothing needless, "
            "whether or not it resembles the author's slide."
        ),
        gettext_noop("In content, this slide is similar to the author's slide."),
    ),
    "text": (
        gettext_noop("This text is easy to read: coherent, concise, and free of grammatical errors."),
        gettext_noop("This text has the information that is called for: enough of it, and nothing needless."),
        gettext_noop("In content, this text is similar to the reference."),
    ),
    "summary": (
        gettext_noop("This summary is easy to read: its sentences are clear, and make sense together."),
        gettext_noop(
            "This summary says what the paper set out to do, how, and what it found, with nothing needless."
        ),
        gettext_noop("This summary covers the main points of the paper's abstract."),
    ),
}

PICTURE_STATEMENTS = {
    "content": gettext_noop("This {noun} says what matters, accurately and with nothing needless."),
    "design": gettext_noop("This {noun} is well designed: its layout, type and pictures help me."),
    "coherence": gettext_noop("The parts of this {noun} fit together, into one story that I can follow."),
}


def d2s_background() -> tuple[Question, ...]:
    return (
        Question(
            text=gettext("For how long have you worked with machine learning?"),
            options=(
                gettext("Not at all"),
                gettext("Less than a year"),
                gettext("One to three years"),
                gettext("More than three years"),
            ),
        ),
        Question(
            text=gettext("How well do you know natural language processing (NLP)?"),
            options=(
                gettext("I am new to it"),
                gettext("I know the basic concepts"),
                gettext("I work on NLP projects"),
            ),
        ),
    )


def _about(unit: Unit, *paragraphs: str) -> str:
    """Translate paragraphs, and name in them what is rated."""
    noun, plural = map(gettext, NOUNS[unit])
    return "\n\n".join(gettext(each).format(noun=noun, plural=plural) for each in paragraphs)


def _default_consent(unit: Unit, *, is_alone: bool) -> str:
    if is_alone:
        purpose = gettext_noop("This research study is about the quality of {plural}.")
    elif unit in PICTURED:
        purpose = gettext_noop("This research study compares {plural} that were made in different ways.")
    else:
        purpose = gettext_noop("This research study compares {plural} that were written in different ways.")
    work = (
        gettext("You will read one at a time and say what you think of them.")
        if is_alone
        else gettext("You will read several at a time and say what you think of them.")
    )
    return consent(f"{_about(unit, purpose)} {work}", times_pages=unit in PICTURED)


def _default_instructions(unit: Unit, *, is_alone: bool) -> str:
    if unit in PICTURED:
        looking = gettext_noop("Look at every page of a {noun}, and then rate it on its own merits.")
        return _about(unit, looking) if is_alone else _about(unit, looking, SHUFFLED)
    if is_alone:
        return _about(unit, gettext_noop("Each round shows one {noun}. Read it, and answer the questions."))
    return _about(unit, *INSTRUCTIONS[unit])


def default_dimensions(unit: Unit) -> tuple[Dimension, ...]:
    """Ask the three questions of the D2S paper or, of pictures, about content, design and coherence."""
    if unit in PICTURED:
        return tuple(
            Dimension(name=name, statement=_about(unit, text)) for name, text in PICTURE_STATEMENTS.items()
        )
    readable, informative, consistent = map(gettext, STATEMENTS[unit])
    return (
        Dimension(name="readability", statement=readable),
        Dimension(name="informativeness", statement=informative),
        Dimension(
            name="coverage" if unit == "summary" else "consistency",
            statement=consistent,
            needs_reference=True,
        ),
    )


def default_settings(unit: Unit, *, is_alone: bool) -> dict[str, object]:
    """Give the wording and questions that suit the unit, and rounds of one output or several."""
    return {
        "task": "summary" if unit == "summary" else "slide",
        "unit": unit,
        "title": _about(unit, gettext_noop("Rating {plural}")),
        "consent": _default_consent(unit, is_alone=is_alone),
        "instructions": _default_instructions(unit, is_alone=is_alone),
        "scale": tuple(map(gettext, AGREEMENT)),
        "dimensions": default_dimensions(unit),
    }


def protocol_settings(name: str, unit: Unit) -> dict[str, Any]:
    protocol = PROTOCOLS[name]
    questions = [each | {"text": _about(unit, each["text"])} for each in protocol.questions]
    for question in questions:
        if "anchors" in question:
            question["anchors"] = tuple(map(gettext, question["anchors"]))
    return {
        "systems_per_round": protocol.shown,
        "rounds": protocol.rounds,
        "instructions": _about(unit, *protocol.instructions),
        "questions": questions,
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
    return default_design(corpus, systems, unit, **overlaid(protocol_settings(name, unit), changes))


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
        "background": d2s_background(),
    }
    return default_design(corpus, (*D2S_MODELS, experts), "slide", **(protocol | changes))


def summary_design(corpus: str, **changes: Any) -> Design:
    """Compare summaries of whole papers, beside their abstracts."""
    return default_design(corpus, SUMMARY_MODELS, "summary", **({"systems_per_round": SUBSET_SIZE} | changes))
