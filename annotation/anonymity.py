"""Keeping Prolific IDs and the names on personal links out of text that people typed."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any
from unicodedata import combining, normalize

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils.crypto import salted_hmac

from annotation.models import Identity, Link, Rater, Study
from d2s_eval.design.protocol import BaseDesign

Mask = Callable[[str], str]

STAND_IN = "[a rater]"
PROLIFIC_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])", re.IGNORECASE)
POSSIBLE_ID = re.compile(r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*")
ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
# A link labelled "7", "B" or "r002" names nobody, and masking that would garble every text.
NAMES_NOBODY = re.compile(r".?|\d{1,3}|r\d{3}", re.IGNORECASE)
# A short name counts only as a whole word, in the scripts that put spaces between their words.
WORD_CHARACTER = "[0-9A-Za-zÀ-ԯ]"
LONG_NAME = 16

name_erased = Signal()  # Sent with `study` and `mask`, so that other apps can erase it from their own texts.


def hide_names(study: Study) -> Mask:
    """Return a function that hides everyone's ID or name in a text, in any letter case."""
    names = _names(Identity.objects.filter(study=study), study.links.all())
    hide_known, hide_withdrawn = _mask(names, among=names), _hide_withdrawn(study)
    return lambda text: hide_withdrawn(hide_known(text))


def withdrawal_mark(study: Study, prolific_id: str) -> str:
    """Hash a Prolific ID so that it can be recognised in this study alone, and only with the server's secret key."""
    return salted_hmac(f"withdrawn-{study.pk}", prolific_id, algorithm="sha256").hexdigest()


def hide_names_in_reason(reason: str, mask: Mask) -> str:
    """Mask a reason, and anything in it that looks like a Prolific ID, since it may quote one that never joined."""
    return PROLIFIC_ID.sub(STAND_IN, mask(reason))


def mask_typed_answers(answers: dict[str, str], design: BaseDesign, mask: Mask) -> dict[str, str]:
    """Return a rater's answers to questions, with the mask on those that they typed."""
    typed = {question.text for question in design.background if not question.options}
    return {question: mask(answer) if question in typed else answer for question, answer in answers.items()}


def erase_name(rater: Rater) -> None:
    """Erase a rater's ID or name from every text that their study stores. Call this while it is still known."""
    study = rater.study
    own = _names(Identity.objects.filter(rater=rater), Link.objects.filter(rater=rater))
    if not own:
        return
    mask = _mask(own, among=_names(Identity.objects.filter(study=study), study.links.all()))
    rewrite(study.raters.exclude(exclusion=""), "exclusion", mask)
    rewrite(study.raters.all(), "draft", mask)
    rewrite(study.events.all(), "text", mask)
    for plan in study.plans.defer("frame"):
        _rewrite(plan.raters.all(), "answers", partial(mask_typed_answers, design=plan.design, mask=mask))
    name_erased.send(Rater, study=study, mask=mask)


def rewrite(rows: QuerySet[Any], field: str, mask: Mask) -> None:
    """Mask a stored text, or the texts in a stored dictionary, within a transaction."""
    _rewrite(rows, field, partial(_masked, mask=mask))


def _hide_withdrawn(study: Study) -> Mask:
    """Return a function that hides erased IDs, which someone may type after the withdrawal, by their hashes."""
    marks = set(study.raters.exclude(withdrawn_mark="").values_list("withdrawn_mark", flat=True))

    @cache
    def hidden(word: str) -> str:
        # Earlier releases hashed an ID in the letter case that it came in.
        is_erased = any(withdrawal_mark(study, each) in marks for each in {word, word.lower(), word.upper()})
        return STAND_IN if is_erased and not NAMES_NOBODY.fullmatch(word) else word

    return partial(POSSIBLE_ID.sub, lambda found: hidden(found[0])) if marks else str


def _rewrite(rows: QuerySet[Any], field: str, change: Callable[[Any], Any]) -> None:
    affected = [pk for pk, value in rows.values_list("pk", field) if change(value) != value]
    table = rows.model.objects
    # Only these rows are locked and read again, so that nothing written meanwhile is overwritten.
    for pk, value in list(table.filter(pk__in=affected).select_for_update().values_list("pk", field)):
        table.filter(pk=pk).update(**{field: change(value)})


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {key: _masked(entry, mask) for key, entry in value.items()}
    return mask(value) if isinstance(value, str) else value


def _names(identities: QuerySet[Identity], links: QuerySet[Link]) -> set[str]:
    """Collect the IDs and the links' names. "Ada Byron <ada@example.org>" is two names."""
    names = [name for row in identities.values_list("prolific_id", "prolific_session") for name in row]
    for label in links.values_list("label", flat=True):
        names += [label, *ADDRESS.findall(label), ADDRESS.sub("", label).strip(' <>(),;"')]
    return {name.strip() for name in names if not NAMES_NOBODY.fullmatch(name.strip())}


def _mask(names: set[str], among: set[str]) -> Mask:
    """Return a function that hides `names`, but not where one is part of a longer name in `among`.

    So erasing "Ada" does not leave half of "Ada Byron" to be seen.
    """
    first_words = {name: _fold(name.split()[0]) for name in among}

    def mask(text: str) -> str:
        # A pattern of thousands of names is slow, so it gets only those that the text may hold.
        folded = _fold(text)
        if not folded or not (own := [name for name in names if first_words[name] in folded]):
            return text
        hidden, anyone = _pattern(own), _pattern(name for name in among if first_words[name] in folded)
        return anyone.sub(lambda found: STAND_IN if hidden.fullmatch(found[0]) else found[0], text)

    return mask


def _fold(text: str) -> str:
    """Drop the differences of letter case and of accents."""
    return "".join(each for each in normalize("NFKD", text.casefold().upper()) if not combining(each))


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    # IGNORECASE alone does not know that "ß" is "SS", or that "é" can be typed as two characters.
    spellings = {
        normalize(form, cased) for name in names for cased in (name, name.upper()) for form in ("NFC", "NFD")
    }
    patterns = []
    for name in sorted(spellings, key=lambda name: (-len(name), name)):
        words = r"\s+".join(map(re.escape, name.split()))
        patterns.append(
            words if len(name) >= LONG_NAME else f"(?<!{WORD_CHARACTER}){words}(?!{WORD_CHARACTER})"
        )
    return re.compile("|".join(patterns), re.IGNORECASE)
