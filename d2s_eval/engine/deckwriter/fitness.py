"""Whether a text is fit to be a bullet: short, finished, and in need of nothing from the page around it."""

import re

from d2s_eval.engine.deckwriter.grammar import (
    AUXILIARY,
    OPENING,
    PREPOSITION,
    STARTS_A_SENTENCE,
    any_of,
    capitalised,
    either,
    is_finished,
)

FEWEST_WORDS, MOST_WORDS = 4, 28

YEAR = r"(?:19|20)\d\d[a-z]?\b"
_PART = any_of(
    "tables? tab fig(?:ure)?s? (?:sub)?sections? sec appendix equations? eqs? algorithm theorem lemma"
)
PLACE = rf"(?:Supplementary )?(?:(?i:{_PART})\.?|§) ?(?:[A-Z]?\d[\d.]*[a-zA-Z]?|\(\d+\)|[IVX]+\b|[A-Z]\b)"

CITES = either(r"\bet al\b", rf"[(\[,;] ?{YEAR}", rf"{YEAR}[);]", r"\[\d")
POINTS_BACK = re.compile(
    any_of(
        r"""this(?!_(?:paper|work|study|article|task)\b) these those(?!_(?:of|that|who|which|with|in|from|\w+ed)\b)
        such(?!_(?:as|that)\b) the_(?:latter|former|above|following|same_way) in_a_similar_(?:way|manner|fashion)
        another_(?:experiment|one) aforementioned above-mentioned (?:above|below)(?!_(?:\d|the|a)\b) here
        do(?:ing)?_so call_them as_follows (?:previous|next)_section"""
    ),
    re.IGNORECASE,
)
# As the first words of a main clause.
_LEANS_BACK = re.compile(
    any_of(
        r"""It(?!_is_(?:\w+_){1,2}(?:to|that)\b) Its They Their He She His Her That Those Both(?=_(?:are|of|\w+s\b))
        Another Others? Otherwise Each_of_them One_is The_(?:first|second|third|last|other|rest|remaining|reason)
        A_(?:second|third) Let Suppose Consider Assume See Then Thus Hence However Therefore Where Which And Or"""
    )
)
_ABOUT_THE_PAGE = either(
    PLACE,
    r"https?:|www\.|@|©|\b(?:rows?|columns?) \d|^(?:Left|Right|Top|Bottom|Middle)\b",
    any_of(
        """(?:Table|Figure|Fig|Section|Appendix|Equation|Eq|Supplementary)s? legend [xy]-ax[ie]s
        (?:the|this)_(?:table|figure|section|appendix|equation|plot) is_organi[sz]ed remainder_of
        rest_of_the_(?:paper|discussion) [Ww]e_(?:conclude_with|begin|start_by|proceed|will_(?:discuss|describe|show))
        (?:then|next|first|briefly)_(?:discuss|describe|review|present) (?:in|more)_detail details
        thanks? grateful supported_by_.*(?:grant|Foundation)"""
    ),
)
_MATHEMATICS = either(
    r"""[^\w ,.;:()%'"“”‘’/&+–—$°±×?-]|_""",
    r"(?<![\w'’./-])(?:[b-zα-ωΑ-Ω]|[A-Z] [A-Za-z0-9])(?![\w'’./-])",  # A variable.
    rf"\b[B-HJ-Z] (?!{PREPOSITION}|{AUXILIARY}|and|or)[a-z]{{1,3}}\b",  # One with a subscript.
    r" [B-HJ-Z][ ,].* [B-HJ-Z]\b",  # One capital may be a name, as in vitamin D, but not two.
    r"^[A-Z] (?:is|denotes|[A-Z][a-z]+ [A-Z])\b",
    r"[A-Za-z]\([\w, ]{1,3}\)(?<!\(s\))",  # A function.
    r"(?:\b[\d.]+ ){2}\d",  # A table's row.
)
_DEBRIS = either(
    r"""\. [A-Z(]|\.\.| \. |\.["”]|,,|\(,|:.*:|\w- (?!and|or|to)|\b(\w+) \1\b""",
    r"\((?:\d+|[ivx]+|[a-d])\)|: \d$|; (?:and|or)\b|\b(?:in|that|as):",  # Part of a list.
    rf"[a-z\d] {STARTS_A_SENTENCE}",  # Two sentences run together.
    rf"^[\w -]{{1,30}}: {STARTS_A_SENTENCE}",  # A run-in heading.
    # A footnote's mark.
    rf"(?:\)|\b(?!{PREPOSITION}|{AUXILIARY}|and|least|most|only)[a-z]+) \d\d? (?:{AUXILIARY}|for|that|which|with)\b",
    # The gap where a citation stood as a noun.
    rf"{PREPOSITION}, (?:we|the|our)\b",
    rf"{PREPOSITION}\)",
    r"^(?:[^,]+, )?(?i:propos|present|introduc|show|us|develop)e?d (?:an?|the|that)\b",
)


def is_fit(text: str) -> bool:
    words = text.split()
    opening = OPENING.match(text)
    return (
        FEWEST_WORDS <= len(words) <= MOST_WORDS
        and words[0][0].isalpha()
        and not words[0].islower()
        and is_finished(text.removesuffix("?"))
        and not _LEANS_BACK.match(text)
        and not (opening and _LEANS_BACK.match(capitalised(text[opening.end() :])))
        and not any(
            each.search(text) for each in (CITES, POINTS_BACK, _MATHEMATICS, _ABOUT_THE_PAGE, _DEBRIS)
        )
    )
