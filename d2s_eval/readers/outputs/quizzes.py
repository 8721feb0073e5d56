"""Reading items' own questions, each with its options and its right answer."""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from d2s_eval.readers.documents import ItemOutputs, Quiz
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs.column_names import SYNONYMS
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.reading import describe_reading
from d2s_eval.wording import counted

QUESTION_NAMES = ("question", "question text", "text", "prompt")
ANSWER_NAMES = ("answer", "right answer", "correct answer", "correct", "correct option", "answer key", "gold")
OPTIONS_NAMES = ("options", "choices", "answers")
EXPECTED = ("item", *QUESTION_NAMES, *ANSWER_NAMES, *OPTIONS_NAMES)
OPTION_COLUMN = re.compile(r"[a-j]|(option|choice)s?[ ._-]?([a-j]|\d+)", re.IGNORECASE)
LABEL = re.compile(r"\(?([A-Za-z])[.):]\s+")
LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
MAX_QUESTIONS = 100  # For one item.
MAX_OPTIONS = 10
MAX_CHARACTERS = 2_000


@dataclass(frozen=True)
class _Row:
    number: int
    item: str
    paper: str
    question: str
    options: list[str]
    answer: str


def is_quiz(table: Table) -> bool:
    return bool(table.column(*ANSWER_NAMES) and _option_columns(table))


def with_quizzes(items: Sequence[ItemOutputs], table: Table) -> tuple[list[ItemOutputs], list[str]]:
    """Give the items their questions, and describe the reading, or raise `InputError`."""
    rows, uses = _read_rows(table)
    first_number = _first_number(rows)
    places, whatever_the_case = defaultdict(list), defaultdict(list)
    for place, item in enumerate(items):
        for key in {("", item.key), (item.paper, item.key), (item.paper, "")}:
            places[key].append(place)
            whatever_the_case[key[0].casefold(), key[1].casefold()].append(place)
    quizzes: defaultdict[int, list[Quiz]] = defaultdict(list)
    unknown = []
    for row in rows:
        quiz = _quiz(table.name, row, first_number)
        keys = (row.paper, row.item), ("", row.item or row.paper)
        spelled_otherwise = (whatever_the_case[paper.casefold(), item.casefold()] for paper, item in keys)
        found = next(filter(None, [*(places[key] for key in keys), *spelled_otherwise]), [])
        if not found:
            unknown.append(row.item or row.paper)
        if row.item and len(found) > 1:
            raise InputError(
                table.name, f"several papers have an item {row.item!r}; add a paper column", row=row.number
            )
        for place in found:
            if quiz in quizzes[place]:
                raise InputError(table.name, "repeats a question of its item", row=row.number)
            if len(quizzes[place]) == MAX_QUESTIONS:
                raise InputError(table.name, f"an item may have {MAX_QUESTIONS} questions", row=row.number)
            quizzes[place].append(quiz)
    if not quizzes:
        raise InputError(table.name, f"has questions for none of the items, such as {items[0].key!r}")
    notes = [
        f"{counted(len(rows) - len(unknown), 'question')} for {len(quizzes):,} of {counted(len(items), 'item')}."
    ]
    if unknown:
        named = ", ".join(list(dict.fromkeys(unknown))[:10])
        notes.append(f"Left out: {counted(len(unknown), 'question')} of items with no output ({named}).")
    quizzed = [replace(item, quiz=tuple(quizzes.get(place, ()))) for place, item in enumerate(items)]
    return quizzed, describe_reading(table, uses, notes).sentences


def _option_columns(table: Table) -> list[str]:
    if column := table.column(*OPTIONS_NAMES):
        return [column]
    return [column for column in table.rows.columns if OPTION_COLUMN.fullmatch(column)]


