"""Generating summaries, training their extractor, and the page that shows its attention."""

from dataclasses import replace

import pytest

from analysis.scoring.scope import Scope
from analysis.scoring.systems import scored_version, system_scores
from d2s_eval.corpus.models import Item, Task
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.sciduet import read_sciduet
from generation import runs, versions
from generation.attention_shades import shaded
from generation.importing import import_outputs, import_talks
from generation.models import Output
from generation.training import start_training, use_weights
from tests.building import work
from tests.engine.marks import needs_gensim
from tests.generation.conftest import DEMO


def summarise(workspace, system):
    version = versions.model_version(workspace, system)
    runs.start_generation(version, runs.select_items(workspace, task=version.task))
    work()
    return version


def test_each_paper_with_an_abstract_has_one_summary_to_write(corpus):
    talks = read_sciduet(DEMO)
    import_talks(
        corpus.workspace,
        corpus.name,
        [replace(talks[0], paper=replace(talks[0].paper, key="bare", abstract=""))],
    )
    version = summarise(corpus.workspace, "lexrank")
    assert [output.item.reference for output in version.outputs.order_by("item")] == [
        talk.paper.abstract for talk in talks
    ]
    assert (str(version), version.fine_tuned) == ("lexrank", None)


@pytest.mark.parametrize(
    ("system", "task", "message"),
    [("bartsumm", Task.SUMMARY, "does not write summaries"), ("ilp", Task.SLIDE, "does not write slides")],
)
def test_a_system_is_refused_the_other_task(corpus, system, task, message):
    with pytest.raises(Refusal, match=message):
        versions.model_version(corpus.workspace, system, task=task)


def test_the_page_shades_the_extractors_words_beside_the_abstract(corpus, researcher):
    for system in ("ilp", "attention-extractor"):
        researcher.post("/systems/", {"system": system, "corpus": corpus.name, "retriever": "dense-mix"})
    work()
    item = Item.objects.to_write(Task.SUMMARY).first()
    assert f"/items/{item.pk}/" in researcher.get(f"{corpus.get_absolute_url()}?task=summary").text

    page = researcher.get(f"/items/{item.pk}/").text

    extract = item.outputs.get(version__system__name="attention-extractor").text
    assert 'aria-current="true">Outputs<' in page
    assert page.count('class="shade-') == len(extract.split())
    assert page.index(item.reference[:30]) < page.index("attention-extractor") < page.index("ilp <small>")


def test_shades_follow_attention_within_each_sentence():
    sentence = {"text": "We grow moss", "heading": "", "score": 0.5, "attention": [0.05, 0.3, 0.65]}
    [found] = shaded(Output(provenance={"sentences": [sentence]}))
    assert [(word.text, word.shade) for word in found.words] == [("We", 0), ("grow", 2), ("moss", 4)]


@needs_gensim
def test_the_extractor_trains_on_a_named_corpus_with_no_splits_and_no_decks(corpus, researcher):
    workspace = corpus.workspace
    own = import_talks(workspace, "own", [replace(talk, split="", deck=()) for talk in read_sciduet(DEMO)])
    with pytest.raises(Refusal, match="No paper is in a train split"):
        start_training(workspace, "bertsummext", corpus=own)

    training = start_training(workspace, "attention-extractor", corpus=own)
    work()

    training.refresh_from_db()
    assert (training.record["corpora"], training.record["train_papers"]) == (["own"], 2)
    assert f"{training.record['positives']} positives" in researcher.get(training.get_absolute_url()).text
    version = summarise(workspace, "attention-extractor")
    assert version.settings["weights_sha256"] == training.checksum
    assert all(version.outputs.values_list("text", flat=True))


@needs_gensim
def test_after_going_back_to_the_shipped_weights_their_outputs_are_the_ones_scored(corpus):
    workspace, name = corpus.workspace, "attention-extractor-faithful"
    scope = Scope(corpus, task=Task.SUMMARY)
    shipped = summarise(workspace, name)
    start_training(workspace, name)
    work()
    with pytest.raises(Refusal, match="are both version 1"):
        system_scores(scope, name, f"{name}@1")
    trained = summarise(workspace, name)
    assert scored_version(scope, name) == trained != shipped

    use_weights(workspace, name, None)

    assert versions.written_versions(corpus)[name] == scored_version(scope, name) == shipped
    assert scored_version(scope, f"{name}@2") == trained


def test_uploaded_summaries_join_their_items_in_any_case_and_a_mistyped_paper_is_refused(corpus):
    def upload(*keys):
        rows = [ItemOutputs(key, paper, "", "", "", {"mine": "Text."}) for paper, key in keys]
        return import_outputs(corpus.workspace, corpus.name, rows, "mine.csv")

    items = corpus.items.count()
    with pytest.raises(Refusal, match="no item “summary” of paper “demo-9”"):
        upload(("demo-1", "summary"), ("demo-9", "summary"))
    [version] = upload(("demo-1", "Summary"), ("demo-2", "summary")).versions

    assert [output.item.task for output in version.outputs.all()] == [Task.SUMMARY] * 2
    assert corpus.items.count() == items


def test_an_empty_split_is_named(corpus):
    corpus.papers.update(split="")
    with pytest.raises(Refusal, match="No summary of demo is in a val split"):
        runs.select_items(corpus.workspace, task=Task.SUMMARY, corpus=corpus, split="val")
