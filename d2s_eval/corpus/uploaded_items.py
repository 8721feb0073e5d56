"""Matching an upload's items to those of a corpus, and refusing any that contradict them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from d2s_eval.corpus.models import Corpus, QuizQuestion, Task
from d2s_eval.corpus.storing import check_papers_alike, contradiction
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs, Quiz
from d2s_eval.web.downloads import in_batches

Keys = tuple[str, str]  # The paper's key, empty where there is none, and the item's.


class StoredItem(NamedTuple):
    pk: int
    task: str
    title: str
    source: str
    source_checksum: str | None  # Of a source that is shown as pictures.
    reference: str
    metadata: dict[str, str]
    quiz: tuple[Quiz, ...]


def stored_items(corpus: Corpus) -> dict[Keys, StoredItem]:
    quizzes: defaultdict[int, tuple[Quiz, ...]] = defaultdict(tuple)
    questions = QuizQuestion.objects.filter(item__corpus=corpus).order_by("item", "number")
    for item, text, options, answer in questions.values_list("item", "text", "options", "answer"):
        quizzes[item] += (Quiz(text, tuple(options), answer),)
    fields = ("id", "task", "title", "source", "source_rendering__checksum", "reference", "metadata")
    return {
        (paper or "", key): StoredItem._make([*values, quizzes.get(values[0], ())])
        for paper, key, *values in in_batches(corpus.items.all(), "paper__key", "key", *fields)
    }


def check_uploaded_items(
    corpus: Corpus, rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]
) -> None:
    _refuse_strays(corpus, rows, stored)
    check_papers_alike(corpus, [(row.paper, row.key) for row in rows[:1]], stored)
    for row in rows:
        if item := stored.get((row.paper, row.key)):
            is_pictured = row.source_pictures and row.source_pictures.checksum
            given = {
                "title": (row.title, item.title),
                "source": (is_pictured, item.source_checksum) if is_pictured else (row.source, item.source),
                "reference": (row.reference, item.reference),
                "set of questions": (row.quiz, item.quiz or row.quiz),
            }
            for field, (new, old) in given.items():
                if new and new != old:
                    what = f"item {row.key} of paper {row.paper}" if row.paper else f"item {row.key}"
                    raise contradiction(corpus, what, field)


def as_stored(
    corpus: Corpus, rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]
) -> list[ItemOutputs]:
    """Give rows the keys that the corpus knows them by: "summary" for "Summary", and an item's id for its prompt."""
    rows = _matched_by_prompt(_matched_by_position(corpus, _matched_by_case(rows, stored), stored), stored)
    papers = set(corpus.items.to_write(Task.SUMMARY).values_list("paper__key", flat=True))
    return [
        replace(row, key=Task.SUMMARY.value)
        if row.paper in papers and row.key.casefold() == Task.SUMMARY
        else row
        for row in rows
    ]


def _matched_by_case(rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]) -> Sequence[ItemOutputs]:
    """Match decks to stored items whatever the case, which most file systems ignore. A text's id is exact."""
    if not any(row.pictures for row in rows):
        return rows
    taken = {(row.paper, row.key) for row in rows}
    free = {(paper, key.casefold()): key for paper, key in stored if (paper, key) not in taken}
    return [
        row
        if (row.paper, row.key) in stored
        else replace(row, key=free.pop((row.paper, row.key.casefold()), row.key))
        for row in rows
    ]


def _matched_by_position(
    corpus: Corpus, rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]
) -> Sequence[ItemOutputs]:
    """Match bare lines to the stored items in their order, since a line's number need not be an item's id."""
    if not rows or any(row.keyed_by != "position" or row.title or row.source for row in rows):
        return rows
    slides = [keys for keys, item in stored.items() if item.task == Task.SLIDE]
    if not slides:
        return rows
    if len(slides) != len(rows):
        raise Refusal(
            f"The corpus {corpus} has {len(slides):,} items, and these files have {len(rows):,} with no id or prompt "
            "to match them by. Give a line for each item, or choose another name. Nothing was imported."
        )
    return [replace(row, paper=paper, key=key) for row, (paper, key) in zip(rows, slides, strict=True)]


def _matched_by_prompt(rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]) -> list[ItemOutputs]:
    """Match rows to the stored items with the same words, whichever of title and source holds them."""
    by_words = defaultdict(list)
    for (paper, key), item in stored.items():
        by_words[paper, _words(item.title, item.source)].append(key)
    matched, taken = [], {(row.paper, row.key) for row in rows}
    for row in rows:
        same = by_words.get((row.paper, _words(row.title, row.source)), []) if stored else []
        if row.keyed_by == "prompt" and len(same) == 1 and (row.paper, same[0]) not in taken:
            taken.add((row.paper, same[0]))
            row = replace(row, key=same[0])
        if row.key in same:
            item = stored[row.paper, row.key]
            row = replace(row, title=item.title, source=item.source)
        matched.append(row)
    return matched


def _words(*texts: str) -> str:
    return " ".join(" ".join(texts).split())


def _refuse_strays(corpus: Corpus, rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]) -> None:
    """Refuse a new item with no title, source or reference among whole papers: its name must be mistyped."""
    if not corpus.papers.filter(content__isnull=False).exists():
        return
    for row in rows:
        if (
            row.paper
            and (row.paper, row.key) not in stored
            and not (row.title or row.source or row.reference)
        ):
            raise Refusal(
                f"The corpus {corpus} has no item “{row.key}” of paper “{row.paper}”, and nothing was imported. "
                "Correct the name or, to add a new item, give it a title."
            )
