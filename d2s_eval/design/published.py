"""Protocols that are common in papers, in our own words. `{noun}` and `{plural}` stand for what is rated."""

from dataclasses import dataclass
from typing import Any

from d2s_eval.languages import gettext_noop
from d2s_eval.questions.spans import MQM_CATEGORIES

SHUFFLED = gettext_noop("The numbers are shuffled: Model 1 in this round need not be Model 1 in the next.")
MARKING = gettext_noop(
    "Mark the shortest stretch of text that shows each error. If something is left out that should be there, "
    "mark it as missing. If you find no error, say so."
)
SEVERITIES = gettext_noop(
    "An error is major if it changes the meaning, or would mislead or confuse a reader. It is minor if a reader "
    "would notice it, but still understand what is meant."
)
QUALITY = {
    "type": "slider",
    "name": "quality",
    "text": gettext_noop("How good is this {noun}, all in all?"),
    "anchors": (
        gettext_noop("Useless"),
        gettext_noop("Partly right"),
        gettext_noop("Good, with small flaws"),
        gettext_noop("Flawless"),
    ),
}
SUMMEVAL = {
    "coherence": gettext_noop("How well do the sentences fit together, into one ordered account?"),
    "consistency": gettext_noop("How well does the source back up every statement in this {noun}?"),
    "fluency": gettext_noop("How well is each sentence written, in grammar, spelling and wording?"),
    "relevance": gettext_noop(
        "How well does this {noun} keep what matters in the source, and leave out the rest?"
    ),
}
DECK_SCALES = {
    "content": (
        gettext_noop("Content: how well does this {noun} say what matters?"),
        gettext_noop("Mostly wrong, empty or beside the point"),
        gettext_noop("Key points are missing, or buried in needless text"),
        gettext_noop("The main points are there, but some are vague or wordy"),
        gettext_noop("Clear and accurate, with small gaps"),
        gettext_noop("All that matters, put briefly, and backed by apt figures or numbers"),
    ),
    "design": (
        gettext_noop("Design: how well do the layout, type and pictures serve the reader?"),
        gettext_noop("Parts cannot be read: they overlap, are cut off or are too small"),
        gettext_noop("Readable with effort: crowded, bare or uneven"),
        gettext_noop("Tidy and readable, but nothing guides the eye"),
        gettext_noop("Well arranged and consistent, with small flaws"),
        gettext_noop("Polished: every choice helps me to see the point"),
    ),
    "coherence": (
        gettext_noop("Coherence: how well do the parts make one story?"),
        gettext_noop("I cannot tell how the parts belong together"),
        gettext_noop("There is a topic, but the order confuses or repeats"),
        gettext_noop("I can follow it, despite some jumps"),
        gettext_noop("Each part follows from the last, with a rare jump"),
        gettext_noop("One clear line from the question to the conclusion"),
    ),
}


@dataclass(frozen=True)
class Protocol:
    label: str
    summary: str
    shown: int  # The most outputs in a round.
    rounds: int
    instructions: tuple[str, ...]  # Paragraphs.
    questions: tuple[dict[str, Any], ...]


