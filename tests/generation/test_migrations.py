from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from d2s_eval.corpus.models import Task
from generation.models import Output, SystemVersion
from generation.versions import model_version, version_of


def test_only_our_summarisers_stored_sentences_are_joined_into_prose(corpus):
    workspace, lines = corpus.workspace, "Cats sleep.\nDogs bark."
    summary, slide = (corpus.items.filter(task=task).first() for task in (Task.SUMMARY, Task.SLIDE))
    for version, item in [
        (model_version(workspace, "lsa"), summary),
        (version_of(workspace, "uploaded", SystemVersion.Kind.UPLOAD, {}), summary),
        (model_version(workspace, "bertsummext"), slide),
    ]:
        Output.objects.create(version=version, item=item, text=lines, provenance={"sentences": []})

    migration = import_module("generation.migrations.0004_summaries_are_prose")
    migration.join_sentences(apps, SimpleNamespace(connection=connection))

    assert [each.text for each in Output.objects.order_by("pk")] == ["Cats sleep. Dogs bark.", lines, lines]
