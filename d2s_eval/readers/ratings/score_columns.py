"""Finds the columns of a wide table that hold scores, and refuses to guess where one may not."""

import re
from collections.abc import Sequence

import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.numbers import as_number, plain
from d2s_eval.readers.ratings.cells import YES_OR_NO, answers_in, is_missing
from d2s_eval.readers.ratings.roles import answer_columns, short_name
from d2s_eval.readers.ratings.scores import holds_scores
from d2s_eval.readers.ratings.sheet import Sheet

GRID = re.compile(
    r"(.*\S)\s*\[([^][]+)\]", re.DOTALL
)  # Google Forms writes a grid's question, and then its row.
NAMES_A_RATER = re.compile(
    r"(rater|annotator|coder|judge|worker|expert|participant|evaluator)[ _.-]?(\d+|[a-z])", re.IGNORECASE
)
_BOOKKEEPING = (
    "(id|index|row|round|stage|trial|order|rank|ranking|age|year|date|time|timestamp|duration|second|minute|ms|rt"
    r"|version|count|batch|block|session|seed|total|sum|mean|average|note|comment)s?( ?\(.*\))?"
)
# Survey tools add these to every export.
_OF_THE_TOOL = (
    "finished|progress|status|location ?(latitude|longitude|accuracy)|externalreference|q_.*score"
    "|lead_time|annotation_id|agreement|was_cancelled"
)
NOT_A_SCORE = re.compile(f"column [a-z]+|unnamed.*|{_BOOKKEEPING}|{_OF_THE_TOOL}", re.IGNORECASE)
# "response_time" is bookkeeping, but "bert_sum" is a system and "word order" a dimension.
_PERHAPS_NOT_A_SCORE = re.compile(f".*[ _-]{_BOOKKEEPING}", re.IGNORECASE)
# These may be on the scale of the scores, and still describe the answer, the rater or the item.
_ABOUT_THE_ANSWER = re.compile(
    r"(.*[ _.-])?(finished|completed?|done|progress|status|consent|attention|check|passed|failed|approved|skipped"
    r"|flag(ged)?|confiden(ce|t)|certainty|sure|difficulty|familiarity|expertise|experience|proficiency|native"
    r"|gender|sex|education|group|list|page|wave|attempt|preference|preferred|winner|choice)([ _.-].*)?"
    r"|is[ _-].*|n[ _-].*|num[ _-].*",
    re.IGNORECASE,
)
USUAL_DIMENSION = re.compile(
    "readability|informativeness|consistency|fluency|coherence|relevance|adequacy|accuracy|correctness|quality"
    "|naturalness|faithfulness|factuality|grammaticality|helpfulness|clarity|overall",
    re.IGNORECASE,
)
LIST_THEM = Advice("list the columns of scores", "columns", "score=FIRST,SECOND")
_ENOUGH_ROWS = 6  # With fewer rows, a column cannot be judged by what it holds.


def is_bookkeeping(column: str) -> bool:
    return bool(NOT_A_SCORE.fullmatch(short_name(column)))


def guess_score_columns(sheet: Sheet, taken: Sequence[str]) -> list[str]:
    """Find the columns of numbers or, failing those, of yes and no. Several may be systems or dimensions."""
    spare = [c for c in answer_columns(sheet.rows.columns) if c not in taken and not is_bookkeeping(c)]
    answers = {column: answers_in(sheet, column) for column in spare}
    columns = [c for c in spare if holds_scores(answers[c], sheet.options.scale)]
    if not columns:
        columns = [c for c in spare if _holds_yes_or_no(answers[c])]
        if odd := [c for c in columns if _is_named_as_no_score(c) and len(columns) > 1]:
            raise _doubt(sheet, odd, columns)
        return columns
    if "system" not in sheet.roles and len(grid := [c for c in columns if GRID.fullmatch(c)]) > 1:
        return grid  # A form's other numbers, such as an age, are outside its grids.
    rows = pd.DataFrame(answers)
    # Other numbers give themselves away by their name, by their size, or by describing the rater or the item.
    numbers = {
        c: rows[c].map({cell: as_number(cell) for cell in rows[c].unique()}).astype(float) for c in columns
    }
    sizes = pd.DataFrame(numbers).abs()
    too_large = [c for c in columns if sizes[c].median() > max(11, 3 * sizes.max().min())]
    columns = [c for c in columns if not (c in too_large and _PERHAPS_NOT_A_SCORE.fullmatch(c))]
    odd = [c for c in columns if c in too_large or _is_named_as_no_score(c)]
    if len(rows) >= _ENOUGH_ROWS:
        odd += _unlike_the_rest(sizes[columns], are_systems="system" not in sheet.roles)
    for role in sheet.roles.keys() & {"rater", "item"}:
        groups = rows.groupby(sheet.rows[sheet.roles[role]])
        fixed = [c for c in columns if rows[c].nunique() > 1 and groups[c].nunique().max() == 1]
        odd += fixed if len(rows) >= groups.ngroups + 10 and len(fixed) < len(columns) else []
    if odd:
        raise _doubt(sheet, [c for c in columns if c in odd], columns)
    if "system" not in sheet.roles:
        return columns
    # Beside scores, a yes or no is an answer unless it only describes the rater, the item or the system.
    keys = [sheet.rows[sheet.roles[role]] for role in ("rater", "item", "system") if role in sheet.roles]
    asked = [c for c in spare if _holds_yes_or_no(answers[c]) and not _is_named_as_no_score(c)]
    return [
        c
        for c in spare
        if c in columns or (c in asked and all(rows[c].groupby(key).nunique().max() > 1 for key in keys))
    ]


def _holds_yes_or_no(cells: "pd.Series[str]") -> bool:
    is_known = cells.isin([cell for cell in cells.unique() if plain(cell) in YES_OR_NO])
    is_blank = cells.isin([cell for cell in cells.unique() if is_missing(cell)])
    return bool(is_known.sum() > (~is_known & ~is_blank).sum())


def _is_named_as_no_score(column: str) -> bool:
    column = short_name(column)
    if _PERHAPS_NOT_A_SCORE.fullmatch(column):
        return True
    return bool(_ABOUT_THE_ANSWER.fullmatch(column)) and not USUAL_DIMENSION.search(column)


def _unlike_the_rest(numbers: pd.DataFrame, *, are_systems: bool) -> list[str]:
    """Find the columns that never vary, and, since systems share a scale, those that only say yes or no."""
    is_odd = numbers.nunique().eq(1) & numbers.count().ge(_ENOUGH_ROWS)
    if are_systems and numbers.max().max() > 2:
        is_odd |= (numbers.isin([0, 1]) | numbers.isna()).all() & numbers.count().ge(_ENOUGH_ROWS)
    return [] if is_odd.all() else list(numbers.columns[is_odd])


def _doubt(sheet: Sheet, odd: Sequence[str], columns: Sequence[str]) -> InputError:
    sure = [column for column in columns if column not in odd]
    named = f"the column {odd[0]!r}" if len(odd) == 1 else f"the columns {', '.join(map(repr, odd))}"
    advice = Advice("list the columns that do", "columns", f"score={','.join(sure)}") if sure else LIST_THEM
    return sheet.refusal(f"{named} may or may not hold scores", advice=[advice])
