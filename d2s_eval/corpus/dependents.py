"""Finding what depends on a paper. Work protects it from change, and derived data never does."""

from collections.abc import Iterator
from typing import cast

from django.db.models import ForeignObjectRel

from d2s_eval.corpus.models import Corpus, Document, Item, ItemQuerySet, Paper
from d2s_eval.corpus.signals import Derived, finding_derived, finding_users


def users_of(paper: Paper) -> list[str]:
    """Name the work that depends on the paper or its slides, such as "outputs"."""
    named = [answer for _, answer in finding_users.send(Paper, paper=paper) if answer]
    return list(dict.fromkeys([*named, *_pointing_at(paper)]))


def derived_from(corpus: Corpus, items: ItemQuerySet) -> list[Derived]:
    answers = (
        cast(Derived, answer) for _, answer in finding_derived.send(Corpus, corpus=corpus, items=items)
    )
    return [derived for derived in answers if any(rows.exists() for rows in derived.rows)]


def discard_derived(corpus: Corpus, items: ItemQuerySet) -> None:
    """Delete what was derived from the items. Call it before deleting them, in the same transaction."""
    for derived in derived_from(corpus, items):
        for rows in derived.rows:
            rows.delete()


def _pointing_at(paper: Paper) -> Iterator[str]:
    derived = [rows for each in derived_from(paper.corpus, paper.items.all()) for rows in each.rows]
    for model, targets in ((Paper, [paper]), (Item, paper.items.all())):
        for relation in model._meta.get_fields(include_hidden=True):
            if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
                other = relation.field.model
                pointers = other._base_manager.filter(**{f"{relation.field.name}__in": targets})
                for rows in derived:
                    if rows.model is other:
                        pointers = pointers.exclude(pk__in=rows)
                if other not in (Item, Document) and pointers.exists():
                    owner = other._meta.auto_created or other  # The table of a many-to-many field has one.
                    yield str(owner._meta.verbose_name_plural)  # type: ignore[union-attr]
