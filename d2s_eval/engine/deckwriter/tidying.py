"""Taking out of a sentence what ties it to its page: citations, pointers, connectives and framing."""

import re

from d2s_eval.engine.deckwriter.fitness import CITES, PLACE, POINTS_BACK, YEAR
from d2s_eval.engine.deckwriter.grammar import (
    AUXILIARY,
    OPENING,
    PREPOSITION,
    STARTS_A_SENTENCE,
    any_of,
    capitalised,
    either,
)

_PLACES = rf"{PLACE}(?:(?:,| and) (?:{PLACE}|\d+))*"
_HERE = any_of("(?:this|our|the_present|the_current)_(?:paper|work|study|article|research)")
_SHOWN = any_of(
    "shown seen illustrated depicted described discussed explained mentioned noted reported presented"
)
_CONNECTIVE = any_of(
    r"""accordingly actually additionally afterwards again also alternatively as_a_consequence as_a_result
    as_expected as_such at_the_same_time besides briefly by_contrast by_doing_so clearly collectively concretely
    consequently conversely crucially differently essentially eventually finally first(?:ly)? first_of_all
    for_example for_instance for_this_(?:reason|purpose) formally fortunately fourth further furthermore hence
    here however importantly in_addition in_comparison in_conclusion in_contrast in_doing_so in_essence in_fact
    in_other_words in_particular in_short in_summary in_this_(?:way|case|sense|regard|respect|context) in_turn
    indeed instead interestingly intuitively last(?:ly)? later likewise meanwhile more_\w+ly moreover
    most_importantly namely nevertheless next nonetheless notably now obviously of_course on_the_contrary
    on_(?:the_)?one_hand on_the_other_hand overall particularly precisely rather remarkably second(?:ly)?
    similarly so specifically still strikingly subsequently surprisingly taken_together that_is then therefore
    third(?:ly)? thus to_be_(?:more_)?(?:specific|precise) to_conclude to_do_so to_(?:the_best_of_)?our_knowledge
    to_sum_up to_summarize to_(?:this|that)_end together ultimately unfortunately yet"""
)
_RESULTS = r"(?:(?:the|our|these) )?(?:\w+ )?(?:results|experiments|findings|analysis)"
_FINDER = rf"(?:{_PLACES}|(?i:we(?: can| have)?|{_RESULTS}))"
_FINDS = "(?:show|find|found|observ|not|notic|see|saw|demonstrat|indicat|reveal|confirm|conclud|emphasi[sz])"
_ONE_THAT = r"(?!.*\band that\b)"

_ASIDES = either(
    rf" ?\([^()]*(?:[A-Za-z.],? {YEAR}|et al|{PLACE}|https?:)[^()]*\)",
    r" ?\((?:see|cf)\b[^()]*\)",
    rf" ?\[(?:\d+(?: ?[,–-] ?\d+)*|[^][]*{YEAR}[^][]*)\](?: ?[,–-] ?\[\d+\])*",
    r" ?\( *[,;]? *\)",
)
# A citation after one of these is a part of the sentence, which cannot do without it.
_NEEDS_A_NOUN = re.compile(rf"(?:^|{PREPOSITION}|{any_of('and or see following follow e.g.,?')}|,)$", re.I)
_SPACING = (
    (re.compile(r"(?<=[a-z)]) \d{1,2} (?=[.,;]( |$))"), ""),  # A footnote's mark.
    (re.compile(r" +(?=[,;:)]|\.(?: |$))|(?<=\() +"), ""),
    (re.compile(r"\bF 1\b"), "F1"),
    (re.compile(r"\.([\"”])$"), r"\1."),
    (re.compile(r"(?<=[a-z]) -(?=[a-z])"), " – "),
)
_FILLERS = either(
    rf", {any_of('however therefore in_contrast on_the_other_hand for_example for_instance in_turn though')},"
    r"(?= (?:is|are|can|has|have|\w+s)\b)",
    r"(?<=^We), (?:however|therefore|thus),",
    r"(?:(?<=\b[Ww]e)|(?<=\bis)|(?<=\bare)|(?<=\bcan))"
    rf" {any_of('again then therefore thus(?!_far) further additionally now next instead finally')}(?= \w)",
    r"(?<=\b[Ww]e) first(?! and\b)(?= \w)",
    r"(?<!\bbut) also(?= \w)",
    rf",? as (?:can be |is )?{_SHOWN} (?:in {_PLACES}|above|below|earlier|before)$",
    rf" in {_HERE}$",
)
_LEAD_INS = either(
    r"[•▪◦*–-] ?|\(?(?:\d|[ivx]+|[a-d])\) ",
    rf"(?i:{_CONNECTIVE}), ",
    r"(?i:and|but|yet|so(?= (?:while|if|when|although))) (?!,)",
    r"(?i:then|thus|hence|here|therefore|finally|so|next|now|first|instead|however|also) (?=(?:we|the|an?|our|it)\b)",
    rf"\({YEAR}\), (?=we )",  # What is left of "Following Kim et al. (2014), ", cut at its full stop.
    rf"(?:Show|Find|Found|Demonstrate) that {_ONE_THAT}",
    rf"(?:[A-Z][\w-]*: |(?:(?!{AUXILIARY})[A-Za-z-]+ ){{1,6}})(?={STARTS_A_SENTENCE})",  # A run-in heading.
    rf"(?i:in|for|throughout) {_HERE},? (?=\w)",
    rf"(?i:as) (?:can be |we )?(?:{_SHOWN}|see)\b[^,]{{0,40}}, ",
    rf"(?i:in|from|according to) {_PLACES}, ",
    rf"{_FINDER} (?:also |further |\w+ly )?{_FINDS}(?:e|e?[sd]|n)? that,? {_ONE_THAT}",
    r"(?i:note|notice|recall) that,? ",
    r"(?i:it (?:is|can be|should be) (?:worth noting|\w+ to note|noted|seen|observed|clear)) that,? ",
)


def tidy(sentence: str) -> str:
    """Remove a sentence's full stop, and whatever else can go with no loss of grammar."""
    text = _ASIDES.sub(_without_aside, " ".join(sentence.split()))
    for pattern, replacement in _SPACING:
        text = pattern.sub(replacement, text)
    text = _FILLERS.sub("", text.removesuffix("."))
    while lead_in := _LEAD_INS.match(text) or _tied_opening(text):
        text = capitalised(text[lead_in.end() :])
    return text


def _without_aside(aside: re.Match[str]) -> str:
    return aside[0] if _NEEDS_A_NOUN.search(aside.string[: aside.start()][-12:]) else ""


def _tied_opening(text: str) -> re.Match[str] | None:
    """Match an opening such as "Following Kim (2014), " that comes before a clause about the authors."""
    opening = OPENING.match(text)
    is_tied = opening and (POINTS_BACK.search(opening[0]) or CITES.search(opening[0]))
    return opening if opening and is_tied and text.startswith(("we ", "our "), opening.end()) else None
