"""Finding what depends on a paper. Work protects it from change, and derived data never does."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, cast

from django.db.models import Exists, ForeignObjectRel, QuerySet

from d2s_eval.corpus.models import Corpus, Document, Item, ItemQuerySet, Paper
from d2s_eval.corpus.signals import Derived, finding_derived, finding_users


def users_of(paper: Paper, derived: Sequence[Derived] | None = None) -> list[str]:
    """Name the work that depends on the paper or its slides, such as "outputs". `derived` saves finding it again."""
    named = [answer for _, answer in finding_users.send(Paper, paper=paper) if answer]
    derived = derived_from(paper.corpus, paper.items.all()) if derived is None else derived
    names, pointers = zip(*_pointing_at(paper, [rows for each in derived for rows in each.rows]), strict=True)
    return list(dict.fromkeys([*named, *compress(names, _which_exist(paper.corpus, pointers))]))


def derived_from(corpus: Corpus, items: ItemQuerySet) -> list[Derived]:
    answers = [
        cast(Derived, answer) for _, answer in finding_derived.send(Corpus, corpus=corpus, items=items)
    ]
    exists = iter(_which_exist(corpus, [rows for derived in answers for rows in derived.rows]))
    return [derived for derived in answers if sum(next(exists) for _ in derived.rows)]


def discard_derived(corpus: Corpus, items: ItemQuerySet) -> None:
    """Delete what was derived from the items. Call it before deleting them, in the same transaction."""
    for derived in derived_from(corpus, items):
        for rows in derived.rows:
            rows.delete()


def _which_exist(corpus: Corpus, queries: Sequence[QuerySet[Any]]) -> Sequence[bool]:
    """Tell for each query whether it has a row, all in one query."""
    return Corpus.objects.filter(pk=corpus.pk).values_list(*map(Exists, queries)).first() or [False] * len(
        queries
    )


def _pointing_at(paper: Paper, derived: Sequence[QuerySet[Any]]) -> Iterator[tuple[str, QuerySet[Any]]]:
    """List each kind of row that can point at the paper or its items, by name, less the derived rows."""
    for model, targets in ((Paper, [paper]), (Item, paper.items.all())):
        for relation in model._meta.get_fields(include_hidden=True):
            if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
                other = relation.field.model
                pointers = other._base_manager.filter(**{f"{relation.field.name}__in": targets})
                for rows in derived:
                    if rows.model is other:
                        pointers = pointers.exclude(pk__in=rows)
                if other not in (Item, Document):
                    owner = other._meta.auto_created or other  # The table of a many-to-many field has one.
                    yield str(owner._meta.verbose_name_plural), pointers  # type: ignore[union-attr]
