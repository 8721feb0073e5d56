"""The bullets that a sentence can be trimmed into. Words are only ever taken out."""

import re
from collections.abc import Iterator

from d2s_eval.engine.deckwriter.fitness import MOST_WORDS, PLACE, is_fit
from d2s_eval.engine.deckwriter.grammar import (
    AUXILIARY,
    DETERMINER,
    OPENING,
    any_of,
    capitalised,
    either,
    has_verb,
    is_clause,
    is_finished,
    promises_more,
)
from d2s_eval.engine.deckwriter.tidying import tidy
from d2s_eval.readers.sentences import split_sentences

# Not an abbreviation, which the slide may need, nor a year or a list's number, which mark a sentence as unfit.
_BRACKETS = re.compile(r" \((?!(?:[A-Z][\w-]*[A-Z]s?|\d+[a-z]?|[ivx]+|[a-d])\))[^()]*\)")
_INSERTION = re.compile(rf", (?:which|such as|including|e\.g\.,?|i\.e\.,?) [^,]+,(?= {AUXILIARY})")
_ADDS = any_of(
    """which where whereas while but because since although though as so thus thereby hence such_as including
    especially particularly namely for_(?:example|instance)(?!,_that) rather_than making allowing leading resulting
    showing suggesting indicating using yielding achieving outperforming providing enabling giving demonstrating
    following"""
)
_TAIL = either(
    r"[;:] | [–—] |—",
    rf", (?:{_ADDS}|e\.g\.|i\.e\.)",
    rf", (?:and|or) (?:we|then|thus|therefore|hence|it|this|they|show|find|{AUXILIARY})\b",
    r" (?:in order to|so that|so as to|and (?:we|show that|find that|then|thus|therefore))\b",
    r"(?<!\bis)(?<!\bare)(?<!ly)(?<!\bnot) (?:because|whereas|such as)\b",
    r" \((?=(?:e\.g|i\.e|see|cf|Fig|Eq)[^)]*$)",  # The sentence was cut at an abbreviation.
)
# What follows one of these may be the point of a short sentence, but is a detail of a long one.
_DETAIL = either(
    r",? (?:which|where|while|without \w+ing|rather than|instead of|as well as|including)\b",
    r"(?<!ed)(?<!ly)(?<!done) (?:by \w+ing|using|via|based on|compared (?:to|with)|in terms of)\b",
    rf", (?:and (?={DETERMINER}[^,]* {AUXILIARY})|with |(?!\w*thing)\w+ing {DETERMINER})",
)
_REASON = re.compile(
    any_of(
        """To In_order_to Inspired_by Motivated_by Following Unlike Similar(?:ly)?_to In_(?:addition|contrast)_to
        Since Because As Due_to Instead_of Rather_than While Although Based_on"""
    )
    + "[^,]*, (?=we )"
)
_JOINT = either(
    "[;:] ", ", (?:and|but|so) (?=we )", ",? and (?=(?:we )?(?:show|find|found|demonstrate) that )"
)
_ANNOUNCEMENT = re.compile(
    r"(?:We|This (?:paper|work|study|article)) (?:have )?(?:propos|present|introduc|describ|develop)(?:e|e?[sd])? "
    r"(?=an? (?!.*\b(?:and|but)\b)(?:\S+ ){6})"
)
_LABEL = re.compile(rf"^{PLACE}\s?[.:|–—-]?\s*")
_DESCRIBES_A_PICTURE = re.compile(
    any_of(
        r"""examples? summary overview illustrat\w+ visuali[sz]\w+ screenshots? diagrams? plots? heat_?maps?
        schematic samples?_of shown shows depict\w* left right top bottom upper lower bold\w* italics? colou?r\w*
        red blue green dashed dotted solid ax[ie]s rows? columns? parenthes[ei]s brackets denotes? indicates? marked"""
    ),
    re.IGNORECASE,
)


def bullets_of(sentence: str) -> list[str]:
    """List the bullets that a sentence can be trimmed into: none, if it cannot stand out of context."""
    text = tidy(sentence) if re.search(r"[.?]\W*$", sentence) else ""
    unbracketed = _BRACKETS.sub("", text)
    forms = (
        form
        for middle in dict.fromkeys((text, unbracketed, _INSERTION.sub("", unbracketed)))
        for opened in _openings(middle)
        for ended in _endings(opened)
        for form in (ended, _without(_ANNOUNCEMENT, ended))
    )
    return [form if form.endswith("?") else f"{form}." for form in dict.fromkeys(forms) if is_fit(form)]


def bullets_of_caption(caption: str) -> list[str]:
    """List bullets from a caption's opening, if that is a statement that holds without the figure."""
    opening = split_sentences(_LABEL.sub("", caption))[:1]
    bullets = (bullet for sentence in opening for bullet in bullets_of(f"{sentence.removesuffix('.')}."))
    return [bullet for bullet in bullets if is_clause(bullet) and not _DESCRIBES_A_PICTURE.search(bullet)]


def _openings(text: str) -> Iterator[str]:
    """Yield the sentence, its main clause without the reason, and any later clause that can stand alone."""
    yield text
    if (shorter := _without(_REASON, text)) != text:
        yield shorter
    for joint in _JOINT.finditer(text):
        if is_finished(text[: joint.start()]) and is_clause(clause := tidy(capitalised(text[joint.end() :]))):
            yield clause


def _endings(text: str) -> Iterator[str]:
    """Yield the sentence, and its main clause without each optional trailing part."""
    if has_verb(text) or len(text.split()) > 8:
        yield text
    for tails, fewest_words in ((_TAIL, 7), (_DETAIL, 10)):
        for tail in tails.finditer(text):
            head = text[: tail.start()].rstrip(", ")
            is_substantial = fewest_words <= len(_without(OPENING, head).split()) <= MOST_WORDS
            if is_substantial and is_clause(head) and not promises_more(head) and not text.endswith("?"):
                yield head


def _without(opening: re.Pattern[str], text: str) -> str:
    return capitalised(text[found.end() :]) if (found := opening.match(text)) else text
