"""Keeping Prolific IDs and the names on personal links out of text that people typed."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.dispatch import Signal

from annotation.models import Identity, Link, Rater, Study, Submission
from d2s_eval.design.protocol import BaseDesign

Mask = Callable[[str], str]

STAND_IN = "[a rater]"
PROLIFIC_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])", re.IGNORECASE)
# A link labelled "7", "B" or "r002" names nobody, and masking that would garble every text.
NAMES_NOBODY = re.compile(r".?|\d{1,3}|r\d{3}", re.IGNORECASE)
# A short name counts only as a whole word, in the scripts that put spaces between their words.
WORD_CHARACTER = "[0-9A-Za-zÀ-ԯ]"
LONG_NAME = 16

name_erased = Signal()  # Sent with `study` and `mask`, so that other apps can erase it from their own texts.


def hide_names(study: Study) -> Mask:
    """Return a function that hides everyone's ID or name in a text, in any letter case."""
    names = _names(Identity.objects.filter(study=study), study.links.all())
    return _mask(names, among=names)


def hide_names_in_reason(reason: str, mask: Mask) -> str:
    """Hide also what only looks like a Prolific ID, since a researcher may quote one that we do not hold."""
    return PROLIFIC_ID.sub(STAND_IN, mask(reason))


def mask_typed_answers(answers: dict[str, str], terms: BaseDesign, mask: Mask) -> dict[str, str]:
    """Return a rater's answers to questions, with the mask on those that they typed."""
    typed = {question.text for question in terms.background if not question.options}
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
    rewrite(Submission.objects.filter(rater__study=study).exclude(comment=""), "comment", mask)
    rewrite(study.events.all(), "text", mask)
    for plan in study.plans.defer("frame"):
        _rewrite(plan.raters.all(), "answers", partial(mask_typed_answers, terms=plan.terms, mask=mask))
    name_erased.send(Rater, study=study, mask=mask)


def rewrite(rows: QuerySet[Any], field: str, mask: Mask) -> None:
    """Mask a stored text, or the texts in a stored dictionary, within a transaction."""
    _rewrite(rows, field, partial(_masked, mask=mask))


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
    names = [name for row in identities.values_list("prolific_id", "prolific_session") for name in row]
    names += links.values_list("label", flat=True)
    return {name.strip() for name in names if not NAMES_NOBODY.fullmatch(name.strip())}


def _mask(names: set[str], among: set[str]) -> Mask:
    """The longest name among all wins, so that hiding "Ada" does not leave half of "Ada Byron" to be seen."""
    if not names:
        return str
    hidden, anyone = _pattern(names), _pattern(among)
    return lambda text: anyone.sub(lambda found: STAND_IN if hidden.fullmatch(found[0]) else found[0], text)


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    spellings = []
    for name in sorted(names, key=len, reverse=True):
        words = r"\s+".join(map(re.escape, name.split()))
        spellings.append(
            words if len(name) >= LONG_NAME else f"(?<!{WORD_CHARACTER}){words}(?!{WORD_CHARACTER})"
        )
    return re.compile("|".join(spellings), re.IGNORECASE)
