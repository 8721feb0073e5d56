"""The jobs that run models. Only a worker calls them, so only a worker imports torch."""

import hashlib
from importlib.util import find_spec
from itertools import islice

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from corpus.models import Corpus, Item, Paper, Split
from d2s_eval.errors import Refusal
from d2s_eval.jobs.queueing import Progress
from engine.systems import Request, default_settings, load_writer
from generation.importing import store_outputs
from generation.models import Output, SystemVersion
from generation.versions import version_of
from readers.documents import Talk

ITEMS_AT_ONCE = 256  # Enough to fill a GPU's batches, without holding a whole corpus in memory.


def generate(progress: Progress, version_id: int, item_ids: list[int]) -> str:
    """Each slide is stored as soon as it is finished, and stored slides are skipped."""
    version = SystemVersion.objects.get(pk=version_id)
    stored = set(version.outputs.values_list("item", flat=True))
    missing = [pk for pk in item_ids if pk not in stored]
    done = skipped = len(item_ids) - len(missing)
    progress(done, len(item_ids))
    if not missing:
        return "All were already stored."

    require_models()
    weights = version.weights.read() if version.weights else None
    writer = load_writer(version.settings, cache_dir=settings.MODEL_CACHE_DIR, weights=weights)
    waiting = iter(missing)
    while ids := list(islice(waiting, ITEMS_AT_ONCE)):
        items = list(Item.objects.filter(pk__in=ids))
        papers: dict[int | None, Paper] = {
            paper.pk: paper for paper in Paper.objects.filter(items__in=ids).distinct()
        }
        documents = {pk: paper.document for pk, paper in papers.items()}
        for index, draft in writer.write([Request(documents[item.paper_id], item.title) for item in items]):
            store_outputs(version, [Output(item=items[index], text=draft.text, provenance=draft.provenance)])
            done += 1
            progress(done, len(item_ids))
    return f"{skipped:,} were already stored." if skipped else ""


def train(progress: Progress, system: str, corpus_ids: list[int], seed: int) -> str:
    require_models()
    from engine.training import train_extractor

    corpora = list(Corpus.objects.filter(pk__in=corpus_ids))
    recipe = default_settings(system)
    try:
        trained = train_extractor(
            _talks(corpora, Split.TRAIN),
            _talks(corpora, Split.VAL),
            recipe,
            cache_dir=settings.MODEL_CACHE_DIR,
            seed=seed,
            progress=progress,
        )
    except ValueError as error:
        raise Refusal(str(error)) from error

    checksum = hashlib.sha256(trained.weights).hexdigest()
    version = version_of(
        corpora[0].workspace,
        system,
        SystemVersion.Kind.MODEL,
        recipe | {"weights_sha256": checksum},
        fine_tuned=True,
        weights=default_storage.save(f"weights/{checksum}.safetensors", ContentFile(trained.weights)),
        training={"corpora": [corpus.name for corpus in corpora], "seed": seed} | trained.metrics,
    )
    return f"Stored as version {version.number} of {system}."


def _talks(corpora: list[Corpus], split: Split) -> list[Talk]:
    papers = Paper.objects.filter(corpus__in=corpora, split=split).prefetch_related("items")
    return [Talk(paper.document, split, tuple(item.slide for item in paper.items.all())) for paper in papers]


def require_models() -> None:
    if find_spec("torch") is None:
        raise Refusal('This worker has no models. In the project\'s folder, run: pip install ".[models]"')
