"""Adding papers and items to a corpus. What is already there is left as it is, and must not be contradicted."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from django.db.models import F, QuerySet

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, Paper, Task
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import check_name
from d2s_eval.readers import documents
from d2s_eval.readers.documents import Talk

ItemIds = dict[tuple[str, str], int]  # By the paper's key, empty where there is none, and the item's.
Items = dict[tuple[str, str], Item]
BATCH = 500


def open_corpus(workspace: Workspace, name: str) -> Corpus:
    """Find or create a corpus, and keep other imports out of it until the transaction ends."""
    corpora = Corpus.objects.select_for_update(no_key=True)
    return corpora.get_or_create(workspace=workspace, name=check_name(name))[0]


def lock_corpus(pk: int) -> None:
    """Lock a corpus until the transaction ends, without creating it again if it was deleted."""
    list(Corpus.objects.select_for_update(no_key=True).filter(pk=pk))


def store_talks(corpus: Corpus, talks: Sequence[Talk]) -> ItemIds:
    papers = [_paper_row(talk.paper, talk.split) for talk in talks]
    items = {(talk.paper.key, slide.key): _slide_row(slide) for talk in talks for slide in talk.deck}
    items |= {(talk.paper.key, row.key): row for talk in talks for row in _summary_rows(talk.paper)}
    return _store_items(corpus, _store_papers(corpus, papers), items)


def add_paper(corpus: Corpus, paper: documents.Paper, split: str) -> Paper:
    row = _paper_row(paper, split, corpus=corpus)
    row.save()
    Item.objects.bulk_create(_summary_rows(paper, corpus=corpus, paper=row))
    return row


def add_deck(paper: Paper, slides: Sequence[documents.AuthorSlide]) -> None:
    """Add a deck's slides as items. A slide with no title gives nothing to write from, and is left out."""
    Item.objects.bulk_create(
        _slide_row(each, corpus=paper.corpus, paper=paper) for each in slides if each.title
    )


def _paper_row(paper: documents.Paper, split: str, **place: Corpus) -> Paper:
    content = json.loads(json.dumps(asdict(paper)))  # Tuples become lists, as in a stored row.
    return Paper(key=paper.key, title=paper.title, split=split, content=content, **place)


def _slide_row(slide: documents.AuthorSlide, **place: Corpus | Paper) -> Item:
    return Item(
        key=slide.key,
        title=slide.title,
        reference="\n".join(slide.lines),
        in_deck=True,
        pages=list(slide.pages),
        figures=list(slide.figures),
        **place,
    )


def _summary_rows(document: documents.Paper, **place: Corpus | Paper) -> list[Item]:
    """Make a paper's summary item, if it has an abstract to compare with."""
    reference = " ".join(document.abstract.split())
    row = Item(key=Task.SUMMARY, task=Task.SUMMARY, title=document.title, reference=reference, **place)
    return [row] if reference else []


def _store_papers(corpus: Corpus, papers: Sequence[Paper]) -> dict[str, int]:
    stored = {paper.key: paper for paper in corpus.papers.all()}
    for paper in papers:
        paper.corpus = corpus
        if known := stored.get(paper.key):
            if paper.content and known.content and _flat(paper.document) == known.document:
                paper.content = known.content  # It was stored before sections had levels.
            _check_agrees(paper, known, f"paper {paper.key}", ("title", "split", "content"))
    Paper.objects.bulk_create([paper for paper in papers if paper.key not in stored], BATCH)
    return dict(corpus.papers.values_list("key", "pk"))


def _flat(paper: documents.Paper) -> documents.Paper:
    return replace(paper, sections=tuple(replace(section, level=0) for section in paper.sections))


def _stored_items(corpus: Corpus) -> Items:
    items = corpus.items.annotate(paper_key=F("paper__key"))
    return {(item.paper_key or "", item.key): item for item in items}


def check_papers_alike(
    corpus: Corpus, new: Collection[tuple[str, str]], stored: Collection[tuple[str, str]]
) -> None:
    if stored and new and bool(next(iter(stored))[0]) != bool(next(iter(new))[0]):
        raise Refusal(
            f"Either the items of {corpus} or the new ones have papers, but not both. Choose another name."
        )


def _check_items(corpus: Corpus, items: Items, stored: Items) -> None:
    check_papers_alike(corpus, items, stored)
    for (paper, key), item in items.items():
        if (paper, key) in stored:
            what = f"item {key} of paper {paper}" if paper else f"item {key}"
            _check_agrees(item, stored[paper, key], what, ("title", "source", "reference"))


def _store_items(corpus: Corpus, paper_ids: dict[str, int], items: Items) -> ItemIds:
    stored = _stored_items(corpus)
    _check_items(corpus, items, stored)
    for (paper, key), item in items.items():
        item.corpus, item.paper_id, item.key = corpus, paper_ids.get(paper), key
    Item.objects.bulk_create([item for keys, item in items.items() if keys not in stored], BATCH)
    return {keys: item.pk for keys, item in (items | stored).items()}


def _check_agrees(new: Paper | Item, stored: Paper | Item, what: str, fields: Sequence[str]) -> None:
    for field in fields:
        if getattr(new, field) and getattr(new, field) != getattr(stored, field):
            raise contradiction(stored.corpus, what, field)


def contradiction(corpus: Corpus, what: str, field: str) -> Refusal:
    return Refusal(
        f"The corpus {corpus} already has {what}, with another {field}. Items never change, so "
        "nothing was imported. Choose another name, or delete that corpus from its page."
    )


def papers_of(workspace: Workspace) -> QuerySet[Paper]:
    """List a workspace's papers whose whole text is stored."""
    return Paper.objects.filter(corpus__workspace=workspace, content__isnull=False)