PROTOCOLS = {
    "pairwise": Protocol(
        "Pairwise preference",
        "Two outputs a round. Raters choose the better one, or a tie.",
        shown=2,
        rounds=10,
        instructions=(
            gettext_noop(
                "Each round shows two {plural} that were written for the same task. Read both, and choose the one that "
                "does the task better. Neither its length nor its place on the page should sway you."
            ),
            SHUFFLED,
        ),
        questions=(
            {"type": "preference", "name": "preference", "text": gettext_noop("Which {noun} is better?")},
        ),
    ),
    "best-worst": Protocol(
        "Best-worst scaling",
        "Up to four outputs a round. Raters pick the best and the worst.",
        shown=4,
        rounds=10,
        instructions=(
            gettext_noop(
                "Each round shows several {plural} that were written for the same task. Read them all, and then pick "
                "the best one and the worst one. Pick even where they are close."
            ),
            SHUFFLED,
        ),
        questions=(
            {
                "type": "best_worst",
                "name": "overall",
                "text": gettext_noop("Which {noun} is the best, and which the worst?"),
            },
        ),
    ),
    "direct-assessment": Protocol(
        "Direct assessment",
        "One output a round, on a slider from 0 to 100.",
        shown=1,
        rounds=20,
        instructions=(
            gettext_noop(
                "Each round shows one {noun}, with what it was written from. Read both, and set the slider to say how "
                "good the {noun} is. What it says counts most, and then how well it is written. Use the whole range."
            ),
        ),
        questions=(QUALITY,),
    ),
    "esa": Protocol(
        "Error spans (ESA)",
        "One output a round. Raters mark minor and major errors, then score it from 0 to 100.",
        shown=1,
        rounds=20,
        instructions=(
            gettext_noop(
                "Each round shows one {noun}, with what it was written from. First mark its errors. Then set the "
                "slider to say how good it is, all in all."
            ),
            MARKING,
            SEVERITIES,
        ),
        questions=(
            {"type": "spans", "name": "errors", "text": gettext_noop("Mark every error in this {noun}.")},
            QUALITY,
        ),
    ),
    "mqm": Protocol(
        "Error spans with categories (MQM)",
        "One translation a round. Raters give each error a category and a severity.",
        shown=1,
        rounds=20,
        instructions=(
            gettext_noop(
                "Each round shows one translation, with its source. Mark each error, and give it the category that "
                "fits best, and a severity."
            ),
            MARKING,
            SEVERITIES,
            gettext_noop(
                "If the text is too garbled for its errors to be told apart, mark all of it once, as Non-translation."
            ),
        ),
        questions=(
            {
                "type": "spans",
                "name": "errors",
                "text": gettext_noop("Mark every error in this translation."),
                "categories": MQM_CATEGORIES,
                "weights": (
                    {"category": "Fluency/Punctuation", "severity": "Minor", "weight": 0.1},
                    {"category": "Non-translation", "weight": 25},
                ),
            },
        ),
    ),
    "summeval": Protocol(
        "SummEval's four dimensions",
        "Up to four summaries a round, rated 1 to 5 for coherence, consistency, fluency and relevance.",
        shown=4,
        rounds=5,
        instructions=(
            gettext_noop(
                "Each round shows a source and what was written to sum it up. Read the source first. Then rate each "
                "{noun} on its own merits, and keep the four questions apart."
            ),
            SHUFFLED,
        ),
        questions=tuple(
            {
                "type": "scale",
                "name": name,
                "text": text,
                "points": ("1", "2", "3", "4", "5"),
                "anchors": (
                    gettext_noop("Very badly"),
                    gettext_noop("Badly"),
                    gettext_noop("Passably"),
                    gettext_noop("Well"),
                    gettext_noop("Very well"),
                ),
            }
            for name, text in SUMMEVAL.items()
        ),
    ),
    "decks": Protocol(
        "Content, design and coherence",
        "For decks and posters. Raters see every page, then rate each from 1 to 5 on three anchored scales.",
        shown=4,
        rounds=4,
        instructions=(
            gettext_noop(
                "Look at every page of a {noun} before you rate it. Rate it on its own merits, and keep the three "
                "questions apart: a handsome {noun} can say little, and a plain one a lot."
            ),
            SHUFFLED,
        ),
        questions=tuple(
            {
                "type": "scale",
                "name": name,
                "text": text,
                "points": ("1", "2", "3", "4", "5"),
                "anchors": anchors,
            }
            for name, (text, *anchors) in DECK_SCALES.items()
        ),
    ),
    "teaching": Protocol(
        "Does the deck teach the paper?",
        "One output a round, without its source. Raters answer the item's own questions, and accuracy is compared.",
        shown=1,
        rounds=6,
        instructions=(
            gettext_noop(
                "Each round shows one {noun} about a piece of work, and asks what you learnt from it. You may "
                "look back at the {noun} as you answer."
            ),
            gettext_noop(
                "We are testing the {noun}, and not you. Do not look the work up. If the {noun} does not give "
                "an answer, say so rather than guess."
            ),
        ),
        questions=(
            {"type": "quiz", "name": "accuracy", "text": gettext_noop("Answer from this {noun} alone.")},
        ),
    ),
}