def _read_rows(table: Table) -> tuple[list[_Row], list[tuple[str, str]]]:
    item, paper = table.column(*SYNONYMS["item"][:2]), table.column(*SYNONYMS["paper"])
    item = item or (None if paper else table.column(*SYNONYMS["item"]))
    question, answer, options = (
        table.column(*QUESTION_NAMES),
        table.column(*ANSWER_NAMES),
        _option_columns(table),
    )
    if not ((item or paper) and question and answer and options):
        present = ", ".join(map(repr, table.rows.columns))
        cause = (
            f"needs the columns item, question, answer, and options (or A, B, C and so on); it has {present}"
        )
        raise InputError(table.name, cause)
    rows = []
    for number, record in zip(table.rows.index.tolist(), table.rows.to_dict("records"), strict=True):
        cells = [record[column] for column in options]
        if len(options) == 1:
            listed = table.lists.get(options[0], {}).get(number)
            cells = (
                list(map(str, listed))
                if listed
                else cells[0].split("\n" if "\n" in cells[0].strip() else "|")
            )
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        keys = (" ".join(record[column].split()) if column else "" for column in (item, paper))
        rows.append(
            _Row(number, next(keys), next(keys), record[question].strip(), cells, record[answer].strip())
        )
    roles = {"item": item, "paper": paper, "question": question, "right answer": answer}
    uses = [(column, role) for role, column in roles.items() if column]
    return rows, [*uses, *((column, "options") for column in options)]


def _first_number(rows: Sequence[_Row]) -> int | None:
    """Tell whether answers that are numbers count the options from 0 or from 1, if the table shows it."""
    numbers = [
        (int(row.answer), row) for row in rows if _is_number(row.answer) and row.answer not in row.options
    ]
    from_zero = any(number == 0 for number, _ in numbers)
    from_one = any(number == len(row.options) for number, row in numbers)
    return None if from_zero == from_one else int(from_one)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,2}", text))


def _quiz(file: str, row: _Row, first_number: int | None) -> Quiz:
    options = _without_labels(row.options)
    try:
        if not (row.item or row.paper) or not row.question or not row.answer:
            raise ValueError("needs an item, a question and its answer")
        if not 2 <= len(options) <= MAX_OPTIONS or not all(options) or len(set(options)) < len(options):
            raise ValueError(
                f"needs from 2 to {MAX_OPTIONS} different options, with no blank one between them"
            )
        if max(map(len, [row.question, *options])) > MAX_CHARACTERS:
            raise ValueError(f"has a question or an option of more than {MAX_CHARACTERS:,} characters")
        return Quiz(row.question, tuple(options), _right_option(row, options, first_number))
    except ValueError as error:
        raise InputError(file, str(error), row=row.number) from None


def _without_labels(options: Sequence[str]) -> list[str]:
    """Drop "A. ", "B. " and so on, since raters may get the options in another order."""
    labels = [match for option in options if (match := LABEL.match(option))]
    if "".join(label[1] for label in labels).upper() != string.ascii_uppercase[: len(options)]:
        return list(options)
    return [option[label.end() :] for option, label in zip(options, labels, strict=True)]


def _unless_a_letter(answer: str, index: int, count: int) -> int:
    """Return the index of the option whose text is the answer, unless that is also another option's letter."""
    letters = string.ascii_uppercase[:count]
    if len(answer) == 1 and answer.upper() in letters and answer.upper() != letters[index]:
        raise ValueError(
            f"the answer {answer!r} could be an option's text or its letter; write ({letters[index]}) for the "
            f"option that reads {answer}, or ({answer.upper()}) for option {letters.index(answer.upper()) + 1}"
        )
    return index


def _right_option(row: _Row, options: Sequence[str], first_number: int | None) -> int:
    is_position = _is_number(row.answer) and first_number is not None
    for texts in (options, row.options):
        if row.answer in texts:
            if is_position and texts.index(row.answer) != int(row.answer) - (first_number or 0):
                raise ValueError(
                    f"the answer {row.answer!r} could be an option or its number; give its letter"
                )
            return _unless_a_letter(row.answer, texts.index(row.answer), len(options))
    folded = [option.casefold() for option in options]
    if folded.count(row.answer.casefold()) == 1:
        return _unless_a_letter(row.answer, folded.index(row.answer.casefold()), len(options))
    index = -1
    if letter := LETTER.fullmatch(row.answer):
        index = string.ascii_uppercase.index(letter[1].upper())
    elif _is_number(row.answer):
        if first_number is None:
            raise ValueError(
                f"the answer {row.answer!r} may count from 0 or from 1; give its letter or its text"
            )
        index = int(row.answer) - first_number
    if not 0 <= index < len(options):
        raise ValueError(
            f"the answer {row.answer[:100]!r} is none of the options; give its letter or its text"
        )
    return index
